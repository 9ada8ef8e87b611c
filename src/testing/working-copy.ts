import { some } from "../text/wording.ts";
import { filteredWrites, filterReasons } from "../workspace/git/attributes.ts";
import { undone } from "../workspace/git/changes.ts";
import { Checkout } from "../workspace/git/checkout.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { CleanCheckout } from "./clean-checkout.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import type { TestRun, WorkingCopy } from "./testbed.ts";

interface Place {
  repository: Repository;
  base: string;
  plannedFiles?: string[];
}

/** `written`, less what tools leave behind and what it changes under a git filter since `treeish`. */
export async function withoutLitter(
  { repository, base, plannedFiles = [] }: Place,
  treeish: string,
  written: string,
): Promise<{ tree: string; filters: Awaited<ReturnType<typeof filteredWrites>> }> {
  const changes = await repository.changes(treeish, written);
  const files = await repository.files(written);
  const litter = changes.filter(
    ({ path, before }) =>
      !before && !plannedFiles.includes(path) && ECOSYSTEMS.some(({ isLitter }) => isLitter?.(path, files)),
  );
  const swept = await repository.edit(written, undone(litter));
  const filters = await filteredWrites(repository, base, treeish, swept);
  const tree = await repository.edit(swept, undone(changes.filter(({ path }) => filters.has(path))));
  return { tree, filters };
}

/** Checks `treeish` out in `root`, with what set-up left in `clean`. `test` runs the tests there. */
export async function createWorkingCopy(
  place: Place,
  treeish: string,
  root: string,
  clean: CleanCheckout,
  test: (tree: string, files?: string[]) => Promise<TestRun>,
): Promise<Omit<WorkingCopy, "prelude">> {
  const checkout = await Checkout.create(place.repository, treeish, root, clean.clone);
  await checkout.hide(clean.kept);
  clean.copyInstallTo(root);

  async function store(): ReturnType<WorkingCopy["store"]> {
    const written = await checkout.snapshot([...clean.kept, ...clean.built]);
    const { tree, filters } = await withoutLitter(place, treeish, written);
    const edited = await checkout.editsInSubmodules();
    const inSubmodules = `What belongs to a submodule can be changed only in its own repository: ${some(edited)}.`;
    return { tree, leftOut: [...filterReasons(filters), ...(edited.length > 0 ? [inSubmodules] : [])] };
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
