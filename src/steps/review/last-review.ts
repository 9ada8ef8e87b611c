import { listRuns, loadBoard } from "../../blackboard/board.ts";
import type { KeptFinding } from "../../domain/outputs/finding.ts";
import type { StepContext } from "../../expert/step.ts";
import type { State } from "../../pipeline/state.ts";
import { merge } from "../../workspace/git/merge.ts";
import { isGone } from "../../workspace/git/remote.ts";
import { type FileDiff, readDiffs } from "../shared/diff.ts";
import { lineNow, type Reported } from "./repeats.ts";

const MOST_LOOKS = 20;

/** What the last review of the same change leaves to this one. */
export interface LastReview {
  head: string;
  focus?: string;
  /** What it and those before it found, and that is not known to be mended. */
  reported: Reported[];
  /** What the author has changed since. Absent if a force-push has taken the reviewed commit away. */
  news?: FileDiff[];
  /** Files that were part of the change then, and no longer are. */
  reverted: string[];
}

/** `whole` is the change as it now stands. */
export async function lastReview(context: StepContext, whole: FileDiff[]): Promise<LastReview | undefined> {
  const { repository, remote, state } = context;
  const last = await findLast(context);
  const output = last && [...last.units.values()][0]?.latest;
  if (!last || output?.kind !== "review") return undefined;
  const findings = [...(output.standing ?? []), ...output.findings];
  const known = { head: last.head, focus: last.request.asked };
  try {
    for (const commit of [last.base.sha, last.head]) await remote.fetchCommit(commit);
  } catch (error) {
    if (!isGone(error)) throw error;
    return { ...known, reported: findings.map((finding) => ({ finding, rewritten: false })), reverted: [] };
  }

  // The reviewed change as it would stand on today's base, so that neither a rebase nor a merge is news.
  const { tree, conflicts } =
    last.base.sha === state.base.sha
      ? { tree: last.head, conflicts: [] as string[] }
      : await merge(repository, state.base.sha, last.head, last.base.sha);
  const changed = await repository.changedPaths(tree, state.head);
  const isInChange = (path: string): boolean => whole.some((diff) => diff.path === path);
  const clean = changed.filter((path) => isInChange(path) && !conflicts.includes(path));
  const follow = async (finding: KeptFinding): Promise<Reported> => {
    const diff = await repository.diff(last.head, state.head, { paths: [finding.file], context: 0 });
    const { line, rewritten } = lineNow(diff, finding.line);
    return { finding: { ...finding, line }, rewritten };
  };
  const reported: Reported[] = [];
  for (const finding of findings) reported.push(await follow(finding));
  return {
    ...known,
    reported,
    news: [
      ...(await readDiffs(repository, tree, state.head, clean, 3)),
      ...whole.filter(({ path }) => conflicts.includes(path)),
    ],
    reverted: changed.filter((path) => !isInChange(path)),
  };
}

/** The runs of a pull request share its number. Those of a terminal are told apart by their title, which names the branch. */
async function findLast({ remote, state }: StepContext): Promise<State | undefined> {
  const runs = await listRuns(remote, state.run.slice(0, state.run.lastIndexOf("-")));
  for (const run of runs.slice(0, runs.indexOf(state.run)).reverse().slice(0, MOST_LOOKS)) {
    const other = (await loadBoard(remote, run))?.state;
    const isSame = other?.flow === state.flow && (state.request.issue || other.request.title === state.request.title);
    if (isSame && other.end?.outcome === "done") return other;
  }
  return undefined;
}
