import { missedComments } from "../../github/read/commands/missed.ts";
import { type Parsed, parseCommand, parseTrigger } from "../../github/read/commands/parse-command.ts";
import { commandId, type Trigger } from "../../github/read/commands/trigger.ts";
import { writtenBefore } from "../../pipeline/commands/definition.ts";
import { COMMANDS, type GivenCommand } from "../../pipeline/commands/index.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { REPLIES } from "../../report/sections/replies.ts";
import { latestRun } from "../commands.ts";
import { conclude } from "./commands.ts";
import type { GitHubHost } from "./host.ts";

// Who is heard. It is asked before all else, so that those who are not cannot spend the repository's requests.

/** Anyone on GitHub is one of these. dev-genius.yml has the same list. */
const STRANGERS = ["NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN"];

/** Writers are, and so is the issue's author with an answer to the question that is open. */
export async function isHeard(host: GitHubHost, by: string, thread: number, given?: GivenCommand): Promise<boolean> {
  if (await host.authority.canWrite(by)) return true;
  const state = given && isAnswer(given) && (await latestRun(host, `${thread}`))?.state;
  if (!state || !changesCode(state.flow) || state.request.issue?.author !== by) return false;
  const { commands, wait } = state;
  return commands.has(given.id) || (wait?.kind === "question" && !writtenBefore(given.at, wait.at));
}

/** Whether it is not even worth looking up what they said in a review. */
export async function isIgnored(
  host: GitHubHost,
  { by, association }: Pick<Trigger, "by" | "association">,
): Promise<boolean> {
  return STRANGERS.includes(`${association}`) && !(await host.authority.canWrite(by));
}

function isAnswer(said: Parsed | null): boolean {
  return Boolean(said?.command && COMMANDS[said.command.name].openToAuthor);
}

/** Tells whether the trigger is to be handled. A stranger is refused in silence, and others hear each reason once a day on a thread. */
export async function admit(host: GitHubHost, trigger: Trigger): Promise<boolean> {
  const { by, issue, via, association } = trigger;
  const said = parseTrigger(trigger);
  if (!said) return false;
  const comment = "comment" in via ? via.comment : undefined;
  const given = comment && said.command && { id: commandId(comment), by, at: comment.created_at, ...said };
  if (await isHeard(host, by, issue.number, given)) return true;
  const reasonFor = (what: Parsed | null): string =>
    isAnswer(what) && by === issue.user.login ? REPLIES.noQuestion : REPLIES.noAccess;
  const text = reasonFor(said);
  const isStranger = STRANGERS.includes(`${association}`);
  const replied = comment && !isStranger ? (await missedComments(host.github, trigger)).replied : [];
  const wasTold = replied.some((earlier) => earlier.by === by && reasonFor(parseCommand(earlier.body)) === text);
  await conclude(host, trigger, isStranger || wasTold ? null : { text });
  return false;
}
