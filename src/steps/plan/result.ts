import { z } from "zod";
import { Response } from "../../domain/outputs.ts";
import { Plan, Requirement, Text } from "../../domain/plan.ts";
import type { State } from "../../pipeline/state.ts";
import { quotesFrom } from "../shared/citations.ts";
import { remarkFields } from "../shared/consult.ts";

const { summary, tasks, changedExpectations, harnessChanges, newDependencies } = Plan.shape;

export const PlanResult = z.object({
  summary: summary.describe("The approach, in two or three sentences for the maintainer"),
  tasks,
  changedExpectations: changedExpectations.default([]),
  harnessChanges: harnessChanges.default([]),
  newDependencies: newDependencies.default([]),
  goalChecks: Plan.shape.goalChecks.default([]).describe("Only when the brief has a new goal"),
  responses: z.array(Response).default([]).describe("One for each item of feedback in the brief"),
  expected: Text.optional().describe("Only for a bug report"),
  addRequirements: z.array(Requirement).default([]),
  dropRequirements: z.array(z.object({ id: Text, quote: Text })).default([]),
  ...remarkFields,
});
export type PlanResult = z.infer<typeof PlanResult>;

/** The plan, with the requirements as amended. Only a person's own words can amend them, and a goal's checks are set once. */
export function planFrom(result: PlanResult, state: State): { plan: Plan; faults: string[] } {
  const { addRequirements, dropRequirements, concerns, assumptions, responses, expected, ...rest } = result;
  const { goal, plan: previous } = state;
  const words = [
    ...state.revisions,
    ...state.answers,
    ...state.feedback.filter(({ kind }) => kind !== "ci"),
    ...(goal ? [goal] : []),
  ];
  const quoted = quotesFrom(words.map(({ text }) => text).join("\n"));
  const dropped = new Set(dropRequirements.map(({ id }) => id));
  const before = (previous ?? state.scan)?.requirements ?? [];
  const reported = isBugReport(state);
  const requirements = [
    ...before
      .filter(({ id }) => !dropped.has(id))
      .map((kept) => (reported && expected ? { ...kept, text: expected } : kept)),
    ...addRequirements,
  ];
  const goalChecks = goal ? (goal.planned ? (previous?.goalChecks ?? []) : rest.goalChecks) : [];

  const taskIds = new Set(rest.tasks.map(({ id }) => id));
  const faults = [
    ...[...addRequirements, ...dropRequirements]
      .filter(({ quote }) => !quoted(quote))
      .map(
        ({ id }) =>
          `${id} can be added or dropped only with an exact quote from a revision, an answer, feedback or the goal.`,
      ),
    ...(goal && goalChecks.length === 0 ? ["The goal needs goalChecks."] : []),
    ...(reported && !expected ? ["A bug report needs `expected`."] : []),
    ...(reported && (rest.tasks.length !== 1 || rest.tasks[0]?.kind !== "bugfix")
      ? ["A bug report gets exactly one task, of kind bugfix."]
      : []),
    ...state.feedback
      .filter(({ id, response }) => !response && !responses.some(({ item }) => item === id))
      .map(({ id }) => `${id} has no response.`),
    ...responses.flatMap(({ item, tasks }) =>
      tasks.filter((id) => !taskIds.has(id)).map((id) => `The response to ${item} names ${id}, which is not a task.`),
    ),
  ];
  return { plan: { ...rest, requirements, goalChecks }, faults };
}

/** Once a bug's one task is planned, later plans amend it like any other. */
export function isBugReport({ flow, plan }: State): boolean {
  return flow === "bug" && !plan;
}
