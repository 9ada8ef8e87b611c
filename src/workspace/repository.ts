import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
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
const REMEMBERED = 200;
const REMEMBERED_BYTES = 200_000;
const STATUS: Record<string, Change["status"]> = { A: "added", D: "deleted" };

/** Line-ending and encoding rules would make an untouched file look changed, and tests should see what is committed. */
export async function keepBytesAsStored(gitDir: string): Promise<void> {
  await mkdir(join(gitDir, "info"), { recursive: true });
  await writeFile(join(gitDir, "info/attributes"), "* -text -ident -working-tree-encoding\n");
}

/** A private bare repository. Everything the harness reads or commits goes through it, never through a work tree's `.git`. */
export class Repository {
  readonly git: Git;
  /** What is read by object id never changes, and a job asks the same things many times. */
  private readonly answers = new Map<string, Promise<Buffer>>();
  private readonly known = new Set<string>();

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
    await keepBytesAsStored(dir);
    return repository;
  }

  async has(commit: string): Promise<boolean> {
    if (this.known.has(commit)) return true;
    const answer = await this.git(["cat-file", "--batch-check"], { input: `${commit}\n` });
    if (!answer.trimEnd().endsWith("missing")) this.known.add(commit);
    return this.known.has(commit);
  }

  async treeOf(treeish: string): Promise<string> {
    return `${await this.ask([treeish], ["rev-parse", "--verify", `${treeish}^{tree}`])}`.trim();
  }

  /** Every file of a tree, by path. Submodules are left out. */
  async files(treeish: string): Promise<Map<string, Entry>> {
    const files = new Map<string, Entry>();
    for (const record of records(`${await this.ask([treeish], ["ls-tree", "-r", "-z", treeish])}`)) {
      const tab = record.indexOf("\t");
      const [mode = "", , sha = ""] = record.slice(0, tab).split(" ");
      if (mode !== SUBMODULE_MODE) files.set(record.slice(tab + 1), { mode, sha });
    }
    return files;
  }

  /** Null when there is no such file. */
  async bytes(treeish: string, path: string): Promise<Buffer | null> {
    try {
      return await this.ask([treeish], ["cat-file", "blob", `${treeish}:${path}`]);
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
    const fields = records(`${await this.ask([from, to], ["diff-tree", "-r", "-z", "--no-renames", from, to])}`);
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

  /** The text files that hold any of the strings. */
  async filesHolding(treeish: string, strings: string[]): Promise<string[]> {
    const args = ["grep", "-I", "-l", "-z", "-F", ...strings.flatMap((text) => ["-e", text]), treeish];
    // No match is exit code 1.
    const found = strings.length > 0 ? await this.git(args).catch(() => "") : "";
    return records(found).map((name) => name.slice(treeish.length + 1));
  }

  diff(from: string, to: string, options: { paths?: string[]; context?: number } = {}): Promise<string> {
    const flags = ["-r", "-p", "--no-renames", "--no-ext-diff", "--no-textconv", `-U${options.context ?? 3}`];
    return this.git(["diff-tree", ...flags, from, to, "--", ...(options.paths ?? [])]);
  }

  /** The tree that results from the edits. A null `treeish` starts from nothing. */
  async edit(treeish: string | null, edits: Iterable<[path: string, edit: Edit]>): Promise<string> {
    const all = [...edits];
    if (treeish && all.length === 0) return this.treeOf(treeish);
    const folder = await mkdtemp(join(this.dir, "edit-"));
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    try {
      const shas = await this.store(folder, all.map(([, edit]) => edit).filter(isContent));
      const entries = all.map(([path, edit]) => ({
        path,
        entry: isContent(edit) ? { mode: "100644", sha: shas.shift() } : edit,
      }));
      // Removals go first, so that a folder can give way to a file.
      const input = [
        ...entries.filter(({ entry }) => !entry).map(({ path }) => `0 ${"0".repeat(40)}\t${path}\0`),
        ...entries.flatMap(({ path, entry }) => (entry ? `${entry.mode} ${entry.sha}\t${path}\0` : [])),
      ].join("");
      if (treeish) await this.git(["read-tree", treeish], { env });
      await this.git(["update-index", "-z", "--index-info"], { env, input });
      return (await this.git(["write-tree"], { env })).trim();
    } finally {
      await rm(folder, { recursive: true });
    }
  }

  async commit(tree: string, parent: string | string[] | null, message: string): Promise<string> {
    const parents = [parent ?? []].flat().flatMap((sha) => ["-p", sha]);
    return (await this.git(["commit-tree", tree, ...parents], { input: message })).trim();
  }

  private async store(folder: string, contents: (string | Uint8Array)[]): Promise<string[]> {
    if (contents.length === 0) return [];
    for (const [index, content] of contents.entries()) await writeFile(join(folder, `${index}`), content);
    const input = contents.map((_, index) => `${join(folder, `${index}`)}\n`).join("");
    return (await this.git(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).trim().split("\n");
  }

  private ask(objects: string[], args: string[]): Promise<Buffer> {
    const key = args.join("\0");
    const answer = this.answers.get(key) ?? this.git.bytes(args);
    if (objects.every((name) => /^[0-9a-f]{40}$/.test(name))) {
      if (this.answers.size === REMEMBERED) this.answers.clear();
      this.answers.set(key, answer);
      answer.then(
        ({ length }) => length > REMEMBERED_BYTES && this.answers.delete(key),
        () => this.answers.delete(key),
      );
    }
    return answer;
  }
}

function isContent(edit: Edit): edit is string | Uint8Array {
  return typeof edit === "string" || edit instanceof Uint8Array;
}
