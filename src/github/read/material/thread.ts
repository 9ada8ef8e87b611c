import type { Request } from "../../../domain/events.ts";
import type { Omission } from "../../../domain/material.ts";
import type { Given } from "../../../pipeline/commands/definition.ts";
import type { GitHub } from "../../client.ts";
import { isOwnComment } from "../../write/post-once.ts";
import type { Authority } from "../commands/authority.ts";
import { parseCommand } from "../commands/parse-command.ts";
import { visibleText } from "../markdown/visible-text.ts";

const LAST_EDIT = `query ($owner: String!, $repo: String!, $issue: Int!) {
  repository(owner: $owner, name: $repo) { issueOrPullRequest(number: $issue) { ... on Comment { __typename lastEditedAt } } }
}`;

/** Whether the title or the body may have changed since. `updated_at` cannot tell, as any comment or label moves it. */
export async function editedSince({ api, repo }: GitHub, issue: number, moment: string): Promise<boolean> {
  type Answer = { repository: { issueOrPullRequest: { lastEditedAt: string | null } } };
  const { repository } = await api.graphql<Answer>(LAST_EDIT, { ...repo, issue });
  const events = await api.paginate(api.issues.listEvents, { ...repo, issue_number: issue, per_page: 100 });
  const renamed = events.findLast(({ event }) => event === "renamed")?.created_at;
  return [repository.issueOrPullRequest.lastEditedAt, renamed].some((at) => at && Date.parse(at) >= Date.parse(moment));
}

/** The comments of writers and of the thread's author that the maintainer could read when they gave the command. */
export async function commentsBefore(
  { api, repo }: GitHub,
  authority: Authority,
  thread: { number: number; author: string | undefined },
  command: Given,
): Promise<{ notes: Request["notes"]; omissions: Omission[] }> {
  const comments = await api.paginate(api.issues.listComments, { ...repo, issue_number: thread.number, per_page: 100 });
  const moment = Date.parse(command.at);
  const commandId = Number(/^comment-(\d+)$/.exec(command.id)?.[1] ?? 0);
  const notes: Request["notes"] = [];
  const omissions: Omission[] = [];
  for (const { id, user, body = "", created_at, updated_at, html_url } of comments) {
    if (user?.type !== "User" || Date.parse(created_at) > moment || isOwnComment(body) || parseCommand(body)) continue;
    const isWriter = await authority.canWrite(user.login);
    if (!isWriter && user.login !== thread.author) continue;
    // GitHub dates a comment to the second, within which only the ids give an order.
    const cameFirst = isWriter || (updated_at === created_at && id < commandId);
    if (Date.parse(updated_at) < moment || (Date.parse(updated_at) === moment && cameFirst))
      notes.push({ by: user.login, text: visibleText(body), ...(!isWriter && { outsider: true }) });
    else if (updated_at !== created_at) omissions.push({ source: html_url, reason: "it was edited after the command" });
  }
  return { notes, omissions };
}
