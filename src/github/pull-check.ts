import { z } from "zod";
import { Authority } from "./authority.ts";
import type { GitHub } from "./client.ts";
import { parseCommand } from "./parse-command.ts";

const End = z.object({ sha: z.string().regex(/^[0-9a-f]{40}$/) });
export const CheckedPull = z.object({ number: z.number(), base: End, head: End });
export type CheckedPull = z.infer<typeof CheckedPull>;

const isRefactorLabel = (name: string): boolean => name.normalize("NFKC").trim().toLowerCase() === "dg:refactor";

/** Read from the events and not from the payload, which a re-run keeps, and which does not say who added a label. */
export async function isRefactor(github: GitHub, pull: CheckedPull): Promise<boolean> {
  const { api, repo } = github;
  const events = await api.paginate(api.issues.listEvents, { ...repo, issue_number: pull.number, per_page: 100 });
  const last = events.findLast((event) => "label" in event && isRefactorLabel(event.label.name));
  return (
    last?.event === "labeled" && last.actor?.type !== "Bot" && new Authority(github).canWrite(`${last.actor?.login}`)
  );
}

/**
 * When the head arrived, by GitHub's clock: a commit's own date is whatever its author wrote. It is the first of the
 * unbroken line of runs for this head, so that pushing an earlier head again does not bring it a later approval.
 */
async function pushedAt({ api, repo }: GitHub, runId: number): Promise<number> {
  const { data: own } = await api.actions.getWorkflowRun({ ...repo, run_id: runId });
  const filter = { workflow_id: own.workflow_id, event: "pull_request", branch: own.head_branch ?? undefined };
  const { data } = await api.actions.listWorkflowRuns({ ...repo, ...filter, per_page: 100 });
  const earlier = data.workflow_runs.filter((run) => run.id < own.id && run.head_branch === own.head_branch);
  const other = earlier.findIndex((run) => run.head_sha !== own.head_sha);
  return Date.parse((earlier.slice(0, other < 0 ? undefined : other).at(-1) ?? own).created_at);
}

/** The writer who has commented `/dg approve` since the head was pushed, if one has. An edited comment does not count. */
export async function approverOf(github: GitHub, pull: CheckedPull, runId: number): Promise<string | null> {
  const { api, repo } = github;
  const comments = await api.paginate(api.issues.listComments, { ...repo, issue_number: pull.number, per_page: 100 });
  const approvals = comments.filter(({ body = "", user, created_at, updated_at }) => {
    const said = parseCommand(body);
    return (
      said && "command" in said && said.command.name === "approve" && user?.type !== "Bot" && created_at === updated_at
    );
  });
  if (approvals.length === 0) return null;
  const [since, authority] = [await pushedAt(github, runId), new Authority(github)];
  for (const { user, created_at } of approvals)
    if (user && Date.parse(created_at) > since && (await authority.canWrite(user.login))) return user.login;
  return null;
}
