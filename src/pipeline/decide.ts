import type { Entry, Event, Stamp, Stop } from "../domain/events.ts";
import type { StepDef } from "../domain/flow.ts";
import type { Rejection, Signal } from "../domain/gate.ts";
import { documentsHash, mustWait, needsPerson, planHash } from "./approval.ts";
import { nextBatch } from "./batches.ts";
import { openGaps } from "./deferrals.ts";
import { driftOf } from "./drift.ts";
import { budgetSpent, jobsKeepDying, jobsKeepRunningOut, minutesSpent, pastLimit } from "./escalation.ts";
import { stepNamed } from "./flows.ts";
import { apply } from "./fold.ts";
import { headUnjudged, reachOf, reachOfAll, reachOfNewHead } from "./going-back.ts";
import { Graph, type Slot } from "./graph.ts";
import { lacksConsent } from "./mcp.ts";
import { dependenciesToAdd, dollarsLeft, liveUnits, type State, type Unit } from "./state.ts";
import { basisOf } from "./units.ts";

const MAX_DEATHS = 3;
const MAX_JOBS_FOR_A_STEP = 5;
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
  if (state.ready && !graph.flow.reviseAt) return endReview(state);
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

/** With nothing running. */
function startNext(state: State, graph: Graph, now: string): Event | null {
  const { reviseAt, steps } = graph.flow;
  const sync = steps.find(({ when }) => when === "sync");
  if (state.sync && sync) return assign(state, { key: sync.name, def: sync, tasks: [] }, now);
  if (state.replan.length > 0 && reviseAt) {
    return {
      type: "steps.reopened",
      ...reachOf(state, graph, reviseAt, []),
      replan: true,
      why: "the plan must change",
      notes: state.replan,
    };
  }
  const approval = steps.find((def) => isApproval(def) && state.units.get(def.name)?.status === "passed");
  if (approval && state.approvedHash !== planHash(state)) {
    return {
      type: "steps.reopened",
      ...reachOf(state, graph, approval.name, []),
      why: "other tests fail on the new base",
      notes: [],
    };
  }
  const unmarked = state.batches.find((batch) => !batch.checkpoint && graph.batchDone(batch));
  if (unmarked)
    return { type: "batch.finished", batch: unmarked.id, head: state.head, ...driftOf(state, graph, unmarked) };

  const due = graph.firstDue();
  // The planner may amend any task that is not done, and a batch may have fallen open since the plan was sent back.
  if (due && due.key === reviseAt && !state.batches.every((batch) => graph.batchDone(batch)))
    return {
      type: "steps.reopened",
      ...reachOf(state, graph, due.key, []),
      why: "unfinished tasks wait for the new plan",
      notes: [],
    };
  if (due) return begin(state, due, now);
  if (steps.every((def) => graph.complete(def))) return state.ready ? null : { type: "run.ready" };
  return graph.readyForBatch() ? openBatch(state) : null;
}

/** The tasks of one batch run side by side, and so do documents, while each can have a whole slice of the budget. */
function startBeside(state: State, graph: Graph, live: Unit[], now: string): Event | null {
  const [{ step, batch, subject }] = live as [Unit];
  if (state.sync || state.replan.length > 0) return null;
  const peers = graph.flow.steps.filter((def) =>
    subject === "document" ? def.subject === subject && !def.person : def.name === step && def.each === "task",
  );
  const due = peers.flatMap((def) => graph.slotsOf(def)).find((slot) => slot.batch?.id === batch && graph.due(slot));
  const unclaimed = live.filter(({ status }) => status === "assigned").length;
  return due && dollarsLeft(state) >= state.slice * (unclaimed + 1) ? begin(state, due, now) : null;
}

function begin(state: State, slot: Slot, now: string): Event | null {
  const { key, def, batch } = slot;
  const unit = state.units.get(key);
  // A person who asked for a revision sees the plan again, even if it has come back unchanged.
  if (unit?.basis !== undefined && unit.basis === basisOf(state, unit) && !(isApproval(def) && mustWait(state)))
    return { type: "step.reused", unit: key, batch: batch?.id };
  if (!def.person) return assign(state, slot, now);
  if (!isApproval(def)) {
    const number = (state.confirmations.get(key)?.number ?? 0) + 1;
    return { type: "documents.proposed", unit: key, number, hash: documentsHash(state) };
  }
  const number = (state.proposal?.number ?? 0) + 1;
  return {
    type: "plan.proposed",
    unit: key,
    number,
    hash: planHash(state),
    needsPerson: needsPerson(state),
    waits: mustWait(state),
  };
}

