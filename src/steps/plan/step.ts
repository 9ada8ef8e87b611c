import { page } from "../../blackboard/pages.ts";
import { isWritersWord } from "../../domain/feedback.ts";
import { withFields } from "../../domain/lists.ts";
import type { Output } from "../../domain/outputs/outputs.ts";
import { at, filesOf, type Task } from "../../domain/outputs/plan.ts";
import { requestText } from "../../expert/brief/brief.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { materialSections } from "../../expert/brief/people.ts";
import { repositoryMap } from "../../expert/brief/repository-map.ts";
import { specOf } from "../../expert/brief/spec.ts";
import { consult } from "../../expert/consult.ts";
import { citationFaults, countLines } from "../../expert/judging/citations.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import { latest } from "../../expert/lookups.ts";
import { showsPages } from "../../expert/pages.ts";
import type { Step, StepContext } from "../../expert/step.ts";
import { starterOf } from "../../expert/testbed.ts";
import { readingTools } from "../../expert/tools.ts";
import { openItems } from "../../pipeline/answers.ts";
import { Graph } from "../../pipeline/flows/graph.ts";
import { type State, taskWorks } from "../../pipeline/state.ts";
import { planSections, taskDetails } from "../../report/sections/plan.ts";
import type { Spec } from "../../spec/spec.ts";
import { viewOf } from "../../testing/ecosystems/index.ts";
import { withStarter } from "../../testing/starters.ts";
import { inline } from "../../text/escape.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { filterReasons, filtersOf } from "../../workspace/git/attributes.ts";
import { linksTo, verdictPage } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { dependencyFaults } from "./dependencies.ts";
import { firstTaskFaults, starterSection, withRunner } from "./first-tests.ts";
import { type Ground, judgePlan, unfitness } from "./judge.ts";
import { productFaults, productSections } from "./product.ts";
import {
  type Allowances,
  allowancesOf,
  askedOf,
  asTheSpecNowHas,
  hasAmendments,
  isBugReport,
  NOTHING_AMENDED,
  planFrom,
  withKept,
} from "./result.ts";
import { historySection, titleFaults } from "./subjects.ts";
import { testFileFaults, testFilesSection } from "./test-files.ts";

const TASK_FOLDERS: Record<Task["kind"], string> = {
  feature: "features",
  bugfix: "bugfixes",
  refactor: "refactors",
  infrastructure: "infrastructure",
  untestable: "infrastructure",
};

const STYLING_BUG =
  "If the fault is one of styling or layout alone, which no test here can show, and the fix is in a style sheet, a template or a component, make the task `untestable`, with `inspection` criteria and the `pages` that show it.";

