import type { Order } from "../../domain/command.ts";
import { missedComments } from "../../github/commands/missed.ts";
import type { Trigger } from "../../github/commands/trigger.ts";
import { changesCode } from "../../pipeline/flows.ts";
import { writtenBefore } from "../../pipeline/response.ts";
import { REPLIES } from "../../report/replies.ts";
import { latestRun } from "../orders.ts";
import { conclude } from "./commands.ts";
import type { GitHubHost } from "./host.ts";

// Who is heard. It is asked before all else, so that those who are not cannot spend the repository's requests.

/** Anyone on GitHub is one of these. dev-genius.yml has the same list. */
const STRANGERS = ["NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN"];

/** Writers are, and so is the issue's author with an `answer` to the question that is open. */
export async function isHeard(
  host: GitHubHost,
  by: string,
  thread: number,
  answer?: Pick<Order, "id" | "at">,
): Promise<boolean> {
  if (await host.authority.canWrite(by)) return true;
  const state = answer && (await latestRun(host, `${thread}`))?.state;
  if (!state || !changesCode(state.flow) || state.request.issue?.author !== by) return false;
  const { commands, wait } = state;
  return commands.has(answer.id) || (wait?.kind === "question" && !writtenBefore(answer.at, wait.at));
}

/** Tells whether the trigger is to be handled. A stranger is refused in silence, and anyone else once a day on a thread. */
export async function admit(host: GitHubHost, trigger: Trigger): Promise<boolean> {
  const { by, issue, via, said, association } = trigger;
  const answers = "comment" in via && "command" in said && said.command.name === "answer";
  if (
    await isHeard(
      host,
      by,
      issue.number,
      answers ? { id: `comment-${via.comment.id}`, at: via.comment.created_at } : undefined,
    )
  )
    return true;
  const isSilent =
    STRANGERS.includes(`${association}`) ||
    ("comment" in via && (await missedComments(host.github, trigger)).repliedTo.has(by));
  const text = answers && by === issue.user.login ? REPLIES.noQuestion : REPLIES.noAccess;
  await conclude(host, trigger, isSilent ? null : { text });
  return false;
}
