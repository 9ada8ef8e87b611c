import { z } from "zod";
import { editTools, readTools, runTool } from "../../agent/tools/index.ts";
import { Text } from "../../domain/plan.ts";
import { isLockfile } from "../../proof/managers.ts";
import { applyChanges } from "../../workspace/changes.ts";
import type { Change } from "../../workspace/repository.ts";
import { trialFaults } from "../qa/judge.ts";
import { addedSecrets } from "../shared/checks.ts";
import { saveChanges, savedChanges } from "../shared/drafts.ts";
import { consult, remarkFields } from "../shared/expert/consult.ts";
import { excerpts } from "../shared/expert/excerpts.ts";
import { snapshotOf, testTool } from "../shared/expert/tools.ts";
import type { Reason } from "../shared/judging/reasons.ts";
import { labFor } from "../shared/lab.ts";
import { planOf } from "../shared/lookups.ts";
import { promptOf } from "../shared/templates.ts";
import { reject, type StepContext, type StepResult } from "../step.ts";

const Result = z.object({ summary: Text.describe("How you combined the two sides"), ...remarkFields });

const MARKER = /^(<{7}|>{7}) /m;
const MANIFEST = /(^|\/)(package\.json|go\.mod|pyproject\.toml|Cargo\.toml|pom\.xml)$/;

/** What gets installed, and what runs on GitHub, is for a person to merge. */
export function onlyForPeople(path: string): boolean {
  return path.startsWith(".github/") || MANIFEST.test(path) || isLockfile(path) || /\.lockb?$/.test(path);
}

/** Has the developer resolve a merge. `context.state` stands on the new base, and `conclude` commits a tree that holds up. */
export async function resolveConflicts(
  context: StepContext,
  merged: string,
  files: string[],
  conclude: (tree: string) => Promise<StepResult>,
): Promise<StepResult> {
  const { repository, state } = context;
  const { lab, shell, seconds } = await labFor({ ...context, state: { ...state, head: merged } });
  const resolving = (changes: Change[]): Change[] => changes.filter(({ path }) => files.includes(path));
  const resumed = context.unit.draft?.rejected ? [] : resolving((await savedChanges(context)).changes);
  const { tree: opening } = await applyChanges(repository, resumed, merged);
  const desk = await lab.openDesk(opening);
  context.saveWith(async () =>
    saveChanges(context, resolving(await repository.changes(merged, await desk.snapshot()))),
  );
  const refuse = (path: string): string | null =>
    files.includes(path) ? null : `${path} has no conflict, so it must stay as it is.`;
  return consult(context, {
    prompt: promptOf(context, "developer-conflicts"),
    brief: [
      ["what_the_work_branch_does", planOf(state).summary],
      ["files_in_conflict", files],
      await excerpts(repository, opening, files),
    ],
    tools: [...readTools(desk), ...editTools(desk, refuse), runTool(desk, shell, seconds), testTool(desk)],
    result: Result,
    async judge() {
      const tree = await snapshotOf(desk);
      const changes = await repository.changes(merged, tree);
      const faults: Reason[] = changes.flatMap(({ path }) => refuse(path) ?? []);
      faults.push(...(await addedSecrets(context, changes)).reasons);
      for (const path of files)
        if (MARKER.test((await repository.read(tree, path)) ?? "")) faults.push(`${path} still has conflict markers.`);
      if (faults.length === 0)
        faults.push(
          ...trialFaults({
            suite: await lab.runTests(tree),
            checks: [],
            alreadyFailing: state.scan?.baseline.failing ?? [],
          }),
        );
      return faults.length > 0 ? reject("The conflicts are not resolved", faults) : conclude(tree);
    },
  });
}
