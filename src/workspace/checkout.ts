import { randomUUID } from "node:crypto";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../domain/problem.ts";
import { type Git, records, sealedGit } from "./git.ts";
import { keepBytesAsStored, type Repository, SUBMODULE_MODE } from "./repository.ts";

/**
 * A folder where untrusted code may run. Its own `.git` holds a single commit, for tools that expect one; the harness
 * writes it once and never reads it, and tracks the folder through an index kept outside.
 */
export class Checkout {
  private readonly git: Git;
  private readonly index: string;

  private constructor(
    private readonly repository: Repository,
    readonly root: string,
  ) {
    this.index = join(repository.dir, `index-${randomUUID()}`);
    this.git = sealedGit({
      ...repository.env,
      GIT_DIR: repository.dir,
      GIT_WORK_TREE: root,
      GIT_INDEX_FILE: this.index,
    });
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
    await this.run(["read-tree", "--reset", "-u", treeish]);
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

  /** Stores the folder as a tree, less ignored files and new ones under the `skip` paths. */
  async snapshot(skip: string[] = []): Promise<string> {
    const excludes = ["node_modules", ...skip.map(anchored)].map((pattern) => `--exclude=${pattern}`);
    const added = records(await this.run(["ls-files", "-z", "--others", "--exclude-standard", ...excludes]));
    const nested = added.find((path) => path.endsWith("/"));
    if (nested) throw new Problem("usage", `${nested} holds a git repository of its own.`, `Remove ${nested}.git.`);
    // `git add` would run git inside a submodule's folder, under whatever configuration was left there.
    const tracked = records(await this.run(["ls-files", "-z", "--stage"]))
      .filter((record) => !record.startsWith(SUBMODULE_MODE))
      .map((record) => record.slice(record.indexOf("\t") + 1));
    const deleted = new Set(
      records(await this.run(["diff-files", "-z", "--name-only", "--diff-filter=D", "--ignore-submodules"])),
    );
    if (deleted.size > 0) await this.run(["update-index", "--force-remove", "-z", "--stdin"], [...deleted]);
    const present = [...tracked.filter((path) => !deleted.has(path)), ...added];
    await this.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], present);
    return this.repository.noteTree((await this.run(["write-tree"])).trim());
  }

  /** Laid out by hand, which saves three processes for every test run. */
  private async giveOwnGit(treeish: string): Promise<void> {
    const own = join(this.root, ".git");
    const commit = await this.repository.rootCommit(treeish);
    for (const folder of ["objects/pack", "refs/heads"]) await mkdir(join(own, folder), { recursive: true });
    await writeFile(join(own, "config"), "[core]\n\trepositoryformatversion = 0\n\tbare = false\n");
    await writeFile(join(own, "HEAD"), "ref: refs/heads/main\n");
    await writeFile(join(own, "refs/heads/main"), `${commit}\n`);
    await copyFile(this.index, join(own, "index"));
    await keepBytesAsStored(own);
    const pack = ["pack-objects", "--quiet", "--revs", "--window=0", join(own, "objects/pack/pack")];
    await this.repository.git(pack, { input: `${commit}\n` });
  }

  private run(args: string[], paths: string[] = []): Promise<string> {
    return this.git(args, { cwd: this.root, input: paths.map((path) => `${path}\0`).join("") });
  }
}

function anchored(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}
