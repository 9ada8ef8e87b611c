import { z } from "zod";
import { unbuiltMessage } from "../../blackboard/previews.ts";
import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { type Criterion, criteriaOf, owesRed, type Task, Text } from "../../domain/outputs/plan.ts";
import { remarkFields } from "../../expert/consult.ts";
import { saveChanges } from "../../expert/drafts.ts";
import { testsFor, withTestIds } from "../../expert/judging/evidence.ts";
import { planOf } from "../../expert/lookups.ts";
import { reject, type StepContext, type StepResult } from "../../expert/step.ts";
import { passedIds } from "../../expert/testbed.ts";
import { accepted, acceptedEvidence, type State } from "../../pipeline/state.ts";
import { prove } from "../../proof/prove.ts";
import { purposeOf } from "../../report/commits/subject.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { plain } from "../../text/escape.ts";
import { removed } from "../../workspace/git/changes.ts";
import type { Edit } from "../../workspace/git/repository.ts";
import { commitMessage } from "../shared/commits.ts";
import { inScope, judgeWork } from "./judge.ts";
import type { TestLock } from "./lock.ts";

export const DevelopResult = z.object({
  summary: Text.describe("What you changed and why, in a few sentences"),
  rootCause: Text.optional().describe("For a bug: where and why it first goes wrong"),
  evidence: z
    .array(z.object({ criterion: Text, tests: z.array(Text).default([]).describe("Each test's own name, or its id") }))
    .default([]),
  doubts: z.array(Text).default([]).describe("Whatever you are unsure is right or belongs. QA settles each"),
  mistaken: z.array(Text).default([]),
  ...remarkFields,
});

type Work = OutputOf<"work">;

export interface Assignment {
  context: StepContext;
  task: Task;
  testbed: Testbed;
  lock: TestLock;
  /** What earlier attempts at the task got accepted, and any commit that added dependencies since. */
  record: Pick<
    Work,
    "from" | "commits" | "files" | "dependencies" | "generated" | "reopened" | "rootCause" | "extraFiles"
  >;
  start: string;
}

/** Turns the developer's tree into commits, and has gate 4 judge them. */
export async function deliver(
  assignment: Assignment,
  tree: string,
  result: z.infer<typeof DevelopResult>,
): Promise<StepResult> {
  const { context, task, testbed, lock, record, start } = assignment;
  const rework = context.unit.accepted !== undefined;
  const { repository, state } = context;
  const unlocked = await lockFaults(lock, tree, owesRed(task) && !rework);
  if (unlocked) return unlocked;

  const commits = [...record.commits];
  let head = start;
  if (tree !== (await repository.treeOf(start))) {
    const red = lock.red && (await commitRed(context, task, start, lock.red));
    if (red) commits.push({ phase: "red", sha: red, onBoard: true });
    const purpose = { ...purposeOf(task), label: rework ? "Rework" : undefined };
    head = await repository.commit(tree, start, commitMessage(state, purpose, result.summary));
    commits.push({ phase: rework ? "rework" : "green", sha: head });
  }
  if (commits.length === 0) return reject("Nothing was changed", ["No file has changed."]);

  const changed = await repository.changedPaths(state.head, head);
  const files = [...new Set([...record.files, ...changed])];
  const trees = await treesToProve(assignment, head, files);
  const { proof, green } = await prove(testbed, repository, {
    ...trees,
    kind: owesRed(task) ? "change" : "refactor",
    scope: "affected",
    generated: record.generated,
    // QA and the reviewer are shown those that survive.
    limits: { minMutants: 6, ...context.settings.proof },
  });

  // A criterion may rest on an older test, in a file that the change did not touch.
  const passed = passedIds(green);
  const ran = green.tests.map(({ id }) => id);
  const cited = withTestIds(result.evidence, ran, proof.failToPass);
  const unseen = cited.some(({ tests }) => tests.some((id) => !ran.includes(id)));
  if (unseen) for (const id of passedIds(await testbed.runTests(trees.head))) passed.add(id);
  const evidence = withTestIds(cited, [...passed], []);

  const { summary, doubts } = result;
  const numbers = await repository.git(["diff-tree", "-r", "--numstat", trees.base, trees.head]);
  const lines = [...numbers.matchAll(/^(\d+)\t(\d+)/gm)].reduce(
    (sum, [, added, removed]) => sum + Number(added) + Number(removed),
    0,
  );
  const rootCause = result.rootCause ?? record.rootCause;
  const extraFiles = record.extraFiles?.filter(({ path }) => files.includes(path));
  const reopened = [...record.reopened, ...lock.reopenings];
  return {
    head,
    output: {
      ...record,
      kind: "work",
      task: task.id,
      commits,
      files,
      summary,
      rootCause,
      evidence,
      proof,
      reopened,
      extraFiles: extraFiles?.length ? extraFiles : undefined,
      lines,
      doubts,
    },
    ending: judgeWork({
      task,
      state,
      proof,
      passed,
      evidence,
      rootCause,
      mistaken: { ids: result.mistaken, why: summary },
      orphans: orphansOf(state, task, files, passed),
    }),
  };
}

