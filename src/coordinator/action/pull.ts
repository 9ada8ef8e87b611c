import { Problem } from "../../domain/errors/problem.ts";
import { CheckedPull } from "../../github/checks/pull-check.ts";
import type { Remote } from "../../workspace/git/remote.ts";
import type { ActionJob } from "./context.ts";

/** Brings the commits of the event's pull request. `base` is where it left its base branch. */
export async function fetchPull(job: ActionJob, remote: Remote): Promise<{ pull: CheckedPull; base: string }> {
  const pull = CheckedPull.safeParse(job.context.payload.pull_request).data;
  if (!pull) throw new Problem("usage", "The verify mode needs a pull request.", "Run it on the pull_request event.");
  await remote.fetchHistory(pull.base.sha);
  await remote.fetchHistory(pull.head.sha);
  return { pull, base: (await remote.repository.git(["merge-base", pull.base.sha, pull.head.sha])).trim() };
}
