import { COMMANDS } from "../domain/command.ts";
import type { Refusal } from "../pipeline/orders.ts";
import type { State } from "../pipeline/state.ts";
import { dollars, headline, nextCommands } from "./summary.ts";
import { table } from "./text.ts";

/** How commands are typed where the reply is read. */
export type Prefix = "/dg" | "dg";

export function helpReply(): string {
  const rows = Object.entries(COMMANDS).map(([name, { args, effect }]) => [
    `\`${`/dg ${name} ${args}`.trim()}\``,
    effect,
  ]);
  const labels = "The labels `dg:plan` and `dg:approved` do the same as `/dg plan` and `/dg approve`.";
  return `${table(["Command", "Effect"], rows)}\n\nA command starts a line, and needs write access. ${labels}`;
}

export function refusalReply(refusal: Refusal, state: State, prefix: Prefix): string {
  const number = state.proposal?.number;
  const reasons: Record<Refusal, string> = {
    ended: `Run ${state.run} is over. \`${prefix} plan\` starts a new one.`,
    "already-running": `Run ${state.run} is still live. \`${prefix} cancel\` ends it.`,
    "nothing-to-approve": "No plan is waiting for approval.",
    "number-needed": `The plan has been revised, so say which one you have read. The latest is plan ${number}.`,
    "wrong-number": `That plan is not the one waiting. The latest is plan ${number}.`,
    "approved-unseen": `That approval was given before plan ${number} was posted. Read it, then approve again.`,
    "nothing-to-revise": "A plan can be revised once it is made and the run is waiting for you.",
    "no-question": "No question is open.",
    "nothing-to-retry": "Nothing has failed.",
    "budget-too-low": `The budget must be more than the ${dollars(state.spent.dollars)} already spent.`,
  };
  if (refusal === "ended") return reasons.ended;
  const commands = nextCommands(state).map((command) => `\`${prefix} ${command}\``);
  return `${reasons[refusal]} ${commands.length > 0 ? `What would work now: ${commands.join(" or ")}.` : `${headline(state)}.`}`;
}

export const REPLIES = {
  noAccess: "Only people with write access to this repository can give Dev-Genius commands, so nothing was done.",
  edited:
    "That comment was edited or deleted after it was written, so nothing was done. Give the command in a new comment.",
  noRun: "There is no run here yet. `/dg plan` starts one.",
  notOurPullRequest:
    "This pull request does not belong to a Dev-Genius run. To start one, comment `/dg plan` on an issue.",
  closed: "This issue is closed. Reopen it, then give the command again.",
};
