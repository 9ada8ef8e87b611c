import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Draft } from "../../domain/outputs/draft.ts";
import type { Task } from "../../domain/outputs/plan.ts";
import { saveChanges, savedChanges } from "../../expert/drafts.ts";
import type { StepContext } from "../../expert/step.ts";
import type { WorkingCopy } from "../../testing/testbed.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { applyChanges } from "../../workspace/git/changes.ts";
import type { Change } from "../../workspace/git/repository.ts";
import { inScope } from "./judge.ts";
import type { TestLock } from "./lock.ts";

const DIFF_CHARS = 30_000;

/** The last attempt's files, merged with what has been committed since. */
export interface Restored {
  tree: string;
  red?: string;
  locked: boolean;
  reopened: string[];
  rejected: boolean;
  /** For the brief: what became of the draft, and its diff. */
  account: string;
}

/** What the attempt has written so far. Undefined if that is nothing. */
export async function saveDraft(
  context: StepContext,
  task: Task,
  start: string,
  workingCopy: WorkingCopy,
  { red, locked, reopenings }: TestLock,
): Promise<Draft | undefined> {
  const { repository } = context;
  const save = async (tree: string): ReturnType<typeof saveChanges> =>
    saveChanges(context, within(task, await repository.changes(start, tree)));
  const saved = await save(await workingCopy.snapshot());
  if (!saved) return undefined;
  const failing = red ? await save(red) : undefined;
  return {
    ...saved,
    diff: cutAtLine(await repository.diff(`${saved.commit}^`, saved.commit), DIFF_CHARS),
    tests: { red: failing?.commit, locked: locked && failing !== undefined, reopened: [...reopenings] },
  };
}

export async function restoreDraft(context: StepContext, task: Task, start: string): Promise<Restored | undefined> {
  const { repository, unit } = context;
  if (!unit.draft) return undefined;
  const { commit, tests, rejected = false } = unit.draft;
  const saved = await savedChanges(context);
  const { tree, conflicts } = await applyChanges(repository, within(task, saved.changes), start);
  const red = saved.red && (await applyChanges(repository, within(task, saved.red), start));
  // Tests that lost a part to a conflict, or were refused, have to be seen to fail again.
  const locked = tests?.locked === true && red?.conflicts.length === 0 && !rejected;
  const diffOf = (paths?: string[]): Promise<string> => repository.diff(`${commit}^`, commit, { paths });
  const others = saved.changes.map(({ path }) => path).filter((path) => !conflicts.includes(path));
  const account = [
    rejected
      ? "This is not in the checkout. If most of it is sound, call restore_last_attempt and mend the rest."
      : `That attempt was cut short. Its changes are in the checkout, and its tests are ${locked ? "locked" : "not locked yet"}. Carry on from there.`,
    conflicts.length > 0 &&
      `Someone else has since changed the same lines of ${conflicts.join(", ")}, so those hunks of yours are not in the checkout. Compare it with the diff below, keep their change, and make yours again where it is still needed.`,
    conflicts.length > 0 && (await diffOf(conflicts)),
    others.length > 0 && (await diffOf(others)),
  ];
  const text = cutAtLine(account.filter(Boolean).join("\n"), DIFF_CHARS);
  return { tree, red: red?.tree, locked, reopened: tests?.reopened ?? [], rejected, account: text };
}

/** After a rejection the developer starts clean, and chooses whether to build on what it had. */
export function restoreTool(workingCopy: WorkingCopy, lock: TestLock, { tree, red }: Restored): Tool {
  return defineTool({
    name: "restore_last_attempt",
    description: "Replace the checkout's files with those of your last attempt. Call lock_tests again afterwards.",
    input: z.object({}),
    async run() {
      await workingCopy.switchTo(tree);
      // It counts as a reopening once this attempt has locked tests of its own.
      lock.restore(red, false, lock.red ? ["Went back to the last attempt's tests"] : []);
      return "Restored. The tests are not locked; your source can stay as it is while you lock them.";
    },
  });
}

function within(task: Task, changes: Change[]): Change[] {
  return changes.filter(({ path }) => inScope(task, path));
}
