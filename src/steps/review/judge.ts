import type { Finding, KeptFinding } from "../../domain/finding.ts";
import { at } from "../../domain/plan.ts";
import { count } from "../../report/summary.ts";
import type { FileDiff } from "../shared/diff.ts";
import { findingId } from "../shared/judging/allowances.ts";
import type { Author } from "../shared/judging/authors.ts";
import { stated } from "../shared/judging/reasons.ts";
import type { Judgement } from "../step.ts";

const MIN_CONFIDENCE = 75;

/** The findings that count: confident, and about the change. */
export function siftFindings(findings: Finding[], diffs: FileDiff[]): KeptFinding[] {
  const byPath = new Map(diffs.map((diff) => [diff.path, diff]));
  const inChange = ({ file, line }: Finding): boolean => {
    const diff = byPath.get(file);
    return diff !== undefined && (diff.spans?.some(([first, last]) => line >= first && line <= last) ?? true);
  };
  return findings
    .map((finding) => ({ ...finding, file: finding.file.replace(/^\.\//, "") }))
    .filter((finding) => finding.confidence >= MIN_CONFIDENCE && inChange(finding))
    .map((finding) => ({
      ...finding,
      id: findingId(finding.file, finding.line, finding.category),
      severity: finding.category === "unrequested" && finding.severity !== "Critical" ? "High" : finding.severity,
    }));
}

export function isBlocking({ severity }: Finding): boolean {
  return severity === "Critical" || severity === "High";
}

/** Gate 6, on sifted findings. */
export function judgeReview(
  findings: KeptFinding[],
  authorOf: (file: string) => Author,
  waived: Set<string>,
): Judgement {
  const blocking = findings.filter(
    (finding) => isBlocking(finding) && !(finding.severity === "High" && waived.has(finding.id)),
  );
  if (blocking.length === 0) {
    const rest = findings.some(isBlocking) ? "the High ones waived" : "none Critical or High";
    return {
      kind: "pass",
      summary: findings.length > 0 ? `${count(findings.length, "finding")}, ${rest}` : "No finding",
    };
  }
  // QA runs again after the developer anyway, and its brief carries the findings in its files.
  const developers = blocking.filter(({ file }) => !authorOf(file).byQa);
  const sent = developers.length > 0 ? developers : blocking;
  return {
    kind: "reject",
    signal: developers.length > 0 ? "FINDING" : "TEST_FINDING",
    summary: `${count(blocking.length, "finding")} rated Critical or High`,
    ...stated(
      blocking.map((finding) => ({
        id: finding.severity === "High" ? finding.id : undefined,
        text: `${finding.severity} at ${at(finding)}: ${finding.impact}\nFix: ${finding.fix}`,
      })),
    ),
    tasks: [...new Set(sent.flatMap(({ file }) => authorOf(file).tasks))],
    waivable: blocking.every(({ severity }) => severity === "High") ? blocking.map(({ id }) => id) : undefined,
  };
}
