import type { Flow, StepDef } from "../../domain/flow.ts";
import { needsNoArchitect } from "../stakes.ts";
import type { State, Unit } from "../state.ts";

export function changesCode(name: string): boolean {
  return name !== "review" && !isAside(name);
}

/** Such a run stands beside whatever else is live on its thread. It has no branch, takes no command, and speaks once. */
export function isAside(name: string): boolean {
  return name === "ask";
}

/** The id of such a run is its flow's name, a dash, and what tells it from the others. */
export function isAsideRun(run: string): boolean {
  return isAside(run.split("-", 1).join());
}

export function stepNamed({ steps }: Pick<Flow, "steps">, name: string): StepDef {
  const found = steps.find((candidate) => candidate.name === name);
  if (!found) throw new Error(`The flow has no step named ${name}`);
  return found;
}

export function stepOf({ definition }: Pick<State, "definition">, { step }: Pick<Unit, "step">): StepDef {
  return stepNamed(definition, step);
}

/** Who works on a unit, if anyone need. A task may call for a specialist in the developer's place. */
export function expertOf(state: State, unit: Pick<Unit, "step" | "tasks">): string | undefined {
  const { expert, each, signsOff } = stepOf(state, unit);
  if (signsOff && needsNoArchitect(state, state.units.get(unit.step) ?? unit)) return undefined;
  const task = each === "task" && expert ? state.plan?.tasks.find(({ id }) => unit.tasks.includes(id)) : undefined;
  return task?.role ?? expert;
}
