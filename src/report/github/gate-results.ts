import type { Gate } from "../../domain/gate.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { type GateRow, gateRows, gatesLeftOut } from "../../pipeline/gates.ts";
import type { State } from "../../pipeline/state.ts";
import { plain } from "../../text/escape.ts";
import type { Links } from "./links.ts";

/** What one gate shows on a commit. */
export interface GateResult {
  gate: Gate;
  state: "pending" | "success" | "failure" | "error";
  /** One line of plain text that fits a commit status. */
  description: string;
  url?: string;
}

/** What the gates should show on one commit. */
export interface Showing {
  sha: string;
  /** Given what the commit shows now. A gate that is left out stays as it is. */
  results(shown: GateResult[]): GateResult[];
  /** What the results sum up, for a writer with room for more than a line. */
  run?: State;
}

const STATES = {
  passed: "success",
  // A status has no neutral state, and one that stayed pending would strand the pull request.
  skipped: "success",
  failed: "failure",
  stopped: "error",
  running: "pending",
  pending: "pending",
} as const satisfies Record<GateRow["state"], GateResult["state"]>;
export const MAX_DESCRIPTION = 140;
export const NOT_OURS = "not a Dev-Genius change: ";

/** Whether a result is an answer for somebody else's change, and not a run's verdict. */
export function isForeign({ description }: Pick<GateResult, "description">): boolean {
  return description.startsWith(NOT_OURS);
}

/** The gates of a run, on its head. Null if it has nothing to show. */
export function runShowing(run: State, links: Links | null): Showing | null {
  // A result on a commit of the base branch would pass whatever else points at it.
  if (run.head === run.base.sha || run.held) return null;
  // A person's pull request keeps the results that any has.
  if (run.adopted) return null;
  if (["merged", "closed", "discarded"].includes(`${run.end?.outcome}`)) return null;
  const results = gateRows(run).map(({ gate, summary, state }): GateResult => {
    if (run.otherBase) {
      const { pull, branch } = run.otherBase;
      const why = `Judged against ${run.base.branch}, but pull request ${pull} takes this head to ${branch}. Change its base, or close it`;
      return { gate, state: "failure", description: plain(why, MAX_DESCRIPTION), url: links?.board };
    }
    const description = STATES[state] === "pending" ? "Not yet checked" : plain(summary, MAX_DESCRIPTION);
    return { gate, state: STATES[state], description, url: state === "passed" ? links?.report(gate) : links?.board };
  });
  // A required check that never reports would strand the pull request.
  const description = plain(`Left out by the ${run.definition.pack} pack: not checked`, MAX_DESCRIPTION);
  results.push(...gatesLeftOut(run).map((gate): GateResult => ({ gate, state: "success", description })));
  // A review of a run's own pull request must not replace the verdict that the run reached.
  const yields = (shown: GateResult[]): boolean =>
    !changesCode(run.flow) && shown.some((result) => result.gate === "8-finish" && !isForeign(result));
  return { sha: run.head, run, results: (shown) => (yields(shown) ? [] : results) };
}
