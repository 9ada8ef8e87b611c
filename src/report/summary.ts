import { gateNumber } from "../domain/gate.ts";
import type { CoverageRow } from "../domain/outputs.ts";
import { flowNamed, stepNamed } from "../pipeline/flows.ts";
import { liveUnits, type State, type Unit } from "../pipeline/state.ts";

export function count(total: number, one: string, many = `${one}s`): string {
  return `${total} ${total === 1 ? one : many}`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

export function costLine({ spent, cap, spendEstimated }: State): string {
  const estimated = spendEstimated ? " (an estimate: a job that died is charged its whole slice)" : "";
  const minutes = spent.minutes > 0 ? `, and ${count(spent.minutes, "runner minute")}` : "";
  return `Spent ${dollars(spent.dollars)} of ${dollars(cap.dollars)}${estimated}${minutes}`;
}

export function coverageLine(rows: CoverageRow[]): string {
  const tally = (status: CoverageRow["status"]): number => rows.filter((row) => row.status === status).length;
  const others = (["attested", "missing"] as const).filter(tally).map((status) => `, ${tally(status)} ${status}`);
  return `${tally("proven")} of ${count(rows.length, "requirement")} proven${others.join("")}`;
}

/** `gate 4 · developer · T-002` */
export function stepTitle({ flow }: State, { step, tasks }: Unit): string {
  const { gate, expert } = stepNamed(flowNamed(flow), step);
  return [gate && `gate ${gateNumber(gate)}`, expert ?? step, tasks.join(", ")].filter(Boolean).join(" · ");
}

export function headline(state: State): string {
  const { end, wait, proposal } = state;
  if (end) return end.outcome === "done" ? "Done" : "Cancelled";
  if (wait?.kind === "approval") return `Plan ${proposal?.number} is waiting for approval`;
  if (wait) return wait.kind === "question" ? "Waiting for an answer" : "Stopped";
  const [unit] = liveUnits(state);
  return unit ? `Running ${stepTitle(state, unit)}` : "All gates have passed";
}

/** The commands that would move the run on, best first, as typed after `/dg` or `dg`. */
export function nextCommands({ wait, proposal, plan, scan, cap, waitsForApproval }: State): string[] {
  const approve = `approve${proposal && proposal.number > 1 ? ` ${proposal.number}` : ""}`;
  if (!wait) return [];
  if (wait.kind === "approval") return [approve, "revise <what to change>"];
  if (wait.kind === "question") return ["answer <your answer>"];
  if (wait.cause === "approval") return [approve];
  if (wait.cause === "budget") return [`budget ${Math.ceil(cap.dollars * 2)}`, "retry"];
  // The base commit is fixed for a run, so a mended base needs a new one.
  if (!scan && wait.cause === "tests") return [waitsForApproval ? "plan" : "run"];
  return wait.cause === "limit" && plan ? ["retry", "revise <what to change>", "cancel"] : ["retry"];
}
