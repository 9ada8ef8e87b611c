import type { Thread } from "../../github/read/commands/trigger.ts";
import { COMMANDS, type GivenCommand } from "../../pipeline/commands/index.ts";
import { adoptionPrefix, workBranch } from "../../pipeline/state.ts";
import { isReopenable, ownsPull, startedAt } from "../../pipeline/surroundings.ts";
import { latestRun } from "../commands.ts";
import { Run } from "../run/run.ts";
import { sweep } from "../run/sweep.ts";
import type { GitHubHost } from "./host.ts";
import { observe } from "./observe.ts";

// What happens to a run on GitHub other than commands: pushes, and changes to its issue or pull request.

/** The run that a comment on this issue or pull request is about. A pull request's reviews are runs of its own number. */
export async function runFor(
  host: GitHubHost,
  { number, pull_request }: Pick<Thread, "number" | "pull_request">,
  reviewing = false,
): Promise<Run | null> {
  if (!pull_request || reviewing) return latestRun(host, `${number}`);
  const { api, repo } = host.github;
  const { head, base } = (await api.pulls.get({ ...repo, pull_number: number })).data;
  const own = head.repo?.full_name === base.repo.full_name ? await runOfBranch(host, head.ref) : null;
  if (ownsPull(own?.state)) return own;
  const revision = await latestRun(host, adoptionPrefix(number));
  if (revision && !revision.state.end) return revision;
  const other = own ?? (await latestRun(host, `${number}`));
  const isLater = (run: Run): boolean => (startedAt(run.state) ?? 0) > ((other && startedAt(other.state)) ?? 0);
  return revision && (!other || (other.state.end && isLater(revision))) ? revision : other;
}

/** Named after its command, so that no second delivery can start another. */
export function asideId({ id, command }: GivenCommand): string {
  return `${COMMANDS[command.name].flow}-${id}`;
}

export function runOfBranch(host: GitHubHost, branch: string): Promise<Run | null> | null {
  const start = workBranch("");
  return branch.startsWith(start) ? Run.open(host, branch.slice(start.length)) : null;
}

/** An issue or a pull request was closed, reopened, retargeted, transferred or deleted. */
export async function handleThread(host: GitHubHost, thread: Pick<Thread, "number" | "pull_request">): Promise<void> {
  const run = await runFor(host, thread);
  if (!run || (run.state.end && !isReopenable(run.state))) return;
  await observe(host, run);
  await run.flush();
}

/** Somebody has pushed to a work branch, or deleted it. */
export async function handlePush(host: GitHubHost, branch: string): Promise<void> {
  const run = await runOfBranch(host, branch);
  if (!run || run.state.end) return;
  await host.arm();
  await observe(host, run);
  await sweep(host, run);
  await run.flush();
}
