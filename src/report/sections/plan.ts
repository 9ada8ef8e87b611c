import { nameOf } from "../../domain/outputs/pages.ts";
import { filesOf, type Plan, type Task } from "../../domain/outputs/plan.ts";
import { documentOf } from "../../pipeline/documents.ts";
import { type State, staysWithoutTests } from "../../pipeline/state.ts";
import {
  chunks,
  code,
  details,
  fence,
  inline,
  markdown,
  mermaidLabel,
  paragraph,
  table,
  type Voice,
} from "../../text/escape.ts";
import { bullets, count, firstOf, paragraphs } from "../../text/wording.ts";
import { estimate } from "../run/estimate.ts";
import { planChanges, tasksToRead } from "./plan-changes.ts";
import { remarkLines } from "./remarks.ts";
import { omissionLines } from "./request.ts";

const LISTED_FAILURES = 30;
const MAX_GRAPH_TASKS = 40;

/** The plan as a maintainer reads it. What they must agree to comes first, so that it is never the part cut for size. */
export function planSections(state: State): string[] {
  const { plan } = state;
  if (!plan) return [];
  const omissions = omissionLines(state, markdown());
  const requirements = plan.requirements.map(({ id, text, status }) => [inline(id), statementOf(text), status]);
  const tasks = plan.tasks.map((task) => [
    task.id,
    inline(task.title),
    `${task.kind}, ${task.size}`,
    filesOf(task).map(code).join(", "),
  ]);
  const allowances = allowancesOf(state, markdown(500));
  const remarks = remarksOf(state).map((remark) => inline(remark, 500));
  const dropped = plan.tasks
    .flatMap(({ criteria }) => criteria)
    .flatMap(({ id, text }) => (plan.retiredCriteria.includes(id) ? inline(`${id}: ${text}`, 500) : []));
  return [
    paragraph(plan.summary, 2_000),
    dropped.length > 0 ? `### Criteria that it drops\n\n${bullets(dropped)}` : "",
    allowances.length > 0
      ? `### Approving also allows\n\n${bullets(allowances)}`
      : "No existing test changes its expectations, none fails today, and no dependency is added.",
    estimate(state, plan),
    omissions.length > 0 ? `### Not read, or not whole\n\n${bullets(omissions)}` : "",
    `### Requirements\n\n${scopeLines(state, markdown(3_000)).join("\n\n")}`,
    ...chunks(requirements).map((rows) => table(["Id", "Requirement", "Today"], rows)),
    goalSection(state, "Goal"),
    "### Tasks",
    ...chunks(tasks).map((rows) => table(["Id", "Task", "Kind", "Files"], rows)),
    plan.tasks.length <= MAX_GRAPH_TASKS ? graph(plan) : "",
    remarks.length > 0 ? `### Concerns and assumptions\n\n${bullets(remarks)}` : "",
    ...plan.tasks.map((task) => taskSection(state, task)),
  ].filter(Boolean);
}

/** A plan that follows an approved one, as its difference from that. Undefined for any other. */
export function amendmentOf(
  state: State,
  voice: Voice,
): { heading: string; changes: string[]; tasks: Task[] } | undefined {
  const { plan, consent } = state;
  if (!plan || !consent) return undefined;
  const changes = planChanges(consent.plan, plan, voice);
  return {
    heading: `Changes from plan ${consent.number}, which ${voice.prose(consent.order.by)} approved`,
    changes: changes.length > 0 ? changes : ["Its requirements, criteria and tasks are the same."],
    tasks: tasksToRead(consent.plan, plan),
  };
}

/** What a person is asked to approve: the plan, or how it differs from the last that they approved. */
export function proposalSections(state: State, whole: string): string[] {
  const amendment = amendmentOf(state, markdown(1_000));
  if (!state.plan || !amendment) return planSections(state);
  const remarks = remarksOf(state).map((remark) => inline(remark, 500));
  const allowances = allowancesOf(state, markdown(500));
  return [
    paragraph(state.plan.summary, 2_000),
    allowances.length > 0 ? `### Approving also allows\n\n${bullets(allowances)}` : "",
    ...(state.spec ? scopeLines(state, markdown(3_000)) : []),
    `### ${amendment.heading}`,
    // One section for each, so that a long list is cut at its end.
    ...amendment.changes.map((line) => `- ${line}`),
    `[The whole plan](${whole}) has what is unchanged. ${estimate(state, state.plan)}`,
    remarks.length > 0 ? `### Concerns and assumptions\n\n${bullets(remarks)}` : "",
    ...amendment.tasks.map((task) => taskSection(state, task)),
  ];
}

function taskSection(state: State, task: Task): string {
  return details(`${task.id} ${inline(task.title)}`, `${taskDetails(task)}${architectNote(state, task)}`);
}

/** A requirement for a table cell. In a spec, a title and a statement are followed by scenarios and sub-items. */
export function statementOf(text = ""): string {
  return inline(text.split("\n").slice(0, 2).join(" "), 400);
}

