import { randomUUID } from "node:crypto";
import { unlessProblem } from "../../domain/errors/problem.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { dollarsLeft, type Unit, unitOfAttempt } from "../../pipeline/state.ts";
import type { Host, Worker } from "../host.ts";
import type { Run } from "./run.ts";

/** Takes the attempt for this job, and reserves its dollars. Undefined if another job has it, or it is no longer wanted. */
export async function claim(
  host: Host,
  worker: Worker,
  run: Run,
  attempt: string,
): Promise<{ unit: Unit; reserved: number } | undefined> {
  if (unitOfAttempt(run.state, attempt)?.status !== "assigned") return undefined;
  // Broken settings must stop the run with their cause, which takes a claim; the step then meets the same error.
  const slice = (await unlessProblem(host.settings()))?.budget.stepDollars ?? 0;
  const nonce = randomUUID();
  await run.record((state) => {
    const unit = unitOfAttempt(state, attempt);
    if (unit?.status !== "assigned") return [];
    const { expert, subject } = stepOf(state, unit);
    // Even where the base is judged by code alone, its set-up may need the analyst's repair.
    const reserved = expert || subject === "base" ? Math.min(slice, dollarsLeft(state)) : 0;
    return [{ type: "step.claimed", attempt, nonce, job: host.job, reserved, sandboxed: worker.sandboxed }];
  });
  const held = run.state.claims.get(attempt);
  const unit = unitOfAttempt(run.state, attempt);
  return held?.nonce === nonce && unit ? { unit, reserved: held.reserved } : undefined;
}
