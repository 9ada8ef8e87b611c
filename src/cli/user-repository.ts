import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { Problem } from "../domain/problem.ts";
import { findSettingsFile, type SettingsFile } from "../settings/file.ts";
import { gitEnvironment } from "../workspace/git.ts";
import { Repository } from "../workspace/repository.ts";

/** The user's own checkout, driven with their own git configuration, less hooks: the change may have edited those. */
export class UserRepository {
  private constructor(
    readonly root: string,
    readonly gitDir: string,
  ) {}

  static async find(cwd: string): Promise<UserRepository> {
    const found = await execa("git", ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"], {
      cwd,
      reject: false,
      lines: true,
    });
    const [root, gitDir] = found.stdout ?? [];
    if (found.failed || !root || !gitDir) {
      throw new Problem(
        "usage",
        "This folder is not in a git checkout.",
        "Run dg inside the repository that you want changed.",
        found.stderr?.join("\n"),
      );
    }
    return new UserRepository(root, gitDir);
  }

  async git(...args: string[]): Promise<{ ok: boolean; out: string; error: string }> {
    const result = await execa("git", ["-c", "core.hooksPath=/dev/null", ...args], {
      cwd: this.root,
      reject: false,
      stdin: "ignore",
    });
    return { ok: !result.failed, out: result.stdout, error: result.stderr || result.stdout };
  }

  /** A repository that reads this one's objects where they are, and keeps whatever is made to itself. */
  async privateView(scratch: string): Promise<Repository> {
    const repository = await Repository.create(join(scratch, "store.git"), gitEnvironment(process.env));
    await mkdir(join(repository.dir, "objects/info"), { recursive: true });
    await writeFile(join(repository.dir, "objects/info/alternates"), `${join(this.gitDir, "objects")}\n`);
    return repository;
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
    const file = await findSettingsFile(async (path) => {
      const { ok, out } = await this.git("cat-file", "blob", `${branch}:${path}`);
      return ok ? out : null;
    });
    return { ...file, branch };
  }
}
