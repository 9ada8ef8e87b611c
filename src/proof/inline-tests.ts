import { languageOf } from "../syntax/languages/index.ts";
import { parse } from "../syntax/parse.ts";
import type { Testbed } from "../testing/testbed.ts";
import type { Change, Edit, Repository } from "../workspace/git/repository.ts";

/** A change to the tests inside a source file, with the edit that gives the first tree those of the second. */
interface InlineChange extends Change {
  edit: Edit;
  /** The file holds nothing but tests. */
  isWhole: boolean;
}

/** The source files whose tests differ between two trees. */
export async function inlineChanges(
  repository: Repository,
  testbed: Pick<Testbed, "sideOf">,
  [tree, donor]: [string, string],
  keepLines = false,
): Promise<InlineChange[]> {
  const reader = (from: string) => async (path: string) => parse(path, await repository.read(from, path));
  const found: InlineChange[] = [];
  for (const change of await repository.changes(tree, donor)) {
    const { path, before, after } = change;
    const tests = languageOf(path)?.inlineTests;
    if (!tests || testbed.sideOf(path) !== "source") continue;
    const holders = [before && tree, after && donor].filter((one) => typeof one === "string");
    const isWhole = (await Promise.all(holders.map((one) => tests.isWhole(path, reader(one))))).every(Boolean);
    const [own, theirs] = await Promise.all([reader(tree)(path), reader(donor)(path)]);
    if (isWhole) found.push({ ...change, edit: after, isWhole });
    else if (tests.testsIn(own) !== tests.testsIn(theirs))
      found.push({ ...change, edit: tests.withTests(own, theirs, keepLines), isWhole });
  }
  return found;
}

export function inlineEdits(changes: InlineChange[]): [path: string, edit: Edit][] {
  return changes.map(({ path, edit }) => [path, edit]);
}
