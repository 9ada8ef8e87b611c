import type { Sizing } from "../agent/models.ts";
import { stepOf } from "../pipeline/flows/flows.ts";
import { stakesOf } from "../pipeline/stakes.ts";
import type { State, Unit } from "../pipeline/state.ts";
import type { Tier } from "../settings/experts.ts";

/** Where little is at stake. Whoever writes or reviews the source is not among them. */
const ENOUGH: Record<string, Tier> = {
  scan: "cheap",
  plan: "standard",
  architecture: "cheap",
  qa: "cheap",
  rescan: "cheap",
};

export function sizingOf(state: State, unit: Unit, isLarge = false): Sizing {
  const { name, uses = name } = stepOf(state, unit);
  const stakes = stakesOf(state, unit);
  // A change in which a gate has found fault is no routine one.
  const isRoutine = stakes === "low" && !isLarge && ![...state.units.values()].some(({ rounds }) => rounds.BUG);
  // A bug's plan only says where to look and what should happen, and the developer confirms both.
  const enough = uses === "plan" && state.flow === "bug" ? "cheap" : ENOUGH[uses];
  return { atMost: isRoutine ? enough : undefined, thinksHarder: stakes === "high" };
}
