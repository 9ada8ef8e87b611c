import { filteredWrites, filterReasons } from "../workspace/attributes.ts";
import { Checkout } from "../workspace/checkout.ts";
import type { Repository } from "../workspace/repository.ts";
import type { Bench } from "./bench.ts";
import type { Desk, TestRun } from "./lab.ts";
import { undone } from "./trees.ts";

/** What Python's and Rust's tools leave wherever they are run by hand. */
const LITTER = /(^|\/)(__pycache__|\.pytest_cache)\/|^target\//;

/** Checks `treeish` out in `root`, with what set-up left on the bench. `test` runs the tests there. */
export async function furnishDesk(
  { repository, base }: { repository: Repository; base: string },
  treeish: string,
  root: string,
  bench: Bench,
  test: (tree: string, files?: string[]) => Promise<TestRun>,
): Promise<Omit<Desk, "prelude">> {
  const checkout = await Checkout.create(repository, treeish, root);
  bench.furnish(root);

  async function store(): ReturnType<Desk["store"]> {
    const written = await checkout.snapshot([...bench.kept, ...bench.built]);
    const changes = await repository.changes(treeish, written);
    const litter = changes.filter(({ path, before }) => !before && LITTER.test(path));
    const swept = await repository.edit(written, undone(litter));
    const filters = await filteredWrites(repository, base, treeish, swept);
    const tree = await repository.edit(swept, undone(changes.filter(({ path }) => filters.has(path))));
    return { tree, leftOut: filterReasons(filters) };
  }
  const snapshot = async (): Promise<string> => (await store()).tree;

  let last: { key: string; run: TestRun } | undefined;
  async function runTests(files?: string[]): ReturnType<Desk["runTests"]> {
    const tree = await snapshot();
    const key = JSON.stringify([tree, files?.toSorted()]);
    if (last?.key === key && !last.run.trouble) return { ...last.run, unchanged: true };
    last = { key, run: await test(tree, files) };
    return last.run;
  }

  return { root, snapshot, store, runTests, switchTo: (tree) => checkout.switchTo(tree) };
}
