import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { oneAtATime } from "../../domain/promises.ts";
import { hostedUpstream, withHeader } from "./clone/hosted.ts";
import { HISTORY_DEPTH } from "./clone/upstream.ts";
import { GitError } from "./git.ts";
import { untilAccepted } from "./new-token.ts";
import { type Peek, peekOnDisk, peekOverHttp } from "./peek.ts";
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

export type PushResult = { kind: "pushed" } | { kind: "raced"; moved: string[] } | { kind: "refused"; reason: string };

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-auto-maintenance"];
const UNNEGOTIATED = ["-c", "fetch.negotiationAlgorithm=noop"];
const AHEAD = "refs/ahead/";
const TRIES = 4;
/** About four minutes. The job may hold a result that has been paid for, and only a push can keep it. */
const TRIES_IN_OUTAGE = 10;
const OUTAGE = /(returned error:|HTTP) (5\d\d|429)|Could not resolve host|Failed to connect/;
const REFUSAL = /\[remote rejected\]|error: 403|Permission to .* denied/;
/** Faults of GitHub's that it words as refusals. */
export const FALSE_REFUSAL =
  /fatal error in commit_refs|Internal Server Error|Unable to determine if workflow can be created or updated/;
const UNKNOWN_TOKEN = /could not read Username|Authentication failed/;
const GONE = /not our ref/;
export const NAME_CLASH = /'refs\/heads\/([^']+)' exists; cannot create|directory file conflict/;
const CONTENTION = /cannot lock ref|failed to lock|Unable to create .*\.lock/;

/** How a repository is reached. */
interface Route {
  url: string;
  peek: Peek;
  isProxied?: boolean;
  env?: Record<string, string>;
  fetchFlags?: string[];
  pushFlags?: string[];
  tokenIsNew?: boolean;
  /** Whether it takes workflow files that no branch has yet, as far as can be told without trying. */
  takesWorkflows: boolean;
  /** For a repository whose objects are read where they are: brings in the files of a commit that it lacks. */
  complete?(commit: string): Promise<void>;
}

/** Whether a fetch failed because the commit is no longer there. */
export function isGone(error: unknown): boolean {
  return error instanceof GitError && GONE.test(error.stderr);
}

/** The repository that holds the branches: GitHub's, or the user's own. */
export class Remote {
  /** By commit, the repository that holds its folders and only some of its files. */
  private readonly listings = new Map<string, Repository>();
  /** Fetches take turns, since git locks its list of shallow commits. */
  private readonly inTurn = oneAtATime();
  private seen?: Map<string, string>;

  private constructor(
    readonly repository: Repository,
    private readonly route: Route,
  ) {}

  static overHttp(repository: Repository, url: string, token: string, { tokenIsNew = false } = {}): Remote {
    const authorization = `Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`;
    const env = withHeader(url, authorization);
    // That is a job's token or an App's, and the workflows that are installed ask for no other.
    const remote = new Remote(repository, {
      url,
      peek: peekOverHttp(url, authorization),
      // Git reads these variables, and `fetch` does not.
      isProxied: Object.keys(repository.env).some((name) => /^(https?|all)_proxy$/i.test(name)),
      env,
      tokenIsNew,
      takesWorkflows: !token.startsWith("ghs_"),
    });
    const access = { origin: URL.parse(url)?.origin, authorization };
    repository.upstream = hostedUpstream(repository, url, access, (sha) => remote.fetchWithTags(sha));
    return remote;
  }

  /** The caller vouches for the repository, whoever owns it. It gives `complete` if `repository` borrows its objects. */
  static onDisk(repository: Repository, path: string, complete?: Route["complete"]): Remote {
    const git = "git -c 'safe.directory=*' -c core.hooksPath=/dev/null";
    const receiving = "-c receive.autogc=false -c receive.denyCurrentBranch=refuse";
    return new Remote(repository, {
      url: path,
      peek: peekOnDisk(path),
      fetchFlags: [`--upload-pack=${git} upload-pack`],
      pushFlags: [`--receive-pack=${git} ${receiving} receive-pack`],
      takesWorkflows: true,
      complete,
    });
  }

