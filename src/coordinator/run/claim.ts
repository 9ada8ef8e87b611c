import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessProblem } from "../../domain/errors/problem.ts";
import type { Event, Stop } from "../../domain/events.ts";
import { allowance } from "../../pipeline/daily-spend.ts";
import { expertOf } from "../../pipeline/flows/flows.ts";
import { dollarsLeft, type State, type Unit, unitOfAttempt } from "../../pipeline/state.ts";
import type { Host, Worker } from "../host.ts";
import type { Run } from "./run.ts";

/** Some five minutes, in which a crowd of running steps returns most of what it has reserved. */
const MOST_WAITS = 20;
const WAIT_MS = 15_000;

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
  let waits = 0;
  const mustWait = (): boolean => day.isCrowded === true && waits < MOST_WAITS && !worker.interrupted?.aborted;
  const claiming = async (state: State): Promise<Event[]> => {
    day = { granted: 0 };
    const unit = unitOfAttempt(state, attempt);
    if (unit?.status !== "assigned") return [];
    const expert = expertOf(state, unit);
    // Even where the base is judged by code alone, its set-up may need the analyst's repair.
    const wanted =
      (expert || unit.subject === "base") && !worker.codeAlone ? Math.min(stepDollars, dollarsLeft(state)) : 0;
    const ask = async (afresh: boolean): Promise<typeof day> =>
      allowance(await run.dailySpend({ afresh }), dailyDollars, wanted, new Date().toISOString());
    if (wanted > 0) day = await ask(false);
    // No lease vouches for a refusal.
    if (day.shortage) day = await ask(true);
    if (mustWait()) return [];
    return [
      { type: "step.claimed", attempt, nonce, job: host.job, reserved: day.granted, sandboxed: worker.sandboxed },
    ];
  };
  await run.record(claiming);
  while (day.isCrowded && unitOfAttempt(run.state, attempt)?.status === "assigned") {
    if (waits++ === 0)
      worker.report({ kind: "note", text: "Running steps have reserved the day's dollars. Waiting for them." });
    await sleep((0.5 + Math.random()) * WAIT_MS, null, { signal: worker.interrupted }).catch(() => null);
    await run.refresh();
    await run.record(claiming);
  }
  const held = run.state.claims.get(attempt);
  const unit = unitOfAttempt(run.state, attempt);
  return held?.nonce === nonce && unit ? { unit, reserved: held.reserved, shortage: day.shortage } : undefined;
}
