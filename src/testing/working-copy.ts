import { filteredWrites, filterReasons } from "../workspace/git/attributes.ts";
import { Checkout } from "../workspace/git/checkout.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { Bench } from "./bench.ts";
import { undone } from "./install/trees.ts";
import { isTestSupport } from "./sides.ts";
import type { TestRun, WorkingCopy } from "./testbed.ts";

/** What Python's and Rust's tools leave wherever they are run by hand. */
const LITTER = /(^|\/)((__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|htmlcov)\/|\.coverage(\.[^/]+)?$)/;
/** These too, but a test's fixture may have such a name. */
const REPORTS = /(^|\/)(coverage\.(xml|json|lcov)|Cargo\.lock)$/;

/** Cargo and Maven build in a `target` beside each manifest. */
function isLitter(path: string, files: ReadonlyMap<string, unknown>): boolean {
  const project = /^(|.*?\/)target\//.exec(path)?.[1];
  return (
    LITTER.test(path) ||
    (REPORTS.test(path) && !isTestSupport(path)) ||
    (project !== undefined && ["Cargo.toml", "pom.xml"].some((name) => files.has(project + name)))
  );
}

/** Checks `treeish` out in `root`, with what set-up left on the bench. `test` runs the tests there. */
export async function createWorkingCopy(
  { repository, base }: { repository: Repository; base: string },
  treeish: string,
  root: string,
  bench: Bench,
  test: (tree: string, files?: string[]) => Promise<TestRun>,
): Promise<Omit<WorkingCopy, "prelude">> {
  const checkout = await Checkout.create(repository, treeish, root);
  bench.furnish(root);

  async function store(): ReturnType<WorkingCopy["store"]> {
    const written = await checkout.snapshot([...bench.kept, ...bench.built]);
    const changes = await repository.changes(treeish, written);
    const files = await repository.files(written);
    const litter = changes.filter(({ path, before }) => !before && isLitter(path, files));
    const swept = await repository.edit(written, undone(litter));
    const filters = await filteredWrites(repository, base, treeish, swept);
    const tree = await repository.edit(swept, undone(changes.filter(({ path }) => filters.has(path))));
    return { tree, leftOut: filterReasons(filters) };
  }
  const snapshot = async (): Promise<string> => (await store()).tree;

  let last: { key: string; run: TestRun } | undefined;
  async function runTests(files?: string[]): ReturnType<WorkingCopy["runTests"]> {
    const tree = await snapshot();
    const key = JSON.stringify([tree, files?.toSorted()]);
    if (last?.key === key && !last.run.trouble) return { ...last.run, unchanged: true };
    last = { key, run: await test(tree, files) };
    return last.run;
  }

  return { root, snapshot, store, runTests, switchTo: (tree) => checkout.switchTo(tree) };
}
