import type { Event } from "../../domain/events.ts";
import type { StepDef } from "../../domain/flow.ts";
import { openItems, untriedSuggestions } from "../answers.ts";
import { stepOf } from "../flows/flows.ts";
import type { Graph } from "../flows/graph.ts";
import { forRevisions } from "../flows/revision.ts";
import { accepted, codeOf, isReviewed, type State, type Unit } from "../state.ts";

// The part of `decide` that knows when a revision begins, and which of its steps have work.

/** It begins with the first feedback, or when the branch has to catch up and only gate 8 could still be open. */
export function beginRevising(state: State, graph: Graph): Event | null {
  const { revised, reviseAt, steps } = graph.flow;
  if (revised || !reviseAt) return null;
  const isComplete = (): boolean => steps.every((def) => def.gate === "8-finish" || graph.complete(def));
  const begins = openItems(state).length > 0 || (state.sync && isComplete());
  return begins ? { type: "flow.revised", steps: forRevisions(steps) } : null;
}

/** Whether feedback waits for this step. */
export function isAwaited(state: State, { when }: StepDef): boolean {
  if (when === "suggestions") return untriedSuggestions(state).length > 0;
  return when === "feedback" && openItems(state).length > 0;
}

/** Whether a step of a revision can be passed over. One that has been sent back, or asked for again, has no basis. */
export function isNeedless(state: State, def: StepDef): boolean {
  const unit = state.units.get(def.name);
  if (def.when === "suggestions" || def.when === "feedback") return !isAwaited(state, def) && !unit?.feedback.length;
  if (def.when !== "new-code" || (unit && unit.basis === undefined)) return false;
  if (state.adopted && accepted(state, "work").length === 0) return true;
  if (def.uses === "review") return isReviewed(state);
  const hasJudged = (other: Unit): boolean => other === unit || (other.step === def.again && other.status === "passed");
  return [...state.units.values()].some((other) => hasJudged(other) && other.passedAt === codeOf(state));
}

/** Whether code may see a unit through. One that hands its work on to another job has found that it cannot. */
export function mayNeedNoModel(state: State, unit: Unit): boolean {
  const { expert, codeFirst } = stepOf(state, unit);
  return codeFirst ? unit.outcome?.kind !== "continue" : !expert;
}

/** Whether all that is due may go by with no model: suggestions, or a merge of the base. A person's commits are read. */
export function expectsNoModel(state: State, unit: Unit): boolean {
  const isPlain = openItems(state).every(({ suggestion, asksMore, passedOn }) => suggestion && !asksMore && !passedOn);
  const isRevision = state.definition.revised === true && (unit.subject === "head" || state.adopted !== undefined);
  return isRevision && isPlain && state.sync?.merge !== false && mayNeedNoModel(state, unit);
}
