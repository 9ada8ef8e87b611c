import { mkdir } from "node:fs/promises";
import type { Upstream } from "./clone/upstream.ts";
import { type Edit, type Entry, importScript } from "./edits.ts";
import { foundNothing, type Git, records, sealedGit } from "./git.ts";

export type { Edit, Entry };

export interface Change {
  path: string;
  status: "added" | "modified" | "deleted";
  /** Null where the file does not exist. */
  before: Entry | null;
  after: Entry | null;
}

export const SUBMODULE_MODE = "160000";
export const SYMLINK_MODE = "120000";
const REMEMBERED = 200;
const REMEMBERED_BYTES = 200_000;
const LISTINGS = 2;
const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
/** Loose objects, since two imports of the same edits would race for one pack. Case counts on every file system. */
const IMPORT = ["-c", "fastimport.unpackLimit=1000000000", "-c", "core.ignoreCase=false", "fast-import"];
const STATUS: Record<string, Change["status"]> = { A: "added", D: "deleted" };
const RAW_CHANGE = /:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g;

/** A private bare repository. Everything the harness reads or commits goes through it, never through a work tree's `.git`. */
export class Repository {
  readonly git: Git;
  /** What is read by object id never changes, and a job asks the same things many times. */
  private readonly answers = new Map<string, Promise<Buffer>>();
  /** The last few, since each takes some 25 MB in a repository of 100,000 files. */
  private readonly listings = new Map<string, Promise<ReadonlyMap<string, Entry>>>();
  /** The tree of each commit or tree that has been made or looked up here. */
  private readonly trees = new Map<string, string>();
  /** Commits that are known to be here. */
  readonly known = new Set<string>();
  /** Set by whoever fills it. */
  upstream?: Upstream<Repository>;

  private constructor(
    readonly dir: string,
    readonly env: Record<string, string>,
    /** The hash that names its objects. */
    readonly format: string,
  ) {
    this.git = sealedGit({ ...env, GIT_DIR: dir });
  }

