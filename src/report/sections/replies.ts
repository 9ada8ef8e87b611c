import type { Prefix, Refusal } from "../../pipeline/commands/definition.ts";
import { COMMANDS } from "../../pipeline/commands/index.ts";
import { changesCode, isAside } from "../../pipeline/flows/flows.ts";
import type { State } from "../../pipeline/state.ts";
import { isReopenable } from "../../pipeline/surroundings.ts";
import { code, inline } from "../../text/escape.ts";
import { bullets, count, sentences } from "../../text/wording.ts";
import type { Answer } from "../github/pull-results.ts";
import { headline, nextMoves } from "./summary.ts";

/** The commands that would move the run on, in full. At a terminal, `dg fix` alone would start another run, and a review is never the default one. */
export function typedCommands(state: State, prefix: Prefix, named = false): string[] {
  return nextMoves(state).map(([name, args]) => {
    const { flow } = COMMANDS[name];
    // At a wait, one that can start a run is suggested in order to start one.
    const mustName = prefix === "dg" && (flow ? !state.wait : named || !changesCode(state.flow));
    return sentences(prefix, name, args, mustName && `--run ${state.run}`);
  });
}

export function afterTheEnd(state: State, prefix: Prefix): string {
  if (isAside(state.flow)) return `\`${prefix} ask\` puts another question.`;
  if (!changesCode(state.flow)) return `\`${prefix} review\` starts a new review.`;
  if (state.adopted) return `\`${prefix} fix\` takes further feedback.`;
  const afresh = `\`${prefix} plan\`${prefix === "/dg" ? " on an open issue" : ""} starts a new run.`;
  if (!isReopenable(state)) return afresh;
  return `to carry on, reopen its pull request and its issue, and comment \`/dg status\` if nothing follows. ${afresh}`;
}

export function otherBaseAdvice({ otherBase, base }: State): string {
  return `change the base of #${otherBase?.pull} from ${code(`${otherBase?.branch}`)}, since the gates judged it against ${code(base.branch)}.`;
}

export function refusalReply(refusal: Refusal, state: State, prefix: Prefix): string {
  const shared = {
    ended: `Run ${state.run} is over: ${afterTheEnd(state, prefix)}`,
    "already-running": `Run ${state.run} is still live. \`${prefix} cancel\` ends it.`,
    "only-a-review": "This pull request is only being reviewed, which is not a run that can do that.",
    "not-ours": "This pull request is its author's, and is only being revised, so nothing was done.",
    "no-question": REPLIES.noQuestion,
    "no-work": "Nothing has been committed yet.",
    "other-base": `Not merged: ${otherBaseAdvice(state)}`,
  };
  const reason = "text" in refusal ? refusal.text : shared[refusal.refusal];
  if ("complete" in refusal || refusal.refusal === "ended") return reason;
  const commands = typedCommands(state, prefix).map((command) => `\`${command}\``);
  return `${reason} ${commands.length > 0 ? `What would work now: ${commands.join(" or ")}.` : `${headline(state)}.`}`;
}

export function gatesReply({ state, description }: Answer): string {
  const standing = state === "success" ? "pass" : state === "pending" ? "are waiting" : "do not pass";
  return `The gates ${standing} on this head: ${inline(description)}`;
}

export function notMergedReply(obstacles: string[]): string {
  return `Not merged:\n\n${bullets(obstacles.slice(0, 30).map((obstacle) => inline(obstacle, 300)))}`;
}

export const REPLIES = {
  notAPullRequest: (name: string): string => `\`/dg ${name}\` works on a pull request.`,
  missed:
    "That command was missed when it was given, and the issue has changed since. Read it again, then repeat the command.",
  noAccess: "Only people with write access to this repository can give Dev-Genius commands, so nothing was done.",
  moreFeedback: (left: number): string =>
    `That is more feedback than one round takes, so ${count(left, "piece")} will wait. Comment \`/dg fix\` again for the rest.`,
  noQuestion: "No question is open.",
  edited:
    "That comment was edited or deleted after it was written, so nothing was done. Give the command in a new comment.",
  noRun: "There is no run here yet. `/dg plan` starts one.",
  notOurPullRequest:
    "This pull request does not belong to a Dev-Genius run. `/dg fix`, `/dg review` and `/dg status` work here, and `/dg plan` on an issue starts a run.",
  closed: "This is closed. Reopen it, then give the command again.",
};
