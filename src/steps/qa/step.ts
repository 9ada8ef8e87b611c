import { z } from "zod";
import { defineTool } from "../../agent/tool.ts";
import { editTools, readTools, runTool } from "../../agent/tools/index.ts";
import { page } from "../../blackboard/pages.ts";
import { Bug } from "../../domain/finding.ts";
import { FOLDERS } from "../../domain/folders.ts";
import { Evidence } from "../../domain/outputs.ts";
import { at, type Task, Text } from "../../domain/plan.ts";
import { accepted } from "../../pipeline/state.ts";
import type { Lab } from "../../proof/lab.ts";
import { code, inline } from "../../report/text.ts";
import type { Edit } from "../../workspace/repository.ts";
import { architectureFor, cut, excerpts, planOf, requirementsFor, type Section, tasksOf } from "../shared/brief.ts";
import { countLines } from "../shared/citations.ts";
import { commitMessage } from "../shared/commits.ts";
import { consult, remarkFields } from "../shared/consult.ts";
import { configuredChecks, labFor, passedIds, runChecks } from "../shared/lab.ts";
import { latest, listed, unitIndex, verdictLine } from "../shared/pages.ts";
import { boardTool, snapshotOf, testTool } from "../shared/tools.ts";
import { reject, type Step, type StepContext, sendBack } from "../step.ts";
import { judgeVerification, type Trial, trialFaults } from "./judge.ts";
import prompt from "./prompt.md";
import { blindView, type View } from "./view.ts";

const Result = z.object({
  evidence: z.array(Evidence),
  bugs: z.array(Bug).default([]),
  violations: z.array(Text).default([]),
  ...remarkFields,
});

// The developer's report and the reviewer's both quote the developer's tests.
const HIDDEN_FOLDERS = [FOLDERS["4-tdd"].folder, FOLDERS["6-review"].folder];
const MAX_TEST_CHARS = 200_000;

export const qa: Step = {
  async run(context) {
    const { repository, state } = context;
    const tasks = tasksOf(context);
    const { lab, shell, seconds } = await labFor(context);
    const view = await blindView(context, lab, tasks);

    // What code alone can find costs no model call, and whatever fails later is then down to QA's tests.
    const broken = await faultsWithoutQa(context, lab, tasks, view);
    if (broken.length > 0) return { ending: sendBack("BUG", "The change breaks the suite or a check", broken) };

    const desk = await lab.openDesk(view.tree);
    const refuse = (path: string): string | null => {
      if (view.taken.has(path))
        return `${path} is not yours to change. Put your tests in a new file with another name.`;
      return lab.sideOf(path) === "tests" ? null : `${path} is not a test file, and you write only tests.`;
    };
    return consult(context, {
      expert: "qa-tester",
      prompt,
      brief: await briefFor(context, lab, tasks, view),
      tools: [
        ...readTools(desk),
        ...editTools(desk, refuse),
        runTool(desk, shell, seconds),
        testTool(desk),
        defineTool({
          name: "read_change",
          description: "Read the developer's change, without its tests.",
          input: z.object({}),
          run: async () => cut(view.diff, 30_000),
        }),
        boardTool(context, HIDDEN_FOLDERS),
      ],
      result: Result,
      async judge({ evidence, bugs, violations }) {
        const written = await snapshotOf(desk);
        const changed = (await repository.changes(view.tree, written)).map(({ path }) => path);
        const refusals = changed.flatMap((path) => refuse(path) ?? []);
        if (refusals.length > 0)
          return reject(
            "QA changed more than its own tests",
            refusals.map((why) => `${why} Undo that change.`),
          );

        const files: { path: string; content: string }[] = [];
        for (const path of new Set([...view.ownFiles, ...changed])) {
          const content = await repository.read(written, path);
          if (content !== null) files.push({ path, content });
        }
        if (files.reduce((size, { content }) => size + content.length, 0) > MAX_TEST_CHARS) {
          return reject("QA's tests are too large", [
            `Your files come to more than ${MAX_TEST_CHARS} characters. Generate large inputs in the test.`,
          ]);
        }
        const tree = await repository.edit(
          view.bare,
          files.map(({ path, content }): [string, Edit] => [path, content]),
        );
        const trial = await runTrial(context, lab, tasks, tree);
        const lines = await countLines(
          repository,
          tree,
          evidence.flatMap(({ location }) => location ?? []),
        );
        const criteria = tasks.flatMap((task) => task.criteria);
        const message = commitMessage(state, `Add QA's tests: ${tasks.map(({ title }) => title).join("; ")}`);
        const checks = trial.checks.map(({ name, command, passed }) => ({ name, command, passed }));
        return {
          head:
            tree === (await repository.treeOf(state.head))
              ? undefined
              : await repository.commit(tree, state.head, message),
          output: { kind: "verification", evidence, bugs, checks, passed: passedIds(trial.suite).size, files },
          ending: judgeVerification({ criteria, evidence, bugs, violations, files, lines }, trial),
        };
      },
    });
  },

  render(state, unit) {
    const output = latest(unit, "verification");
    const evidence = output?.evidence.map(
      ({ criterion, tests, location }) =>
        `${inline(criterion)}: ${[...tests, ...(location ? [at(location)] : [])].map(code).join(", ")}`,
    );
    const bugs = output?.bugs.map(
      (bug) =>
        `**${bug.priority}** ${inline(`${bug.title}. Steps: ${bug.steps} Expected: ${bug.expected} Actual: ${bug.actual}`)}`,
    );
    const checks = output?.checks.map(
      ({ name, command, passed }) => `${name}, ${code(command)}: ${passed ? "passed" : "failed"}`,
    );
    const report = page(
      unit.key,
      verdictLine(unit),
      listed("Evidence", evidence),
      listed("Bugs", bugs),
      listed("Commands", checks),
    );
    return { index: page("Verification", unitIndex(state, unit.step)), others: { [`${unit.key}.md`]: report } };
  },
};

