import { planHash } from "./approval.ts";
import { stepOf } from "./flows/flows.ts";
import type { Graph } from "./flows/graph.ts";
import type { State, Unit } from "./state.ts";

// A revision that comes while steps run steers them. Every expert hears it, and the next planner or developer to pass
// has acted on it. A developer whose task cannot take it sends the plan back, as for any other blocker.

type Revision = State["revisions"][number];

export function steeringOf({ revisions }: State): Revision[] {
  return revisions.filter(({ steers }) => steers);
}

export function openSteering(state: State): Revision[] {
  return steeringOf(state).filter(({ takenBy }) => !takenBy);
}

export function steeringRole(state: State, unit: Unit): "planner" | "developer" | "other" {
  const { name, gate, expert } = stepOf(state, unit);
  if (gate === "4-tdd" && expert) return "developer";
  return name === state.definition.reviseAt ? "planner" : "other";
}

/** Notes a pass by a unit whose expert had heard the first `heard` revisions. */
export function takeSteering(state: State, unit: Unit, heard: number): void {
  for (const revision of state.revisions.slice(0, heard).filter(({ steers, takenBy }) => steers && !takenBy)) {
    const role = steeringRole(state, unit);
    if (role !== "other") revision.takenBy = unit.key;
    // Whoever approved the last plan sees the one that comes of this.
    if (role === "planner") state.revisedSinceConsent = true;
  }
}

/** The step that must run again, if a revision is open that no planner or developer is on the way to. */
export function stepToSteer(state: State, graph: Graph): string | undefined {
  if (openSteering(state).length === 0) return undefined;
  const { steps, reviseAt } = graph.flow;
  const isApproved = state.approvedHash === planHash(state);
  if (isApproved && steps.some((def) => def.each === "task" && !graph.complete(def))) return undefined;
  // A finished change has a developer of its own.
  const step = (isApproved && steps.find(({ when }) => when === "feedback")?.name) || reviseAt;
  return state.units.get(`${step}`)?.status === "passed" ? step : undefined;
}
