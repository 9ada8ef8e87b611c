import { z } from "zod";
import type { CommandName } from "../../domain/command.ts";
import type { GitHub } from "../client.ts";
import { Authority } from "../commands/authority.ts";
import { parseCommand } from "../commands/parse-command.ts";
import { isRefactorLabel } from "./pull-event.ts";

const End = z.object({ sha: z.string().regex(/^[0-9a-f]{40}$/) });
export const CheckedPull = z.object({ number: z.number(), base: End.extend({ ref: z.string() }), head: End });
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
 * When the head arrived, by GitHub's clock: a commit's own date is whatever its author wrote. It is the first of the
 * unbroken line of runs for this head, so that pushing an earlier head again does not bring it a later approval.
 */
async function pushedAt({ api, repo }: GitHub, runId: number): Promise<number> {
  const { data: own } = await api.actions.getWorkflowRun({ ...repo, run_id: runId });
  const filter = { workflow_id: own.workflow_id, event: "pull_request", branch: own.head_branch ?? undefined };
  const { data } = await api.actions.listWorkflowRuns({ ...repo, ...filter, per_page: 100 });
  // Another fork may have a branch of the same name.
  const source = (run: typeof own): string => `${run.head_repository?.full_name}:${run.head_branch}`;
  const earlier = data.workflow_runs.filter((run) => run.id < own.id && source(run) === source(own));
  const other = earlier.findIndex((run) => run.head_sha !== own.head_sha);
  return Date.parse((earlier.slice(0, other < 0 ? undefined : other).at(-1) ?? own).created_at);
}

/** The writer who has given a command on the pull request, after `since` if that is asked for. An edited comment does not count. */
export async function writerWhoSaid(
  github: GitHub,
  pull: Numbered,
  name: CommandName,
  since?: () => Promise<number>,
): Promise<string | null> {
  const { api, repo } = github;
  const comments = await api.paginate(api.issues.listComments, { ...repo, issue_number: pull.number, per_page: 100 });
  const given = comments.filter(({ body = "", user, created_at, updated_at }) => {
    const said = parseCommand(body);
    return said && "command" in said && said.command.name === name && user?.type !== "Bot" && created_at === updated_at;
  });
  if (given.length === 0) return null;
  const [after, authority] = [(await since?.()) ?? 0, new Authority(github)];
  for (const { user, created_at } of given)
    if (user && Date.parse(created_at) > after && (await authority.canWrite(user.login))) return user.login;
  return null;
}

/** The writer who has commented `/dg approve` since the head that a workflow run is for was pushed, if one has. */
export function approverOf(github: GitHub, pull: Numbered, runId: number): Promise<string | null> {
  return writerWhoSaid(github, pull, "approve", () => pushedAt(github, runId));
}

export async function isTakenOver(github: GitHub, pull: Numbered): Promise<boolean> {
  return (await writerWhoSaid(github, pull, "takeover")) !== null;
}
