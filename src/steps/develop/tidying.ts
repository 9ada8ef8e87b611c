import type { Tidier } from "../../quality/tidy.ts";
import type { WorkingCopy } from "../../testing/testbed.ts";
import { undone } from "../../workspace/git/changes.ts";
import type { Repository } from "../../workspace/git/repository.ts";

export interface Tidying {
  repository: Repository;
  workingCopy: WorkingCopy;
  tidier: Tidier;
  /** Whether the developer may write a file. */
  isAllowed(path: string): boolean;
  start: string;
}

/**
 * The developer's tree as it would be committed: formatted, and with generated files up to date. The working copy is
 * given the same. A generated file outside the task is always the harness's own version; any other stray stays, to be refused.
 */
export async function tidied(
  { repository, workingCopy, tidier, isAllowed, start }: Tidying,
  written: string,
): Promise<string> {
  if ((await tidier.formatters()).length + (await tidier.generators()).length === 0) return written;
  const outside = (await repository.changes(start, written)).filter(({ path }) => !isAllowed(path));
  const tree = await tidier.tidy(start, await repository.edit(written, undone(outside)));
  if (outside.some(({ path }) => !tidier.rewritten.has(path))) return written;
  if (tree !== written) await workingCopy.switchTo(tree);
  return tree;
}
