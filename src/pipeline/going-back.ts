import type { EventOf } from "../domain/events.ts";
import { stepNamed } from "./flows.ts";
import type { Graph, Slot } from "./graph.ts";
import { liveUnits, type State } from "./state.ts";

type Reach = Pick<EventOf<"steps.reopened">, "targets" | "stale" | "droppedBatch">;

/** What falls when work goes back to a step, for the given tasks if the step has one unit for each. */
export function reachOf(state: State, graph: Graph, to: string, tasks: string[]): Reach {
  const def = stepNamed(graph.flow, to);
  const later = graph.after(def);
  const laterInRun = later.filter((step) => step.each === "run").flatMap((step) => graph.slotsOf(step));

  if (def.each === "run") {
    // Finished batches stand, since their commits are unchanged. The one under way is formed again from the new plan.
    const unfinished = state.batches.filter((batch) => !graph.batchDone(batch));
    const last = unfinished.find((batch) => batch === state.batches.at(-1));
    const stale = [
      ...laterInRun,
      ...(last ? graph.slotsIn(last) : unfinished.flatMap((batch) => graph.slotsIn(batch))),
    ];
    return { targets: begun(state, graph.slotsOf(def)), stale: begun(state, stale), droppedBatch: last?.id };
  }

  const blamed = graph.slotsOf(def).filter((slot) => slot.tasks.some((task) => tasks.includes(task)));
  const batches = state.batches.filter((batch) => blamed.some((slot) => slot.batch === batch));
  const laterInBatch = later.filter((step) => step.each !== "run").flatMap((step) => graph.slotsOf(step, batches));
  return { targets: begun(state, blamed), stale: begun(state, [...laterInBatch, ...laterInRun]) };
}

/** What falls when somebody else moves the work branch: the step under way, and every verdict about the old head. */
export function reachOfNewHead(state: State, graph: Graph): Reach {
  const last = state.batches.at(-1);
  const aboutHead = graph
    .slots()
    .filter(({ def, batch }) => def.subject === "head" || (def.subject === "batch" && batch === last));
  const stale = new Set([...begun(state, aboutHead), ...liveUnits(state).map((unit) => unit.key)]);
  return { targets: [], stale: [...stale] };
}

function begun(state: State, slots: Slot[]): string[] {
  return slots.map((slot) => slot.key).filter((key) => state.units.has(key));
}
