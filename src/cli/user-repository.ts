import { existsSync, statSync } from "node:fs";
import { mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { Problem } from "../domain/errors/problem.ts";
import { findSettingsFile, type SettingsFile } from "../settings/file.ts";
import { withoutCredentials } from "../workspace/git/clone/addresses.ts";
import { LIST_TAGS, type Upstream } from "../workspace/git/clone/upstream.ts";
import { gitEnvironment } from "../workspace/git/git.ts";
import { Repository } from "../workspace/git/repository.ts";

interface Answer {
  ok: boolean;
  out: string;
  error: string;
}

/** For a fetch that changes nothing that the user sees. */
export const UNSEEN = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];

/** Why git found no checkout to work in. */
function unusable(said: string): Problem {
  if (/not a git repository|must be run in a work tree/.test(said)) {
    const fix = "Run dg inside the repository that you want changed.";
    return new Problem("usage", "This folder is not in a git checkout.", fix, said);
  }
  const trust = /git config --global --add safe\.directory .*/.exec(said);
  return trust
    ? new Problem("usage", "Git refuses this checkout, which another user owns.", `If you trust it: ${trust}`, said)
    : new Problem("usage", "Git cannot open this checkout.", "Mend what it names, until git status works.", said);
}

/** The user's own checkout, driven with their own git configuration, less hooks: the change may have edited those. */
export class UserRepository {
  private readonly completed = new Map<string, Promise<void>>();

  private constructor(
    readonly root: string,
    readonly gitDir: string,
    private readonly format: string,
  ) {}

  static async find(cwd: string): Promise<UserRepository> {
    const asked = ["--path-format=absolute", "--show-toplevel", "--git-common-dir", "--show-object-format"];
    const found = await execa("git", ["rev-parse", ...asked], { cwd, reject: false, env: { LC_ALL: "C" } });
    const [root, gitDir, format] = found.stdout?.split("\n") ?? [];
    if (!found.failed && root && gitDir && format) return new UserRepository(root, gitDir, format);
    if (found.code === "ENOENT") throw new Problem("usage", "Git is not on the PATH.", "Install it.");
    throw unusable(found.stderr);
  }

  git(...args: string[]): Promise<Answer> {
    return this.run(args);
  }

  private async run(args: string[], input?: string): Promise<Answer> {
    const result = await execa("git", ["-c", "core.hooksPath=/dev/null", ...args], {
      cwd: this.root,
      reject: false,
      ...(input === undefined ? { stdin: "ignore" } : { input }),
    });
    return { ok: !result.failed, out: result.stdout, error: result.stderr || result.stdout };
  }

  /** A repository that reads this one's objects where they are, and keeps whatever is made to itself. See `complete`. */
  async privateView(scratch: string): Promise<Repository> {
    const repository = await Repository.create(join(scratch, "store.git"), gitEnvironment(process.env), this.format);
    const own = (path: string): Promise<string> => readFile(join(this.gitDir, path), "utf8").catch(() => "");
    const attributes = await own("info/attributes");
    const files = {
      "objects/info/alternates": `${join(this.gitDir, "objects")}\n`,
      shallow: await own("shallow"),
      // Some filters are installed here. What the gates see of a change is not a matter of taste.
      "info/attributes": attributes && `${attributes}\n* !diff\n`,
    };
    await mkdir(join(repository.dir, "info"), { recursive: true });
    for (const [path, text] of Object.entries(files)) if (text) await writeFile(join(repository.dir, path), text);
    repository.upstream = this.asUpstream(repository);
    return repository;
  }

