import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readBlobs } from "../../workspace/git/blobs.ts";
import type { Edits } from "../../workspace/git/changes.ts";
import type { Change, Repository } from "../../workspace/git/repository.ts";
import { dependencyKey, isDependencyFile, knownFile, namesPackages } from "../ecosystems/index.ts";
import type { Testbed } from "../testbed.ts";
import { isUnder } from "../view.ts";

type Sides = Pick<Testbed, "sideOf">;

/** A list among the tests is a fixture, unless it is that of the tests' own packages. */
const isFixture = (sides: Sides, path: string): boolean =>
  sides.sideOf(path) === "tests" && !knownFile(path).isAmongTests;

function versions(
  repository: Repository,
  path: string,
  one: string,
  other: string,
): Promise<[string | null, string | null]> {
  return Promise.all([repository.read(one, path), repository.read(other, path)]);
}

/** Whether one part of a file differs between two trees. */
async function differs(
  repository: Repository,
  path: string,
  trees: [string, string],
  part = (text: string | null): unknown => dependencyKey(path, text),
): Promise<boolean> {
  const [before, after] = await versions(repository, path, ...trees);
  return !isDeepStrictEqual(part(before), part(after));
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
    const [side, { parts, tests, isBuild }] = [testbed.sideOf(path), knownFile(path)];
    if (side === "harness") edits.push([path, before]);
    else if (side !== "source") continue;
    else if (parts) {
      const command = path.includes("/") ? "" : testbed.project.test;
      const text = parts.withHarness(...(await versions(repository, path, tree, from)), command);
      if (text) edits.push([path, text]);
    } else if (tests && (await differs(repository, path, [from, tree], (text) => tests(text ?? ""))))
      edits.push([path, isBuild ? after : before]);
  }
  return edits;
}

/** Tells the files of other people's packages that are kept in the tree, where these changes alter the list that names them. */
export async function copiedPackages(repository: Repository, changes: Change[]): Promise<(path: string) => boolean> {
  const lists = changes.filter(({ path }) => knownFile(path).copies);
  const textOf = await readBlobs(
    repository,
    lists.flatMap(({ before, after }) => [before, after]),
  );
  const folders = lists.flatMap(({ path, before, after }) =>
    [before, after]
      .flatMap((entry) => knownFile(path).copies?.(textOf(entry) ?? "") ?? [])
      .map((folder) => posix.join(posix.dirname(path), folder).replace(/\/$/, "")),
  );
  return (path) => folders.some((folder) => isUnder(path, folder));
}

/** `base` with the lockfiles and dependency lists of `head`, and none of its scripts or source. */
export async function installTree(repository: Repository, sides: Sides, base: string, head: string): Promise<string> {
  const edits: Edits = [];
  const changes = await repository.changes(base, head);
  const isCopied = await copiedPackages(repository, changes);
  for (const { path, after } of changes) {
    if (isFixture(sides, path)) continue;
    const { parts } = knownFile(path);
    if (isDependencyFile(path) || isCopied(path) || (parts && !after && path.includes("/"))) edits.push([path, after]);
    else {
      const text = parts?.withPackages(...(await versions(repository, path, base, head)));
      if (text) edits.push([path, text]);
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
    if (isFixture(sides, path)) continue;
    const { kind, parts, isInstallSettings } = knownFile(path);
    const isListed = (parts || kind === "list") && (await differs(repository, path, [from, to], parts?.install));
    if (isListed || kind === "lockfile" || isInstallSettings) paths.push(path);
  }
  return paths;
}

/** Whether two trees need different packages. A new version of the project itself does not count. */
export async function dependenciesDiffer(repository: Repository, from: string, to: string): Promise<boolean> {
  for (const { path } of await repository.changes(from, to))
    if (namesPackages(path) && (await differs(repository, path, [from, to]))) return true;
  return false;
}
