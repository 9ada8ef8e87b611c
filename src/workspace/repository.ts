import { randomUUID } from "node:crypto";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Git, GitError, records, sealedGit } from "./git.ts";

export interface Entry {
  mode: string;
  sha: string;
}

export interface Change {
  path: string;
  status: "added" | "modified" | "deleted";
  /** Null where the file does not exist. */
  before: Entry | null;
  after: Entry | null;
}

/** New content, an object that is already stored, or null to delete. */
export type Edit = string | Uint8Array | Entry | null;

export const SUBMODULE_MODE = "160000";
const STATUS: Record<string, Change["status"]> = { A: "added", D: "deleted" };

/** A private bare repository. Everything the harness reads or commits goes through it, never through a work tree's `.git`. */
export class Repository {
  readonly git: Git;

  private constructor(
    readonly dir: string,
    readonly env: Record<string, string>,
  ) {
    this.git = sealedGit({ ...env, GIT_DIR: dir });
  }

  static async create(dir: string, env: Record<string, string>): Promise<Repository> {
    await mkdir(dir, { recursive: true });
    const repository = new Repository(dir, env);
    await repository.git(["init", "--quiet", "--bare", "--template="]);
    return repository;
  }

  async has(commit: string): Promise<boolean> {
    const answer = await this.git(["cat-file", "--batch-check"], { input: `${commit}\n` });
    return !answer.trimEnd().endsWith("missing");
  }

  async treeOf(treeish: string): Promise<string> {
    return (await this.git(["rev-parse", "--verify", `${treeish}^{tree}`])).trim();
  }

  /** Every file of a tree, by path. Submodules are left out. */
  async files(treeish: string): Promise<Map<string, Entry>> {
    const files = new Map<string, Entry>();
    for (const record of records(await this.git(["ls-tree", "-r", "-z", treeish]))) {
      const tab = record.indexOf("\t");
      const [mode = "", , sha = ""] = record.slice(0, tab).split(" ");
      if (mode !== SUBMODULE_MODE) files.set(record.slice(tab + 1), { mode, sha });
    }
    return files;
  }

  /** Null when there is no such file. */
  async bytes(treeish: string, path: string): Promise<Buffer | null> {
    try {
      return await this.git.bytes(["cat-file", "blob", `${treeish}:${path}`]);
    } catch (error) {
      if (error instanceof GitError) return null;
      throw error;
    }
  }

  async read(treeish: string, path: string): Promise<string | null> {
    const bytes = await this.bytes(treeish, path);
    return bytes && new TextDecoder().decode(bytes);
  }

  /** A rename shows as one file deleted and one added. */
  async changes(from: string, to: string): Promise<Change[]> {
    const fields = records(await this.git(["diff-tree", "-r", "-z", "--no-renames", from, to]));
    const changes: Change[] = [];
    for (let index = 0; index < fields.length; index += 2) {
      const [oldMode = "", newMode = "", oldSha = "", newSha = "", letter = ""] = `${fields[index]}`
        .slice(1)
        .split(" ");
      changes.push({
        path: `${fields[index + 1]}`,
        status: STATUS[letter] ?? "modified",
        before: letter === "A" ? null : { mode: oldMode, sha: oldSha },
        after: letter === "D" ? null : { mode: newMode, sha: newSha },
      });
    }
    return changes;
  }

  diff(from: string, to: string, options: { paths?: string[]; context?: number } = {}): Promise<string> {
    const flags = ["-r", "-p", "--no-renames", "--no-ext-diff", "--no-textconv", `-U${options.context ?? 3}`];
    return this.git(["diff-tree", ...flags, from, to, "--", ...(options.paths ?? [])]);
  }

  /** The tree that results from the edits. A null `treeish` starts from nothing. */
  async edit(treeish: string | null, edits: Iterable<[path: string, edit: Edit]>): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.dir, `index-${randomUUID()}`) };
    const removed: string[] = [];
    const written: string[] = [];
    for (const [path, edit] of edits) {
      if (edit === null) removed.push(`0 ${"0".repeat(40)}\t${path}\0`);
      else {
        const { mode, sha } = typeof edit === "string" || edit instanceof Uint8Array ? await this.store(edit) : edit;
        written.push(`${mode} ${sha}\t${path}\0`);
      }
    }
    try {
      if (treeish) await this.git(["read-tree", treeish], { env });
      await this.git(["update-index", "-z", "--index-info"], { env, input: [...removed, ...written].join("") });
      return (await this.git(["write-tree"], { env })).trim();
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }

  async commit(tree: string, parent: string | null, message: string): Promise<string> {
    const parents = parent ? ["-p", parent] : [];
    return (await this.git(["commit-tree", tree, ...parents], { input: message })).trim();
  }

  private async store(content: string | Uint8Array): Promise<Entry> {
    const sha = await this.git(["hash-object", "-w", "--stdin"], { input: content });
    return { mode: "100644", sha: sha.trim() };
  }
}
