import { labelOf, type Task } from "../../domain/outputs/plan.ts";
import { addedSecrets, commandChecksFor, quickFaults } from "../../expert/checks.ts";
import { consult } from "../../expert/consult.ts";
import { type Reason, worded } from "../../expert/judging/reasons.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import { authoredFiles, tasksOf } from "../../expert/lookups.ts";
import { pageTools } from "../../expert/pages.ts";
import { reject, type Step, type StepContext, type StepResult } from "../../expert/step.ts";
import { starterOf, testbedFor } from "../../expert/testbed.ts";
import { boardTool, snapshotOf, writingTools } from "../../expert/tools.ts";
import { accepted, dependenciesToAdd, staysWithoutTests } from "../../pipeline/state.ts";
import { maskSecrets } from "../../quality/secrets.ts";
import { Tidier } from "../../quality/tidy.ts";
import { withStarter } from "../../testing/starters.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { commitMessage } from "../shared/commits.ts";
import { promptOf } from "../templates.ts";
import { briefFor } from "./brief.ts";
import { isOwnEntry, withEntry } from "./changelog.ts";
import { type Assignment, DevelopResult, deliver } from "./deliver.ts";
import { restoreDraft, restoreTool, saveDraft } from "./draft.ts";
import { extraFilesOf, harmOf } from "./extra-files.ts";
import { inScope, scopeFaults } from "./judge.ts";
import { TestLock } from "./lock.ts";
import { undoneEdits } from "./peoples-edits.ts";
import { renderWork } from "./render.ts";
import { tidied } from "./tidying.ts";

export const develop: Step = {
  async run(context) {
    const { repository, unit } = context;
    const [task] = tasksOf(context);
    if (!task) throw new Error(`${unit.key} has no task in the plan`);
    const { testbed, shell, seconds } = await testbedFor(context);
    const { record, start } = await prepare(context, testbed);
    const extraFiles = extraFilesOf(unit);
    const isOwn = (path: string): boolean => inScope(task, path, extraFiles);
    const draft = await restoreDraft(context, isOwn, start);
    const opening = draft && !draft.rejected ? draft.tree : start;
    const workingCopy = await testbed.openWorkingCopy(opening);
    const checks = commandChecksFor(context, testbed);
    const tidier = new Tidier(checks, authoredFiles(context.state));
    const isAllowed = (path: string): boolean => isOwn(path) || isOwnEntry(context.state, task, path);
    const snapshot = async (): Promise<string> =>
      tidied({ repository, workingCopy, tidier, isAllowed, start }, await snapshotOf(workingCopy));
    const objectionTo = async (tree: string): Promise<{ summary: string; reasons: Reason[] }> => {
      const changes = await repository.changes(start, tree);
      const paths = changes.map(({ path }) => path).filter((path) => !isAllowed(path) && !tidier.rewritten.has(path));
      const reasons = scopeFaults(task, paths, await testbed.installChanges(start, tree));
      if (reasons.length > 0) return { summary: `The change leaves the files of ${task.id}`, reasons };
      return {
        summary: "The change holds what looks like a secret, so it was not pushed",
        reasons: (await addedSecrets(context, changes)).reasons,
      };
    };
    const faultsOf = async (tree: string): Promise<string[]> => (await objectionTo(tree)).reasons.map(worded);
    const lock = new TestLock({
      repository,
      testbed,
      tidier,
      snapshot,
      start,
      faultsOf,
      failingOnBase: context.state.scan?.baseline.failing,
    });
    if (draft && !draft.rejected) lock.restore(draft.red, draft.locked, draft.reopened);
    context.saveWith(async () => {
      const saved = await saveDraft(context, isOwn, start, workingCopy, lock, draft);
      return saved && extraFiles.length > 0 ? { ...saved, extraFiles: [...extraFiles] } : saved;
    });
    const refuse = async (path: string, why?: string): Promise<string | null> => {
      if (lock.guards(path)) return `${path} is locked. If a test is wrong, call reopen_tests.`;
      if (isAllowed(path)) return null;
      const isLeftOut = (await leftOutOf(context))(path, (await repository.read(start, path)) ?? undefined);
      const side = testbed.sideOf(path);
      const harm = harmOf(context.state, task, extraFiles.length, { path, side, isLeftOut });
      if (harm) return `${path} is not one of the task's files. ${harm} If the task needs it, call \`blocked\`.`;
      if (!why)
        return `${path} is not one of the task's files. If the task needs it, make the call again with \`why\`.`;
      extraFiles.push({ path, why: await maskSecrets(why, () => context.settings), isTest: side === "tests" });
      return null;
    };

    let delivered = start;
    const result = await consult(context, {
      prompt: promptOf(context, "developer"),
      brief: await briefFor(context, task, testbed, opening, draft?.account),
      tools: [
        ...(await writingTools(context, workingCopy, refuse, shell, seconds)),
        ...(await pageTools(context, testbed, workingCopy)),
        ...lock.tools(),
        ...(draft?.rejected ? [restoreTool(workingCopy, lock, draft)] : []),
        boardTool(context),
      ],
      result: DevelopResult,
      blockers: ["BLOCKER", "SCOPE_EXPANSION", "ARCH_CONFLICT"],
      advise: () => quickFaults(context, checks, delivered),
      async judge(value) {
        const tree = await snapshot();
        const { summary, reasons } = await objectionTo(tree);
        if (reasons.length > 0) return reject(summary, reasons);
        const undone = await undoneEdits(context, start, tree);
        if (undone.length > 0) return reject("The change undoes a person's edit", undone);
        const announced = await withEntry(context, task, tree);
        if (announced.faults.length > 0)
          return reject("The changelog entry is not in the repository's form", announced.faults);
        delivered = await tidier.format(tree, announced.tree);
        const generated = tidier.generated(record.generated);
        const noted = generated.length > 0 || record.generated ? { ...record, generated } : record;
        return deliver({ context, task, testbed, lock, record: { ...noted, extraFiles }, start }, delivered, value);
      },
    });
    const { ending } = result;
    if (ending.kind === "pass") return result;
    const unreproduced = task.kind === "bugfix" && !unit.accepted && lock.sawOnlyPasses && ending.kind === "reject";
    if (unreproduced) return { ending: cannotReproduce(task, result.blocked ? ending.reasons.join(" ") : "") };
    return { ...result, output: undefined };
  },

  render: renderWork,
};

