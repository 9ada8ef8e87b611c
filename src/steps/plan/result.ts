import { z } from "zod";
import { isWritersWord } from "../../domain/feedback.ts";
import type { Grant } from "../../domain/outputs/heard.ts";
import { filesOf, Plan, Requirement, Task, Text } from "../../domain/outputs/plan.ts";
import { remarkFields } from "../../expert/consult.ts";
import { quotesFrom } from "../../expert/judging/citations.ts";
import { grantsFor } from "../../expert/judging/grants.ts";
import { documentOf } from "../../pipeline/documents.ts";
import type { State } from "../../pipeline/state.ts";
import { shapesAPage } from "../../quality/pages/servers.ts";
import { listedIn } from "../../spec/listed.ts";
import { locateQuote } from "../../spec/read.ts";
import type { Spec } from "../../spec/spec.ts";

const { summary, changedExpectations, harnessChanges, newDependencies } = Plan.shape;

const PlanResult = z.object({
  summary: summary.describe("The approach, in two or three sentences for the maintainer"),
  title: Task.shape.title.optional().describe("Only for several tasks: the imperative title of the whole change"),
  tasks: z.array(Task),
  changedExpectations: changedExpectations.optional(),
  harnessChanges: harnessChanges.optional(),
  newDependencies: newDependencies.optional(),
  secondTestFiles: harnessChanges.default([]).describe("New test files for code that has one, and why it will not do"),
  goalChecks: Plan.shape.goalChecks.default([]).describe("Only when the brief has a new goal"),
  requested: z
    .array(z.object({ subject: Text, quote: Text }))
    .default([])
    .describe(
      "Each criterion of a finished task, and each file of changedExpectations, that a writer's feedback overturns",
    ),
  expected: Text.optional().describe("Only for a bug report"),
  addRequirements: z
    .array(Requirement.omit({ source: true }))
    .default([])
    .describe("Only for what people said after the request"),
  specChange: z
    .object({
      impact: Text.describe("What the change means for the plan, in a sentence or two"),
      adopt: z.array(Text).default([]).describe("Ids of added requirements that the request covers"),
      unmet: z
        .array(Text)
        .default([])
        .describe("Ids of reworded requirements that now ask for something that the code before this run did not do"),
      retire: z
        .array(Text)
        .default([])
        .describe("Criteria of finished tasks that a reworded requirement no longer asks for"),
    })
    .optional()
    .describe("Only when the brief has a change in the spec"),
  dropRequirements: z.array(z.object({ id: Text, quote: Text })).default([]),
  ...remarkFields,
});
type PlanResult = z.infer<typeof PlanResult>;

export const NOTHING_AMENDED = { goalChecks: [], requested: [], addRequirements: [], dropRequirements: [] };
type Asked = Omit<PlanResult, keyof typeof NOTHING_AMENDED> & Partial<PlanResult> & { keep?: string[] };
/** What a plan asks a person to allow. */
export type Allowances = Pick<Plan, "changedExpectations" | "harnessChanges" | "newDependencies">;

const Keep = z
  .array(Text)
  .optional()
  .describe(
    "Ids of tasks that stay as you last wrote them. Leave those out of tasks. changedExpectations, harnessChanges and newDependencies then stay unless you give them",
  );

/** The tasks that are written out, and those that are kept of `known`, in which the newest come first. */
export function withKept(written: Task[], keep: string[], known: Task[]): { tasks: Task[]; unknown: string[] } {
  const wanted = [...new Set(keep)].filter((id) => !written.some((task) => task.id === id));
  const kept = wanted.flatMap((id) => known.find((task) => task.id === id) ?? []);
  const tasks = kept.length > 0 ? [...kept, ...written].sort((a, b) => a.id.localeCompare(b.id)) : written;
  return { tasks, unknown: wanted.filter((id) => !kept.some((task) => task.id === id)) };
}

/** A list that is left out stays as it was in the plan that tasks are kept from, for the files that a task still has. */
export function allowancesOf(given: Partial<Allowances>, tasks: Task[], earlier?: Allowances): Allowances {
  const files = new Set(tasks.flatMap(filesOf));
  const exceptions = (list: "changedExpectations" | "harnessChanges"): Allowances[typeof list] =>
    given[list] ?? earlier?.[list].filter(({ file }) => files.has(file)) ?? [];
  return {
    changedExpectations: exceptions("changedExpectations"),
    harnessChanges: exceptions("harnessChanges"),
    newDependencies: given.newDependencies ?? earlier?.newDependencies ?? [],
  };
}

/** Whether people have said, or the spec has become, anything that could alter the requirements. */
export function hasAmendments({ answers, revisions, feedback, goal, specChange }: State): boolean {
  return answers.length + revisions.length + feedback.length > 0 || goal !== undefined || specChange !== undefined;
}

/** Every field costs tokens at each turn, so a first plan is asked only for those of an amendment that may come meanwhile. */
export function askedOf(state: State, amending: boolean, hasPages = false): z.ZodType<Asked> {
  const task = (documentOf(state, "prd") ? Task.required({ role: true }) : Task.omit({ role: true })) as typeof Task;
  const whole = PlanResult.extend({ tasks: z.array(hasPages ? task : task.omit({ pages: true })), keep: Keep });
  const { goalChecks, requested, specChange, ...first } = whole.shape;
  return amending ? whole : z.object(first);
}

