import { posix } from "node:path";
import { z } from "zod";
import { Text } from "../../domain/outputs/plan.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { addedSecrets } from "../../expert/checks.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { draftDiff, saveChanges, savedChanges } from "../../expert/drafts.ts";
import type { Reason } from "../../expert/judging/reasons.ts";
import { planOf } from "../../expert/lookups.ts";
import { reject, type StepContext, type StepResult } from "../../expert/step.ts";
import { testbedFor } from "../../expert/testbed.ts";
import { snapshotOf, writingTools } from "../../expert/tools.ts";
import { isLockfile, MAIN_MANIFESTS } from "../../testing/ecosystems/index.ts";
import { applyChanges } from "../../workspace/git/changes.ts";
import type { Change, Edit, Repository } from "../../workspace/git/repository.ts";
import { excusedIn, suiteFaults } from "../qa/judge.ts";
import { promptOf } from "../templates.ts";

const Result = z.object({ summary: Text.describe("How you combined the two sides"), ...remarkFields });

export const MARKER = /^(<{7,}|>{7,}) /m;

/** What gets installed, and what runs on GitHub, is for a person to merge. */
export function onlyForPeople(path: string): boolean {
  return (
    path.startsWith(".github/") ||
    MAIN_MANIFESTS.includes(posix.basename(path)) ||
    isLockfile(path) ||
    /\.lockb?$/.test(path)
  );
}

/** Has the developer resolve a merge. `context.state` stands on the new base, and `conclude` commits a tree that holds up. */
export async function resolveConflicts(
  context: StepContext,
  withMarkers: string,
  files: string[],
  conclude: (tree: string) => Promise<StepResult>,
): Promise<StepResult> {
  const { repository, state } = context;
  const merged = await withoutCommitIds(repository, withMarkers, files);
  const { testbed, shell, seconds } = await testbedFor({ ...context, state: { ...state, head: merged } });
  const resolving = (changes: Change[]): Change[] => changes.filter(({ path }) => files.includes(path));
  const resumed = context.unit.draft?.rejected ? [] : resolving((await savedChanges(context)).changes);
  const { tree: opening, conflicts: overtaken } = await applyChanges(repository, resumed, merged);
  const workingCopy = await testbed.openWorkingCopy(opening);
  context.saveWith(async () =>
    saveChanges(context, resolving(await repository.changes(merged, await workingCopy.snapshot()))),
  );
  const refuse = (path: string): string | null =>
    files.includes(path) ? null : `${path} has no conflict, so it must stay as it is.`;
  return consult(context, {
    prompt: promptOf(context, "developer-conflicts"),
    brief: [
      ["what_the_work_branch_does", planOf(state).summary],
      ["files_in_conflict", files],
      await excerpts(repository, opening, files),
      ["your_earlier_resolution_that_no_longer_fits", await draftDiff(context, overtaken)],
    ],
    tools: await writingTools(context, workingCopy, refuse, shell, seconds),
    result: Result,
    async judge() {
      const tree = await snapshotOf(workingCopy);
      const changes = await repository.changes(merged, tree);
      const faults: Reason[] = changes.flatMap(({ path }) => refuse(path) ?? []);
      faults.push(...(await addedSecrets(context, changes)).reasons);
      for (const path of files)
        if (MARKER.test((await repository.read(tree, path)) ?? "")) faults.push(`${path} still has conflict markers.`);
      if (faults.length === 0)
        faults.push(
          ...suiteFaults({
            suite: await testbed.runTests(tree),
            checks: [],
            ...excusedIn(state),
          }),
        );
      return faults.length > 0 ? reject("The conflicts are not resolved", faults) : conclude(tree);
    },
  });
}

/** A saved resolution must still fit once either branch has moved on elsewhere. Latin-1 gives every byte back as it was. */
async function withoutCommitIds(repository: Repository, tree: string, paths: string[]): Promise<string> {
  const files = await repository.files(tree);
  const edits: [string, Edit][] = [];
  for (const path of paths) {
    const text = `${(await repository.bytes(tree, path))?.toString("latin1")}`
      .replace(/^(<{7,}) [0-9a-f]{40,}/gm, "$1 work")
      .replace(/^(>{7,}) [0-9a-f]{40,}/gm, "$1 base");
    edits.push([path, { mode: `${files.get(path)?.mode}`, content: Buffer.from(text, "latin1") }]);
  }
  return repository.edit(tree, edits);
}
