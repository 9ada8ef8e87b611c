import type { Entry, Event, Stamp } from "../../domain/events.ts";
import { openGaps } from "../deferrals.ts";
import { isAside } from "../flows/flows.ts";
import { Graph } from "../flows/graph.ts";
import { apply } from "../fold/fold.ts";
import { liveUnits, type State } from "../state.ts";
import { jobsKeepDying } from "./escalation.ts";
import { headUnjudged, reachOfNewHead } from "./going-back.ts";
import { beginRevising } from "./revising.ts";
import { actOn, rejectionOf, stop } from "./routing.ts";
import { startBeside, startNext } from "./starting.ts";

const MAX_DEATHS = 3;
/** Far more than any plan needs. A fault in a flow then fails the job, which would otherwise hang. */
const MAX_CONSEQUENCES = 1_000;

/** Appends `events`, then everything that follows from them. `state` is left as it was. */
export function settle(state: State, events: Event[], stamp: Stamp): { state: State; entries: Entry[] } {
  const next = structuredClone(state);
  return { state: next, entries: settleInPlace(next, events, stamp) };
}

export function settleInPlace(state: State, events: Event[], stamp: Stamp): Entry[] {
  const entries: Entry[] = [];
  const append = (event: Event): void => {
    const entry = Object.assign({}, event, stamp);
    entries.push(entry);
    apply(state, entry);
  };
  events.forEach(append);
  for (let event = decide(state, stamp.at); event; event = decide(state, stamp.at)) {
    if (entries.length > events.length + MAX_CONSEQUENCES) throw new Error(`The run does not settle: ${event.type}`);
    append(event);
  }
  return entries;
}

/** The next thing that follows from the state, or null when the run waits for a job, a person or the clock, or is over. */
function decide(state: State, now: string): Event | null {
  if (state.end) return null;
  const graph = new Graph(state);
  if (isAside(state.flow) && (state.ready || state.wait)) return endOncePosted(state, "answer", "Replied");
  if (state.ready && !graph.flow.reviseAt) return endOncePosted(state, "review", "Reviewed");
  // The pull request stays its author's, so there is nothing to wait for.
  if (state.ready && state.adopted) return { type: "run.ended", outcome: "done", note: "The feedback is answered" };
  const revising = beginRevising(state, graph);
  if (revising) return revising;
  if (state.headMoved || headUnjudged(state, graph))
    return { type: "steps.reopened", ...reachOfNewHead(state, graph), why: "the work branch moved", notes: [] };
  const live = liveUnits(state);
  const finished = [...state.units.values()].filter(({ status }) => status === "finished");
  const excused = finished.find((unit) => rejectionOf(unit)?.waivable?.every((id) => state.waivers.has(id)));
  if (excused)
    return {
      type: "step.excused",
      unit: excused.key,
      summary: `Passed with ${rejectionOf(excused)?.waivable?.join(", ")} waived`,
    };
  if (state.wait?.kind === "gaps" && openGaps(state).length === 0) return { type: "gaps.settled" };
  if (state.wait) return approveUnasked(state);

  for (const unit of finished) {
    const event = actOn(state, graph, unit, finished);
    // Going back ends the batch, so the developers beside this one finish first.
    if (event.type !== "steps.reopened" || live.length === 0) return event;
  }
  const dying = [...state.units.values()].find(({ deaths, status }) => status === "open" && deaths >= MAX_DEATHS);
  if (dying) return stop(dying, jobsKeepDying(dying));
  if (state.paused || finished.length > 0) return null;
  return live.length > 0 ? startBeside(state, graph, live, now) : startNext(state, graph, now);
}

function approveUnasked({ wait, proposal }: State): Event | null {
  if (wait?.kind !== "approval" || !proposal || proposal.waits) return null;
  return { type: "plan.approved", number: proposal.number, hash: proposal.hash, order: null };
}

function endOncePosted({ posts }: State, key: string, done: string): Event | null {
  const post = posts.get(key)?.made;
  return post ? { type: "run.ended", outcome: "done", note: `${done} at ${post.url}` } : null;
}
