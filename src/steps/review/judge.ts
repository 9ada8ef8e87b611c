import type { Finding } from "../../domain/finding.ts";
import { at } from "../../domain/plan.ts";
import { count } from "../../report/summary.ts";
import type { FileDiff } from "../shared/diff.ts";
import { type Judgement, sendBack } from "../step.ts";

const MIN_CONFIDENCE = 75;

/** Who wrote a file in the change. */
export interface Author {
  tasks: string[];
  byQa: boolean;
}

/** The findings that count: confident, and about the change. */
export function siftFindings(findings: Finding[], diffs: FileDiff[]): Finding[] {
  const byPath = new Map(diffs.map((diff) => [diff.path, diff]));
  const inChange = ({ file, line }: Finding): boolean => {
    const diff = byPath.get(file);
    return diff !== undefined && (diff.spans?.some(([first, last]) => line >= first && line <= last) ?? true);
  };
  return findings
    .map((finding) => ({ ...finding, file: finding.file.replace(/^\.\//, "") }))
    .filter((finding) => finding.confidence >= MIN_CONFIDENCE && inChange(finding))
    .map((finding) =>
      finding.category === "unrequested" && finding.severity !== "Critical"
        ? { ...finding, severity: "High" }
        : finding,
    );
}

/** Gate 6, on sifted findings. */
export function judgeReview(findings: Finding[], authorOf: (file: string) => Author): Judgement {
  const blocking = findings.filter(({ severity }) => severity === "Critical" || severity === "High");
  if (blocking.length === 0) {
    return {
      kind: "pass",
      summary: findings.length > 0 ? `${count(findings.length, "finding")}, none Critical or High` : "No finding",
    };
  }
  // QA runs again after the developer anyway, and its brief carries the findings in its files.
  const developers = blocking.filter(({ file }) => !authorOf(file).byQa);
  const sent = developers.length > 0 ? developers : blocking;
  return sendBack(
    developers.length > 0 ? "FINDING" : "TEST_FINDING",
    `${count(blocking.length, "finding")} rated Critical or High`,
    sent.map((finding) => `${finding.severity} at ${at(finding)}: ${finding.impact}\nFix: ${finding.fix}`),
    [...new Set(sent.flatMap(({ file }) => authorOf(file).tasks))],
  );
}
