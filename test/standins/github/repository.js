import { execFile, execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { cleanEnv, commitFiles, git } from "../../support/repos.js";

export const NO_COMMIT = "0".repeat(40);

const CONFIG = {
  "core.fsync": "none",
  // A push would otherwise start git to list the refs of its own quarantine.
  "core.alternateRefsCommand": "true",
  "receive.hideRefs": "refs/pull",
  "receive.fsckObjects": "true",
  "receive.autogc": "false",
  "uploadpack.allowAnySHA1InWant": "true",
  "uploadpack.allowFilter": "true",
};

const CLONE = ["clone", "--quiet", "--shared", "--template="];
// Housekeeping would pack the refs, which are read as files.
const PUSH = ["push", "--quiet", "--receive-pack=git -c receive.autogc=false -c core.fsync=none receive-pack"];

function inScratchFolder(work) {
  const dir = mkdtempSync(join(tmpdir(), "dg-github-"));
  try {
    return work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** The repository as the server sees it. */
export class BareRepository {
  /** What git has said of objects that were named by their ids, which never changes. */
  #known = new Map();
  #last = Promise.resolve();

  constructor(parent, defaultBranch) {
    this.dir = resolve(parent, "repo.git");
    this.hooks = join(this.dir, "server-hooks");
    this.defaultBranch = defaultBranch;
  }

  static create(parent, defaultBranch, folders, files) {
    const repository = new BareRepository(parent, defaultBranch);
    mkdirSync(repository.hooks, { recursive: true });
    repository.git("init", "--quiet", "--bare", "--template=", `--initial-branch=${defaultBranch}`);
    copyFileSync(join(import.meta.dirname, "update-hook.sh"), join(repository.hooks, "update"));
    chmodSync(join(repository.hooks, "update"), 0o755);
    inScratchFolder((work) => {
      for (const folder of folders) cpSync(folder, work, { recursive: true, verbatimSymlinks: true });
      git(work, "init", "--quiet");
      commitFiles(work, files, "Start");
      git(work, ...PUSH, repository.dir, `HEAD:refs/heads/${defaultBranch}`);
    });
    return repository;
  }

  /** Settings that hold only for requests over HTTP, so that the folder stays an ordinary repository. */
  get serverFlags() {
    return Object.entries({ ...CONFIG, "core.hooksPath": this.hooks }).flatMap((pair) => ["-c", pair.join("=")]);
  }

  git(...args) {
    return git(this.dir, ...args);
  }

  /** The output of a question to which git may answer "no" by failing; then null. */
  ask(...args) {
    try {
      return this.git(...args);
    } catch {
      return null;
    }
  }

  once(key, find) {
    const found = this.#known.get(key) ?? find();
    this.#known.set(key, found);
    return found;
  }

  commitOf(ref) {
    const find = () => this.ask("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`);
    return this.branch(ref) ?? (/^[\da-f]{40}$/.test(ref) ? this.once(ref, find) : find());
  }

  branch(name) {
    return this.refs().get(`refs/heads/${name}`) ?? null;
  }

  /** Nearly every request asks for some ref. Nothing here packs them, and files are far cheaper than starting git. */
  refs() {
    const refs = new Map();
    const visit = (folder) => {
      for (const entry of readdirSync(join(this.dir, folder), { withFileTypes: true })) {
        const ref = `${folder}/${entry.name}`;
        try {
          if (entry.isDirectory()) visit(ref);
          else if (!ref.endsWith(".lock")) refs.set(ref, readFileSync(join(this.dir, ref), "utf8").trim());
        } catch (error) {
          // A push that is under way has just deleted it.
          if (error.code !== "ENOENT") throw error;
        }
      }
    };
    visit("refs");
    return refs;
  }

  /** Whether git took the pack, which it does only if its objects are sound and all that they name is here. */
  store(pack) {
    return new Promise((resolve) => {
      const args = [...this.serverFlags, "unpack-objects", "-q", "--strict"];
      const child = execFile("git", args, { cwd: this.dir, env: cleanEnv }, (error) => resolve(!error));
      child.stdin.on("error", () => {}).end(pack);
    });
  }

  moveRef(ref, commit) {
    const path = join(this.dir, ref);
    writeFileSync(`${path}.lock`, `${commit}\n`, { flag: "wx" });
    renameSync(`${path}.lock`, path);
  }

  /** Starts `work` once all earlier work has ended. */
  inTurn(work) {
    this.#last = this.#last.then(work, work);
    return this.#last;
  }

  setRefs(wanted) {
    const names = new Set([...this.refs().keys(), ...wanted.keys()]);
    const input = [...names].map((ref) => `update ${ref} ${wanted.get(ref) ?? NO_COMMIT}\n`).join("");
    execFileSync("git", ["update-ref", "--stdin"], { cwd: this.dir, env: cleanEnv, input });
  }

  /** Every file and folder of the commit with this id, as `{kind, sha, path}`. */
  entries(commit) {
    return this.once(`entries ${commit}`, () => {
      const listed = this.#bytes("ls-tree", "-r", "-t", "-z", commit).toString();
      return [...listed.matchAll(/\d+ (?<kind>\w+) (?<sha>\w+)\t(?<path>[^\0]+)/g)].map(({ groups }) => groups);
    });
  }

  file(commit, path) {
    const sha = this.entries(commit).find((entry) => entry.kind === "blob" && entry.path === path)?.sha;
    return sha ? { sha, bytes: this.once(`blob ${sha}`, () => this.#bytes("cat-file", "blob", sha)) } : null;
  }

  #bytes(...args) {
    return execFileSync("git", args, { cwd: this.dir, env: cleanEnv, maxBuffer: Infinity });
  }

  /** Whether an object that exists is a commit that no ref leads to. */
  anyUnreachable(shas) {
    const tips = new Set(this.refs().values());
    if (shas.every((sha) => tips.has(sha))) return false;
    return Boolean(this.ask("rev-list", "--max-count=1", ...shas, "--not", "--all"));
  }

  /** The lines that each hunk of a file's diff shows on either side. */
  hunksOf(base, head, path) {
    const diff = this.once(`diff ${base} ${head} ${path}`, () =>
      this.git("--literal-pathspecs", "diff", `${base}...${head}`, "--", path),
    );
    const range = (start, count = 1) => ({ start: Number(start), count: Number(count) });
    return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)].map((match) => ({
      LEFT: range(match[1], match[2]),
      RIGHT: range(match[3], match[4]),
    }));
  }

  /** The merged tree, or null for a conflict. */
  testMerge(base, head) {
    return this.ask("merge-tree", "--write-tree", base, head);
  }

  /** A commit that GitHub makes. Each that it signs is noted in a folder, where the hook looks too. */
  writeCommit({ tree, parents, message, by, signed }) {
    const when = `${Math.floor(Date.now() / 1000)} +0000`;
    const headers = [
      `tree ${tree}`,
      ...parents.map((parent) => `parent ${parent}`),
      `author ${by} <${by}@users.noreply.github.com> ${when}`,
      `committer GitHub <noreply@github.com> ${when}`,
      ...(signed ? ["gpgsig -----BEGIN PGP SIGNATURE-----\n \n stand-in\n -----END PGP SIGNATURE-----"] : []),
    ];
    const options = { cwd: this.dir, env: cleanEnv, input: `${headers.join("\n")}\n\n${message}`, encoding: "utf8" };
    const sha = execFileSync("git", ["hash-object", "-t", "commit", "-w", "--stdin"], options).trim();
    mkdirSync(join(this.dir, "signed"), { recursive: true });
    if (signed) writeFileSync(join(this.dir, "signed", sha), "");
    return sha;
  }

  isSigned(sha) {
    return existsSync(join(this.dir, "signed", sha));
  }

  /** Returns the branch's new head, or null for a conflict. */
  merge(branch, ref, method, message) {
    return inScratchFolder((work) => {
      git(work, ...CLONE, "--branch", branch, this.dir, ".");
      git(work, "fetch", "--quiet", "origin", ref);
      const head = git(work, "rev-parse", "FETCH_HEAD");
      try {
        if (method === "rebase") git(work, "rebase", "--no-ff", branch, head);
        else git(work, "merge", "--no-commit", method === "squash" ? "--squash" : "--no-ff", head);
      } catch {
        return null;
      }
      if (method !== "rebase") commitFiles(work, {}, message);
      git(work, ...PUSH, "origin", `HEAD:refs/heads/${branch}`);
      return git(work, "rev-parse", "HEAD");
    });
  }

  /** `parent` takes the place of the branch's head. */
  commit(branch, files, message, ref = `refs/heads/${branch}`, parent = undefined) {
    return inScratchFolder((work) => {
      git(work, ...CLONE, "--branch", this.branch(branch) ? branch : this.defaultBranch, this.dir, ".");
      if (parent) git(work, "checkout", "--quiet", parent);
      const sha = commitFiles(work, files, message);
      git(work, ...PUSH, "origin", `HEAD:${ref}`);
      return sha;
    });
  }
}
