import { isDeepStrictEqual } from "node:util";
import type { Change, Edit, Repository } from "../workspace/repository.ts";
import type { Lab } from "./lab.ts";
import { isInstallSettings, isLockfile } from "./managers.ts";
import {
  dependencyPart,
  formatManifest,
  harnessPart,
  installPart,
  isManifest,
  MANIFEST,
  type Manifest,
  parseManifest,
  withHarness,
} from "./manifest.ts";

type Edits = [path: string, edit: Edit][];
type Sides = Pick<Lab, "sideOf">;

export function applied(changes: Change[]): Edits {
  return changes.map(({ path, after }) => [path, after]);
}

export function undone(changes: Change[]): Edits {
  return changes.map(({ path, before }) => [path, before]);
}

export async function manifestAt(repository: Repository, tree: string, path = MANIFEST): Promise<Manifest | null> {
  return parseManifest(await repository.read(tree, path));
}

/** Whether one part of a manifest differs between two trees. */
export async function partDiffers(
  repository: Repository,
  trees: [string, string],
  path: string,
  part: (manifest: Manifest) => Manifest,
): Promise<boolean> {
  const [before, after] = await Promise.all(trees.map((tree) => manifestAt(repository, tree, path)));
  return !isDeepStrictEqual(part(before ?? {}), part(after ?? {}));
}

/** The edit that gives the manifest of `tree` the test scripts and runner settings of `from`. */
export async function harnessEdit(repository: Repository, tree: string, from: string, test: string): Promise<Edits> {
  const text = (await repository.read(tree, MANIFEST)) ?? "";
  const [own, other] = [parseManifest(text), await manifestAt(repository, from)];
  if (!own || !other || isDeepStrictEqual(harnessPart(own, test), harnessPart(other, test))) return [];
  return [[MANIFEST, formatManifest(withHarness(own, other, test), text)]];
}

/** `base` with the lockfiles and dependency lists of `head`, and none of its scripts or source. */
export async function installTree(repository: Repository, sides: Sides, base: string, head: string): Promise<string> {
  const edits: Edits = [];
  for (const { path, after } of await repository.changes(base, head)) {
    if (sides.sideOf(path) === "tests") continue;
    if (isLockfile(path) || (isManifest(path) && !after && path !== MANIFEST)) edits.push([path, after]);
    else if (isManifest(path)) {
      const theirs = await manifestAt(repository, head, path);
      if (!theirs) continue;
      const text = await repository.read(base, path);
      const ours = parseManifest(text) ?? { name: theirs.name, version: theirs.version };
      edits.push([path, formatManifest({ ...ours, ...dependencyPart(theirs) }, text ?? "")]);
    }
  }
  return repository.edit(base, edits);
}

export async function installChanges(
  repository: Repository,
  sides: Sides,
  from: string,
  to: string,
): Promise<string[]> {
  const paths: string[] = [];
  for (const { path } of await repository.changes(from, to)) {
    if (sides.sideOf(path) === "tests") continue;
    const listed = isManifest(path) && (await partDiffers(repository, [from, to], path, installPart));
    if (listed || isLockfile(path) || isInstallSettings(path)) paths.push(path);
  }
  return paths;
}
