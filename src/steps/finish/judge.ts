import type { OutputOf } from "../../domain/outputs.ts";
import { needsPerson, planHash } from "../../pipeline/approval.ts";
import type { State } from "../../pipeline/state.ts";
import { coverageLine } from "../../report/summary.ts";
import { planOf } from "../shared/brief.ts";
import { proofFaults } from "../shared/lab.ts";
import { type Judgement, sendBack } from "../step.ts";

/** Gate 8. The flow does not start it until every task is done. */
export function judgeFinish(state: State, { rows, proof }: OutputOf<"coverage">): Judgement {
  const accepted = new Set(state.scan?.baseline.failing);
  const faults = [
    ...approvalFaults(state),
    ...proofFaults(proof, planOf(state)),
    ...proof.alreadyFailing
      .filter((id) => !accepted.has(id))
      .map((id) => `${id} fails on the base, and no person has accepted that.`),
    ...(rows.length === 0 ? ["There is no requirement to prove."] : []),
    ...rows
      .filter(({ status }) => status === "missing")
      .map(({ requirement, reason }) => `${requirement} is not proven. ${reason}`),
  ];
  return faults.length > 0
    ? sendBack("GAP", "The change is not proven as a whole", faults)
    : { kind: "pass", summary: coverageLine(rows) };
}

function approvalFaults(state: State): string[] {
  const { approval } = state;
  if (approval?.hash !== planHash(state)) return ["The plan that was built is not the one that was approved."];
  const personNeeded = state.waitsForApproval || needsPerson(state).length > 0;
  return personNeeded && !approval.order ? ["The plan needs a person's approval, and has none."] : [];
}