/** Where the requirements come from, and what of that source is not in this run. */
export function scopeLines({ spec, plan, flow }: State, { name, prose }: Voice): string[] {
  if (flow === "idea") return ["The PRD is the spec."];
  if (!spec) return ["No spec file applies, so the request itself is the spec."];
  const covered = new Set(plan?.requirements.map(({ id }) => id));
  const out = [...spec.listed.filter((id) => !covered.has(id)), ...spec.leftOut];
  return [
    `Measured against ${name(spec.ref.path)} (${spec.ref.format}).`,
    out.length > 0 ? `Out of scope (${out.length}): ${prose(out.join(", "))}.` : "Nothing that it lists is left out.",
    ...spec.notes.slice(0, 10).map(prose),
  ];
}

export function goalSection({ goal, plan }: State, heading: string): string {
  const checks = plan?.goalChecks.map(({ text, command }) => `${inline(text, 500)}: ${code(command)}`) ?? [];
  return goal && checks.length > 0 ? `### ${heading}\n\n${paragraph(goal.text, 1_000)}\n\n${bullets(checks)}` : "";
}

/** What only a person can allow. */
export function allowancesOf({ plan, scan }: State, { name, prose }: Voice): string[] {
  const steps = scan?.baseline.failedSteps ?? [];
  const failing = scan?.baseline.failing.filter((id) => !steps.includes(id)) ?? [];
  const shown = firstOf(failing.map(name), LISTED_FAILURES, (more) => `and ${more} more`).join(", ");
  const kept = new Set(plan?.requirements.map(({ id }) => id));
  return [
    ...(scan?.starter
      ? [
          staysWithoutTests({ scan, plan })
            ? "A change that only its pictures show, since the repository has no tests"
            : `The repository's first tests: the first task sets up ${prose(scan.baseline.runner)}, run with ${name(scan.baseline.test)}`,
        ]
      : []),
    ...(scan?.requirements ?? [])
      .filter(({ id }) => !kept.has(id))
      .map(({ id, text }) => `Dropping ${prose(`${id}: ${text}`)}`),
    ...(plan?.changedExpectations ?? []).map(
      ({ file, reason }) => `Changed expectations in ${name(file)}: ${prose(reason)}`,
    ),
    ...(plan?.harnessChanges ?? []).map(
      ({ file, reason }) => `A change to how tests run, in ${name(file)}: ${prose(reason)}`,
    ),
    ...(plan?.newDependencies ?? []).map(
      (added) =>
        `New ${added.dev ? "development " : ""}dependency ${name(`${added.name}@${added.version}`)}${added.manifest ? ` in ${name(added.manifest)}` : ""}: ${prose(added.reason)}`,
    ),
    ...(failing.length > 0 ? [`${count(failing.length, "test")} already failing, and so not checked: ${shown}`] : []),
    ...steps.map((step) => `A part of the test script that already fails, and so is not checked: ${name(step)}`),
  ];
}

/** What the experts wanted a person to know, as plain text. */
export function remarksOf({ units, documents }: State): string[] {
  const risks = documentOf({ documents }, "tech-review")?.risks ?? [];
  const remarks = [...units.values()].flatMap((unit) => unit.remarks ?? []);
  const concerns = remarks.flatMap((each) => each.concerns);
  const assumptions = remarks.flatMap((each) => each.assumptions);
  return [...risks.map((text) => `Risk: ${text}`), ...new Set(remarkLines({ concerns, assumptions }))];
}

export function taskDetails(task: Task): string {
  const list = (heading: string, items: string[]): string =>
    items.length > 0 ? `**${heading}**\n\n${bullets(items)}` : "";
  const prose = (items: string[]): string[] => items.map((item) => inline(item, 500));
  const criteria = task.criteria.map(
    ({ id, requirement, text, check, command }) =>
      `${id} (${inline(requirement)}, by ${check}): ${inline(text, 1_000)}${command ? ` ${code(command)}` : ""}`,
  );
  return paragraphs(
    task.milestone && `Milestone: ${inline(task.milestone, 200)}`,
    paragraph(task.description, 4_000),
    list("Acceptance criteria", criteria),
    list("Tests to write", prose(task.tests)),
    list("Pages to picture, before and after", task.pages?.map(nameOf).map(code) ?? []),
    list("Conventions", prose(task.conventions)),
    list("Not in this task", prose(task.nonGoals)),
    `**Context:** ${inline(task.context, 2_000)}`,
  );
}

function architectNote({ architecture }: State, { id }: Task): string {
  const response = architecture?.responses.find(({ task }) => task === id);
  return response ? `\n\n**Architect (${response.level}):** ${inline(response.note, 2_000)}` : "";
}

function graph({ tasks, requirements }: Plan): string {
  // A spec's ids can hold anything, so requirements are numbered for the graph.
  const numbers = new Map(requirements.map(({ id }, index) => [id, index + 1]));
  const node = (id: string): string => id.replace("-", "");
  const lines = tasks.flatMap((task) => [
    `  ${node(task.id)}["${task.id} ${mermaidLabel(task.title)}"]`,
    ...task.dependsOn.map((id) => `  ${node(id)} --> ${node(task.id)}`),
    ...[...new Set(task.criteria.map(({ requirement }) => requirement))]
      .filter((id) => numbers.has(id) && numbers.size <= MAX_GRAPH_TASKS)
      .map((id) => `  ${node(task.id)} -.-> R${numbers.get(id)}(["${mermaidLabel(id)}"])`),
  ]);
  return fence(["flowchart LR", ...lines].join("\n"), "mermaid");
}
