import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { type QualityResult, type StepNotRun, WHY_NOT_RUN } from "../../domain/outputs/quality.ts";
import { codeOf, type State } from "../../pipeline/state.ts";
import { code, inline, table } from "../../text/escape.ts";
import { firstLine } from "../../text/wording.ts";

const RESULTS: Record<QualityResult["status"], [icon: string, words: string]> = {
  passed: ["✅", "passed"],
  failed: ["❌", "failed"],
  waived: ["⚠️", "failed, and waived"],
  "not-run": ["▫️", "not run"],
};

/** Each batch's checks cover the whole change so far, so those that saw the newest code speak for the run. */
function lastVerification(state: State): OutputOf<"verification"> | undefined {
  const judged = [...state.units.values()].filter(({ accepted }) => accepted?.kind === "verification");
  const output = (judged.findLast(({ passedAt }) => passedAt === codeOf(state)) ?? judged.at(-1))?.accepted;
  return output?.kind === "verification" ? output : undefined;
}

export const qualityOf = (state: State): QualityResult[] => lastVerification(state)?.quality ?? [];
export const stepsNotRunOf = (state: State): StepNotRun[] => lastVerification(state)?.stepsNotRun ?? [];

export function stepsNotRunTable(steps: StepNotRun[]): string {
  const rows = steps.map(({ text, reason, source }) => [
    code(firstLine(text).slice(0, 120)),
    inline([source.file, source.place].filter(Boolean).join(", "), 200),
    WHY_NOT_RUN[reason],
  ]);
  return rows.length > 0 ? table(["CI step that was not run here", "Where", "Why"], rows) : "";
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