  get takesWorkflows(): boolean {
    return this.route.takesWorkflows;
  }

  /** The refs that match, with their commits. A pattern is a full name, and may hold `*`. */
  async refs(...patterns: string[]): Promise<Map<string, string>> {
    const peeked = !this.route.isProxied && (await this.route.peek(patterns));
    if (peeked) return peeked;
    // Without the flag the server also lists a ref for every pull request.
    const flags = patterns.every((pattern) => pattern.startsWith(headRef(""))) ? ["--heads"] : [];
    const output = await this.read(["ls-remote", ...flags, ...this.source, ...patterns]);
    return new Map([...output.matchAll(/^(\w+)\t(.+)$/gm)].map(([, sha = "", ref = ""]) => [ref, sha]));
  }

  /** Where a ref is, if that can be told without starting git. */
  async peek(ref: string): Promise<string | undefined> {
    return (await this.route.peek([ref]))?.get(ref);
  }

  /** Every branch, by its ref. */
  async branches(): Promise<Map<string, string>> {
    this.seen = await this.refs(headRef("*"));
    return this.seen;
  }

  async head(branch: string): Promise<string | undefined> {
    return (await this.branches()).get(headRef(branch));
  }

  /** Where the branch was when this job last looked at any, which spares asking again. */
  async headAsSeen(branch: string): Promise<string | undefined> {
    return (this.seen ?? (await this.branches())).get(headRef(branch));
  }

  /** Brings one commit, with no history. */
  async fetchCommit(sha: string): Promise<void> {
    await this.fetch(sha, ["--depth=1"]);
  }

  /** The same for the first commit of a history. Saying what is here, which is only boards, would cost a round trip. */
  async fetchRoot(sha: string): Promise<void> {
    await this.fetch(sha, ["--depth=1"], UNNEGOTIATED);
  }

  /** Tries once to bring the tips of the refs that match. Later fetches wait for it, and make up for a failure. */
  fetchAhead(...patterns: string[]): Promise<unknown> {
    const args = [...FETCH, "--depth=1", ...this.source, ...patterns.map((ref) => `${ref}:${AHEAD}${ref}`)];
    return this.inTurn(() => this.send(args)).catch(() => undefined);
  }

  /** Where a ref was when it was fetched ahead, with one of its files. Undefined if either was not brought. */
  async readAhead(ref: string, path: string): Promise<{ commit: string; text: string } | undefined> {
    const names = [`${AHEAD}${ref}`, `${AHEAD}${ref}:${path}`];
    const [commit, file] = await this.inTurn(() => this.repository.git.objects(names));
    return commit && file && { commit: commit.sha, text: `${file.content}` };
  }

  /** Brings a commit with all its history. */
  async fetchHistory(sha: string): Promise<void> {
    await this.fetch(sha, []);
  }

  /** Brings the history that earlier fetches left out, without which a commit seems to have no parents. */
  async deepen(sha: string): Promise<void> {
    if (!this.route.complete) await this.inTurn(() => this.read([...FETCH, "--depth=2147483647", ...this.source, sha]));
  }

  /**
   * A repository that holds some files or folders of a commit. What has to be fetched for it is kept apart: a commit without its
   * files or its parents would pass for a whole one here.
   */
  async fetchPaths(sha: string, paths: string[]): Promise<Repository> {
    if (await this.isHere(sha)) return this.repository;
    const { dir, env, format } = this.repository;
    const known = this.listings.get(sha);
    const apart = known ?? (await Repository.create(await mkdtemp(join(dir, "apart-")), env, format));
    const fetch = [...FETCH, "--filter=blob:none"];
    if (!known) await this.read([...fetch, "--depth=1", ...this.source, sha], apart);
    this.listings.set(sha, apart);
    const listed = await apart.git(["ls-tree", "-r", sha, "--", ...paths]);
    const blobs = [...listed.matchAll(/^\d+ blob (\w+)/gm)].map(([, blob]) => `${blob}\n`).join("");
    // Told that this repository has the commit, the server would take its files to be here too.
    if (blobs) await this.read([...UNNEGOTIATED, ...fetch, "--stdin", ...this.source], apart, blobs);
    return apart;
  }

