import type { Event } from "../../domain/events.ts";
import { liveUnits } from "../../pipeline/state.ts";
import type { Host } from "../host.ts";
import type { Run } from "./run.ts";

/** Writes off the attempts whose jobs have ended or never began, so that `decide` assigns them again. */
export async function sweep(host: Host, run: Run): Promise<void> {
  const dead: Extract<Event, { type: "step.died" }>[] = [];
  for (const [attempt, { job, reserved }] of run.state.claims) {
    if (!(await host.jobEnded(job.id))) continue;
    const tally = reserved > 0 ? await host.tallyOf?.(job.id, attempt) : undefined;
    const dollars = tally ? Math.min(reserved, tally.dollars + tally.inFlight) : reserved;
    dead.push({ type: "step.died", attempt, cost: { dollars, minutes: 1 }, exact: tally?.inFlight === 0 || undefined });
  }
  const lost: string[] = [];
  for (const unit of liveUnits(run.state)) {
    // The job that assigned it may still be about to dispatch it.
    if (unit.status !== "assigned" || !unit.live || !(await host.jobEnded(unit.live.writer))) continue;
    if (!(await host.isQueued(run.state, unit))) lost.push(unit.live.id);
  }
  // A job may have reported, and ended, since the board was read.
  if (dead.length + lost.length > 0) await run.refresh();
  for (const { attempt } of dead) await (await import("./held-results.ts")).recordHeldResult(host, run, attempt);
  await run.record((state) => [
    ...dead.filter(({ attempt }) => state.claims.has(attempt)),
    ...liveUnits(state).flatMap(({ status, live }): Event[] =>
      status === "assigned" && live && lost.includes(live.id)
        ? [{ type: "step.died", attempt: live.id, cost: { dollars: 0, minutes: 0 } }]
        : [],
    ),
  ]);
}
