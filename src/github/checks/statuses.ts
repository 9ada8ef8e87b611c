import { GATES, statusContext } from "../../domain/gate.ts";
import type { GateResult, Showing } from "../../report/github/gate-results.ts";
import type { GitHub } from "../client.ts";

/** Makes a commit show what it should, writing only the difference. Null asks for nothing. */
export type GateWriter = (showing: Showing | null) => Promise<void>;

/** Gates as commit statuses, which any token with push access can write. */
export function statusWriter({ api, repo }: GitHub): GateWriter {
  return async (showing) => {
    if (!showing) return;
    const { sha } = showing;
    const { data } = await api.repos.getCombinedStatusForRef({ ...repo, ref: sha, per_page: 100 });
    const shown = GATES.flatMap((gate): GateResult[] => {
      const status = data.statuses.find(({ context }) => context.toLowerCase() === statusContext(gate));
      return status
        ? [{ gate, state: status.state as GateResult["state"], description: status.description ?? "" }]
        : [];
    });
    for (const { gate, state, description, url } of showing.results(shown)) {
      if (shown.some((old) => old.gate === gate && old.state === state && old.description === description)) continue;
      const context = statusContext(gate);
      await api.repos.createCommitStatus({ ...repo, sha, context, state, description, target_url: url });
    }
  };
}

/** Whether the App has begun to show the gates on a commit. */
export async function hasGateChecks({ api, repo }: GitHub, ref: string): Promise<boolean> {
  const name = statusContext(GATES[0]);
  const { data } = await api.checks.listForRef({ ...repo, ref, check_name: name });
  // A pull request can give a job of its own any name.
  return data.check_runs.some((check) => check.name === name && check.app?.slug !== "github-actions");
}
