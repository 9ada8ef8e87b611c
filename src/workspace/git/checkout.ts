import { randomUUID } from "node:crypto";
import { link, lstat, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import { removeTree } from "../remove.ts";
import { isInside } from "../sandbox/toolchains.ts";
import { isAttributesFile } from "./attributes.ts";
import type { Clone, Parts } from "./clone/clone.ts";
import { writeOwnGit } from "./clone/own-git.ts";
import { isReal, PlacedFiles } from "./clone/placed.ts";
import { GitError, records, sealedGit } from "./git.ts";
import { type Change, parseChanges, type Repository, SUBMODULE_MODE } from "./repository.ts";

/**
 * A folder where untrusted code may run. It has a `.git` of its own, for tools that expect one; the harness writes that
 * and never reads it, and tracks the folder through an index kept outside.
 */
export class Checkout {
  private readonly index: string;
  private readonly lfs: PlacedFiles;
  /** By path. */
  private readonly submodules = new Map<string, Checkout>();
  private tree?: string;
  private parts?: Parts;

  private constructor(
    private readonly repository: Repository,
    readonly root: string,
    private readonly clone?: Clone,
  ) {
    this.index = join(repository.dir, `index-${randomUUID()}`);
    this.lfs = new PlacedFiles(root);
  }

  /** With no `clone` it has the tree's files and one commit. */
  static async create(repository: Repository, treeish: string, root: string, clone?: Clone): Promise<Checkout> {
    await mkdir(root, { recursive: true });
    const checkout = new Checkout(repository, root, clone);
    await checkout.renew(treeish);
    return checkout;
  }

  /**
   * Makes the tracked files those of `treeish`. Untracked ones stay. A caller who knows that all is as it was written,
   * but for some `removed` paths, spares the other submodules a look.
   */
  async switchTo(treeish: string, removed?: string[]): Promise<void> {
    const changes = this.tree ? await this.repository.changes(this.tree, treeish) : [];
    const parts = await this.clone?.partsOf(treeish);
    // Git would leave the other files as the old rules had them written.
    const startsAnew = changes.some(({ path }) => isAttributesFile(path));
    for (const [path, { clone, root }] of this.submodules) {
      if (!startsAnew && clone === parts?.submodules.get(path)?.clone && isReal(this.root, path)) continue;
      if (isReal(this.root, path)) removeTree(root);
      this.submodules.delete(path);
    }
    await this.mark("--no-skip-worktree", this.lfs.release(startsAnew ? undefined : parts?.lfs));
    if (startsAnew) await this.run(["read-tree", "--reset", "-u", await this.repository.edit(null, [])]);
    await this.run(["read-tree", "--reset", "-u", treeish]).catch(nameLostFile);
    // Git then takes them for their pointers, both here and inside the checkout.
    await this.mark("--skip-worktree", this.lfs.place(parts?.lfs));
    for (const [path, { clone }] of parts?.submodules ?? []) {
      const [known, root] = [this.submodules.get(path), join(this.root, path)];
      const isWhole = known && removed?.every((gone) => !isInside(gone, root) && !isInside(root, gone));
      if (isWhole || !isReal(this.root, path)) continue;
      if (known) await known.renew(clone.base, removed);
      else this.submodules.set(path, await Checkout.create(clone.repository, clone.base, root, clone));
    }
    [this.tree, this.parts] = [treeish, parts];
  }

  /** Makes it a checkout of `treeish`, with a new `.git`, writing only what differs. */
  async renew(treeish: string, removed?: string[]): Promise<void> {
    await this.switchTo(treeish, removed);
    await writeOwnGit(this.repository, treeish, join(this.root, ".git"), this.index, this.parts);
  }

  /** Paths that git does not track, ignored ones too. A folder with no tracked file is one entry that ends in a slash. */
  async untracked(): Promise<string[]> {
    const own = records(await this.run(["ls-files", "-z", "--others", "--directory"]));
    return [...own, ...(await this.inSubmodules((submodule) => submodule.untracked()))];
  }

  /** The submodules' own files that have been changed or deleted. No snapshot holds them. */
  editsInSubmodules(): Promise<string[]> {
    return this.inSubmodules(async (submodule) => {
      const { deleted, written } = await submodule.edits();
      return [...new Set([...deleted, ...written]), ...(await submodule.editsInSubmodules())];
    });
  }

  /** Keeps these paths out of the `git status` that commands see. Call it before any has run. */
  async hide(paths: string[]): Promise<void> {
    await mkdir(join(this.root, ".git/info"), { recursive: true });
    await writeFile(join(this.root, ".git/info/exclude"), paths.map(anchored).join("\n"));
  }

  /** Stores the folder as `git add` would, less new files under the `skip` paths. It runs no filter. */
  async snapshot(skip: string[] = []): Promise<string> {
    const excludes = ["node_modules", ...skip.map(anchored)].map((pattern) => `--exclude=${pattern}`);
    const added = records(await this.run(["ls-files", "-z", "--others", "--exclude-standard", ...excludes]));
    const nested = added.find((path) => path.endsWith("/"));
    if (nested) throw new Problem("usage", `${nested} holds a git repository of its own.`, `Remove ${nested}.git.`);
    const { deleted, written } = await this.edits();
    const scratch = await mkdtemp(join(this.repository.dir, "snapshot-"));
    try {
      // A copy would be newer, and git goes by the index's time to know which files' times it cannot trust.
      const env = { GIT_INDEX_FILE: join(scratch, "index") };
      await link(this.index, env.GIT_INDEX_FILE);
      if (deleted.length > 0) await this.run(["update-index", "--force-remove", "-z", "--stdin"], deleted, env);
      const add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      await this.run(add, [...written, ...added], env).catch((error) => {
        if (!(error instanceof GitError)) throw error;
        throw new Problem("usage", `Git cannot store the files: ${error.stderr.trim()}`, "Mend that.");
      });
      return this.repository.noteTree((await this.run(["write-tree"], [], env)).trim());
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** What has become of the tracked files. An LFS file that was written to is in both lists, so that git looks at it. */
  private async edits(): Promise<{ deleted: string[]; written: string[] }> {
    // Those that are gone, and those that may differ. `git add` would run git inside a submodule's folder.
    const suspects = parseChanges(await this.run(["diff-files", "-z", "--ignore-submodules"]));
    const deleted = suspects.filter(({ after }) => !after).map(({ path }) => path);
    const changed = suspects.filter(({ before, after }) => after && before?.mode !== SUBMODULE_MODE);
    const lfs = await this.lfs.altered();
    const pristine = await mkdtemp(join(this.repository.dir, "pristine-"));
    try {
      return {
        deleted: [...deleted, ...lfs.all],
        written: [...(await this.touched(changed, pristine)), ...lfs.written],
      };
    } finally {
      await rm(pristine, { recursive: true, force: true });
    }
  }

  /** Leaves out those that are as they were checked out: one that is stored against the rules would be stored differently. */
  private async touched(suspects: Change[], pristine: string): Promise<string[]> {
    const sizes = new Map<string, number>();
    for (const { path, before, after } of suspects) {
      const stats = before?.mode === after?.mode ? await lstat(join(this.root, path)).catch(() => null) : null;
      if (stats?.isFile()) sizes.set(path, stats.size);
    }
    if (sizes.size > 0) await this.run(["checkout-index", "-z", "--stdin"], [...sizes.keys()], {}, pristine);
    const touched: string[] = [];
    for (const { path } of suspects) {
      const was = sizes.has(path) && (await readFile(join(pristine, path)));
      const same = was && was.length === sizes.get(path) && was.equals(await readFile(join(this.root, path)));
      if (!same) touched.push(path);
    }
    return touched;
  }

  private async inSubmodules(list: (submodule: Checkout) => Promise<string[]>): Promise<string[]> {
    const paths: string[][] = [];
    for (const [path, submodule] of this.submodules)
      if (isReal(this.root, path)) paths.push((await list(submodule)).map((inner) => `${path}/${inner}`));
    return paths.flat();
  }

  private async mark(flag: string, paths: string[]): Promise<void> {
    if (paths.length > 0) await this.run(["update-index", flag, "-z", "--stdin"], paths);
  }

  private run(
    args: string[],
    paths: string[] = [],
    env: Record<string, string> = {},
    root = this.root,
  ): Promise<string> {
    const { dir, env: inherited } = this.repository;
    const git = sealedGit({ ...inherited, GIT_DIR: dir, GIT_WORK_TREE: root, GIT_INDEX_FILE: this.index }, root);
    return git(args, { env, input: paths.map((path) => `${path}\0`).join("") });
  }
}

function anchored(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}

function nameLostFile(error: unknown): never {
  const path = error instanceof GitError && /unable to read sha1 file of (.+) \(\w+\)/.exec(error.stderr)?.[1];
  if (!path) throw error;
  throw new Problem("usage", `The clone lacks the content of ${path}.`, "Check it with git fsck, or clone it again.");
}
