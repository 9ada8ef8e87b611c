import type { Event } from "../../domain/events.ts";
import type { FeedbackItem } from "../../domain/feedback.ts";
import { code } from "../../text/escape.ts";
import { pullRequestOf, type State } from "../state.ts";
import type { Definition, Given, Prefix } from "./definition.ts";
import { type Starting, TEXT_AND_BASE } from "./options.ts";

export const fix: Definition<Starting> = {
  ...TEXT_AND_BASE,
  help: "Reproduce and fix a bug. On any pull request, address the text, the open reviews and failed CI",
  label: { name: "dg:bug", description: "Have Dev-Genius reproduce and fix this bug" },
  flow: "bug",
  adoptsPull: true,
  before: ["spec", "feedback"],
  apply(state, { text, base }, { by, url, feedback = [], prefix = "/dg" }) {
    if (state.timesReady === 0 && state.wait?.kind !== "gaps" && !pullRequestOf(state))
      return { refusal: "already-running" };
    if (base && base !== state.base.branch) {
      const advice = `Nothing was done. A run keeps its base, and this one's is ${code(state.base.branch)}. Leave out \`--base\`, or cancel it and start again.`;
      return { refusal: "keeps-its-base", text: advice, complete: true };
    }
    const events = feedbackEvents(state, by, withText({ by, url }, text, feedback));
    if (events.length > 0) return events;
    return { refusal: "nothing-to-fix", text: nothingToFix(prefix), complete: true };
  },
  cli: {
    help: "Reproduce and fix a bug. With --run, change what that run has built",
    argument: ["<text...>"],
    verbatim: true,
  },
};

export function withText(
  { by, url }: Pick<Given, "by" | "url">,
  text: string,
  feedback: FeedbackItem[],
): FeedbackItem[] {
  return text ? [{ kind: "text", title: `From ${by}`, text, url }, ...feedback] : feedback;
}

export function nothingToFix(prefix: Prefix): string {
  return `No review thread is open, and no comment or failed check waits for an answer. Say what to change: \`${prefix} fix <text>\`.`;
}

/** Numbers the items that the run has yet to take. */
export function feedbackEvents(state: Pick<State, "feedback" | "posts">, by: string, given: FeedbackItem[]): Event[] {
  // An item from an earlier version names only its thread, which stays open on GitHub until it is answered.
  const isTaken = ({ source, thread }: FeedbackItem): boolean =>
    state.feedback.some((item) =>
      item.source
        ? item.source === source
        : thread !== undefined && item.thread === thread && !state.posts.get(`thread-${item.id}`)?.made,
    );
  const items = given
    .filter((item) => !isTaken(item))
    .map((item, index) => ({ ...item, id: `FB-${state.feedback.length + index + 1}` }));
  return items.length > 0 ? [{ type: "feedback.received", by, items }] : [];
}
