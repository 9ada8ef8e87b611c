import type { Finding, KeptFinding, Revision } from "../../domain/outputs/finding.ts";
import { at } from "../../domain/outputs/plan.ts";
import { findingId } from "../../expert/judging/allowances.ts";
import { type Author, sendToAuthors } from "../../expert/judging/authors.ts";
import type { Judgement } from "../../expert/step.ts";
import { count } from "../../text/wording.ts";
import type { FileDiff } from "../shared/diff.ts";

const MIN_CONFIDENCE = 75;

/** The analyst's word on a finding that it no longer reports. */
export interface Settlement {
  id: string;
  mendedIn?: string;
  why: string;
}

/** A Critical or High finding of an earlier round. */
export interface Earlier {
  finding: KeptFinding;
  /** The files that differ from every revision on which it was open. */
  changed: string[];
  /** Its own file is among them, by more than comments and spacing. */
  reworked: boolean;
}

/** The findings that count: those that are confident, less the Medium and Low ones outside the change. */
export function siftFindings(findings: Finding[], diffs: FileDiff[]): KeptFinding[] {
  return findings.flatMap((finding) => {
    const { line, category, confidence, severity } = finding;
    const file = fromRoot(finding.file);
    const diff = diffs.find(({ path }) => path === file);
    const inChange = diff && (diff.spans?.some(([first, last]) => line >= first && line <= last) ?? true);
    if (confidence < MIN_CONFIDENCE || !(inChange || stands(finding))) return [];
    return {
      ...finding,
      file,
      id: findingId(file, line, category),
      severity: category === "unrequested" && severity !== "Critical" ? "High" : severity,
      ...(!inChange && { outside: true }),
    };
  });
}

export function fromRoot(path: string): string {
  return path.replace(/^\.\//, "");
}

/** Whether it keeps the gate shut. */
export function stands({ severity, id = "" }: Finding & { id?: string }, waived?: Set<string>): boolean {
  return severity === "Critical" || (severity === "High" && !waived?.has(id));
}

/** What the analyst is told of a finding that it must place. */
export function placingRequest(finding: KeptFinding, diffs: FileDiff[]): string {
  const spans = diffs.find(({ path }) => path === finding.file)?.spans?.map((span) => span.join(" to "));
  const there = spans ? `, which covers lines ${spans.join(", ")} of that file` : "";
  return `${finding.id} at ${at(finding)} is outside the change${there}. Report it at the changed line that causes it. If the change does not cause it, list it under settled and say why.`;
}

/** The analyst's second result, with each Critical or High finding of its first that it neither placed nor withdrew. */
export function afterPlacing(
  first: KeptFinding[],
  second: KeptFinding[],
  settled: Settlement[],
): { findings: KeptFinding[]; withdrawn: string[] } {
  const before = first.filter((finding) => stands(finding));
  const after = second.filter((finding) => stands(finding));
  const moved = after.filter(({ id }) => !before.some((finding) => finding.id === id));
  const withdrawn: string[] = [];
  const kept = before.filter((finding) => {
    if (after.some(({ id }) => id === finding.id)) return false;
    const settlement = settled.find(({ id }) => id === finding.id);
    const placed = moved.findIndex(
      ({ category, impact }) => category === finding.category || impact === finding.impact,
    );
    if (finding.outside && placed >= 0) moved.splice(placed, 1);
    else if (settlement) withdrawn.push(withdrawal(finding, settlement));
    else return true;
    return false;
  });
  return { findings: withKept(second, kept), withdrawn };
}

/**
 * This round's findings, with the earlier ones that are still open. One is mended when its own code has changed and the
 * analyst no longer reports it, or when the analyst names another file that has changed.
 */
export function withEarlier(
  reported: KeptFinding[],
  settled: Settlement[],
  earlier: Earlier[],
  { now, mayWithdraw }: { now: Revision; mayWithdraw: boolean },
): { findings: KeptFinding[]; closed: KeptFinding[]; withdrawn: string[] } {
  const findings = reported.map((finding) => (stands(finding) ? { ...finding, openOn: [now] } : finding));
  const kept: KeptFinding[] = [];
  const closed: KeptFinding[] = [];
  const withdrawn: string[] = [];
  for (const { finding, changed, reworked } of earlier) {
    const settlement = settled.find(({ id }) => id === finding.id);
    const named = changed.find((path) => path === fromRoot(settlement?.mendedIn ?? ""));
    const mendedIn = named ?? (reworked ? finding.file : undefined);
    const again = findings.find((other) => {
      if (!stands(other) || other.file !== finding.file || other.category !== finding.category) return false;
      if (reworked || mayWithdraw) return !named;
      const asGrave = other.severity === finding.severity || other.severity === "Critical";
      return asGrave && (other.id === finding.id || other.impact === finding.impact);
    });
    if (again) again.openOn = [...(finding.openOn ?? []), ...(again.openOn ?? [])];
    else if (mayWithdraw && !mendedIn) withdrawn.push(withdrawal(finding, settlement));
    if (again || mendedIn || mayWithdraw) closed.push(again ? finding : { ...finding, mendedIn });
    else kept.push(finding);
  }
  return { findings: withKept(findings, kept), closed, withdrawn };
}

function withKept(findings: KeptFinding[], kept: KeptFinding[]): KeptFinding[] {
  return [...findings.filter(({ id }) => !kept.some((finding) => finding.id === id)), ...kept];
}

export function withdrawal(finding: Finding, settlement: Settlement | undefined): string {
  return `${finding.severity} at ${at(finding)}: ${finding.impact}${settlement ? ` The analyst now says: ${settlement.why}` : ""}`;
}

/** Gate 6, on sifted findings. */
export function judgeReview(
  findings: KeptFinding[],
  authorOf: (file: string) => Author,
  waived: Set<string>,
): Judgement {
  const blocking = findings.filter((finding) => stands(finding, waived));
  if (blocking.length === 0) {
    const rest = findings.some((finding) => stands(finding)) ? "the High ones waived" : "none Critical or High";
    return {
      kind: "pass",
      summary: findings.length > 0 ? `${count(findings.length, "finding")}, ${rest}` : "No finding",
    };
  }

  const reasons = blocking.map((finding) => ({
    id: finding.severity === "High" ? finding.id : undefined,
    text: `${finding.severity} at ${at(finding)}: ${finding.impact}\nFix: ${finding.fix}`,
  }));
  const summary = `${count(blocking.length, "finding")} rated Critical or High`;
  const waivable = blocking.every(({ severity }) => severity === "High") ? blocking.map(({ id }) => id) : undefined;
  const authors = blocking.map(({ file }) => authorOf(file));
  return { ...sendToAuthors(authors, summary, reasons), waivable };
}
