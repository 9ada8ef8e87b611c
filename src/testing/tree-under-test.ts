import type { Recipe } from "../domain/outputs/recipe.ts";
import type { Settings } from "../settings/schema.ts";
import { applied } from "../workspace/git/changes.ts";
import { type Repository, SUBMODULE_MODE } from "../workspace/git/repository.ts";
import { viewOf } from "./ecosystems/index.ts";
import { harnessEdits } from "./install/trees.ts";
import { type Detected, detect } from "./recipe/detect.ts";
import { readManifests, withSettings } from "./recipe/read.ts";
import type { Testbed } from "./testbed.ts";

// What of a run comes from the base, and what from the tree that is run.

export interface TreeOptions {
  repository: Repository;
  base: string;
  commands: Settings["commands"];
  /** By default, what the manifests say. */
  recipe?: Recipe;
  /** Harness files that a person allowed to change. They come from the tree being run. */
  approvedHarness?: string[];
}

/** The base, with the head's new files, so that a first test or a new package is found, and its approved manifests. */
export async function detectOn(
  { repository, base, commands, recipe, approvedHarness }: TreeOptions,
  head: string,
): Promise<Detected> {
  const changes = (await repository.changes(base, head)).filter(
    ({ path, before }) => !before || approvedHarness?.includes(path),
  );
  const tree = changes.length > 0 ? await repository.edit(base, applied(changes)) : base;
  const view = await viewOf(repository, tree);
  return detect(view, withSettings(recipe ?? (await readManifests(view)), commands));
}

export async function withHarness(
  { repository, base, approvedHarness }: TreeOptions,
  testbed: Testbed,
  treeish: string,
): Promise<string> {
  const edits = await harnessEdits(repository, testbed, treeish, base);
  return repository.edit(
    treeish,
    edits.filter(([path]) => !approvedHarness?.includes(path)),
  );
}

/** From the base's, since a proof runs dozens of trees that differ from it in a few files. */
export async function pathsOf({ repository, base }: TreeOptions, tree: string): Promise<string[]> {
  const changes = await repository.changes(base, tree);
  const changed = new Set(changes.map(({ path }) => path));
  const kept = [...(await repository.files(base)).keys()].filter((path) => !changed.has(path));
  return kept.concat(changes.flatMap(({ path, after }) => (after && after.mode !== SUBMODULE_MODE ? path : []))).sort();
}
