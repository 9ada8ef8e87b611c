import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import { type Git, sealedGit } from "./git.ts";
import type { Entry, Repository } from "./repository.ts";

const NO_FILTER = ["unspecified", "unset", "set", ""];

/** Most trees of a job have the same attribute files. */
const folders = new WeakMap<Repository, Map<string, Promise<Git>>>();

export function isAttributesFile(path: string): boolean {
  return /(^|\/)\.gitattributes$/.test(path);
}

/** Git under the attributes of a tree. Older versions read them only from a work tree, so it gets one that holds no more. */
export async function underAttributesOf(repository: Repository, treeish: string): Promise<Git> {
  const files = [...(await repository.files(treeish))].filter(([path]) => isAttributesFile(path));
  if (files.length === 0) return repository.git;
  const known = folders.get(repository) ?? new Map<string, Promise<Git>>();
  const key = JSON.stringify(files);
  const git = known.get(key) ?? repository.edit(null, files).then((tree) => layOut(repository, tree));
  folders.set(repository, known.set(key, git));
  return git;
}

async function layOut({ dir, env }: Repository, tree: string): Promise<Git> {
  const folder = await mkdtemp(join(dir, "attributes-"));
  const root = join(folder, "tree");
  await mkdir(root);
  const git = sealedGit({ ...env, GIT_DIR: dir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(folder, "index") }, root);
  await git(["read-tree", "--reset", "-u", tree]);
  return git;
}

/** Those of the paths that any of the trees puts under a filter, each with the filter's name. */
export async function filtersOf(
  repository: Repository,
  trees: string[],
  paths: string[],
): Promise<Map<string, string>> {
  const filters = new Map<string, string>();
  if (paths.length === 0) return filters;
  const gits = new Set<Git>();
  for (const tree of new Set(trees)) gits.add(await underAttributesOf(repository, tree));
  const input = paths.map((path) => `${path}\0`).join("");
  for (const git of gits) {
    const listed = await git(["check-attr", "-z", "--stdin", "filter"], { input });
    for (const [, path = "", name = ""] of listed.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g))
      if (!NO_FILTER.includes(name)) filters.set(path, name);
  }
  return filters;
}

/** The files that `to` writes under a filter. The rules of `base` and `from` count too, so a change cannot lift one. */
export async function filteredWrites(
  repository: Repository,
  base: string,
  from: string,
  to: string,
): Promise<Map<string, string>> {
  const written = (await repository.changes(from, to)).filter(({ after }) => after).map(({ path }) => path);
  return filtersOf(repository, [base, from, to], written);
}

/** Stores the text that a program left at `path` in a checkout of the tree, as `git add` would. */
export async function storeAs(repository: Repository, treeish: string, path: string, text: string): Promise<Entry> {
  const [reason] = filterReasons(await filtersOf(repository, [treeish], [path]));
  if (reason) throw new Problem("usage", reason, "Make that change on the base branch yourself, and start again.");
  const git = await underAttributesOf(repository, treeish);
  const sha = await git(["hash-object", "-w", "--stdin", `--path=${path}`], { input: text });
  return { mode: "100644", sha: sha.trim() };
}

export function filterReasons(filters: Map<string, string>): string[] {
  return [...filters].map(
    ([path, name]) =>
      `${path} is under the git filter "${name}", which Dev-Genius cannot run, so only a person can commit it.`,
  );
}
