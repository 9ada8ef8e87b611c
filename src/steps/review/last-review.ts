import { listRuns, loadBoard } from "../../blackboard/board.ts";
import type { KeptFinding } from "../../domain/outputs/finding.ts";
import type { StepContext } from "../../expert/step.ts";
import type { State } from "../../pipeline/state.ts";
import type { FileDiff } from "../shared/diff.ts";
import { compare } from "./news.ts";
import type { Reported } from "./repeats.ts";

const MOST_LOOKS = 20;

/** What the last review of the same change leaves to this one. */
export interface LastReview {
  head: string;
  focus?: string;
  /** What it and those before it found, and that is not known to be mended. */
  reported: Reported[];
  /** What the author has changed since. Absent if that review kept no record of what it read. */
  news?: Pick<FileDiff, "path" | "text">[];
  /** Files that were part of the change then, and no longer are. */
  reverted: string[];
}

/** `diffs` are the whole change as it now stands. */
export async function lastReview(context: StepContext, diffs: FileDiff[]): Promise<LastReview | undefined> {
  const last = await findLast(context);
  const output = last && [...last.units.values()][0]?.latest;
  if (!last || output?.kind !== "review") return undefined;
  const read = new Map(output.read?.map(({ path, marks }) => [path, marks]));
  const files = new Map(diffs.map((diff) => [diff.path, compare(read.get(diff.path) ?? [], diff)]));
  const reverted = [...read.keys()].filter((path) => !files.has(path));
  const follow = (finding: KeptFinding): Reported => {
    const place = files.get(finding.file)?.places[finding.row ?? -1];
    const rewritten = place ? !place.isKept : reverted.includes(finding.file);
    return { finding: { ...finding, line: place?.line ?? finding.line }, rewritten };
  };
  return {
    head: last.head,
    focus: last.request.asked,
    reported: [...(output.standing ?? []), ...output.findings].map(follow),
    news: output.read && [...files].flatMap(([path, { news }]) => (news ? { path, text: news } : [])),
    reverted,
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
