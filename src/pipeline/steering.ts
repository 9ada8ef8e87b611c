import type { Output } from "../domain/outputs/outputs.ts";
import { planHash } from "./approval.ts";
import type { Graph } from "./flows/graph.ts";
import type { State } from "./state.ts";

// A revision that comes while steps run steers them. Every expert hears it, and the next planner or developer to pass
// has acted on it. A developer whose task cannot take it sends the plan back, as for any other blocker.

type Revision = State["revisions"][number];

export function steeringOf({ revisions }: State): Revision[] {
  return revisions.filter(({ steers }) => steers);
}

export function openSteering(state: State): Revision[] {
  return steeringOf(state).filter(({ takenBy }) => !takenBy);
}

/** Notes a pass by a unit whose expert had heard the first `heard` revisions. */
export function takeSteering(state: State, unit: string, output: Output | undefined, heard: number): void {
  if (output?.kind !== "plan" && output?.kind !== "work") return;
  for (const revision of state.revisions.slice(0, heard).filter(({ steers, takenBy }) => steers && !takenBy)) {
    revision.takenBy = unit;
    // Whoever approved the last plan sees the one that comes of this.
    if (output.kind === "plan") state.revisedSinceConsent = true;
  }
}

/** Whether a revision is open that no planner or developer is on the way to. */
export function awaitsPlanner(state: State, graph: Graph): boolean {
  const { steps, reviseAt = "" } = graph.flow;
  if (openSteering(state).length === 0 || state.units.get(reviseAt)?.status !== "passed") return false;
  const isBuilding = steps.some((def) => def.each === "task" && !graph.complete(def));
  return !(isBuilding && state.approvedHash === planHash(state));
}
