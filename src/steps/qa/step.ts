import { z } from "zod";
import { defineTool } from "../../agent/tool.ts";
import { editTools, readTools, runTool } from "../../agent/tools/index.ts";
import { page } from "../../blackboard/pages.ts";
import { Bug } from "../../domain/finding.ts";
import { FOLDERS } from "../../domain/folders.ts";
import { Evidence } from "../../domain/outputs.ts";
import { at, type Task, Text } from "../../domain/plan.ts";
import type { Lab } from "../../proof/lab.ts";
import { code, inline } from "../../report/text.ts";
import type { Edit } from "../../workspace/repository.ts";
import { cut, planOf, tasksOf, worksOf } from "../shared/brief.ts";
import { countLines } from "../shared/citations.ts";
import { commitMessage } from "../shared/commits.ts";
import { consult, remarkFields } from "../shared/consult.ts";
import { configuredChecks, labFor, passedIds, runChecks } from "../shared/lab.ts";
import { latest, listed, unitIndex, verdictLine } from "../shared/pages.ts";
import { promptOf } from "../shared/templates.ts";
import { boardTool, snapshotOf, testTool } from "../shared/tools.ts";
import { reject, type Step, type StepContext, sendBack } from "../step.ts";
import { briefFor } from "./brief.ts";
import { judgeVerification, type Trial, trialFaults, withdrawnBugs } from "./judge.ts";
import { blindView, type View } from "./view.ts";

const Result = z.object({
  evidence: z.array(Evidence),
  bugs: z.array(Bug).default([]),
  violations: z.array(Text).default([]),
  settled: z.array(z.object({ doubt: z.number(), justified: z.boolean(), why: Text })).default([]),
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
    const mayWrite = (path: string): boolean => refuse(path) === null;
    const doubts = worksOf(state, tasks).flatMap((work) => work.doubts);
    const earlier = latest(context.unit, "verification");
    const result = await consult(context, {
      prompt: promptOf(context, "qa-tester"),
      brief: await briefFor(context, lab, tasks, view, doubts),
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
      async judge({ evidence, bugs, violations, settled }) {
        const written = await snapshotOf(desk);
        const changed = (await repository.changes(view.tree, written)).map(({ path }) => path);
        const refusals = changed.flatMap((path) => refuse(path) ?? []);
        if (refusals.length > 0)
          return reject(
            "QA changed more than its own tests",
            refusals.map((why) => `${why} Undo that change.`),
          );

        const files = await ownFiles(context, view, written, mayWrite);
        if (tooLarge(files)) {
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
        const present = planOf(state)
          .requirements.filter(({ status }) => status === "present")
          .map(({ id }) => id);
        const inChange = new Set((await repository.changes(state.base.sha, tree)).map(({ path }) => path));
        const mustCite = new Map(
          criteria.filter(({ requirement }) => !present.includes(requirement)).map(({ id }) => [id, inChange]),
        );
        const message = commitMessage(state, `Add QA's tests: ${tasks.map(({ title }) => title).join("; ")}`);
        const checks = trial.checks.map(({ name, command, passed }) => ({ name, command, passed }));
        return {
          head:
            tree === (await repository.treeOf(state.head))
              ? undefined
              : await repository.commit(tree, state.head, message),
          output: {
            kind: "verification",
            evidence,
            bugs,
            checks,
            passed: passedIds(trial.suite).size,
            files,
            withdrawn: withdrawnBugs(earlier, bugs, trial),
          },
          ending: judgeVerification(
            { criteria, evidence, bugs, violations, files, lines, doubts, settled, mustCite },
            trial,
          ),
        };
      },
    });
    if (result.output) return result;
    // Cut short, it leaves its tests for the next attempt.
    const files = await desk.snapshot().then(
      (written) => ownFiles(context, view, written, mayWrite),
      () => [],
    );
    const kept = {
      kind: "verification" as const,
      evidence: [],
      bugs: [],
      checks: [],
      passed: 0,
      withdrawn: [],
      ...earlier,
      files,
    };
    return files.length > 0 && !tooLarge(files) ? { ...result, output: kept } : result;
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
  const counting = new Set(tasks.flatMap(({ criteria }) => criteria.map(({ id }) => id)));
  const cited = new Set(
    worksOf(context.state, tasks).flatMap(({ evidence }) =>
      evidence.flatMap(({ criterion, tests }) => (counting.has(criterion) ? tests : [])),
    ),
  );
  return [...cited]
    .filter((id) => !passed.has(id))
    .map((id) => `${id} does not run under the project's own test command.`);
}

/** QA's own files as they stand in `written`. */
async function ownFiles(
  { repository }: StepContext,
  view: View,
  written: string,
  mayWrite: (path: string) => boolean,
): Promise<{ path: string; content: string }[]> {
  const changed = (await repository.changes(view.tree, written)).map(({ path }) => path).filter(mayWrite);
  const files: { path: string; content: string }[] = [];
  for (const path of new Set([...view.ownFiles, ...changed])) {
    const content = await repository.read(written, path);
    if (content !== null) files.push({ path, content });
  }
  return files;
}

function tooLarge(files: { content: string }[]): boolean {
  return files.reduce((size, { content }) => size + content.length, 0) > MAX_TEST_CHARS;
}