/** A rejection, unless the tests that were seen to fail are those of the tree. */
export async function lockFaults(lock: TestLock, tree: string, isOwed: boolean): Promise<StepResult | undefined> {
  if (!lock.locked && (lock.red || isOwed)) {
    return reject("The tests were not seen to fail first", [
      "The tests are not locked. Call lock_tests while they fail.",
    ]);
  }
  const tampered = await lock.tampered(tree);
  if (tampered.length === 0) return undefined;
  return reject("Locked tests were changed", [
    `${tampered.join(", ")} changed after the lock. Undo that, or use reopen_tests.`,
  ]);
}

/** The failing tests, for the board. It holds only the files that changed, and so brings none of the code's history there. */
export async function commitRed(
  context: StepContext,
  task: Pick<Task, "id" | "title">,
  start: string,
  red: string,
): Promise<string | undefined> {
  const subject = `Failing tests of ${task.id}: ${plain(task.title, 72)}`;
  const messages = {
    before: unbuiltMessage(`Before the tests of ${task.id}`),
    after: unbuiltMessage(`${subject}\n\nTo see them fail, cherry-pick this onto the parent of the task's commit.`),
  };
  return (await saveChanges(context, await context.repository.changes(start, red), messages))?.commit;
}

function orphansOf(state: State, task: Task, files: string[], passed: Set<string>): Criterion[] {
  const plan = planOf(state);
  const { tasks } = plan;
  const evidence = acceptedEvidence(state);
  const lost = (test: string): boolean => !passed.has(test) && files.some((file) => test.startsWith(`${file} > `));
  return tasks
    .filter(({ id }) => id !== task.id)
    .flatMap((other) => criteriaOf(plan, other))
    .filter((criterion) => {
      const tests = testsFor(criterion, evidence);
      return tests.length > 0 && tests.every(lost);
    });
}

/**
 * Rework is proven as part of the whole task, against the head with the task taken out. QA's tests are left out of both
 * sides: the developer cannot change them, and gate 5 runs them next.
 */
async function treesToProve(
  { context, task, record, start }: Assignment,
  head: string,
  files: string[],
): Promise<{ base: string; head: string }> {
  if (!context.unit.accepted) return { base: start, head };
  const { repository, state } = context;
  const qaFiles = accepted(state, "verification").flatMap((verification) => verification.files.map(({ path }) => path));
  const withoutQa = removed(qaFiles.filter((path) => !inScope(task, path, record.extraFiles)));
  const original = await repository.files(record.from);
  const undone = files
    .filter((path) => inScope(task, path, record.extraFiles) || record.generated?.includes(path))
    .map((path): [string, Edit] => [path, original.get(path) ?? null]);
  return { base: await repository.edit(head, [...withoutQa, ...undone]), head: await repository.edit(head, withoutQa) };
}
