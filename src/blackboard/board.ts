import type { Entry } from "../domain/events.ts";
import { BLACKBOARD } from "../domain/folders.ts";
import { withRun } from "../pipeline/daily-spend.ts";
import { boardBranch, branchOf, type State, workBranch } from "../pipeline/state.ts";
import { headRef, type PushResult, type RefUpdate, type Remote } from "../workspace/git/remote.ts";
import type { Edit } from "../workspace/git/repository.ts";
import { packDrafts } from "./drafts.ts";
import { newImages } from "./images.ts";
import { LEDGER_PATH, type LedgerAt, noteLedger } from "./ledger.ts";
import { LOG_PATH, readLog, writeLines } from "./log.ts";
import { sharedPages } from "./pages.ts";
import { pictureEdits } from "./pictures.ts";
import { pathsOf, unbuiltMessage, vercelOptOuts } from "./previews.ts";
import { ASIDES, archiveRef, LEDGER_REF, liveRef } from "./refs.ts";
import { type NewRuns, runEdits } from "./runs.ts";
import { redCommitsOf, WORK_PACK } from "./work.ts";

/** A run as it stood at one commit of its board. */
export interface Board {
  /** The board's branch or, once the run is over, a ref that no branch list shows. */
  ref: string;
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
  /** Pages by their path under `blackboard/`. */
  pages: Record<string, string>;
  runs?: NewRuns;
  /** The day's ledger as it stands, if the addition is to be entered in it. */
  ledger?: LedgerAt;
}

/** The runs whose id starts with `prefix-`, archived ones too, oldest first. */
export async function listRuns(remote: Remote, prefix: string): Promise<string[]> {
  const refs = await remote.refs(liveRef(`${prefix}-*`), archiveRef(`${prefix}-*`));
  const numbers = [...refs.keys()].map((ref) => Number(ref.slice(ref.lastIndexOf("-") + 1))).filter(Number.isInteger);
  return numbers.sort((a, b) => a - b).map((number) => `${prefix}-${number}`);
}

export async function listUnarchived(remote: Remote): Promise<string[]> {
  return runsOf(await remote.refs(liveRef("*"), `${ASIDES}*`));
}

export async function listLiveAsides(remote: Remote): Promise<string[]> {
  return runsOf(await remote.refs(`${ASIDES}*`));
}

function runsOf(refs: Map<string, string>): string[] {
  return [...refs.keys()].map((ref) => ref.replace(ASIDES, "").replace(liveRef(""), ""));
}

/** Null when there is no such board. */
export async function loadBoard(remote: Remote, run: string, known?: Board): Promise<Board | null> {
  const heads = await remote.branches();
  const refs = heads.has(liveRef(run)) ? heads : await remote.refs(liveRef(run), archiveRef(run));
  const ref = refs.has(liveRef(run)) ? liveRef(run) : archiveRef(run);
  const commit = refs.get(ref);
  const workOf = (state: State): string | null => heads.get(headRef(branchOf(state) ?? "")) ?? null;
  if (!commit) return null;
  if (known?.commit === commit) return { ...known, ref, work: workOf(known.state) };
  await remote.fetchCommit(commit);
  const log = (await remote.repository.read(commit, LOG_PATH)) ?? "";
  const read = readLog(log, boardBranch(run));
  return { ref, commit, work: workOf(read.state), log, ...read };
}

/** Commits the addition and pushes it, with the work branch and the ledger if they change, as one compare-and-swap. */
export async function pushBoard(
  remote: Remote,
  board: Board,
  addition: Addition,
  sign?: (commit: string, kept: string[]) => Promise<string>,
): Promise<{ result: PushResult; board: Board }> {
  const { repository } = remote;
  const { state } = addition;
  const entries = [...board.entries, ...addition.entries];
  const log = `${board.log}${board.log === "" || board.log.endsWith("\n") ? "" : "\n"}${writeLines(addition.entries)}`;
  const edits: [string, Edit][] = [
    [LOG_PATH, log],
    ...vercelOptOuts(board.commit ? [] : await pathsOf(remote, state.base.sha)),
    ...Object.entries(sharedPages(state, entries)),
    ...Object.entries(addition.pages).map(([path, text]): [string, Edit] => [`${BLACKBOARD}/${path}`, text]),
    ...addition.entries.flatMap((entry) =>
      entry.type === "step.finished" ? pictureEdits(entry.output, board.log) : [],
    ),
    ...runEdits(addition.runs),
    ...(await packDrafts(repository, board.state, state)),
    ...newImages(board.commit ? board.state : null, state),
  ];
  const ledger = addition.ledger && withRun(addition.ledger.ledger, state, entries, `${entries.at(-1)?.at}`);
  if (ledger) edits.push([LEDGER_PATH, JSON.stringify(ledger, null, 2)]);
  const committed = addition.entries.some((entry) => entry.type === "step.finished" && entry.head);
  if (committed) edits.push([WORK_PACK, await repository.pack([state.head, `^${state.base.sha}`])]);
  const subject = [...new Set(addition.entries.map(({ type }) => type))].join(", ");
  const tree = await repository.edit(board.commit, edits);
  const earlier = board.commit ? [board.commit] : [];
  const reds = addition.entries
    .flatMap((entry) => (entry.type === "step.finished" && entry.head ? redCommitsOf(entry.output) : []))
    .filter((sha) => !board.log.includes(sha));
  const unsigned = await repository.commit(tree, [...earlier, ...reds], unbuiltMessage(subject));
  // A signed run's red commits were signed with the rest of their step's.
  const commit = sign ? await sign(unsigned, state.signed ? [...earlier, ...reds] : earlier) : unsigned;

  // A run that is reopened leaves the archive.
  const ref = state.end ? board.ref : liveRef(state.run);
  const updates: RefUpdate[] = [{ ref, from: ref === board.ref ? board.commit : null, to: commit }];
  if (ref !== board.ref) updates.push({ ref: board.ref, from: board.commit, to: null });
  const movesWork = committed || addition.entries.some(({ type }) => type === "work.pushed");
  const branch = branchOf(state);
  const work = !branch ? null : movesWork && !state.held ? state.head : board.work;
  if (branch && work !== board.work) updates.push({ ref: headRef(branch), from: board.work, to: work });
  if (addition.ledger) updates.push({ ref: LEDGER_REF, from: addition.ledger.commit, to: commit });
  const result = await remote.push(updates);
  if (ledger && result.kind === "pushed") noteLedger(remote, { commit, ledger });
  return { result, board: { ref, commit, work, log, entries, state } };
}

/** Takes an ended run's board off the branch list, and the work branch too if it was discarded. */
export async function archiveBoard(remote: Remote, { ref, commit, work, state }: Board): Promise<void> {
  if (ref === archiveRef(state.run)) return;
  const updates: RefUpdate[] = [
    { ref: archiveRef(state.run), from: null, to: commit },
    { ref, from: commit, to: null },
  ];
  // A branch that somebody has pushed to since is no longer what was discarded.
  if (state.end?.outcome === "discarded" && work === state.head)
    updates.push({ ref: headRef(workBranch(state.run)), from: work, to: null });
  await remote.push(updates);
}
