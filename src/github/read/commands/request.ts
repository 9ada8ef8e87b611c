import type { Request } from "../../../domain/events.ts";
import { COMMANDS, type GivenCommand } from "../../../pipeline/commands/index.ts";
import type { GitHub } from "../../client.ts";
import { isOwnComment } from "../../write/post-once.ts";
import { visibleText } from "../markdown/visible-text.ts";
import type { Authority } from "./authority.ts";
import { parseCommand } from "./parse-command.ts";
import type { Trigger } from "./trigger.ts";

const LAST_EDIT = `query ($owner: String!, $repo: String!, $issue: Int!) {
  repository(owner: $owner, name: $repo) { issue(number: $issue) { lastEditedAt } }
}`;

/** Whether the title or the body may have changed since. `updated_at` cannot tell, as any comment or label moves it. */
export async function editedSince({ api, repo }: GitHub, issue: number, moment: string): Promise<boolean> {
  const { repository } = await api.graphql<{ repository: { issue: { lastEditedAt: string | null } } }>(LAST_EDIT, {
    ...repo,
    issue,
  });
  const events = await api.paginate(api.issues.listEvents, { ...repo, issue_number: issue, per_page: 100 });
  const renamed = events.findLast(({ event }) => event === "renamed")?.created_at;
  return [repository.issue.lastEditedAt, renamed].some((at) => at && Date.parse(at) >= Date.parse(moment));
}

/** What the agents are shown: only what the maintainer could read when they gave the command, and of comments only writers'. */
export async function gatherRequest(
  { api, repo }: GitHub,
  authority: Authority,
  { issue }: Trigger,
  { by, at, command }: GivenCommand,
): Promise<Request> {
  const comments = await api.paginate(api.issues.listComments, { ...repo, issue_number: issue.number, per_page: 100 });
  const notes: Request["notes"] = [];
  for (const { user, body = "", updated_at } of comments) {
    if (user?.type !== "User" || Date.parse(updated_at) > Date.parse(at)) continue;
    if (isOwnComment(body) || parseCommand(body) || !(await authority.canWrite(user.login))) continue;
    notes.push({ by: user.login, text: visibleText(body) });
  }
  if ("text" in command && command.text && !COMMANDS[command.name].opening) notes.push({ by, text: command.text });
  return {
    title: visibleText(issue.title),
    body: visibleText(issue.body ?? ""),
    notes,
    issue: { number: issue.number, author: issue.user.login },
  };
}