  /** Moves all the branches or none. */
  async push(updates: RefUpdate[]): Promise<PushResult> {
    const leases = updates.map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ""}`);
    const refspecs = updates.map(({ ref, to }) => `${to ?? ""}:${ref}`);
    const { url, pushFlags = [] } = this.route;
    const args = ["push", "--atomic", "--porcelain", ...pushFlags, ...leases, url, ...refspecs];
    for (let tries = 1; ; tries++) {
      try {
        await this.send(args);
        return { kind: "pushed" };
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        // Where the branches are now tells a lost answer and a lost race from a refusal.
        const now = await this.refs(...updates.map(({ ref }) => ref));
        if (updates.every(({ ref, to }) => (now.get(ref) ?? null) === to)) return { kind: "pushed" };
        const moved = updates.filter(({ ref, from }) => (now.get(ref) ?? null) !== from).map(({ ref }) => ref);
        if (moved.length > 0) return { kind: "raced", moved };
        const reason = `${error.stderr}${error.stdout}`.trim();
        // One that lasts is taken for a refusal, since the board may then still take the work.
        const passing = FALSE_REFUSAL.test(reason)
          ? tries < TRIES_IN_OUTAGE
          : CONTENTION.test(reason) && !NAME_CLASH.test(reason);
        if (REFUSAL.test(reason) && !passing) return { kind: "refused", reason };
        await backOff(error, tries);
      }
    }
  }

  private get source(): string[] {
    return [...(this.route.fetchFlags ?? []), this.route.url];
  }

  /** Tries once to bring the history that a checkout has. Git adds the tags that point into it. */
  private fetchWithTags(sha: string): Promise<string> {
    const fetch = [...FETCH.filter((flag) => flag !== "--no-tags"), `--deepen=${HISTORY_DEPTH}`];
    return this.inTurn(() => this.send([...fetch, ...this.source, `${sha}:refs/fetched/${sha}`]));
  }

  private async isHere(sha: string): Promise<boolean> {
    if (!(await this.repository.has(sha))) return false;
    await this.route.complete?.(sha);
    return true;
  }

  private fetch(sha: string, flags: string[], settings: string[] = []): Promise<void> {
    return this.inTurn(async () => {
      if (await this.isHere(sha)) return;
      // The ref tells later fetches what is already here.
      await this.read([...settings, ...FETCH, ...flags, ...this.source, `${sha}:refs/fetched/${sha}`]);
      this.repository.known.add(sha);
    });
  }

  private async read(args: string[], into = this.repository, input?: string): Promise<string> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.send(args, into, input);
      } catch (error) {
        await backOff(error as Error, tries);
      }
    }
  }

  private send(args: string[], from = this.repository, input?: string): Promise<string> {
    const { env, tokenIsNew = false } = this.route;
    return untilAccepted(
      () => from.git(args, { env, input }),
      (error) => tokenIsNew && UNKNOWN_TOKEN.test(`${error}`),
    );
  }
}

/** Waits for the next try, or throws the error if there is to be none. */
async function backOff(error: Error, tries: number): Promise<void> {
  const said = error instanceof GitError ? error.stderr + error.stdout : error.message;
  const most = OUTAGE.test(said) || FALSE_REFUSAL.test(said) ? TRIES_IN_OUTAGE : TRIES;
  if (UNKNOWN_TOKEN.test(said) || isGone(error) || tries >= most) throw error;
  await sleep(250 * 2 ** tries);
}
