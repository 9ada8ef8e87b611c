import { failedChecks } from "../../github/read/failed-checks.ts";
import { heedsCi, onFailedCi } from "../../pipeline/failed-ci.ts";
import { startedAt } from "../../pipeline/surroundings.ts";
import type { GitHubHost } from "./host.ts";
import { observe } from "./observe.ts";
import { runOfBranch } from "./runs.ts";

/** A workflow has failed on a run's branch. The event only says where to look. */
export async function handleFailedCi(host: GitHubHost, branch: string, head: string): Promise<void> {
  const run = await runOfBranch(host, branch);
  if (!run || !heedsCi(run.state, head) || !(await host.settings()).mendCi) return;
  await observe(host, run);
  const failures = await failedChecks(host.github, { head, base: run.state.base, since: startedAt(run.state) });
  await run.record(async (state) => {
    const events = onFailedCi(state, head, failures);
    if (events.length > 0 && state.publisher === host.publisher) await host.arm();
    return events;
  });
  if (!run.state.published) await run.flush();
}