  /** Gives checkouts what this one has already, and asks no server for more. */
  private asUpstream(view: Repository): Upstream<Repository> {
    return {
      remedies: { submodule: "Run git submodule update --init --recursive.", lfs: "Run git lfs pull." },
      url: async () => withoutCredentials((await this.git("config", "--get", "remote.origin.url")).out) || undefined,
      history: async (commit) => {
        if (!(await view.has(commit))) throw new Error(`Your copy does not have ${commit.slice(0, 10)}.`);
        return (await this.git(...LIST_TAGS)).out;
      },
      submodule: async ({ path }) => {
        const folder = join(this.root, path);
        if (!existsSync(join(folder, ".git"))) throw new Error("It is not checked out.");
        return (await UserRepository.find(folder)).privateView(await mkdtemp(join(view.dir, "submodule-")));
      },
      lfsObjects: async (pointers) => {
        const storage = resolve(this.gitDir, (await this.git("config", "--type=path", "lfs.storage")).out || "lfs");
        const files = pointers.flatMap(({ oid, size }): [string, string][] => {
          const file = join(storage, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
          return statSync(file, { throwIfNoEntry: false })?.size === size ? [[oid, file]] : [];
        });
        return new Map(files);
      },
    };
  }

  /** Has a partial clone fetch the files of a commit. Only the user's own git has the credentials for that. */
  complete(commit: string): Promise<void> {
    const done = this.completed.get(commit) ?? this.fetchMissing(commit);
    this.completed.set(commit, done);
    return done;
  }

  private async fetchMissing(commit: string): Promise<void> {
    const settings = await this.git("config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$");
    const named = settings.out.matchAll(/^(?:remote\.(.+)\.promisor true|extensions\S+ (.+))$/gm);
    const remotes = [...named].map(([, promisor, first]) => `${promisor ?? first}`);
    if (remotes.length === 0) return;
    const list = ["rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", "--ignore-missing", commit, "--"];
    const fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...UNSEEN, "--filter=blob:none", "--stdin"];
    // A tree has to be here before its files can be listed.
    for (let [before, error] = ["", ""]; ; ) {
      const missing = (await this.git(...list)).out.replaceAll("?", "");
      if (!missing) return;
      if (missing === before) {
        const message = `This is a partial clone, and the files of ${commit.slice(0, 10)} could not be fetched.`;
        throw new Problem("usage", message, `Check that git fetch ${remotes[0]} works, and try again.`, error);
      }
      before = missing;
      for (const remote of remotes) {
        const fetched = await this.run([...fetch, remote], `${missing}\n`);
        error = fetched.error;
        if (fetched.ok) break;
      }
    }
  }

  /** `HEAD` when no branch is checked out. */
  async branch(): Promise<string> {
    return (await this.git("branch", "--show-current")).out || "HEAD";
  }

  async head(): Promise<string> {
    const { ok, out } = await this.git("rev-parse", "--verify", "HEAD^{commit}");
    if (!ok)
      throw new Problem("usage", "This repository has no commit yet.", "Commit the project and its tests first.");
    return out;
  }

  /** Gives a branch that has no commit an empty one, leaving what is staged alone. False if it has one already. */
  async makeFirstCommit(): Promise<boolean> {
    if ((await this.git("rev-parse", "--verify", "HEAD")).ok) return false;
    const made = await this.git("commit", "--allow-empty", "--only", "--message", "Start");
    if (!made.ok) throw new Problem("usage", "The first commit could not be made.", "Make one yourself.", made.error);
    return true;
  }

  async hasUncommittedWork(): Promise<boolean> {
    return (await this.git("--no-optional-locks", "status", "--porcelain")).out !== "";
  }

  /** `HEAD` when there is none to be found. */
  async defaultBranch(): Promise<string> {
    const remoteDefault = (await this.git("symbolic-ref", "--short", "refs/remotes/origin/HEAD")).out;
    for (const candidate of remoteDefault
      ? [remoteDefault.replace(/^origin\//, ""), remoteDefault]
      : ["main", "master"]) {
      if ((await this.git("rev-parse", "--verify", `${candidate}^{commit}`)).ok) return candidate;
    }
    return "HEAD";
  }

  /** The settings as committed on the default branch: a branch that someone else wrote must not widen the sandbox. */
  async settingsFile(): Promise<SettingsFile & { branch: string }> {
    const branch = await this.defaultBranch();
    // A file that cannot be fetched would pass for one that is not there.
    await this.complete(branch);
    const file = await findSettingsFile(async (path) => {
      const { ok, out } = await this.git("cat-file", "blob", `${branch}:${path}`);
      return ok ? out : null;
    });
    return { ...file, branch };
  }
}
