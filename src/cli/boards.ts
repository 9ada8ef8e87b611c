import { execa } from "execa";
import { LOG_PATH, readLog } from "../blackboard/log.ts";
import { archiveRef, liveRef } from "../blackboard/refs.ts";
import { Problem } from "../domain/errors/problem.ts";
import { boardBranch } from "../pipeline/state.ts";
import { LOCAL_PREFIX } from "./run/local.ts";
import { UNSEEN, type UserRepository } from "./user-repository.ts";

export type History = ReturnType<typeof readLog>;

const HERE = ".";
const RUN_ID = /^#?([a-z]+|\d+)(?:-(\d+))?$/;

/** One run's board, in the user's repository or on its remote. Their own git reads it, since that has their credentials. */
export class BoardReader {
  private seen?: { commit: string; history: History };

  private constructor(
    private readonly user: UserRepository,
    private readonly source: string,
    private readonly run: string,
  ) {}

  /** `typed` is a run's id, or its part before the dash for the latest such run. */
  static async find(user: UserRepository, typed = LOCAL_PREFIX, remote?: string): Promise<BoardReader> {
    const [, prefix, number] = RUN_ID.exec(typed.normalize("NFKC").trim().toLowerCase()) ?? [];
    if (!prefix) throw new Problem("usage", `${typed} is not a run's id.`, "An id looks like local-1 or 12-1.");
    const remotes = (await user.git("remote")).out.split("\n");
    if (remote !== undefined && !remotes.includes(remote))
      throw new Problem("usage", `This repository has no remote ${remote}.`, "git remote lists them.");
    // A copy of a GitHub run's branch may be out of date, so the remote comes first.
    const source = (/^\d/.test(prefix) && remotes.find((name) => name === (remote ?? "origin"))) || HERE;
    const runs = [...(await boardsOf(user, source, `${prefix}-${number ?? "*"}`)).keys()];
    const run = runs.sort(new Intl.Collator("en", { numeric: true }).compare).at(-1);
    if (run) return new BoardReader(user, source, run);
    throw new Problem(
      "usage",
      `${source === HERE ? "This repository" : source} has no run${typed === LOCAL_PREFIX ? "" : ` ${typed}`}.`,
      "Name one from GitHub with --run 12-1, as its status comment does, and --remote if that is not origin.",
    );
  }

  get isRemote(): boolean {
    return this.source !== HERE;
  }

  async read(): Promise<History> {
    const { user, source, run, seen } = this;
    const commit = (await boardsOf(user, source, run)).get(run);
    if (!commit) throw new Problem("log", `The board of run ${run} has been deleted.`, "Name another with --run.");
    if (commit === seen?.commit) return seen.history;
    if (this.isRemote) {
      // With no ref to hold them, the objects change nothing that the user sees, and git clears them away in time.
      const known = seen ? [`--negotiation-tip=${seen.commit}`] : [];
      await ask(user, source, ["fetch", ...UNSEEN, ...known, source, commit]);
    }
    const { out } = await user.git("cat-file", "blob", `${commit}:${LOG_PATH}`);
    this.seen = { commit, history: readLog(out, boardBranch(run)) };
    return this.seen.history;
  }

  /** Files of the board that was read, by their ids. One that is missing is left out. */
  async blobs(ids: string[]): Promise<Map<string, Buffer>> {
    const found = new Map<string, Buffer>();
    for (const id of ids) {
      const options = { cwd: this.user.root, encoding: "buffer", stripFinalNewline: false, reject: false } as const;
      const { failed, stdout } = await execa("git", ["cat-file", "blob", id], options);
      if (!failed) found.set(id, Buffer.from(stdout));
    }
    return found;
  }
}

/** The commits of the live and archived boards that match, by run. */
async function boardsOf(user: UserRepository, source: string, pattern: string): Promise<Map<string, string>> {
  const listed = await ask(user, source, ["ls-remote", source, liveRef(pattern), archiveRef(pattern)]);
  return new Map([...listed.matchAll(/^(\w+)\t.*\/(\w+-\d+)$/gm)].map(([, commit = "", run = ""]) => [run, commit]));
}

async function ask(user: UserRepository, source: string, args: string[]): Promise<string> {
  const { ok, out, error } = await user.git(...args);
  if (ok) return out;
  throw new Problem(
    "error",
    `The run could not be read from ${source}.`,
    `Check that git fetch ${source} works.`,
    error,
  );
}
