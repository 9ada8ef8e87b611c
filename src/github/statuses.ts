import { statusContext } from "../domain/gate.ts";
import { changesCode } from "../pipeline/flows.ts";
import { type GateRow, gateRows } from "../pipeline/gates.ts";
import type { State } from "../pipeline/state.ts";
import type { Links } from "../report/links.ts";
import { plain } from "../report/text.ts";
import type { GitHub } from "./client.ts";

const STATES = {
  passed: "success",
  failed: "failure",
  stopped: "error",
  running: "pending",
  pending: "pending",
} as const satisfies Record<GateRow["state"], string>;
const MAX_DESCRIPTION = 140;
const NOT_OURS = "not a Dev-Genius change: not checked";

/** Writes the gates that the work branch's head does not yet show as they stand. */
export async function publishStatuses({ api, repo }: GitHub, state: State, links: Links | null): Promise<void> {
  // A status on a commit of the base branch would pass whatever else points at it.
  if (state.head === state.base.sha || state.held) return;
  if (["merged", "closed", "discarded"].includes(`${state.end?.outcome}`)) return;
  const { data } = await api.repos.getCombinedStatusForRef({ ...repo, ref: state.head, per_page: 100 });
  const theirs = state.end?.outcome === "taken-over";
  for (const row of gateRows(state)) {
    const context = statusContext(row.gate);
    const wanted = theirs ? "success" : STATES[row.state];
    const description = theirs
      ? NOT_OURS
      : wanted === "pending"
        ? "Not yet checked"
        : plain(row.summary, MAX_DESCRIPTION);
    const shown = data.statuses.find((status) => status.context === context);
    if (shown?.state === wanted && shown.description === description) continue;
    // A review of a run's own pull request must not replace the verdict that the run reached.
    if (!changesCode(state.flow) && data.statuses.some((status) => status.context === statusContext("8-finish")))
      return;
    const target = wanted === "success" ? links?.report(row.gate) : links?.board;
    await api.repos.createCommitStatus({
      ...repo,
      sha: state.head,
      context,
      state: wanted,
      description,
      target_url: target,
    });
  }
}
