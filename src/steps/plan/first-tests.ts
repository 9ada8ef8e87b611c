import { isPictured, type Plan, type Task } from "../../domain/outputs/plan.ts";
import type { Section } from "../../expert/brief/brief.ts";
import type { Starter } from "../../testing/starters.ts";

// What is different about planning for a repository that has no tests.

const RULE =
  "The harness sets the tests up in the first commit of the first task, and adds the runner's package if one is needed. Plan neither. That task writes the first tests, and every other depends on it. If every task is `untestable` and has `pages`, no tests are set up or written.";

export function starterSection(starter: Starter | undefined): Section {
  if (!starter) return ["no_tests_yet", undefined];
  const { runner, guide, edits } = starter;
  return ["no_tests_yet", { rule: RULE, runner, guide, filesThatWillExist: edits.map(([path]) => path) }];
}

/** The plan, with the runner's package in place of any that the planner named for it. */
export function withRunner(plan: Plan, starter: Starter | undefined): Plan {
  const own = plan.tasks.every(isPictured) ? [] : (starter?.dependencies ?? []);
  const others = plan.newDependencies.filter(({ name }) => !own.some((one) => one.name === name));
  return { ...plan, newDependencies: [...own, ...others] };
}

/** With no cycle, a plan in which only the first task depends on nothing has every other depend on it. */
export function firstTaskFaults({ tasks }: Plan, done: Task[] = []): string[] {
  if (tasks.every(isPictured)) return [];
  // What was built by its pictures has set nothing up.
  const pictured = done.filter(isPictured).map(({ id }) => id);
  const [first, ...others] = tasks
    .filter(({ id }) => !pictured.includes(id))
    .map((task) => ({ ...task, dependsOn: task.dependsOn.filter((id) => !pictured.includes(id)) }));
  return [
    ...(first && (first.files.test.length === 0 || first.dependsOn.length > 0)
      ? [`${first.id} sets the tests up, so it lists a test file and depends on nothing.`]
      : []),
    ...others
      .filter(({ dependsOn }) => dependsOn.length === 0)
      .map(({ id }) => `${id} must depend on ${first?.id}, which sets the tests up.`),
  ];
}
