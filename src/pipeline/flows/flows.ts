import type { Flow, StepDef } from "../../domain/flow.ts";
import type { State, Unit } from "../state.ts";

export function changesCode(name: string): boolean {
  return name !== "review";
}

export function stepNamed({ steps }: Pick<Flow, "steps">, name: string): StepDef {
  const found = steps.find((candidate) => candidate.name === name);
  if (!found) throw new Error(`The flow has no step named ${name}`);
  return found;
}

export function stepOf({ definition }: Pick<State, "definition">, { step }: Pick<Unit, "step">): StepDef {
  return stepNamed(definition, step);
}

/** Who works on a unit. A task may call for a specialist in the developer's place. */
export function expertOf(state: State, unit: Pick<Unit, "step" | "tasks">): string | undefined {
  const { expert, each } = stepOf(state, unit);
  const task = each === "task" && expert ? state.plan?.tasks.find(({ id }) => unit.tasks.includes(id)) : undefined;
  return task?.role ?? expert;
}
