import { isDeepStrictEqual } from "node:util";
import type { Change, Edit, Repository } from "../../workspace/git/repository.ts";
import { dependencyKey, holdsRunnerSettings, isDependencyList, runnerSettings } from "../ecosystems/dependencies.ts";
import type { Testbed } from "../testbed.ts";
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

/** The tree cannot be built without its own version of these, so a change of their harness part is only reported. */
const BUILDS = /(^|\/)(Cargo\.toml|pom\.xml)$/;

type Edits = [path: string, edit: Edit][];
type Sides = Pick<Testbed, "sideOf">;

export function applied(changes: Change[]): Edits {
  return changes.map(({ path, after }) => [path, after]);
}

export function undone(changes: Change[]): Edits {
  return changes.map(({ path, before }) => [path, before]);
}

async function manifestAt(repository: Repository, tree: string, path = MANIFEST): Promise<Manifest | null> {
  return parseManifest(await repository.read(tree, path));
}

/** Whether one part of a manifest differs between two trees. */
async function partDiffers(
  repository: Repository,
  trees: [string, string],
  path: string,
  part: (manifest: Manifest) => Manifest,
): Promise<boolean> {
  const [before, after] = await Promise.all(trees.map((tree) => manifestAt(repository, tree, path)));
  return !isDeepStrictEqual(part(before ?? {}), part(after ?? {}));
}

/** The edit that gives the manifest of `tree` the test scripts and runner settings of `from`. */
async function manifestEdit(
  repository: Repository,
  tree: string,
  from: string,
  path: string,
  command: string,
): Promise<Edits> {
  const test = path === MANIFEST ? `${command}; npm test` : "npm test";
  const text = (await repository.read(tree, path)) ?? "";
  const [own, other] = [parseManifest(text), await manifestAt(repository, from, path)];
  if (!own || !other || isDeepStrictEqual(harnessPart(own, test), harnessPart(other, test))) return [];
  return [[path, formatManifest(withHarness(own, other, test), text)]];
}

/** The edits that give `tree` the harness of `from`, in files of its own and in those that hold other things too. */
export async function harnessEdits(
  repository: Repository,
  testbed: Pick<Testbed, "sideOf" | "project">,
  tree: string,
  from: string,
): Promise<Edits> {
  const edits: Edits = [];
  for (const { path, before, after } of await repository.changes(from, tree)) {
    const side = testbed.sideOf(path);
    if (side === "harness") edits.push([path, before]);
    else if (side !== "source") continue;
    else if (isManifest(path)) edits.push(...(await manifestEdit(repository, tree, from, path, testbed.project.test)));
    else if (holdsRunnerSettings(path)) {
      const [theirs, ours] = await Promise.all([from, tree].map((one) => repository.read(one, path)));
      if (runnerSettings(path, theirs ?? "") !== runnerSettings(path, ours ?? ""))
        edits.push([path, BUILDS.test(path) ? after : before]);
    }
  }
  return edits;
}

/** `base` with the lockfiles and dependency lists of `head`, and none of its scripts or source. */
export async function installTree(repository: Repository, sides: Sides, base: string, head: string): Promise<string> {
  const edits: Edits = [];
  for (const { path, after } of await repository.changes(base, head)) {
    if (sides.sideOf(path) === "tests") continue;
    if (isLockfile(path) || isDependencyList(path) || (isManifest(path) && !after && path !== MANIFEST))
      edits.push([path, after]);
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
    if (
      listed ||
      (isDependencyList(path) && (await keyDiffers(repository, [from, to], path))) ||
      isLockfile(path) ||
      isInstallSettings(path)
    )
      paths.push(path);
  }
  return paths;
}

async function keyDiffers(repository: Repository, trees: [string, string], path: string): Promise<boolean> {
  const [before, after] = await Promise.all(
    trees.map(async (tree) => dependencyKey(path, await repository.read(tree, path))),
  );
  return before !== after;
}

/** Whether two trees need different packages. A new version of the project itself does not count. */
export async function dependenciesDiffer(repository: Repository, from: string, to: string): Promise<boolean> {
  for (const { path } of await repository.changes(from, to))
    if (
      (isManifest(path) || isLockfile(path) || isDependencyList(path)) &&
      (await keyDiffers(repository, [from, to], path))
    )
      return true;
  return false;
}
