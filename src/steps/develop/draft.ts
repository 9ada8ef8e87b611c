import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Draft } from "../../domain/outputs/draft.ts";
import { draftDiff, saveChanges, savedChanges } from "../../expert/drafts.ts";
import type { StepContext } from "../../expert/step.ts";
import type { WorkingCopy } from "../../testing/testbed.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { applyChanges } from "../../workspace/git/changes.ts";
import type { Change } from "../../workspace/git/repository.ts";
import type { TestLock } from "./lock.ts";

const DIFF_CHARS = 30_000;

/** Whether a file is the developer's to change. */
type Scope = (path: string) => boolean;

/** The last attempt's files, merged with what has been committed since. */
export interface Restored {
  tree: string;
  red?: string;
  locked: boolean;
  reopened: string[];
  rejected: boolean;
  /** The changes that met a conflict. */
  unmerged: Change[];
  /** For the brief: what became of the draft, and its diff. */
  account: string;
}

/** What the attempt has written so far. Undefined if that is nothing. */
export async function saveDraft(
  context: StepContext,
  isOwn: Scope,
  start: string,
  workingCopy: WorkingCopy,
  { red, locked, reopenings }: TestLock,
  restored: Restored | undefined,
): Promise<Draft | undefined> {
  const { repository } = context;
  const changesIn = async (tree: string): Promise<Change[]> => within(isOwn, await repository.changes(start, tree));
  const tree = await workingCopy.snapshot();
  // What met a conflict stays in the draft until its file has been written again.
  const written = restored ? await repository.changes(restored.rejected ? start : restored.tree, tree) : [];
  const kept = restored?.unmerged.filter(({ path }) => !written.some((change) => change.path === path)) ?? [];
  const others = (await changesIn(tree)).filter(({ path }) => !kept.some((change) => change.path === path));
  const saved = await saveChanges(context, [...others, ...kept]);
  if (!saved) return undefined;
  const failing = red ? await saveChanges(context, await changesIn(red)) : undefined;
  return {
    ...saved,
    diff: cutAtLine(await repository.diff(`${saved.commit}^`, saved.commit), DIFF_CHARS),
    tests: { red: failing?.commit, locked: locked && failing !== undefined, reopened: [...reopenings] },
  };
}

export async function restoreDraft(context: StepContext, isOwn: Scope, start: string): Promise<Restored | undefined> {
  const { repository, unit } = context;
  if (!unit.draft) return undefined;
  const { tests, rejected = false } = unit.draft;
  const saved = await savedChanges(context);
  const { tree, conflicts } = await applyChanges(repository, within(isOwn, saved.changes), start);
  const red = saved.red && (await applyChanges(repository, within(isOwn, saved.red), start));
  // Tests that lost a part to a conflict, or were refused, have to be seen to fail again.
  const locked = tests?.locked === true && red?.conflicts.length === 0 && !rejected;
  const others = saved.changes.map(({ path }) => path).filter((path) => !conflicts.includes(path));
  const unmerged = saved.changes.filter(({ path }) => conflicts.includes(path));
  const account = [
    rejected
      ? "This is not in the checkout. If most of it is sound, call restore_last_attempt and mend the rest."
      : `That attempt was cut short. Its changes are in the checkout, and its tests are ${locked ? "locked" : "not locked yet"}. Carry on from there.`,
    conflicts.length > 0 &&
      `Someone else has since changed the same lines of ${conflicts.join(", ")}, so those hunks of yours are not in the checkout. Compare it with the diff below, keep their change, and make yours again where it is still needed.`,
    await draftDiff(context, conflicts),
    await draftDiff(context, others),
  ];
  const text = cutAtLine(account.filter(Boolean).join("\n"), DIFF_CHARS);
  return { tree, red: red?.tree, locked, reopened: tests?.reopened ?? [], rejected, unmerged, account: text };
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

function within(isOwn: Scope, changes: Change[]): Change[] {
  return changes.filter(({ path }) => isOwn(path));
}
