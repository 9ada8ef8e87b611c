import { listRuns } from "../../blackboard/board.ts";
import { listOpenPulls } from "../../github/checks/open-pulls.ts";
import { holdsCommit, nameNow } from "../../github/read/branches.ts";
import { issueStanding } from "../../github/read/issue.ts";
import { pullStanding } from "../../github/write/merge.ts";
import type { EventLog } from "../../pipeline/event-log.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { pullRequestOf, type State } from "../../pipeline/state.ts";
import { followStanding, isReopenable, otherBaseOf } from "../../pipeline/surroundings.ts";
import type { GitHubHost } from "./host.ts";

// Events come late, twice or never, so what people have done around a run is read afresh and only then logged.

/** Logs what has become of the run's base, its issue and its pull request. */
export async function observe(host: GitHubHost, eventLog: EventLog): Promise<void> {
  const { github, authority, remote } = host;
  const { flow, request, run } = eventLog.state;
  const number = request.issue?.number;
  if (!changesCode(flow) || number === undefined) return;
  await followRename(host, eventLog);
  await eventLog.record(async (state) => {
    const own = pullRequestOf(state);
    const issue = state.issueGone ? "gone" : await issueStanding(github, authority, number);
    const pull = own && (await pullStanding(github, own.id));
    const isLatest = !state.end || (isReopenable(state) && (await listRuns(remote, `${number}`)).at(-1) === run);
    const events = followStanding(state, { issue, pull }, isLatest);
    if (events.length > 0) await host.arm();
    return events;
  });
  // This also takes in what was pushed while the run was closed.
  if (pullRequestOf(eventLog.state) || eventLog.state.otherBase) await followRetargets(host, eventLog);
}

export async function followRename(host: GitHubHost, eventLog: EventLog): Promise<void> {
  const { flow, base } = eventLog.state;
  const branch = changesCode(flow) ? await baseBranchNow(host, base) : base.branch;
  if (branch !== base.branch)
    await eventLog.record((state) => (state.base.branch === base.branch ? [{ type: "base.renamed", branch }] : []));
}

/** A base that is gone lives on under its new name, or as the default branch, if that holds the commit which was judged. */
export async function baseBranchNow(
  host: Pick<GitHubHost, "github" | "remote" | "defaultBranch">,
  { branch, sha }: State["base"],
): Promise<string> {
  if (await host.remote.headAsSeen(branch)) return branch;
  const heir = (await nameNow(host.github, branch)) ?? (await host.defaultBranch());
  return (await holdsCommit(host.github, heir, sha)) ? heir : branch;
}

export function followRetargets({ github }: GitHubHost, eventLog: EventLog): Promise<void> {
  return eventLog.record(async (state) => {
    if (state.end || state.adopted) return [];
    const [to, known] = [otherBaseOf(state, state.base.branch, await listOpenPulls(github)), state.otherBase];
    return to?.pull === known?.pull && to?.branch === known?.branch ? [] : [{ type: "pull.retargeted", to }];
  });
}
