import type { Event, Stop } from "../../domain/events.ts";
import type { Rejection, Signal } from "../../domain/gate.ts";
import { stepNamed } from "../flows/flows.ts";
import type { Graph } from "../flows/graph.ts";
import type { State, Unit } from "../state.ts";
import { jobsKeepRunningOut, pastLimit } from "./escalation.ts";
import { reachOfAll } from "./going-back.ts";

// The part of `decide` that acts on a step that has finished without passing.

const MAX_JOBS_FOR_A_STEP = 5;

export function actOn(state: State, graph: Graph, unit: Unit, finished: Unit[]): Event {
  const { outcome } = unit;
  const rejection = rejectionOf(unit);
  if (rejection) return route(state, graph, unit, rejection, finished);
  if (outcome?.kind === "question") {
    const { kind, ...question } = outcome;
    return { type: "question.asked", unit: unit.key, ...question };
  }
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

export function rejectionOf({ outcome }: Unit): Rejection | undefined {
  return outcome?.kind === "verdict" && !outcome.verdict.passed ? outcome.verdict : undefined;
}

export function stop(unit: Unit, reason: Stop): Event {
  return { type: "run.stopped", unit: unit.key, ...reason };
}
