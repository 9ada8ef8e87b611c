import { type Board, loadBoard } from "../../blackboard/board.ts";
import { archiveRef, liveRef } from "../../blackboard/refs.ts";
import { groupedBy } from "../../domain/lists.ts";
import type { Ancestry, OpenPull } from "../../github/checks/open-pulls.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { workBranch } from "../../pipeline/state.ts";
import { runOfCommit } from "../../steps/shared/commits.ts";
import type { Remote } from "../../workspace/git/remote.ts";

/**
 * The runs, live or archived, that have a claim on a head: their commits lead to it, or it is on their branch. A trailer
 * only says which log to read, since anyone can write one. A run that was merged or taken over has given up its claim,
 * and one that revises a person's pull request makes none.
 */
export async function claimsOn(
  remote: Remote,
  commits: NonNullable<Ancestry["commits"]>,
  pulls: OpenPull[],
): Promise<Board[]> {
  const named = groupedBy(commits, ({ message }) => runOfCommit(message) ?? "");
  named.delete("");
  const start = workBranch("");
  const own = pulls.flatMap(({ branch }) => (branch?.startsWith(start) ? branch.slice(start.length) : []));
  const candidates = new Set([...own, ...named.keys()]);
  if (candidates.size === 0) return [];

  const refs = await remote.refs(liveRef("*"), archiveRef("*"));
  const boards: Board[] = [];
  for (const run of candidates) {
    const board = (refs.has(liveRef(run)) || refs.has(archiveRef(run))) && (await loadBoard(remote, run));
    if (!board || !changesCode(board.state.flow) || board.state.adopted) continue;
    if (["merged", "taken-over"].includes(`${board.state.end?.outcome}`)) continue;
    const made = named.get(run)?.some(({ sha }) => board.log.includes(sha));
    if (made || (own.includes(run) && !board.state.end)) boards.push(board);
  }
  return boards;
}
