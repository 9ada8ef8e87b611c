import { z } from "zod";
import { Plan, Requirement, Text } from "../../domain/plan.ts";
import { quotesFrom } from "../shared/citations.ts";
import { remarkFields } from "../shared/consult.ts";

const { summary, tasks, changedExpectations, harnessChanges, newDependencies } = Plan.shape;

export const PlanResult = z.object({
  summary: summary.describe("The approach, in two or three sentences for the maintainer"),
  tasks,
  changedExpectations: changedExpectations.default([]),
  harnessChanges: harnessChanges.default([]),
  newDependencies: newDependencies.default([]),
  addRequirements: z.array(Requirement).default([]),
  dropRequirements: z.array(z.object({ id: Text, quote: Text })).default([]),
  ...remarkFields,
});
export type PlanResult = z.infer<typeof PlanResult>;

/** The plan, with the requirements as amended. Only a person's own words can amend them. */
export function planFrom(
  result: PlanResult,
  before: Requirement[],
  peopleSaid: string,
): { plan: Plan; faults: string[] } {
  const { addRequirements, dropRequirements, concerns, assumptions, ...rest } = result;
  const quoted = quotesFrom(peopleSaid);
  const faults = [...addRequirements, ...dropRequirements]
    .filter(({ quote }) => !quoted(quote))
    .map(
      ({ id }) => `${id} can be added or dropped only with an exact quote from a maintainer's revision or an answer.`,
    );
  const dropped = new Set(dropRequirements.map(({ id }) => id));
  const requirements = [...before.filter(({ id }) => !dropped.has(id)), ...addRequirements];
  return { plan: { ...rest, requirements }, faults };
}
