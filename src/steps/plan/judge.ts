import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { criteriaOf, filesOf, owesRed, type Plan, type Task } from "../../domain/outputs/plan.ts";
import { repeated } from "../../expert/judging/citations.ts";
import { type Judgement, passUnless } from "../../expert/step.ts";
import { isLockfile } from "../../testing/ecosystems/index.ts";
import { count } from "../../text/wording.ts";

const TASKS_WITHOUT_MILESTONES = 8;

export interface Ground {
  /** The files at the run's head. */
  files: Set<string>;
  /** Tasks that have commits, and those among them that have passed every gate. */
  begun: Set<string>;
  done: Task[];
}

/** Gate 1. */
export function judgePlan(plan: Plan, ground: Ground, earlierFaults: string[] = []): Judgement {
  const { tasks, requirements } = plan;
  const ids = [...requirements, ...tasks, ...tasks.flatMap((task) => task.criteria)].map(({ id }) => id);
  const known = new Set(requirements.map(({ id }) => id));
  const upstream = upstreamOf(tasks);
  const doneIds = new Set(ground.done.map(({ id }) => id));
  const faults = [
    ...earlierFaults,
    ...(tasks.length === 0 ? ["The plan has no task."] : []),
    ...(requirements.length === 0 ? ["The plan has no requirement."] : []),
    ...repeated(ids).map((id) => `${id} is used twice.`),
    ...orderFaults(tasks, upstream),
    ...tasks.filter(({ id }) => !doneIds.has(id)).flatMap((task) => completenessFaults(task, known, tasks.length)),
    ...tasks.flatMap((task) => fileFaults(task, upstream.get(task.id) ?? new Set(), ground)),
    ...coverageFaults(plan),
    ...exceptionFaults(plan, ground),
    ...historyFaults(tasks, ground),
  ];
  return passUnless(
    faults,
    `${count(tasks.length, "task")} for ${count(requirements.length, "requirement")}`,
    "The plan is incomplete",
  );
}

/** For each task, all that must come before it. A task in or behind a cycle is absent. */
function upstreamOf(tasks: Task[]): Map<string, Set<Task>> {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const upstream = new Map<string, Set<Task>>();
  for (let size = -1; size !== upstream.size; ) {
    size = upstream.size;
    for (const task of tasks) {
      const direct = task.dependsOn.flatMap((id) => byId.get(id) ?? []);
      if (upstream.has(task.id) || !direct.every(({ id }) => upstream.has(id))) continue;
      upstream.set(task.id, new Set(direct.flatMap((other) => [other, ...(upstream.get(other.id) ?? [])])));
    }
  }
  return upstream;
}

function orderFaults(tasks: Task[], upstream: Map<string, unknown>): string[] {
  const ids = new Set(tasks.map(({ id }) => id));
  const stuck = [...ids].filter((id) => !upstream.has(id));
  return [
    ...tasks.flatMap((task) =>
      task.dependsOn.filter((id) => !ids.has(id)).map((id) => `${task.id} depends on ${id}, which is not a task.`),
    ),
    ...(stuck.length > 0 ? [`A cycle in dependsOn holds up ${stuck.join(", ")}.`] : []),
  ];
}

function completenessFaults(task: Task, requirements: Set<string>, taskCount: number): string[] {
  const { id, criteria } = task;
  const lacks: [boolean, string][] = [
    [filesOf(task).length === 0, "lists no file"],
    [criteria.length === 0 && task.role !== "devops", "has no acceptance criterion"],
    [owesRed(task) && task.files.test.length === 0, `is a ${task.kind}, but lists no test file`],
    [owesRed(task) && task.tests.length === 0, `is a ${task.kind}, but names no test to write`],
    [
      owesRed(task) && !criteria.some(({ check }) => check === "test"),
      `is a ${task.kind}, but no criterion is checked by a test`,
    ],
    [taskCount > TASKS_WITHOUT_MILESTONES && !task.milestone, "has no milestone, which a plan this large needs"],
  ];
  return [
    ...lacks.filter(([lacking]) => lacking).map(([, what]) => `${id} ${what}.`),
    ...criteria
      .filter(({ requirement }) => !requirements.has(requirement))
      .map((criterion) => `${criterion.id} belongs to ${criterion.requirement}, which is not a requirement.`),
    ...criteria
      .filter(({ check, command }) => check === "command" && !command)
      .map((criterion) => `${criterion.id} is checked by a command, but gives none.`),
  ];
}

function fileFaults(task: Task, before: Set<Task>, { files, begun }: Ground): string[] {
  const unfit = filesOf(task).flatMap((path) => {
    const why = unfitness(path);
    return why ? [`${task.id} lists ${path}, ${why}.`] : [];
  });
  if (unfit.length > 0 || begun.has(task.id)) return unfit;
  const madeEarlier = new Set([...before].filter(({ id }) => !begun.has(id)).flatMap(filesOf));
  return [
    ...task.files.modify
      .filter((path) => !files.has(path) && !madeEarlier.has(path))
      .map((path) => `${task.id} modifies ${path}, which does not exist and which no task that it depends on creates.`),
    ...task.files.create
      .filter((path) => files.has(path))
      .map((path) => `${task.id} creates ${path}, which already exists.`),
  ];
}

export function unfitness(path: string): string | null {
  if (posix.normalize(path) !== path || /^\/|^\.\.?(\/|$)|\/$|[\\*]|\p{Cc}/u.test(path))
    return "which is not the plain path of one file from the repository root";
  if (/^\.github(\/|$)|(^|\/)\.git(\/|$)/i.test(path)) return "but no task may write under .github/ or .git/";
  return isLockfile(path) ? "but the harness regenerates lockfiles; use newDependencies" : null;
}

/** Each requirement must have a way to end up proven or attested. */
function coverageFaults(plan: Plan): string[] {
  const { requirements, tasks } = plan;
  const covered = new Set<string>();
  const showable = new Set<string>();
  for (const task of tasks) {
    for (const { requirement, check } of criteriaOf(plan, task)) {
      covered.add(requirement);
      if (check === "inspection" || owesRed(task)) showable.add(requirement);
    }
  }
  return requirements.flatMap(({ id, status }) => {
    if (!covered.has(id)) return [`No task has a criterion for ${id}.`];
    if (status === "present" || showable.has(id)) return [];
    return [
      `${id} is ${status}, and only a feature or bugfix task can prove it. If no test can show it, give it an inspection criterion.`,
    ];
  });
}

function exceptionFaults({ tasks, changedExpectations, harnessChanges }: Plan, { files, begun }: Ground): string[] {
  const listed = new Set(tasks.flatMap(filesOf));
  const touched = new Set(tasks.filter(({ id }) => begun.has(id)).flatMap(filesOf));
  return [
    ...changedExpectations
      .filter(({ file }) => !files.has(file) && !touched.has(file))
      .map(({ file }) => `changedExpectations names ${file}, which does not exist.`),
    ...[...changedExpectations, ...harnessChanges]
      .filter(({ file }) => !listed.has(file))
      .map(({ file }) => `${file} is to change, but no task lists it.`),
  ];
}

function historyFaults(tasks: Task[], { begun, done }: Ground): string[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return [
    ...[...begun].filter((id) => !byId.has(id)).map((id) => `${id} already has commits, so it must stay in the plan.`),
    ...done
      .filter((task) => byId.has(task.id) && !isDeepStrictEqual(byId.get(task.id), task))
      .map(({ id }) => `${id} is done, so it must stay exactly as it was. Put further work in a new task.`),
  ];
}
