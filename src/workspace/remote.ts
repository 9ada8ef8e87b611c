import { setTimeout as sleep } from "node:timers/promises";
import { GitError } from "./git.ts";
import type { Repository } from "./repository.ts";

export interface RefUpdate {
  branch: string;
  /** The lease: the push lands only while the branch is here. Null means that it must not exist. */
  from: string | null;
  to: string;
}

export type PushResult = { kind: "pushed" | "raced" } | { kind: "refused"; reason: string };

const TRIES = 4;
const REFUSAL = /\[remote rejected\]|error: 403|Permission to .* denied/;
const CONTENTION = /cannot lock ref|failed to lock|Unable to create .*\.lock/;

/** The repository that holds the branches: GitHub's, or the user's own. */
export class Remote {
  private constructor(
    readonly repository: Repository,
    private readonly url: string,
    private readonly env: Record<string, string>,
    private readonly pushFlags: string[],
  ) {}

  /** The token travels in the environment of each git call, so no file or argument list holds it. */
  static overHttp(repository: Repository, url: string, token: string): Remote {
    const credentials = Buffer.from(`x-access-token:${token}`).toString("base64");
    const env = {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${credentials}`,
    };
    return new Remote(repository, url, env, []);
  }

  static onDisk(repository: Repository, path: string): Remote {
    const quiet = "-c core.hooksPath=/dev/null -c receive.autogc=false -c receive.denyCurrentBranch=refuse";
    return new Remote(repository, path, {}, [`--receive-pack=git ${quiet} receive-pack`]);
  }

  /** The branches that match, with their commits. A pattern may hold `*`. */
  async heads(...patterns: string[]): Promise<Map<string, string>> {
    const output = await this.read(["ls-remote", "--heads", this.url, ...patterns.map((name) => `refs/heads/${name}`)]);
    const lines = [...output.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
    return new Map(lines.map(([, sha = "", branch = ""]) => [branch, sha]));
  }

  /** Brings one commit, with no history. */
  async fetchCommit(sha: string): Promise<void> {
    await this.fetch(sha, ["--depth=1"]);
  }

  /** Brings a commit with all its history. */
  async fetchHistory(sha: string): Promise<void> {
    await this.fetch(sha, []);
  }

  /** Brings `head` and the commits that lead to it from `base`. */
  async fetchRange(base: string, head: string): Promise<void> {
    await this.fetchCommit(base);
    await this.fetch(head, []);
  }

  /** Moves all the branches or none. */
  async push(updates: RefUpdate[]): Promise<PushResult> {
    const leases = updates.map(({ branch, from }) => `--force-with-lease=refs/heads/${branch}:${from ?? ""}`);
    const refspecs = updates.map(({ branch, to }) => `${to}:refs/heads/${branch}`);
    const args = ["push", "--atomic", "--porcelain", ...this.pushFlags, ...leases, this.url, ...refspecs];
    for (let tries = 1; ; tries++) {
      try {
        await this.repository.git(args, { env: this.env });
        return { kind: "pushed" };
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        // Where the branches are now tells a lost answer and a lost race from a refusal.
        const now = await this.heads(...updates.map(({ branch }) => branch));
        if (updates.every(({ branch, to }) => now.get(branch) === to)) return { kind: "pushed" };
        if (updates.some(({ branch, from }) => (now.get(branch) ?? null) !== from)) return { kind: "raced" };
        const reason = `${error.stderr}${error.stdout}`.trim();
        if (REFUSAL.test(reason) && !CONTENTION.test(reason)) return { kind: "refused", reason };
        if (tries === TRIES) throw error;
        await sleep(250 * 2 ** tries);
      }
    }
  }

  private async fetch(sha: string, flags: string[]): Promise<void> {
    if (await this.repository.has(sha)) return;
    // The ref tells later fetches what is already here.
    await this.read(["fetch", "--quiet", "--no-tags", ...flags, this.url, `${sha}:refs/fetched/${sha}`]);
  }

  private async read(args: string[]): Promise<string> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.repository.git(args, { env: this.env });
      } catch (error) {
        if (tries === TRIES) throw error;
        await sleep(250 * 2 ** tries);
      }
    }
  }
}
