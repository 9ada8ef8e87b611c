import { randomUUID } from "node:crypto";
import { copyFile, link, lstat, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import { isAttributesFile } from "./attributes.ts";
import { GitError, records, sealedGit } from "./git.ts";
import { type Change, parseChanges, type Repository, SUBMODULE_MODE } from "./repository.ts";

/**
 * A folder where untrusted code may run. Its own `.git` holds a single commit, for tools that expect one; the harness
 * writes it once and never reads it, and tracks the folder through an index kept outside.
 */
export class Checkout {
  private readonly index: string;
  private tree?: string;

  private constructor(
    private readonly repository: Repository,
    readonly root: string,
  ) {
    this.index = join(repository.dir, `index-${randomUUID()}`);
  }

  static async create(repository: Repository, treeish: string, root: string): Promise<Checkout> {
    const checkout = await Checkout.forReading(repository, treeish, root);
    await checkout.giveOwnGit(treeish);
    return checkout;
  }

  /** Just the files, for a folder in which nothing will run. */
  static async forReading(repository: Repository, treeish: string, root: string): Promise<Checkout> {
    await mkdir(root, { recursive: true });
    const checkout = new Checkout(repository, root);
    await checkout.switchTo(treeish);
    return checkout;
  }

  /** Makes the tracked files those of `treeish`. Untracked ones stay. */
  async switchTo(treeish: string): Promise<void> {
    const changes = this.tree ? await this.repository.changes(this.tree, treeish) : [];
    // Git would leave the other files as the old rules had them written.
    if (changes.some(({ path }) => isAttributesFile(path)))
      await this.run(["read-tree", "--reset", "-u", await this.repository.edit(null, [])]);
    await this.run(["read-tree", "--reset", "-u", treeish]);
    this.tree = treeish;
  }

  /** Makes it a checkout of `treeish` again, writing only what differs. The caller has removed `.git` and all that was touched. */
  async renew(treeish: string): Promise<void> {
    await this.switchTo(treeish);
    await this.giveOwnGit(treeish);
  }

  /** Paths that git does not track, ignored ones too. A folder with no tracked file is one entry that ends in a slash. */
  async untracked(): Promise<string[]> {
    return records(await this.run(["ls-files", "-z", "--others", "--directory"]));
  }

  /** Stores the folder as `git add` would, less new files under the `skip` paths. It runs no filter. */
  async snapshot(skip: string[] = []): Promise<string> {
    const excludes = ["node_modules", ...skip.map(anchored)].map((pattern) => `--exclude=${pattern}`);
    const added = records(await this.run(["ls-files", "-z", "--others", "--exclude-standard", ...excludes]));
    const nested = added.find((path) => path.endsWith("/"));
    if (nested) throw new Problem("usage", `${nested} holds a git repository of its own.`, `Remove ${nested}.git.`);
    // The tracked files that are gone, and those that may differ. `git add` would run git inside a submodule's folder.
    const suspects = parseChanges(await this.run(["diff-files", "-z", "--ignore-submodules"]));
    const deleted = suspects.filter(({ after }) => !after).map(({ path }) => path);
    const changed = suspects.filter(({ before, after }) => after && before?.mode !== SUBMODULE_MODE);
    const scratch = await mkdtemp(join(this.repository.dir, "snapshot-"));
    try {
      const present = [...(await this.touched(changed, join(scratch, "tree"))), ...added];
      // A copy would be newer, and git goes by the index's time to know which files' times it cannot trust.
      const env = { GIT_INDEX_FILE: join(scratch, "index") };
      await link(this.index, env.GIT_INDEX_FILE);
      if (deleted.length > 0) await this.run(["update-index", "--force-remove", "-z", "--stdin"], deleted, env);
      const add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      await this.run(add, present, env).catch((error) => {
        if (!(error instanceof GitError)) throw error;
        throw new Problem("usage", `Git cannot store the files: ${error.stderr.trim()}`, "Mend that.");
      });
      return this.repository.noteTree((await this.run(["write-tree"], [], env)).trim());
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** Leaves out those that are as they were checked out: one that is stored against the rules would be stored differently. */
  private async touched(suspects: Change[], pristine: string): Promise<string[]> {
    const sizes = new Map<string, number>();
    for (const { path, before, after } of suspects) {
      const stats = before?.mode === after?.mode ? await lstat(join(this.root, path)).catch(() => null) : null;
      if (stats?.isFile()) sizes.set(path, stats.size);
    }
    if (sizes.size > 0) {
      await mkdir(pristine);
      await this.run(["checkout-index", "-z", "--stdin"], [...sizes.keys()], {}, pristine);
    }
    const touched: string[] = [];
    for (const { path } of suspects) {
      const was = sizes.has(path) && (await readFile(join(pristine, path)));
      const same = was && was.length === sizes.get(path) && was.equals(await readFile(join(this.root, path)));
      if (!same) touched.push(path);
    }
    return touched;
  }

  /** Laid out by hand, which saves three processes for every test run. */
  private async giveOwnGit(treeish: string): Promise<void> {
    const own = join(this.root, ".git");
    const commit = await this.repository.rootCommit(treeish);
    for (const folder of ["objects/pack", "refs/heads"]) await mkdir(join(own, folder), { recursive: true });
    await writeFile(join(own, "config"), configFor(this.repository.format));
    await writeFile(join(own, "HEAD"), "ref: refs/heads/main\n");
    await writeFile(join(own, "refs/heads/main"), `${commit}\n`);
    await copyFile(this.index, join(own, "index"));
    const pack = ["pack-objects", "--quiet", "--revs", "--window=0", join(own, "objects/pack/pack")];
    await this.repository.git(pack, { input: `${commit}\n` });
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

function configFor(format: string): string {
  const version = format === "sha1" ? "0" : `1\n[extensions]\n\tobjectformat = ${format}`;
  return `[core]\n\tbare = false\n\trepositoryformatversion = ${version}\n`;
}

function anchored(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}