  /** `format` must be that of the repository that it exchanges objects with, whatever git's default is. GitHub's is SHA-1. */
  static async create(dir: string, env: Record<string, string>, format = "sha1"): Promise<Repository> {
    await mkdir(dir, { recursive: true });
    const repository = new Repository(dir, env, format);
    await repository.git(["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
    return repository;
  }

  async has(commit: string): Promise<boolean> {
    if (this.known.has(commit)) return true;
    const [object, tree] = await this.git.objects([commit, `${commit}^{tree}`]);
    if (tree && OBJECT_ID.test(commit)) this.trees.set(commit, tree.sha);
    if (object) this.known.add(commit);
    return this.known.has(commit);
  }

  async treeOf(treeish: string): Promise<string> {
    const tree = this.trees.get(treeish) ?? (await this.git(["rev-parse", "--verify", `${treeish}^{tree}`])).trim();
    if (OBJECT_ID.test(treeish)) this.trees.set(treeish, tree);
    return this.noteTree(tree);
  }

  /** Spares asking git about a tree that it has just named. */
  noteTree(tree: string): string {
    this.trees.set(tree, tree);
    return tree;
  }

  /** A commit of these files with no history, unless a `parent` gives it one. */
  async rootCommit(treeish: string, parent?: string): Promise<string> {
    const tree = await this.treeOf(treeish);
    return `${await this.ask([tree], ["commit-tree", "-m", "Checkout", ...(parent ? ["-p", parent] : []), tree])}`.trim();
  }

  /** These commits with all that they lead to, less what those marked `^` lead to. */
  pack(commits: string[]): Promise<Buffer> {
    return this.git.bytes(["pack-objects", "-q", "--revs", "--stdout"], { input: `${commits.join("\n")}\n` });
  }

  /** Takes in the pack that a tree holds at `path`, if it holds one. */
  async unpack(treeish: string, path: string): Promise<void> {
    const input = await this.bytes(treeish, path);
    if (input) await this.git(["unpack-objects", "-q"], { input });
  }

  /** In bytes, by object id. */
  async sizes(entries: Entry[]): Promise<Map<string, number>> {
    const ids = entries.map(({ sha }) => sha);
    const listed = ids.length > 0 ? `${await this.ask(ids, ["cat-file", "--batch-check"], `${ids.join("\n")}\n`)}` : "";
    return new Map([...listed.matchAll(/^(\w+) \w+ (\d+)$/gm)].map(([, sha = "", size]) => [sha, Number(size)]));
  }

  /** Every file of a tree, by path. Submodules are left out. */
  async files(treeish: string): Promise<ReadonlyMap<string, Entry>> {
    const tree = OBJECT_ID.test(treeish) ? await this.treeOf(treeish) : treeish;
    const files = this.listings.get(tree) ?? this.ask([tree], ["ls-tree", "-r", "-z", tree]).then(parseListing);
    this.listings.delete(tree);
    if (OBJECT_ID.test(tree)) this.listings.set(tree, files);
    for (const old of [...this.listings.keys()].slice(0, -LISTINGS)) this.listings.delete(old);
    files.catch(() => this.listings.delete(tree));
    return files;
  }

  /** Null when there is no such file. */
  async bytes(treeish: string, path: string): Promise<Buffer | null> {
    const name = /[\n\r\0]/.test(path) ? (await this.files(treeish)).get(path)?.sha : `${treeish}:${path}`;
    const [object] = name ? await this.git.objects([name]) : [];
    return object?.type === "blob" ? object.content : null;
  }

  async read(treeish: string, path: string): Promise<string | null> {
    const bytes = await this.bytes(treeish, path);
    return bytes && new TextDecoder().decode(bytes);
  }

  /** A rename shows as one file deleted and one added. */
  async changes(from: string, to: string): Promise<Change[]> {
    const sides = [this.alias(from), this.alias(to)];
    if (sides[0] === sides[1]) return [];
    return parseChanges(`${await this.ask(sides, ["diff-tree", "-r", "-z", "--no-renames", ...sides])}`);
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    return (await this.changes(from, to)).map(({ path }) => path);
  }

  /** The text files that hold any of the strings. */
  async filesHolding(treeish: string, strings: string[]): Promise<string[]> {
    const args = ["grep", "-I", "-l", "-z", "-F", ...strings.flatMap((text) => ["-e", text]), treeish];
    const none = (error: unknown): string | Promise<never> => (foundNothing(error) ? "" : Promise.reject(error));
    const found = strings.length > 0 ? await this.git(args).catch(none) : "";
    return records(found).map((name) => name.slice(treeish.length + 1));
  }

  diff(from: string, to: string, options: { paths?: string[]; context?: number } = {}): Promise<string> {
    const flags = ["-r", "-p", "--no-renames", "--no-ext-diff", "--no-textconv", `-U${options.context ?? 3}`];
    return this.git(["diff-tree", ...flags, from, to, "--", ...(options.paths ?? [])]);
  }

  /** The tree that results from the edits. A null `treeish` starts from nothing. */
  async edit(treeish: string | null, edits: Iterable<[path: string, edit: Edit]>): Promise<string> {
    const all = [...edits];
    const tree = treeish === null ? null : await this.treeOf(treeish);
    if (tree && all.length === 0) return tree;
    const listed = await this.git([...IMPORT, "--quiet", "--done", "--depth=0"], { input: importScript(tree, all) });
    return this.noteTree(`${listed.split(/\s/)[2]}`);
  }

  async commit(tree: string, parent: string | string[] | null, message: string): Promise<string> {
    const parents = [parent ?? []].flat().flatMap((sha) => ["-p", sha]);
    const commit = (await this.git(["commit-tree", tree, ...parents], { input: message })).trim();
    this.known.add(commit);
    if (OBJECT_ID.test(tree)) this.trees.set(commit, tree);
    return commit;
  }

  /** The tree, where it is known, so that what was asked of a commit and of its tree is asked once. */
  private alias(treeish: string): string {
    return this.trees.get(treeish) ?? treeish;
  }

  private ask(objects: string[], args: string[], input?: string): Promise<Buffer> {
    const key = [...args, input].join("\0");
    const answer = this.answers.get(key) ?? this.git.bytes(args, { input });
    if (objects.every((name) => OBJECT_ID.test(name))) {
      if (this.answers.size === REMEMBERED) this.answers.clear();
      this.answers.set(key, answer);
      answer.then(
        (output) => isWorthKeeping(output) || this.answers.delete(key),
        () => this.answers.delete(key),
      );
    }
    return answer;
  }
}

/** `cat-file` reports a missing object without failing, and a later fetch may bring it. */
function isWorthKeeping(output: Buffer): boolean {
  return output.length <= REMEMBERED_BYTES && !output.includes(" missing\n");
}

/** Reads git's raw format, as printed with `-z`. */
export function parseChanges(output: string): Change[] {
  return [...output.matchAll(RAW_CHANGE)].map(([, was = "", is = "", from = "", to = "", letter = "", path = ""]) => ({
    path,
    status: STATUS[letter] ?? "modified",
    before: letter === "A" ? null : { mode: was, sha: from },
    after: letter === "D" ? null : { mode: is, sha: to },
  }));
}

function parseListing(output: Buffer): Map<string, Entry> {
  const files = new Map<string, Entry>();
  // A submodule's type is `commit`.
  for (const [, mode = "", sha = "", path = ""] of `${output}`.matchAll(/(?<=^|\0)(\d+) blob (\w+)\t([^\0]+)/g))
    files.set(path, { mode, sha });
  return files;
}