/** The harness, not the developer, sets up the first tests, installs the approved dependencies and commits the lockfile. */
async function prepare(
  { repository, state, unit }: StepContext,
  testbed: Testbed,
): Promise<Pick<Assignment, "record" | "start">> {
  const earlier = unit.accepted?.kind === "work" ? unit.accepted : undefined;
  let record: Assignment["record"] = earlier ?? {
    from: state.head,
    commits: [],
    files: [],
    dependencies: [],
    reopened: [],
  };
  let start = state.head;
  const isStarted = accepted(state, "work").some(({ commits }) => commits.some(({ phase }) => phase === "setup"));
  const starter = !isStarted && !staysWithoutTests(state) && (await starterOf({ repository, state }));
  const setUp = starter && (await withStarter(repository, start, state.base.sha, starter));
  if (setUp && setUp !== (await repository.treeOf(start))) {
    start = await repository.commit(setUp, start, commitMessage(state, { kind: "tests", title: "Set up the tests" }));
    record = { ...record, from: start, commits: [{ phase: "setup", sha: start }] };
  }
  const wanted = dependenciesToAdd(state);
  if (wanted.length === 0) return { record, start };

  const names = wanted.map(labelOf);
  const tree = await testbed.addDependencies(start, wanted);
  const title = `Add ${wanted.map(({ name }) => name).join(", ")}`;
  const sha = await repository.commit(tree, start, commitMessage(state, { kind: "dependencies", title }));
  const commits = [...record.commits, { phase: "dependencies" as const, sha }];
  return { record: { ...record, commits, dependencies: [...record.dependencies, ...names] }, start: sha };
}

function cannotReproduce(task: Task, account: string): StepResult["ending"] {
  return {
    kind: "question",
    question: `The bug could not be reproduced: every test written for "${task.title}" passes on the code as it is. ${account}\nWhat input, version or setting shows it? If it no longer happens, cancel the run.`,
    options: [
      "Here is an example that fails (add it to your answer)",
      "The expected behaviour was misread (say what it should be)",
    ],
  };
}
