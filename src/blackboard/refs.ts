import { isAsideRun } from "../pipeline/flows/flows.ts";
import { boardBranch } from "../pipeline/state.ts";
import { headRef } from "../workspace/git/remote.ts";

/** Where the boards of live runs are that have no branch. */
export const ASIDES = "refs/dg/aside/";
export const LEDGER_REF = "refs/dg/spend";

export function liveRef(run: string): string {
  return isAsideRun(run) ? `${ASIDES}${run}` : headRef(boardBranch(run));
}

export function archiveRef(run: string): string {
  return `refs/${boardBranch(run)}`;
}

/** What a step's job reads first. A pattern may match nothing, where a missing name would fail the fetch. */
export function refsForStep(run: string): string[] {
  return [liveRef(run), `${LEDGER_REF}*`];
}