export const plan: Step = {
  async run(context) {
    const { repository, state, unit } = context;
    const { scan } = state;
    const modules = scan?.modules ?? [];
    const starter = await starterOf(context);
    const head = await withStarter(repository, state.head, state.base.sha, starter);
    const ground = groundOf(state, (await repository.files(head)).keys());
    const requirements = asTheSpecNowHas(state);
    const spec = await specOf(context);
    const previous = latest(unit, "plan")?.plan;
    const reported = isBugReport(state);
    const amending = previous !== undefined || hasAmendments(state);
    const hasPages = await showsPages(context);
    const request = requestText(state);
    const feedback = openItems(state).map((item) => ({ ...item, byAWriter: isWritersWord(item) }));
    const finishing = state.units.get("finish");
    const goalUnmet =
      finishing?.status === "open" &&
      finishing.verdict?.passed === false &&
      finishing.verdict.signal === "GOAL_UNMET" &&
      state.goal?.planned;
    let known = previous?.tasks ?? [];
    let allowed: Allowances | undefined = previous;
    return consult(context, {
      prompt: promptOf(
        context,
        "planner",
        ...(amending ? ["planner-amend" as const] : []),
        ...(reported ? ["planner-bug" as const] : []),
      ),
      brief: [
        ["request", request],
        ...materialSections(state),
        ["requirements", withFields(requirements, "id", "text", "status", "evidence")],
        ["codebase", { stack: scan?.stack, modules, patterns: scan?.patterns, testCommand: scan?.baseline.test }],
        ...productSections(state),
        starterSection(starter),
        ["pages", hasPages && reported && STYLING_BUG],
        await testFilesSection(context),
        historySection(state),
        ["decided_in_earlier_changes", scan?.precedents],
        ["repository_map", reported && repositoryMap([...ground.files], request, await leftOutOf(context))],
        await excerpts(
          repository,
          state.head,
          modules.map(({ file }) => file),
          modules.map(at).join("\n"),
        ),
        ["your_previous_plan", previous && { ...previous, requirements: undefined }],
        ["tasks_done", ground.done.map(({ id }) => id)],
        ["tasks_with_commits", [...ground.begun]],
        ["change_in_the_spec", spec && (await specChangeOf(context, spec))],
        ["new_goal", state.goal?.planned === false && state.goal.text],
        ["feedback", withFields(feedback, "kind", "title", "byAWriter", "text")],
      ],
      tools: await readingTools(context),
      result: askedOf(state, amending, hasPages),
      async judge({ keep = [], ...submitted }) {
        const kept = [...keep, ...ground.done.map(({ id }) => id)];
        const { tasks, unknown } = withKept(submitted.tasks, kept, [...ground.done, ...known]);
        known = [...tasks, ...known];
        allowed = allowancesOf(submitted, tasks, tasks.length > submitted.tasks.length ? allowed : undefined);
        const result = { ...NOTHING_AMENDED, ...submitted, ...allowed, tasks };
        const { plan: given, faults, grants } = planFrom(result, state, spec);
        faults.push(...unknown.map((id) => `${id} cannot be kept, since you have not written it before.`));
        const made = withRunner(given, starter);
        const cited = result.addRequirements.flatMap(({ evidence }) => evidence ?? []);
        faults.push(...citationFaults(cited, await countLines(repository, state.base.sha, cited)));
        faults.push(...productFaults(made, state, ground), ...(starter ? firstTaskFaults(made, ground.done) : []));
        if (made.newDependencies.length > 0)
          faults.push(...dependencyFaults(made.newDependencies, state, await viewOf(repository, head)));
        const toWrite = made.tasks.filter(({ id }) => !ground.done.some((task) => task.id === id)).flatMap(filesOf);
        const filters = await filtersOf(
          repository,
          [state.base.sha, head],
          toWrite.filter((path) => !unfitness(path)),
        );
        faults.push(
          ...filterReasons(filters).map((reason) => `${reason} Plan without it, or ask for that to be done.`),
        );
        const title = result.title ?? latest(unit, "plan")?.title;
        faults.push(...(await titleFaults(context, made, title)));
        // What an earlier plan had, a person may have approved.
        const had = [...ground.files, ...(state.plan?.tasks.flatMap(filesOf) ?? [])];
        const excused = result.secondTestFiles.map(({ file }) => file);
        faults.push(...(await testFileFaults(context, made.tasks, new Set([...had, ...excused]))));
        result.assumptions.push(
          ...result.secondTestFiles.map(({ file, reason }) => `${file} is a new test file: ${reason}`),
        );
        if (result.specChange) result.concerns.push(`The spec changed during the run. ${result.specChange.impact}`);
        if (goalUnmet && made.tasks.length === ground.done.length)
          faults.push("The goal is not met, so the plan needs a further task.");
        return {
          output: { kind: "plan", plan: made, title },
          heard: grants.length > 0 ? { grants } : undefined,
          ending: judgePlan(made, ground, faults),
        };
      },
    });
  },

  render(state, unit) {
    if (unit.status !== "passed" || !unit.accepted) return verdictPage("The plan", unit);
    const others = taskPages(unit.accepted);
    return { ...verdictPage("The plan", unit, ...planSections(state), linksTo("Task pages", others)), others };
  },
  documents: taskPages,
};

async function specChangeOf({ remote, repository, state }: StepContext, spec: Spec): Promise<unknown> {
  if (!state.spec || !state.specChange) return undefined;
  const { since, ...change } = state.specChange;
  await remote.fetchCommit(since);
  const diff = await repository.diff(since, state.spec.commit, {
    paths: [spec.path, ...spec.parts.map(({ file }) => file)],
  });
  return { ...change, diff: cutAtLine(diff, 20_000) };
}

function taskPages(output: Output): Record<string, string> {
  const tasks = output.kind === "plan" ? output.plan.tasks : [];
  return Object.fromEntries(
    tasks.map((task) => [
      `${TASK_FOLDERS[task.kind]}/${task.id}.md`,
      page(`${task.id} ${inline(task.title)}`, taskDetails(task)),
    ]),
  );
}

function groundOf(state: State, files: Iterable<string>): Ground {
  const done = new Graph(state).doneTasks();
  return {
    files: new Set(files),
    begun: new Set(taskWorks(state).map(({ task }) => task)),
    done: state.plan?.tasks.filter(({ id }) => done.has(id)) ?? [],
  };
}
