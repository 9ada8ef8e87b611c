import type { Entry, Event, Stop } from "../domain/events.ts";
import { gateNumber, type Rejection } from "../domain/gate.ts";
import { needsPerson, planHash } from "./approval.ts";
import { nextBatch } from "./batches.ts";
import { stepNamed } from "./flows.ts";
import { apply } from "./fold.ts";
import { reachOf, reachOfNewHead } from "./going-back.ts";
import { Graph, type Slot } from "./graph.ts";
import { liveUnits, type State, type Unit } from "./state.ts";

const MAX_DEATHS = 3;

/** Appends `events`, then everything that follows from them. `state` is left as it was. */
export function settle(state: State, events: Event[], at: string): { state: State; entries: Entry[] } {
  const next = structuredClone(state);
  const entries: Entry[] = [];
  const append = (event: Event): void => {
    const entry = { ...event, at };
    entries.push(entry);
    apply(next, entry);
  };
  events.forEach(append);
  for (let event = decide(next); event; event = decide(next)) append(event);
  return { state: next, entries };
}

/** The next thing that follows from the state alone, or null when the run waits for a job or a person, or is over. */
export function decide(state: State): Event | null {
  if (state.end) return null;
  const graph = new Graph(state);
  if (state.headMoved) {
    return { type: "steps.reopened", ...reachOfNewHead(state, graph), why: "the work branch moved", notes: [] };
  }
  if (state.wait) return approveUnasked(state);

  for (const unit of state.units.values()) {
    if (unit.status === "finished") return actOn(state, graph, unit);
    if (unit.deaths >= MAX_DEATHS) return stop(unit, jobsKeepDying(unit));
  }
  // Steps commit on top of one another, so one runs at a time.
  if (liveUnits(state).length > 0) return null;

  const due = graph.slots().find((slot) => graph.due(slot));
  if (due) return begin(state, due);
  if (graph.flow.steps.every((def) => graph.complete(def))) return handOver(state);
  return graph.readyForBatch() ? openBatch(state, graph) : null;
}

function approveUnasked({ wait, proposal, waitsForApproval }: State): Event | null {
  if (wait?.kind !== "approval" || !proposal || waitsForApproval || proposal.needsPerson.length > 0) return null;
  return { type: "plan.approved", number: proposal.number, hash: proposal.hash, order: null };
}

function actOn(state: State, graph: Graph, unit: Unit): Event {
  const { outcome } = unit;
  if (outcome?.kind === "question") {
    return { type: "question.asked", unit: unit.key, question: outcome.question, options: outcome.options };
  }
  if (outcome?.kind === "stop") {
    const { kind, ...rest } = outcome;
    return stop(unit, rest);
  }
  if (!outcome || outcome.verdict.passed) throw new Error(`${unit.key} finished with nothing to act on`);
  return route(state, graph, unit, outcome.verdict);
}

function route(state: State, graph: Graph, unit: Unit, { signal, reasons, summary, tasks }: Rejection): Event {
  const def = stepNamed(graph.flow, unit.step);
  const way = def.onReject[signal];
  if (!way || (unit.rounds[signal] ?? 0) >= way.limit) {
    const times = unit.failures.length > 1 ? ` ${unit.failures.length} times` : "";
    const attempts = unit.failures.slice(0, -1).map((failure, index) => `Attempt ${index + 1}: ${failure}`);
    return stop(unit, {
      cause: "limit",
      message: `Gate ${def.gate ? gateNumber(def.gate) : def.name} said no${times}: ${summary}`,
      fix: "Retry if this looks like bad luck. If the request or the plan is at fault, change it.",
      detail: [...attempts, `Attempt ${unit.failures.length}:`, ...reasons].join("\n"),
    });
  }
  if (way.to === unit.step) return { type: "step.retried", unit: unit.key };
  const suspects = tasks?.length
    ? tasks
    : (state.batches.find(({ id }) => id === unit.batch) ?? state.batches.at(-1))?.tasks;
  const reach = reachOf(state, graph, way.to, suspects ?? []);
  const stale = [...new Set([...reach.stale, unit.key])];
  return { type: "steps.reopened", ...reach, stale, from: { unit: unit.key, signal }, why: summary, notes: reasons };
}

function begin(state: State, { key, def, batch, tasks }: Slot): Event {
  if (!def.gate && !def.expert) {
    const number = (state.proposal?.number ?? 0) + 1;
    return { type: "plan.proposed", unit: key, number, hash: planHash(state), needsPerson: needsPerson(state) };
  }
  const overCap = def.expert && capReached(state);
  if (overCap) return { type: "run.stopped", ...overCap };
  const attempt = `${key}.${(state.units.get(key)?.attempts ?? 0) + 1}`;
  return { type: "step.assigned", attempt, unit: key, step: def.name, batch: batch?.id, tasks };
}

function openBatch(state: State, graph: Graph): Event | null {
  const done = new Set(state.batches.flatMap((batch) => batch.tasks));
  const tasks = nextBatch(state.plan?.tasks ?? [], done, graph.flow.batchSize);
  return tasks.length > 0 ? { type: "batch.opened", batch: `B${state.batchesOpened + 1}`, tasks } : null;
}

function handOver(state: State): Event | null {
  if (!state.ready) return { type: "run.ready" };
  const pullRequest = state.posts.get("pull-request")?.made;
  return pullRequest ? { type: "run.ended", outcome: "done", note: `Opened ${pullRequest.url}` } : null;
}

export function budgetSpent({ cap }: State): Stop {
  return {
    cause: "budget",
    message: `What is left of the $${cap.dollars.toFixed(2)} budget cannot pay for another model call.`,
    fix: "Raise the budget to carry on. Finished steps are kept.",
  };
}

function capReached(state: State): Stop | null {
  if (state.spent.dollars >= state.cap.dollars) return budgetSpent(state);
  if (state.spent.minutes < state.cap.minutes) return null;
  return {
    cause: "budget",
    message: `The run has used its ${state.cap.minutes} runner minutes.`,
    fix: "Raise budget.runnerMinutes in .github/dev-genius.yml, then retry. Finished steps are kept.",
  };
}

function jobsKeepDying(unit: Unit): Stop {
  return {
    cause: "error",
    message: `${MAX_DEATHS} jobs for ${unit.key} ended without a result.`,
    fix: "The last job's log should say why. Mend that, then retry.",
  };
}

function stop(unit: Unit, reason: Stop): Event {
  return { type: "run.stopped", unit: unit.key, ...reason };
}
