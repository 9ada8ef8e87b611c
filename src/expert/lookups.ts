import type { Prd } from "../domain/outputs/documents.ts";
import type { Output, OutputOf } from "../domain/outputs/outputs.ts";
import { criteriaOf, type Plan, type Task } from "../domain/outputs/plan.ts";
import type { Product } from "../domain/outputs/product.ts";
import { documentOf } from "../pipeline/documents.ts";
import { stepOf } from "../pipeline/flows/flows.ts";
import { accepted, type State, taskWorks, type Unit } from "../pipeline/state.ts";
import type { Settings } from "../settings/schema.ts";
import type { StepContext } from "./step.ts";

// What steps look up in a run's state.

/** A person's pull request has none, and so no task, criterion or exception. */
export function planOf(state: State): Plan {
  if (state.adopted) {
    const exceptions = { changedExpectations: [], harnessChanges: [], newDependencies: [], retiredCriteria: [] };
    return { summary: state.request.title, requirements: [], tasks: [], goalChecks: [], ...exceptions };
  }
  if (!state.plan) throw new Error("The step needs a plan, and the run has none");
  return state.plan;
}

/** The unit's tasks, with the criteria that still count; all of them for a step that covers the run. */
export function tasksOf({ state, unit }: Pick<StepContext, "state" | "unit">): Task[] {
  const plan = planOf(state);
  const own = plan.tasks.filter((task) => unit.tasks.length === 0 || unit.tasks.includes(task.id));
  return own.map((task) => ({ ...task, criteria: criteriaOf(plan, task) }));
}

/** The accepted work for these tasks, earliest first. */
export function worksOf(state: State, tasks: Task[]): OutputOf<"work">[] {
  return accepted(state, "work").filter((work) => tasks.some(({ id }) => id === work.task));
}

/** What the developers last said, of these tasks or else of the revision that the unit judges. */
export function developersSay(
  { state, unit }: Pick<StepContext, "state" | "unit">,
  tasks?: string[],
  did = "says",
): string[] {
  if (stepOf(state, unit).again) return [`The developer ${did}: ${state.units.get("revise")?.verdict?.summary}`];
  return taskWorks(state)
    .filter(({ task }) => (tasks ?? unit.tasks).includes(task))
    .map(({ task, summary }) => `The developer of ${task} ${did}: ${summary}`);
}

export function prdOf(state: State): Prd {
  const prd = documentOf(state, "prd");
  if (!prd) throw new Error("The step needs a PRD, and the run has none");
  return prd;
}

/** How to start this run's product, if anyone has said. */
export function productOf(state: State, settings: Settings): Product | undefined {
  return settings.product ?? documentOf(state, "design")?.product;
}

export function latest<Kind extends Output["kind"]>(unit: Unit, kind: Kind): OutputOf<Kind> | undefined {
  return unit.latest?.kind === kind ? (unit.latest as OutputOf<Kind>) : undefined;
}

/** The files that the harness has generated in this run. */
export function generatedFiles(state: State): string[] {
  const authored = authoredFiles(state);
  return [...accepted(state, "work"), ...accepted(state, "verification")]
    .flatMap(({ generated = [] }) => generated)
    .filter((path) => !authored.includes(path));
}

/** The files that developers wrote themselves. */
export function authoredFiles(state: State): string[] {
  return accepted(state, "work").flatMap(({ files, generated = [] }) =>
    files.filter((path) => !generated.includes(path)),
  );
}
