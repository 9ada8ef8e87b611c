import type { Request } from "../../../domain/events.ts";
import { COMMANDS, type GivenCommand } from "../../../pipeline/commands/index.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { GitHub } from "../../client.ts";
import { visibleText } from "../markdown/visible-text.ts";
import { withMaterial } from "../material/gather.ts";
import { commentsBefore } from "../material/thread.ts";
import type { Authority } from "./authority.ts";
import type { Trigger } from "./trigger.ts";

/** What the agents are shown: only what the maintainer could read when they gave the command. */
export async function gatherRequest(
  github: GitHub,
  authority: Authority,
  { issue }: Trigger,
  given: GivenCommand,
  baseBranch: string,
  repository: Repository,
): Promise<Request> {
  const { by, command } = given;
  const thread = { number: issue.number, author: issue.user.login };
  const { notes, omissions } =
    issue.comments === 0 ? { notes: [], omissions: [] } : await commentsBefore(github, authority, thread, given);
  if ("text" in command && command.text && !COMMANDS[command.name].opening) notes.push({ by, text: command.text });
  const words = { title: visibleText(issue.title), body: visibleText(issue.body ?? ""), notes };
  const outsider = !(await authority.canWrite(thread.author)) || undefined;
  return withMaterial(
    { github, repository, authority, command: given, baseBranch },
    { ...words, outsider, omissions, issue: thread },
  );
}
