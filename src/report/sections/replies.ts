import { COMMANDS } from "../../pipeline/commands/index.ts";
import type { Refusal } from "../../pipeline/commands/response.ts";
import { openGaps } from "../../pipeline/deferrals.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { type State, workBranch } from "../../pipeline/state.ts";
import { isReopenable } from "../../pipeline/surroundings.ts";
import { code, inline, table } from "../../text/escape.ts";
import type { Answer } from "../github/pull-results.ts";
import { dollars, headline, nextCommands } from "./summary.ts";

/** How commands are typed where the reply is read. */
export type Prefix = "/dg" | "dg";

/** The commands that would move the run on, in full. At a terminal, `dg fix` alone would start another run, and a review is never the default one. */
export function typedCommands(state: State, prefix: Prefix, named = false): string[] {
  return nextCommands(state).map((command) => {
    const starts = /^(plan|run|fix|build .*)$/.test(command);
    const mustName = prefix === "dg" && !starts && (named || command.startsWith("fix ") || !changesCode(state.flow));
    return `${prefix} ${command}${mustName ? ` --run ${state.run}` : ""}`;
  });
}

export function afterTheEnd(state: State, prefix: Prefix): string {
  if (!changesCode(state.flow)) return `\`${prefix} review\` starts a new review.`;
  const afresh = `\`${prefix} plan\`${prefix === "/dg" ? " on an open issue" : ""} starts a new run.`;
  if (!isReopenable(state)) return afresh;
  return `to carry on, reopen its pull request and its issue, and comment \`/dg status\` if nothing follows. ${afresh}`;
}

export function otherBaseAdvice({ otherBase, base }: State): string {
  return `change the base of #${otherBase?.pull} from ${code(`${otherBase?.branch}`)}, since the gates judged it against ${code(base.branch)}.`;
}

export function helpReply(): string {
  const rows = Object.entries(COMMANDS).map(([name, { args, effect }]) => [
    `\`${`/dg ${name} ${args}`.trim()}\``,
    effect,
  ]);
  const labels =
    "The labels `dg:plan`, `dg:bug`, `dg:approved` and `dg:paused` do the same as `plan`, `fix`, `approve` and `pause`.";
  return `${table(["Command", "Effect"], rows)}\n\nA command starts a line, and needs write access. ${labels}`;
}

export function refusalReply(refusal: Refusal, state: State, prefix: Prefix): string {
  const { wait, proposal } = state;
  const latest = wait?.kind === "documents" ? `version ${wait.number}` : `plan ${proposal?.number}`;
  const reasons: Record<Refusal, string> = {
    ended: `Run ${state.run} is over: ${afterTheEnd(state, prefix)}`,
    "already-running": `Run ${state.run} is still live. \`${prefix} cancel\` ends it.`,
    "only-a-review": "This pull request is only being reviewed, which is not a run that can do that.",
    "gate-not-run": "That gate has not run yet.",
    busy: "A step is running. Wait for it, or pause first.",
    "nothing-to-fix": `No review thread is open, and no check has failed. Say what to change: \`${prefix} fix <text>\`.`,
    "not-waivable": "No finding that can be waived has that id. A Critical finding or a failing test never can.",
    "no-gap": "No requirement is waiting for a decision.",
    "not-a-gap": `That names something that is not waiting for a decision. Those that are: ${inline(openGaps(state).slice(0, 50).join(", "))}.`,
    "not-paused": "The run is not paused.",
    "no-work": "Nothing has been committed yet.",
    "not-ready": "Not every gate has passed on the current head.",
    "other-base": `Not merged: ${otherBaseAdvice(state)}`,
    "confirm-discard": `This closes the pull request and deletes ${workBranch(state.run)}. To go ahead: \`${prefix} discard confirm\`.`,
    "nothing-to-approve": "No plan is waiting for approval.",
    "number-needed": `There has been a revision, so say which one you have read. The latest is ${latest}.`,
    "wrong-number": `That is not the one waiting. The latest is ${latest}.`,
    "approved-unseen": `That approval was given before ${latest} was posted. Read it, then approve again.`,
    "nothing-to-revise": "A plan can be revised once it is made and the run is waiting for you.",
    "no-question": REPLIES.noQuestion,
    "no-consent-asked": "The run has not asked about MCP servers.",
    "consented-unseen": "That was written before the servers were shown. Read the list, then answer again.",
    "nothing-to-retry": "Nothing has failed.",
    "budget-too-low": `The budget must be more than the ${dollars(state.spent.dollars)} already spent, and what running steps have reserved.`,
  };
  if (["ended", "confirm-discard", "nothing-to-fix"].includes(refusal)) return reasons[refusal];
  const commands = typedCommands(state, prefix).map((command) => `\`${command}\``);
  return `${reasons[refusal]} ${commands.length > 0 ? `What would work now: ${commands.join(" or ")}.` : `${headline(state)}.`}`;
}

export function gatesReply({ state, description }: Answer): string {
  const standing = state === "success" ? "pass" : state === "pending" ? "are waiting" : "do not pass";
  return `The gates ${standing} on this head: ${inline(description)}`;
}

export function notMergedReply(obstacles: string[]): string {
  return `Not merged:\n\n${obstacles
    .slice(0, 30)
    .map((obstacle) => `- ${inline(obstacle, 300)}`)
    .join("\n")}`;
}

export const REPLIES = {
  notAPullRequest: "`/dg review` works on a pull request.",
  missed:
    "That command was missed when it was given, and the issue has changed since. Read it again, then repeat the command.",
  noAccess: "Only people with write access to this repository can give Dev-Genius commands, so nothing was done.",
  noQuestion: "No question is open.",
  edited:
    "That comment was edited or deleted after it was written, so nothing was done. Give the command in a new comment.",
  noRun: "There is no run here yet. `/dg plan` starts one.",
  notOurPullRequest:
    "This pull request does not belong to a Dev-Genius run. `/dg review` and `/dg status` work here, and `/dg plan` on an issue starts a run.",
  closed: "This is closed. Reopen it, then give the command again.",
};
