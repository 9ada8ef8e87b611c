import { editTools, readTools, runTool } from "../../agent/tools/index.ts";
import { page } from "../../blackboard/pages.ts";
import { filesOf, type Task } from "../../domain/plan.ts";
import { accepted } from "../../pipeline/state.ts";
import type { Lab } from "../../proof/lab.ts";
import { code, fence, inline, paragraph } from "../../report/text.ts";
import { architectureFor, cut, excerpts, planOf, requirementsFor, type Section, tasksOf } from "../shared/brief.ts";
import { commitMessage } from "../shared/commits.ts";
import { consult } from "../shared/consult.ts";
import { configuredChecks, labFor } from "../shared/lab.ts";
import { latest, listed, unitIndex, verdictLine } from "../shared/pages.ts";
import { boardTool, snapshotOf, testTool } from "../shared/tools.ts";
import { reject, type Step, type StepContext, sendBack } from "../step.ts";
import { type Assignment, DevelopResult, deliver } from "./deliver.ts";
import { inScope, scopeFaults } from "./judge.ts";
import { TestLock } from "./lock.ts";
import prompt from "./prompt.md";

const DRAFT_CHARS = 30_000;

export const develop: Step = {
  async run(context) {
    const { repository, unit } = context;
    const [task] = tasksOf(context);
    if (!task) throw new Error(`${unit.key} has no task in the plan`);
    const { lab, shell, seconds } = await labFor(context);
    const { record, start } = await prepare(context, lab);
    const desk = await lab.openDesk(start);
    const faultsOf = async (tree: string): Promise<string[]> =>
      scopeFaults(
        task,
        (await repository.changes(start, tree)).map(({ path }) => path),
        await lab.installChanges(start, tree),
      );
    const lock = new TestLock({ repository, lab, desk, start, scopeFaults: faultsOf });
    const refuse = (path: string): string | null => {
      if (!inScope(task, path))
        return `${path} is not one of the task's files. If the task needs it, submit with \`blocked\`.`;
      return lock.guards(path) ? `${path} is locked. If a test is wrong, call reopen_tests.` : null;
    };

    const result = await consult(context, {
      expert: "developer",
      prompt,
      brief: await briefFor(context, task, lab, start),
      tools: [
        ...readTools(desk),
        ...editTools(desk, refuse),
        runTool(desk, shell, seconds),
        testTool(desk),
        ...lock.tools(),
        boardTool(context),
      ],
      result: DevelopResult,
      async judge(value) {
        const { blocked } = value;
        if (blocked)
          return {
            ending: sendBack(blocked.signal, `${task.id} is blocked`, [
              `The developer of ${task.id} says: ${blocked.reason}`,
            ]),
          };
        const tree = await snapshotOf(desk);
        const faults = await faultsOf(tree);
        if (faults.length > 0) return reject(`The change leaves the files of ${task.id}`, faults);
        return deliver({ context, task, lab, lock, record, start, rework: unit.accepted !== undefined }, tree, value);
      },
    });
    if (result.ending.kind === "pass") return result;
    const diff = await desk.snapshot().then(
      (tree) => repository.diff(start, tree, { paths: filesOf(task) }),
      () => "",
    );
    return { ...result, output: diff ? { kind: "draft", diff: cut(diff, DRAFT_CHARS) } : undefined };
  },

  render(state, unit) {
    const work = latest(unit, "work");
    const draft = latest(unit, "draft");
    const report = page(
      unit.key,
      verdictLine(unit),
      work && paragraph(work.summary),
      work?.rootCause && `**Root cause:** ${inline(work.rootCause)}`,
      listed(
        "Commits",
        work?.commits.map(({ phase, sha }) => `${phase}: ${sha}`),
      ),
      listed("Failed without the change, pass with it", work?.proof.failToPass.map(code)),
      listed(
        "Findings of the proof",
        work?.proof.findings.map(({ message }) => inline(message)),
      ),
      listed(
        "Tests reopened",
        work?.reopened.map((reason) => inline(reason)),
      ),
      draft && `## The unfinished change\n\n${fence(draft.diff, "diff")}`,
    );
    return { index: page("Development", unitIndex(state, unit.step)), others: { [`${unit.key}.md`]: report } };
  },
};

/** The harness, not the developer, installs the approved dependencies and commits the lockfile. */
async function prepare(
  { repository, state, unit }: StepContext,
  lab: Lab,
): Promise<Pick<Assignment, "record" | "start">> {
  const earlier = unit.accepted?.kind === "work" ? unit.accepted : undefined;
  const record = earlier ?? { from: state.head, commits: [], files: [], dependencies: [], reopened: [] };
  const installed = new Set(accepted(state, "work").flatMap(({ dependencies }) => dependencies));
  const wanted = planOf(state).newDependencies.filter(({ name, version }) => !installed.has(`${name}@${version}`));
  if (wanted.length === 0) return { record, start: state.head };

  const names = wanted.map(({ name, version }) => `${name}@${version}`);
  const tree = await lab.addDependencies(state.head, wanted);
  const sha = await repository.commit(
    tree,
    state.head,
    commitMessage(state, `Add ${wanted.map(({ name }) => name).join(", ")}`),
  );
  const commits = [...record.commits, { phase: "dependencies" as const, sha }];
  return { record: { ...record, commits, dependencies: [...record.dependencies, ...names] }, start: sha };
}

async function briefFor(
  { repository, state, unit, settings }: StepContext,
  task: Task,
  lab: Lab,
  start: string,
): Promise<Section[]> {
  const plan = planOf(state);
  const works = accepted(state, "work");
  const own = works.find((work) => work.task === task.id);
  const approved = [...plan.changedExpectations, ...plan.harnessChanges].filter(({ file }) => inScope(task, file));
  const draft = latest(unit, "draft");
  return [
    ["goal", plan.summary],
    ["task", task],
    ["requirements", requirementsFor(state, [task])],
    ...architectureFor(state, [task]),
    ["approved_changes", approved],
    ["packages_installed_for_this_plan", plan.newDependencies.map(({ name }) => name)],
    [
      "tests",
      {
        runner: lab.project.runner,
        command: lab.project.test,
        alreadyFailing: state.scan?.baseline.failing.slice(0, 20),
      },
    ],
    ["checks_that_must_pass", configuredChecks(settings).map(({ command }) => command)],
    [
      "done_before_this_task",
      works.filter((work) => task.dependsOn.includes(work.task)).map(({ task: id, summary }) => ({ id, summary })),
    ],
    await excerpts(repository, start, filesOf(task)),
    ["your_earlier_work_on_this_task", own && { summary: own.summary, evidence: own.evidence }],
    [
      "unfinished_diff_from_your_last_attempt",
      draft && `This is not in the checkout. Reuse what is sound.\n${draft.diff}`,
    ],
  ];
}
