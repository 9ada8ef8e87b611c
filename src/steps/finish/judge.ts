import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { proofFaults } from "../../expert/judging/allowances.ts";
import { authorOf, sendToAuthors } from "../../expert/judging/authors.ts";
import { waivableId } from "../../expert/judging/reasons.ts";
import { type Judgement, sendBack } from "../../expert/step.ts";
import { mustWait, planHash } from "../../pipeline/approval.ts";
import type { State } from "../../pipeline/state.ts";
import { coverageLine } from "../../report/sections/summary.ts";

/** Gate 8. The flow does not start it until every task is done. `goalFaults` are the goal's checks that failed. */
export function judgeFinish(state: State, { rows, proof }: OutputOf<"coverage">, goalFaults: string[]): Judgement {
  const accepted = new Set(state.scan?.baseline.failing);
  const found = proofFaults(proof, state, { plan: state.plan, grants: state.grants });
  const faults = [
    ...(state.approvedHash === planHash(state) ? [] : ["The plan that was built is not the one that was approved."]),
    ...(mustWait(state) ? ["The plan needs a person's approval, and has none."] : []),
    ...found,
    ...proof.alreadyFailing
      .filter((id) => !accepted.has(id))
      .map((id) => `${id} fails on the base, and no person has accepted that.`),
    ...(rows.length === 0 ? ["There is no requirement to prove."] : []),
  ];
  const gaps = rows.filter(({ status, requirement }) => status === "missing" && !state.deferrals.has(requirement));
  if (faults.length > 0) {
    const ids = faults.flatMap((fault) => waivableId(fault) ?? []);
    const waivable = ids.length === faults.length && goalFaults.length + gaps.length === 0 ? ids : undefined;
    const summary = "The change is not proven as a whole";
    // What only the whole change shows, such as source fitted to QA's tests, has been put to nobody yet.
    const authors = found.map(({ file = "" }) => authorOf(state, file)).filter(({ tasks }) => tasks.length > 0);
    const isTheirs = ids.length === faults.length && authors.length > 0;
    return { ...(isTheirs ? sendToAuthors(authors, summary, faults) : sendBack("GAP", summary, faults)), waivable };
  }
  if (goalFaults.length > 0) return sendBack("GOAL_UNMET", "The goal is not met yet", goalFaults);
  const summary = coverageLine(rows, state.deferrals);
  if (gaps.length === 0) return { kind: "pass", summary };
  const reasons = gaps.map(({ requirement, reason }) => `${requirement} is not proven. ${reason}`);
  return { kind: "reject", signal: "GAP", summary, reasons, gaps: gaps.map(({ requirement }) => requirement) };
}
