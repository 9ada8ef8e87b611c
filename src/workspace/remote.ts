import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GitError } from "./git.ts";
import { Repository } from "./repository.ts";

export interface RefUpdate {
  ref: string;
  /** The lease: the push lands only while the ref is here. Null means that it must not exist. */
  from: string | null;
  /** Null deletes it. */
  to: string | null;
}

export function headRef(branch: string): string {
  return `refs/heads/${branch}`;
}

export type PushResult = { kind: "pushed" | "raced" } | { kind: "refused"; reason: string };

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-auto-maintenance"];
const TRIES = 4;
/** About four minutes. The job may hold a result that has been paid for, and only a push can keep it. */
const TRIES_IN_OUTAGE = 10;
const OUTAGE = /(returned error:|HTTP) (5\d\d|429)|Could not resolve host|Failed to connect/;
const REFUSAL = /\[remote rejected\]|error: 403|Permission to .* denied/;
const HOPELESS = /could not read Username|Authentication failed|not our ref/;
export const NAME_CLASH = /'refs\/heads\/([^']+)' exists; cannot create|directory file conflict/;
const CONTENTION = /cannot lock ref|failed to lock|Unable to create .*\.lock/;

/** The repository that holds the branches: GitHub's, or the user's own. */
export class Remote {
  private fetching: Promise<unknown> = Promise.resolve();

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

  /** The refs that match, with their commits. A pattern is a full name, and may hold `*`. */
  async refs(...patterns: string[]): Promise<Map<string, string>> {
    // Without the flag the server also lists a ref for every pull request.
    const flags = patterns.every((pattern) => pattern.startsWith(headRef(""))) ? ["--heads"] : [];
    const output = await this.read(["ls-remote", ...flags, this.url, ...patterns]);
    return new Map([...output.matchAll(/^(\w+)\t(.+)$/gm)].map(([, sha = "", ref = ""]) => [ref, sha]));
  }

  async head(branch: string): Promise<string | undefined> {
    return (await this.refs(headRef(branch))).get(headRef(branch));
  }

  /** Brings one commit, with no history. */
  async fetchCommit(sha: string): Promise<void> {
    await this.fetch(sha, ["--depth=1"]);
  }

  /** Tries once to bring the tips of the branches that match. Later fetches wait for it, and make up for a failure. */
  fetchAhead(pattern: string): Promise<unknown> {
    const args = [...FETCH, "--depth=1", this.url, `${headRef(pattern)}:refs/ahead/${pattern}`];
    this.fetching = this.fetching.then(() => this.repository.git(args, { env: this.env })).catch(() => undefined);
    return this.fetching;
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

  /**
   * A repository that holds some files or folders of a commit. What has to be fetched for it is kept apart: a commit without its
   * files or its parents would pass for a whole one here.
   */
  async fetchPaths(sha: string, paths: string[]): Promise<Repository> {
    if (await this.repository.has(sha)) return this.repository;
    const apart = await Repository.create(await mkdtemp(join(this.repository.dir, "apart-")), this.repository.env);
    const fetch = [...FETCH, "--filter=blob:none"];
    await this.read([...fetch, "--depth=1", this.url, sha], apart);
    const listed = await apart.git(["ls-tree", "-r", sha, "--", ...paths]);
    const blobs = [...listed.matchAll(/^\d+ blob (\w+)/gm)].map(([, blob]) => `${blob}\n`).join("");
    // Told that this repository has the commit, the server would take its files to be here too.
    if (blobs) await this.read(["-c", "fetch.negotiationAlgorithm=noop", ...fetch, "--stdin", this.url], apart, blobs);
    return apart;
  }

  /** Moves all the branches or none. */
  async push(updates: RefUpdate[]): Promise<PushResult> {
    const leases = updates.map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ""}`);
    const refspecs = updates.map(({ ref, to }) => `${to ?? ""}:${ref}`);
    const args = ["push", "--atomic", "--porcelain", ...this.pushFlags, ...leases, this.url, ...refspecs];
    for (let tries = 1; ; tries++) {
      try {
        await this.repository.git(args, { env: this.env });
        return { kind: "pushed" };
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        // Where the branches are now tells a lost answer and a lost race from a refusal.
        const now = await this.refs(...updates.map(({ ref }) => ref));
        if (updates.every(({ ref, to }) => (now.get(ref) ?? null) === to)) return { kind: "pushed" };
        if (updates.some(({ ref, from }) => (now.get(ref) ?? null) !== from)) return { kind: "raced" };
        const reason = `${error.stderr}${error.stdout}`.trim();
        if (REFUSAL.test(reason) && (NAME_CLASH.test(reason) || !CONTENTION.test(reason)))
          return { kind: "refused", reason };
        await backOff(error, tries);
      }
    }
  }

  /** Fetches take turns, since git locks its list of shallow commits. */
  private fetch(sha: string, flags: string[]): Promise<void> {
    const fetched = this.fetching.then(() => this.fetchNow(sha, flags));
    this.fetching = fetched.catch(() => undefined);
    return fetched;
  }

  private async fetchNow(sha: string, flags: string[]): Promise<void> {
    if (await this.repository.has(sha)) return;
    // The ref tells later fetches what is already here.
    await this.read([...FETCH, ...flags, this.url, `${sha}:refs/fetched/${sha}`]);
    this.repository.known.add(sha);
  }

  private async read(args: string[], into = this.repository, input?: string): Promise<string> {
    for (let tries = 1; ; tries++) {
      try {
        return await into.git(args, { env: this.env, input });
      } catch (error) {
        await backOff(error as Error, tries);
      }
    }
  }
}

/** Waits for the next try, or throws the error if there is to be none. */
async function backOff(error: Error, tries: number): Promise<void> {
  if (HOPELESS.test(error.message) || tries >= (OUTAGE.test(error.message) ? TRIES_IN_OUTAGE : TRIES)) throw error;
  await sleep(250 * 2 ** tries);
}