function assign(state: State, { key, def, batch, tasks }: Slot, now: string): Event | null {
  const opensRound = def.each === "task" && !state.round?.open;
  if (opensRound && Date.parse(now) < nextRoundAt(state)) return null;
  if (def.expert && state.spent.dollars >= state.cap.dollars) return { type: "run.stopped", ...budgetSpent(state) };
  if (def.expert && state.spent.minutes >= state.cap.minutes) return { type: "run.stopped", ...minutesSpent(state) };
  if (lacksConsent(state, { step: def.name, tasks })) return { type: "mcp.asked" };
  const attempt = `${key}.${(state.units.get(key)?.attempts ?? 0) + 1}`;
  return {
    type: "step.assigned",
    attempt,
    unit: key,
    step: def.name,
    subject: def.subject,
    batch: batch?.id,
    tasks,
    opensRound: opensRound || undefined,
  };
}

/** The time, in milliseconds, before which a loop starts no further round. */
export function nextRoundAt({ round, loopMinutes }: State): number {
  return round && loopMinutes ? Date.parse(round.at) + loopMinutes * 60_000 : 0;
}

function openBatch(state: State): Event | null {
  const done = new Set(state.batches.flatMap((batch) => batch.tasks));
  // The first developer commits the new dependencies, which every task would otherwise do at once.
  const installing = dependenciesToAdd(state).length > 0;
  const tasks = nextBatch(state.plan?.tasks ?? [], done, installing ? 1 : state.batchSize);
  return tasks.length > 0 ? { type: "batch.opened", batch: `B${state.batchesOpened + 1}`, tasks } : null;
}

function actOn(state: State, graph: Graph, unit: Unit, finished: Unit[]): Event {
  const { outcome } = unit;
  const rejection = rejectionOf(unit);
  if (rejection) return route(state, graph, unit, rejection, finished);
  if (outcome?.kind === "question")
    return { type: "question.asked", unit: unit.key, question: outcome.question, options: outcome.options };
  if (outcome?.kind === "stop") {
    const { kind, ...reason } = outcome;
    return stop(unit, reason);
  }
  return unit.continuations < MAX_JOBS_FOR_A_STEP
    ? { type: "step.retried", unit: unit.key }
    : stop(unit, jobsKeepRunningOut(unit));
}

function route(state: State, graph: Graph, unit: Unit, rejection: Rejection, finished: Unit[]): Event {
  const { summary, tasks, documents = [] } = rejection;
  const def = stepNamed(graph.flow, unit.step);
  const spent = (kind: Signal): boolean => (unit.rounds[kind] ?? 0) >= (def.onReject[kind]?.limit ?? 0);
  // A step is tried again alone before its stage is.
  const widened = rejection.signal === "RETRY" && spent("RETRY") && !spent("STAGE_RETRY");
  const signal = widened ? "STAGE_RETRY" : rejection.signal;
  const way = def.onReject[signal];
  if (!graph.flow.reviseAt && signal === "FINDING") return { type: "run.ready" };
  if (rejection.gaps) {
    // A plan that is about to change may close them.
    return state.replan.length > 0
      ? { type: "steps.reopened", targets: [], stale: [unit.key], why: summary, notes: [] }
      : { type: "gaps.found", unit: unit.key, requirements: rejection.gaps };
  }
  if (!way || spent(signal)) return stop(unit, pastLimit(def, unit, rejection));
  if (way.to === unit.step) return { type: "step.retried", unit: unit.key };

  const batch = state.batches.find(({ id }) => id === unit.batch) ?? state.batches.at(-1);
  const named = [way.to, ...(way.or ?? [])].filter((name) => documents.includes(name));
  const blamed = tasks?.length ? tasks : (batch?.tasks ?? []);
  const reach = reachOfAll(state, graph, named.length > 0 ? named : [way.to], blamed);
  const fallen = new Set([...reach.stale, unit.key]);
  const stale = [...fallen].filter((key) => !reach.targets.includes(key));
  // What the others in its batch were stopped by goes back with it.
  const notes = finished.filter(({ key }) => fallen.has(key)).flatMap((other) => rejectionOf(other)?.reasons ?? []);
  return { type: "steps.reopened", ...reach, stale, from: { unit: unit.key, signal }, why: summary, notes };
}

function approveUnasked({ wait, proposal }: State): Event | null {
  if (wait?.kind !== "approval" || !proposal || proposal.waits) return null;
  return { type: "plan.approved", number: proposal.number, hash: proposal.hash, order: null };
}

function endReview({ posts }: State): Event | null {
  const review = posts.get("review")?.made;
  return review ? { type: "run.ended", outcome: "done", note: `Reviewed at ${review.url}` } : null;
}

function rejectionOf({ outcome }: Unit): Rejection | undefined {
  return outcome?.kind === "verdict" && !outcome.verdict.passed ? outcome.verdict : undefined;
}

function isApproval({ person, subject }: StepDef): boolean {
  return person === true && subject === "plan";
}

function stop(unit: Unit, reason: Stop): Event {
  return { type: "run.stopped", unit: unit.key, ...reason };
}
