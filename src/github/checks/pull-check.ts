import { z } from "zod";
import type { Grants } from "../../pipeline/commands/definition.ts";
import { grantsOf } from "../../pipeline/commands/index.ts";
import type { GitHub } from "../client.ts";
import { isSameBranch } from "../read/branches.ts";
import { Authority } from "../read/commands/authority.ts";
import { parseCommand } from "../read/commands/parse-command.ts";
import { remarksOn } from "../read/reviews/remarks.ts";
import { type WorkflowRun, workflowRuns } from "../read/workflow-runs.ts";
import { baseBefore } from "./open-pulls.ts";
import { isRefactorLabel } from "./pull-event.ts";

const End = z.object({ sha: z.string().regex(/^[0-9a-f]{40}$/) });
export const CheckedPull = z.object({
  number: z.number(),
  created_at: z.string(),
  base: End.extend({ ref: z.string() }),
  head: End,
});
export type CheckedPull = z.infer<typeof CheckedPull>;
type Numbered = { number: number };

/** Read from the events and not from the payload, which a re-run keeps, and which does not say who added a label. */
export async function isRefactor(github: GitHub, pull: Numbered): Promise<boolean> {
  const { api, repo } = github;
  const events = await api.paginate(api.issues.listEvents, { ...repo, issue_number: pull.number, per_page: 100 });
  const last = events.findLast((event) => "label" in event && isRefactorLabel(event.label.name));
  return (
    last?.event === "labeled" && last.actor?.type !== "Bot" && new Authority(github).canWrite(`${last.actor?.login}`)
  );
}

/**
 * When a head arrived, by GitHub's clock: a commit's own date is whatever its author wrote. It is the first of the unbroken
 * line of runs for it on its branch, so that pushing an earlier head again does not bring it a later approval.
 */
export async function arrivalOf(
  workflows: AsyncIterable<WorkflowRun>[],
  head: { sha: string; branch: string | null; repository?: string },
  upTo = Infinity,
): Promise<number | null> {
  const firsts = new Map<unknown, WorkflowRun>();
  // A head in between may have started only one of the workflows.
  let broken = 0;
  for (const runs of workflows) {
    for await (const run of runs) {
      // Another fork may have a branch of the same name.
      const onBranch = run.head_branch === head.branch && run.head_repository?.full_name === head.repository;
      if (!onBranch || run.event !== "pull_request" || run.id > upTo) continue;
      if (run.head_sha !== head.sha) {
        broken = Math.max(broken, run.id);
        break;
      }
      firsts.set(runs, run);
    }
  }
  const times = [...firsts.values()].flatMap(({ id, created_at }) => (id > broken ? Date.parse(created_at) : []));
  return times.length > 0 ? Math.min(...times) : null;
}

/** The commands on the pull request by which people have granted that. An edited comment does not count. */
async function commandsOn(github: GitHub, pull: Numbered, grant: keyof Grants): Promise<{ by: string; at: string }[]> {
  const { api, repo } = github;
  const comments = await api.paginate(api.issues.listComments, { ...repo, issue_number: pull.number, per_page: 100 });
  const said = [
    ...comments.flatMap(({ body = "", user, created_at: at, updated_at }) =>
      user && user.type !== "Bot" && at === updated_at ? { by: user.login, at, body } : [],
    ),
    ...(await remarksOn(github, pull.number)).flatMap(({ body, author, at, edited, dismissed }) =>
      author?.__typename === "User" && !edited && !dismissed ? { by: author.login, at, body } : [],
    ),
  ];
  return said.filter(({ body }) => {
    const command = parseCommand(body)?.command;
    return command && grantsOf(command)[grant];
  });
}

/** The writer who has commented `/dg approve` since the head arrived, while the pull request had the base that it has now. */
export async function approverSince(
  github: GitHub,
  pull: Numbered & { base: string },
  arrived: number,
): Promise<string | null> {
  const authority = new Authority(github);
  for (const { by, at } of await commandsOn(github, pull, "approval")) {
    if (Date.parse(at) <= arrived || !(await authority.canWrite(by))) continue;
    if (await isSameBranch(github, (await baseBefore(github, pull.number, at)) ?? pull.base, pull.base)) return by;
  }
  return null;
}

/** The same, for the head that a workflow run is for. */
export async function approverOf(github: GitHub, pull: CheckedPull, runId: number): Promise<string | null> {
  const { data: own } = await github.api.actions.getWorkflowRun({ ...github.repo, run_id: runId });
  const runs = workflowRuns(github, { workflow: own.workflow_id, since: Date.parse(pull.created_at) });
  const head = { sha: own.head_sha, branch: own.head_branch, repository: own.head_repository?.full_name };
  const arrived = (await arrivalOf([runs], head, own.id)) ?? Date.parse(own.created_at);
  return approverSince(github, { number: pull.number, base: pull.base.ref }, arrived);
}

export async function isTakenOver(github: GitHub, pull: Numbered): Promise<boolean> {
  const authority = new Authority(github);
  for (const { by } of await commandsOn(github, pull, "takeover")) if (await authority.canWrite(by)) return true;
  return false;
}
