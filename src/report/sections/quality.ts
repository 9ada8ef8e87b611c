import type { QualityResult } from "../../domain/outputs/quality.ts";
import { codeOf, type State } from "../../pipeline/state.ts";
import { inline, table } from "../../text/escape.ts";

const RESULTS: Record<QualityResult["status"], [icon: string, words: string]> = {
  passed: ["✅", "passed"],
  failed: ["❌", "failed"],
  waived: ["⚠️", "failed, and waived"],
  "not-run": ["▫️", "not run"],
};

/** Each batch's checks cover the whole change so far, so those that saw the newest code speak for the run. */
export function qualityOf(state: State): QualityResult[] {
  const judged = [...state.units.values()].filter(({ accepted }) => accepted?.kind === "verification");
  const output = (judged.findLast(({ passedAt }) => passedAt === codeOf(state)) ?? judged.at(-1))?.accepted;
  return (output?.kind === "verification" && output.quality) || [];
}

/** `2 of 7 quality checks passed, 1 waived, 4 not run` */
export function qualityTally(results: QualityResult[]): string {
  const tally = (status: QualityResult["status"]): number => results.filter((one) => one.status === status).length;
  const others = (["failed", "waived", "not-run"] as const)
    .filter(tally)
    .map((status) => `, ${tally(status)} ${status.replace("-", " ")}`);
  return results.length > 0 ? `${tally("passed")} of ${results.length} quality checks passed${others.join("")}` : "";
}

export function qualityTable(results: QualityResult[]): string {
  const rows = results.map(({ check, status, summary }) => [check, RESULTS[status].join(" "), inline(summary, 500)]);
  return rows.length > 0 ? table(["Check", "Result", "What was seen"], rows) : "";
}

export function qualityLines(results: QualityResult[]): string[] {
  return results.map(({ check, status, summary }) => `${check} ${RESULTS[status][1]}: ${summary}`);
}
