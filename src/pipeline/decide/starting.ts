import type { Event } from "../../domain/events.ts";
import type { StepDef } from "../../domain/flow.ts";
import { documentsHash, mustWait, needsPerson, planHash } from "../approval.ts";
import type { Graph, Slot } from "../flows/graph.ts";
import { basisOf } from "../fold/units.ts";
import { lacksConsent } from "../mcp.ts";
import { dependenciesToAdd, dollarsLeft, type State, type Unit } from "../state.ts";
import { openSteering, stepToSteer } from "../steering.ts";
import { nextBatch } from "./batches.ts";
import { driftOf } from "./drift.ts";
import { budgetSpent, minutesSpent } from "./escalation.ts";
import { reachOf } from "./going-back.ts";
import { isAwaited, isNeedless } from "./revising.ts";

// The part of `decide` that chooses what starts next.

/** With nothing running. */
export function startNext(state: State, graph: Graph, now: string): Event | null {
  const { reviseAt, steps } = graph.flow;
  const sync = steps.find(({ when }) => when === "sync");
  if (state.sync && sync) return assign(state, { key: sync.name, def: sync, tasks: [] }, now);
  const reopen = (step: string, why: string, more?: { replan?: true; notes: string[] }): Event => {
    return { type: "steps.reopened", ...reachOf(state, graph, step, []), why, notes: [], ...more };
  };
  if (state.replan.length > 0 && reviseAt)
    return reopen(reviseAt, "the plan must change", { replan: true, notes: state.replan });
  const steered = stepToSteer(state, graph);
  if (steered) {
    const notes = openSteering(state).map(({ text }) => `A maintainer asks: ${text}`);
    return reopen(steered, "a revision came while steps ran", { notes });
  }
  const approval = steps.find((def) => isApproval(def) && state.units.get(def.name)?.status === "passed");
  if (approval && state.approvedHash !== planHash(state))
    return reopen(approval.name, "other tests fail on the new base");
  const hasPassed = ({ name }: StepDef): boolean => state.units.get(name)?.status === "passed";
  const behind = steps.find((def) => isAwaited(state, def) && [def, ...graph.after(def)].some(hasPassed));
  if (behind) return reopen(behind.name, "there is feedback");
  const unmarked = state.batches.find((batch) => !batch.checkpoint && graph.batchDone(batch));
  if (unmarked)
    return { type: "batch.finished", batch: unmarked.id, head: state.head, ...driftOf(state, graph, unmarked) };

  const due = graph.firstDue();
  // The planner may amend any task that is not done, and a batch may have fallen open since the plan was sent back.
  if (due && due.key === reviseAt && !state.batches.every((batch) => graph.batchDone(batch)))
    return reopen(due.key, "unfinished tasks wait for the new plan");
  if (due) return begin(state, due, now);
  if (steps.every((def) => graph.complete(def))) return state.ready ? null : { type: "run.ready" };
  return graph.readyForBatch() ? openBatch(state) : null;
}

/** The tasks of one batch run side by side, and so do documents, while each can have a whole slice of the budget. */
export function startBeside(state: State, graph: Graph, live: Unit[], now: string): Event | null {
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
  if (isNeedless(state, def)) return { type: "step.skipped", unit: key };
  if (isAwaited(state, def)) return assign(state, slot, now);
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

function isApproval({ person, subject }: StepDef): boolean {
  return person === true && subject === "plan";
}