async function runTrial({ settings, state }: StepContext, lab: Lab, tasks: Task[], tree: string): Promise<Trial> {
  const criteria = tasks
    .flatMap((task) => task.criteria)
    .flatMap(({ id, check, command }) => (check === "command" && command ? [{ name: id, command }] : []));
  return {
    suite: await lab.runTests(tree),
    checks: await runChecks(lab, tree, [...configuredChecks(settings), ...criteria]),
    alreadyFailing: state.scan?.baseline.failing ?? [],
  };
}

async function faultsWithoutQa(context: StepContext, lab: Lab, tasks: Task[], view: View): Promise<string[]> {
  const trial = await runTrial(context, lab, tasks, view.bare);
  const faults = trialFaults(trial);
  if (faults.length > 0) return faults;
  const passed = passedIds(trial.suite);
  const works = accepted(context.state, "work").filter((work) => tasks.some(({ id }) => id === work.task));
  const cited = new Set(works.flatMap(({ evidence }) => evidence.flatMap(({ tests }) => tests)));
  return [...cited]
    .filter((id) => !passed.has(id))
    .map((id) => `${id} does not run under the project's own test command.`);
}

async function briefFor(
  { repository, state, settings }: StepContext,
  lab: Lab,
  tasks: Task[],
  view: View,
): Promise<Section[]> {
  const plan = planOf(state);
  const testFiles = [...(await repository.files(view.tree)).keys()].filter((path) => lab.sideOf(path) === "tests");
  const example = [...tasks.flatMap(({ files }) => files.test), ...testFiles].find(
    (path) => testFiles.includes(path) && !view.ownFiles.includes(path),
  );
  const replies = accepted(state, "work").filter((work) => tasks.some(({ id }) => id === work.task));
  const findings = [...state.units.values()].flatMap((unit) => latest(unit, "review")?.findings ?? []);
  return [
    ["goal", plan.summary],
    [
      "tasks",
      tasks.map(({ id, title, kind, description, criteria, nonGoals }) => ({
        id,
        title,
        kind,
        description,
        criteria,
        nonGoals,
      })),
    ],
    ["requirements", requirementsFor(state, tasks)],
    ...architectureFor(state, tasks).filter(([tag]) => tag === "contracts"),
    [
      "tests",
      {
        runner: lab.project.runner,
        command: lab.project.test,
        namesYouCannotUse: tasks.flatMap(({ files }) => files.test),
        alreadyFailing: state.scan?.baseline.failing.slice(0, 20),
      },
    ],
    ["checks_that_must_pass", configuredChecks(settings).map(({ command }) => command)],
    ["old_tests_that_fail_here_on_purpose", plan.changedExpectations],
    [
      "start_of_an_existing_test_file",
      example && `== ${example}\n${cut(`${await repository.read(view.tree, example)}`, 1_500)}`,
    ],
    ["your_tests_from_the_last_round", (await excerpts(repository, view.tree, view.ownFiles))[1]],
    ["developer_reply", view.ownFiles.length > 0 && replies.map(({ summary }) => summary)],
    ["review_findings_in_your_tests", findings.filter(({ file }) => view.ownFiles.includes(file))],
  ];
}
