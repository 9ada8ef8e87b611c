import manifest from "../../package.json" with { type: "json" };
import { listRuns } from "../blackboard/board.ts";
import type { Order } from "../domain/command.ts";
import type { Event, Request } from "../domain/events.ts";
import { Problem } from "../domain/problem.ts";
import { hashOf } from "../pipeline/approval.ts";
import { obey, type Refusal, replaceable } from "../pipeline/orders.ts";
import { liveUnits, type State } from "../pipeline/state.ts";
import type { Host } from "./host.ts";
import { Run } from "./run.ts";

const MAX_REQUEST_CHARS = 200_000;
const LOST_DISPATCH_MS = 5 * 60_000;

export interface Start {
  /** The run's id is this, a dash and a number. */
  prefix: string;
  request: Request;
  base: State["base"];
}

export async function latestRun(host: Host, prefix: string): Promise<Run | null> {
  const id = (await listRuns(host.remote, prefix)).at(-1);
  return id ? Run.open(host, id) : null;
}

/** Whether an order to start should begin a new run, given the latest one. */
export function startsAnew(latest: State | undefined, order: Order): boolean {
  if (order.command.name !== "plan" && order.command.name !== "run") return false;
  return !latest || (!latest.commands.has(order.id) && (latest.end !== undefined || replaceable(latest)));
}

/** Creates the run that follows `previous`. Null when another job created it first. */
export async function startRun(host: Host, order: Order, start: Start, previous: Run | null): Promise<Run | null> {
  const { request, base, prefix } = start;
  const size = request.notes.reduce((sum, note) => sum + note.text.length, request.title.length + request.body.length);
  if (size > MAX_REQUEST_CHARS) {
    const message = `The request is ${size} characters long, and the limit is ${MAX_REQUEST_CHARS}.`;
    throw new Problem("usage", message, "Put a shorter description in a new request.");
  }
  const settings = await host.settings();
  const number = Number(previous?.state.run.slice(prefix.length + 1) ?? 0) + 1;
  const run = `${prefix}-${number}`;
  if (previous && replaceable(previous.state)) {
    await previous.record((state) =>
      state.end ? [] : [{ type: "run.ended", outcome: "cancelled", note: `Replaced by run ${run}` }],
    );
    await previous.flush();
  }
  return Run.create(
    host,
    {
      type: "run.started",
      run,
      flow: "feature",
      request,
      by: order.by,
      base,
      waitsForApproval: order.command.name === "plan",
      publisher: host.publisher,
      versions: { action: manifest.version, settings: hashOf(settings) },
      cap: { dollars: settings.budget.dollars, minutes: settings.budget.runnerMinutes },
    },
    [received(order)],
  );
}

/** Carries out a command on a run, after restarting whatever has died. A command that was seen before does nothing. */
export async function giveOrder(host: Host, run: Run, order: Order): Promise<Refusal | "duplicate" | "done"> {
  const retry = order.command.name === "retry";
  await sweep(host, run, retry ? 0 : LOST_DISPATCH_MS);
  const minuteCap = retry ? (await host.settings()).budget.runnerMinutes : run.state.cap.minutes;
  let answer: Refusal | "duplicate" | "done" = "done";
  await run.record((state) => {
    if (state.commands.has(order.id)) {
      answer = "duplicate";
      return [];
    }
    const response = obey(state, order, minuteCap);
    answer = "refusal" in response ? response.refusal : "done";
    return [received(order), ...("events" in response ? response.events : [])];
  });
  return answer;
}

/** Writes off the claims whose jobs have ended, and starts again what has waited `patience` ms for a job. */
async function sweep(host: Host, run: Run, patience: number): Promise<void> {
  for (const { live, status } of liveUnits(run.state)) {
    if (live && status === "assigned" && Date.now() - Date.parse(live.since) >= patience) run.owe(live.id);
  }
  for (const [attempt, { job, reserved }] of run.state.claims) {
    if (!(await host.jobEnded(job))) continue;
    const died: Event = { type: "step.died", attempt, cost: { dollars: reserved, minutes: 1 } };
    await run.record((state) => (state.claims.has(attempt) ? [died] : []));
  }
}

function received({ id, by, command }: Order): Event {
  return { type: "command.received", id, by, name: command.name };
}
