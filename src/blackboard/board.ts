import type { Entry } from "../domain/events.ts";
import { BLACKBOARD } from "../domain/folders.ts";
import { Problem } from "../domain/problem.ts";
import { boardBranch, type State, workBranch } from "../pipeline/state.ts";
import type { PushResult, RefUpdate, Remote } from "../workspace/remote.ts";
import type { Edit, Repository } from "../workspace/repository.ts";
import { LOG_PATH, readLog, writeLines } from "./log.ts";
import { sharedPages } from "./pages.ts";

const HELD_WORK = ".dev-genius/held-work.pack";

/** A run as it stood at one commit of its board branch. */
export interface Board {
  /** Null for a run that has yet to be pushed. */
  commit: string | null;
  /** Where the work branch was then. */
  work: string | null;
  log: string;
  entries: Entry[];
  state: State;
}

/** What one commit adds to a board. */
export interface Addition {
  state: State;
  entries: Entry[];
  /** Pages by their path under `blackboard/`; null removes one. */
  pages: Record<string, string | null>;
}

/** The runs whose id starts with `prefix-`, oldest first. */
export async function listRuns(remote: Remote, prefix: string): Promise<string[]> {
  const start = boardBranch(`${prefix}-`);
  const numbers = [...(await remote.heads(`${start}*`)).keys()].map((branch) => Number(branch.slice(start.length)));
  return numbers
    .filter(Number.isInteger)
    .sort((a, b) => a - b)
    .map((number) => `${prefix}-${number}`);
}

/** Null when there is no such board. Returns `known` itself if neither branch has moved. */
export async function loadBoard(remote: Remote, run: string, known?: Board): Promise<Board | null> {
  const heads = await remote.heads(boardBranch(run), workBranch(run));
  const commit = heads.get(boardBranch(run));
  const work = heads.get(workBranch(run)) ?? null;
  if (!commit) return null;
  if (known?.commit === commit) return known.work === work ? known : { ...known, work };
  await remote.fetchCommit(commit);
  const log = (await remote.repository.read(commit, LOG_PATH)) ?? "";
  return { commit, work, log, ...readLog(log, boardBranch(run)) };
}

/** Commits the addition and pushes it, with the work branch if that is behind, as one compare-and-swap. */
export async function pushBoard(
  remote: Remote,
  board: Board,
  addition: Addition,
): Promise<{ result: PushResult; board: Board }> {
  const { repository } = remote;
  const { state } = addition;
  const entries = [...board.entries, ...addition.entries];
  const log = `${board.log.replace(/(?<=[^\n])$/, "\n")}${writeLines(addition.entries)}`;
  const edits: [string, Edit][] = [
    [LOG_PATH, log],
    ...Object.entries(sharedPages(state, entries)),
    ...Object.entries(addition.pages).map(([path, text]): [string, Edit] => [`${BLACKBOARD}/${path}`, text]),
  ];
  if (state.held !== board.state.held) edits.push([HELD_WORK, state.held ? await packWork(repository, state) : null]);
  const subject = [...new Set(addition.entries.map(({ type }) => type))].join(", ");
  // The marker keeps outside CI and preview services from building every board commit.
  const commit = await repository.commit(
    await repository.edit(board.commit, edits),
    board.commit,
    `${subject}\n\n[skip ci]\n`,
  );

  const updates: RefUpdate[] = [{ branch: boardBranch(state.run), from: board.commit, to: commit }];
  const movesWork = addition.entries.some(
    (entry) => entry.type === "work.pushed" || (entry.type === "step.finished" && entry.head),
  );
  const work = movesWork && !state.held ? state.head : board.work;
  if (work && work !== board.work) updates.push({ branch: workBranch(state.run), from: board.work, to: work });
  return { result: await remote.push(updates), board: { commit, work, log, entries, state } };
}

/** Brings back the commits that wait on the board because their push was refused. */
export async function fetchHeldWork(remote: Remote, board: Board): Promise<void> {
  const { repository } = remote;
  await remote.fetchCommit(board.state.base.sha);
  const pack = await repository.bytes(`${board.commit}`, HELD_WORK);
  await repository.git(["unpack-objects", "-q"], { input: pack ?? "" });
  const own = (await repository.git(["rev-list", board.state.head])).split("\n");
  if (board.work && !own.includes(board.work)) {
    const branch = workBranch(board.state.run);
    throw new Problem(
      "push",
      `${branch} has commits that the held work would overwrite.`,
      "Move them to another branch, then retry.",
    );
  }
}

function packWork(repository: Repository, { head, base }: State): Promise<Buffer> {
  return repository.git.bytes(["pack-objects", "--quiet", "--revs", "--stdout"], { input: `${head}\n^${base.sha}\n` });
}
