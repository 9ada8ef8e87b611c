import { randomUUID } from "node:crypto";
import { unlessProblem } from "../../domain/errors/problem.ts";
import type { Stop } from "../../domain/events.ts";
import { allowance } from "../../pipeline/daily-spend.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { dollarsLeft, type Unit, unitOfAttempt } from "../../pipeline/state.ts";
import type { Host, Worker } from "../host.ts";
import type { Run } from "./run.ts";

/** Takes the attempt for this job, and reserves its dollars from the run and the day. Undefined if another job has it, or it is no longer wanted. */
export async function claim(
  host: Host,
  worker: Worker,
  run: Run,
  attempt: string,
): Promise<{ unit: Unit; reserved: number; shortage?: Stop } | undefined> {
  if (unitOfAttempt(run.state, attempt)?.status !== "assigned") return undefined;
  // Broken settings must stop the run with their cause, which takes a claim; the step then meets the same error.
  const { stepDollars = 0, dailyDollars = 0 } = (await unlessProblem(host.settings()))?.budget ?? {};
  const nonce = randomUUID();
  let day: ReturnType<typeof allowance> = { granted: 0 };
  await run.record(async (state) => {
    const unit = unitOfAttempt(state, attempt);
    if (unit?.status !== "assigned") return [];
    const { expert, subject } = stepOf(state, unit);
    // Even where the base is judged by code alone, its set-up may need the analyst's repair.
    const wanted = (expert || subject === "base") && !worker.codeAlone ? Math.min(stepDollars, dollarsLeft(state)) : 0;
    const ask = async (afresh: boolean): Promise<typeof day> =>
      allowance(await run.dailySpend({ afresh }), dailyDollars, wanted, new Date().toISOString());
    day = wanted > 0 ? await ask(false) : { granted: 0 };
    // No lease vouches for a refusal.
    if (day.shortage) day = await ask(true);
    return [
      { type: "step.claimed", attempt, nonce, job: host.job, reserved: day.granted, sandboxed: worker.sandboxed },
    ];
  });
  const held = run.state.claims.get(attempt);
  const unit = unitOfAttempt(run.state, attempt);
  return held?.nonce === nonce && unit ? { unit, reserved: held.reserved, shortage: day.shortage } : undefined;
}
