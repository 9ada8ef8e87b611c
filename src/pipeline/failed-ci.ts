import type { Event } from "../domain/events.ts";
import type { FeedbackItem, Unmended } from "../domain/feedback.ts";
import { answersOf } from "./answers.ts";
import { feedbackEvents } from "./commands/fix.ts";
import { pullRequestOf, type State } from "./state.ts";

export const MOST_MENDS = 2;
/** A developer that begins with less would only turn a finished run into a stopped one. */
const LEAST_DOLLARS = 0.25;

export interface Failures {
  own: FeedbackItem[];
  /** Those that the base has too. */
  inherited: FeedbackItem[];
}

/** A run that is paused, or waits for a person, is left as they have it. Another head's failure is old news. */
export function heedsCi(state: State, head: string): boolean {
  const isUnderWay = !state.end && !state.paused && !state.wait && !state.otherBase;
  return isUnderWay && state.head === head && pullRequestOf(state) !== undefined;
}

/** What follows, with nobody asking, from failed checks of the run's pull request. */
export function onFailedCi(state: State, head: string, { own, inherited }: Failures): Event[] {
  if (!heedsCi(state, head)) return [];
  const answers = answersOf(state);
  const declined = answers.filter(({ item, outcome }) => item.kind === "ci" && outcome === "not-done");
  const fresh = own.filter(
    ({ source, title }) =>
      !state.feedback.some((item) => item.source === source) && !declined.some(({ item }) => item.title === title),
  );
  const last = state.feedback.findLast(({ mend }) => mend);
  // Workflows end one by one, and a later failure of the same head joins the mend that is under way.
  const joins = last?.mend?.head === head && !answers.some(({ item }) => item.id === last.id);
  const mend = { number: (last?.mend?.number ?? 0) + (joins ? 0 : 1), head };
  const { cap, spent } = state;
  const isSpent = cap.dollars - spent.dollars < LEAST_DOLLARS || spent.minutes >= cap.minutes;
  const why = mend.number > MOST_MENDS ? "limit" : isSpent ? "budget" : undefined;
  const unmended = [...unreported(state, inherited, "base"), ...(why ? unreported(state, fresh, why) : [])];
  const items = why ? [] : fresh.map((item) => ({ ...item, mend }));
  if (unmended.length + items.length === 0) return [];
  const failed: Event = { type: "ci.failed", mending: items.map(({ title }) => title), unmended };
  return [failed, ...feedbackEvents(state, "CI", items)];
}

/** Beside a command that gathered them. */
export function reportInherited(state: Pick<State, "ciReports">, inherited: FeedbackItem[]): Event[] {
  const unmended = unreported(state, inherited, "base");
  return unmended.length > 0 ? [{ type: "ci.failed", mending: [], unmended }] : [];
}

/** What the base fails, every later head will too, so that is said once for the run. */
function unreported(
  { ciReports }: Pick<State, "ciReports">,
  failures: FeedbackItem[],
  why: Unmended["why"],
): Unmended[] {
  const told = ciReports.flatMap(({ unmended }) => unmended);
  return failures
    .filter(
      ({ source, title }) =>
        !told.some((one) => one.source === source || (one.why === "base" && why === "base" && one.title === title)),
    )
    .map(({ source, title, url }) => ({ source, title, url, why }));
}
