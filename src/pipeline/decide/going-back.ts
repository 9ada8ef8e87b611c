import type { EventOf } from "../../domain/events.ts";
import { stepNamed } from "../flows/flows.ts";
import type { Graph, Slot } from "../flows/graph.ts";
import { codeOf, type State } from "../state.ts";

type Reach = Pick<EventOf<"steps.reopened">, "targets" | "stale" | "droppedBatches">;

/** What falls when work goes back to a step, for the given tasks if the step has one unit for each. */
export function reachOf(state: State, graph: Graph, to: string, tasks: string[]): Reach {
  const def = stepNamed(graph.flow, to);
  const later = graph.after(def);
  const laterInRun = later.filter((step) => step.each === "run").flatMap((step) => graph.slotsOf(step));

  if (def.each === "run") {
    // Finished batches stand, since their commits are unchanged. The others are formed again from the new plan.
    const unfinished = state.batches.filter((batch) => !graph.batchDone(batch));
    const stale = [...laterInRun, ...unfinished.flatMap((batch) => graph.slotsIn(batch))];
    return {
      targets: begun(state, graph.slotsOf(def)),
      stale: begun(state, stale),
      droppedBatches: unfinished.map(({ id }) => id),
    };
  }

  const blamed = graph.slotsOf(def).filter((slot) => slot.tasks.some((task) => tasks.includes(task)));
  const batches = state.batches.filter((batch) => blamed.some((slot) => slot.batch === batch));
  const laterInBatch = later.filter((step) => step.each !== "run").flatMap((step) => graph.slotsOf(step, batches));
  return { targets: begun(state, blamed), stale: begun(state, [...laterInBatch, ...laterInRun]) };
}

/** What falls when work goes back to several steps at once. */
export function reachOfAll(state: State, graph: Graph, steps: string[], tasks: string[]): Reach {
  const reaches = steps.map((to) => reachOf(state, graph, to, tasks));
  const targets = reaches.flatMap((each) => each.targets);
  const stale = new Set(reaches.flatMap((each) => each.stale));
  return { ...reaches[0], targets, stale: [...stale].filter((key) => !targets.includes(key)) };
}

/** What falls when somebody else moves the work branch: the step under way, and every verdict about the old head. */
export function reachOfNewHead(state: State, graph: Graph): Reach {
  // The steps of a revision judge what comes after a finished batch.
  const last = state.batches.slice(-1).find((batch) => !(graph.flow.revised && graph.batchDone(batch)));
  const aboutHead = graph
    .slots()
    .filter(({ def, batch }) => def.subject === "head" || (def.subject === "batch" && batch === last));
  // A refusal that waits for a person could otherwise be waived, and so pass a head that it never saw.
  const unsettled = [...state.units.values()].filter(
    ({ live, status, subject }) => live || (status === "finished" && subject === "batch"),
  );
  const stale = new Set([...begun(state, aboutHead), ...unsettled.map((unit) => unit.key)]);
  return { targets: [], stale: [...stale] };
}

/** A batch that was to judge a new head may leave the plan first, so that every batch has passed and none on this head. */
export function headUnjudged(state: State, graph: Graph): boolean {
  if (graph.flow.revised) return false;
  const atHead = (slot: Slot): boolean => state.units.get(slot.key)?.passedAt === codeOf(state);
  // QA commits its tests after a plugin has had its say at gate 4.
  return graph.flow.steps.some(
    (def) => def.subject === "batch" && def.gate !== "4-tdd" && graph.complete(def) && !graph.slotsOf(def).some(atHead),
  );
}

function begun(state: State, slots: Slot[]): string[] {
  return slots.map((slot) => slot.key).filter((key) => state.units.has(key));
}
