import { posix } from "node:path";
import { parse } from "../syntax/parse.ts";
import { isForTests, isTestItem, testsIn, withTests } from "../syntax/rust.ts";
import type { Testbed } from "../testing/testbed.ts";
import type { Change, Edit, Repository } from "../workspace/git/repository.ts";

/** Whether a Rust file is compiled only for tests, by its own word or that of a module above it. */
async function isTestModule(repository: Repository, tree: string, path: string): Promise<boolean> {
  const read = async (name: string) => parse(name, await repository.read(tree, name));
  const own = await read(path);
  if (!own || isForTests(own)) return own !== null;
  const { dir, base: name } = posix.parse(path.replace(/(\/mod)?\.rs$/, ""));
  for (const above of [`${dir}.rs`, ...["mod", "lib", "main"].map((stem) => posix.join(dir, `${stem}.rs`))]) {
    const parts = above === path ? [] : ((await read(above))?.root.parts ?? []);
    const declared = parts.find((part) => part.type === "mod_item" && part.get("name")?.text === name);
    const isRoot = /(^|\/)(lib|main)\.rs$/.test(above);
    if (declared) return isTestItem(declared) || (!isRoot && isTestModule(repository, tree, above));
  }
  return false;
}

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
  const found: InlineChange[] = [];
  for (const change of await repository.changes(tree, donor)) {
    const { path, before, after } = change;
    if (!path.endsWith(".rs") || testbed.sideOf(path) !== "source") continue;
    const holders = [before && tree, after && donor].filter((one) => typeof one === "string");
    const isWhole = (await Promise.all(holders.map((one) => isTestModule(repository, one, path)))).every(Boolean);
    const [own = null, theirs = null] = await Promise.all(
      [tree, donor].map(async (one) => parse(path, await repository.read(one, path))),
    );
    if (isWhole) found.push({ ...change, edit: after, isWhole });
    else if (testsIn(own) !== testsIn(theirs))
      found.push({ ...change, edit: withTests(own, theirs, keepLines), isWhole });
  }
  return found;
}

export function inlineEdits(changes: InlineChange[]): [path: string, edit: Edit][] {
  return changes.map(({ path, edit }) => [path, edit]);
}