/** The plan, with the requirements as amended. Only a person's own words can amend them, and a goal's checks are set once. */
export function planFrom(
  result: PlanResult & Allowances,
  state: State,
  spec?: Spec,
): { plan: Plan; faults: string[]; grants: Grant[] } {
  const {
    addRequirements,
    dropRequirements,
    concerns,
    assumptions,
    requested,
    expected,
    specChange,
    title,
    secondTestFiles,
    ...rest
  } = result;
  const { goal, plan: previous } = state;
  const words = [
    ...state.revisions,
    ...state.answers,
    ...state.feedback.filter(isWritersWord),
    ...(goal ? [goal] : []),
  ];
  const quoted = quotesFrom(words.map(({ text }) => text).join("\n"));
  const dropped = new Set(dropRequirements.map(({ id }) => id));
  const before = asTheSpecNowHas(state, specChange);
  const listed = new Map(spec && listedIn(spec).map((entry) => [entry.id, entry]));
  const locate = spec && state.specChange && listed.size === 0 ? locateQuote(spec.parts) : () => null;
  // One that the spec lists comes in with the spec's words.
  const added = addRequirements.map((requirement): Requirement => {
    const entry = listed.get(requirement.id);
    if (!entry) return { ...requirement, source: locate(requirement.quote) ?? undefined };
    return { ...requirement, text: entry.text, quote: entry.text, source: { file: entry.file, line: entry.line } };
  });
  const reworded = new Set(state.specChange?.reworded.map(({ id }) => id));
  const retirable = new Set(
    previous?.tasks
      .flatMap(({ criteria }) => criteria)
      .filter(({ requirement }) => reworded.has(requirement))
      .map(({ id }) => id),
  );
  const retire = specChange?.retire ?? [];
  const reported = isBugReport(state);
  const requirements = [
    ...before
      .filter(({ id }) => !dropped.has(id))
      .map((kept) => (reported && expected ? { ...kept, text: expected } : kept)),
    ...added,
  ];
  const goalChecks = goal ? (goal.planned ? (previous?.goalChecks ?? []) : rest.goalChecks) : [];

  const criteria = new Set(previous?.tasks.flatMap((task) => task.criteria.map(({ id }) => id)));
  const asked = grantsFor(
    state,
    requested.map((claim) => ({ ...claim, kind: criteria.has(claim.subject) ? "criterion" : "expectation" })),
  );
  // One that rests on other words than feedback is shown for approval.
  const drops = grantsFor(
    state,
    dropRequirements.map(({ id, quote }) => ({ kind: "requirement", subject: id, quote })),
  );
  const overturned = asked.grants.flatMap(({ kind, subject }) => (kind === "criterion" ? subject : []));
  const retiredCriteria = [...new Set([...(previous?.retiredCriteria ?? []), ...retire, ...overturned])];
  const faults = [
    ...(state.specChange && !specChange ? ["The spec has changed, so specChange is needed."] : []),
    ...retire
      .filter((id) => !retirable.has(id))
      .map((id) => `${id} does not belong to a reworded requirement, so it cannot be retired.`),
    ...[...added.filter(({ source }) => !source), ...dropRequirements]
      .filter(({ quote }) => !quoted(quote))
      .map(
        ({ id }) =>
          `${id} can be added or dropped only with an exact quote from a revision, an answer, feedback or the goal.`,
      ),
    ...added
      .filter(({ status, evidence }) => status !== "missing" && !evidence)
      .map(({ id, status }) => `${id} is marked ${status}, but cites no evidence.`),
    ...(goal && goalChecks.length === 0 ? ["The goal needs goalChecks."] : []),
    ...(reported && !expected ? ["A bug report needs `expected`."] : []),
    ...(reported && (rest.tasks.length !== 1 || !rest.tasks.every(mendsABug))
      ? ["A bug report gets exactly one task, of kind bugfix."]
      : []),
    ...asked.faults,
    ...requested
      .filter(({ subject }) => !criteria.has(subject) && !rest.changedExpectations.some(({ file }) => file === subject))
      .map(({ subject }) => `${subject} is neither a criterion nor a file of changedExpectations.`),
  ];
  return {
    plan: { ...rest, requirements, goalChecks, retiredCriteria },
    faults,
    grants: [...asked.grants, ...drops.grants],
  };
}

/** No test shows a fault of styling, so there the pictures are the evidence. */
export function mendsABug({ kind, files, pages = [] }: Task): boolean {
  const isStyling = pages.length > 0 && [...files.create, ...files.modify].some(shapesAPage);
  return kind === "bugfix" || (kind === "untestable" && isStyling);
}

/** Code, not the planner, carries the spec's new wording and its removals into the list. */
export function asTheSpecNowHas(
  { plan, scan, specChange }: State,
  { adopt = [], unmet = [] }: { adopt?: string[]; unmet?: string[] } = {},
): Requirement[] {
  const current = (plan ?? scan)?.requirements ?? [];
  if (!specChange) return current;
  const fresh = (entry: (typeof specChange.added)[number]): Requirement => ({
    ...entry,
    quote: entry.text,
    status: "missing",
  });
  const kept = current
    .filter(({ id }) => !specChange.removed.includes(id))
    .map((requirement) => {
      const entry = specChange.reworded.find(({ id }) => id === requirement.id);
      if (!entry) return requirement;
      return unmet.includes(entry.id) ? fresh(entry) : { ...requirement, ...entry, quote: entry.text };
    });
  return [
    ...kept,
    ...specChange.added.filter(({ id }) => adopt.includes(id) && !kept.some((known) => known.id === id)).map(fresh),
  ];
}

/** Once a bug's one task is planned, later plans amend it like any other. */
export function isBugReport({ flow, plan }: State): boolean {
  return flow === "bug" && !plan;
}
