import type { Entry, Event, Stop } from "../domain/events.ts";
import { dollars, sentences } from "../text/wording.ts";
import type { State } from "./state.ts";

/** What each run has spent on the day of `at`, and what its running steps have reserved. A day is one of UTC. */
export type Ledger = Record<string, { at: string; spent: number; reserved: number }>;

const LONGEST_JOB_MS = 6 * 3_600_000;
/** Of the cap. With less than this left, a step is not started only to be cut off. */
const LEAST_SHARE = 1 / 10;

const LONGEST_WAIT_MS = 45_000;

const dayOf = (at: string): string => at.slice(0, 10);

/** Whether a job that was running at that time can have spent anything today. */
function reachesToday(at: string, now: string): boolean {
  return Date.parse(at) + LONGEST_JOB_MS > Date.parse(dayOf(now));
}

/** Whether the events reserve or release any dollars. `before` is the state that they follow. */
export function movesDollars(before: State, events: Event[]): boolean {
  return events.some((event) =>
    event.type === "step.claimed" ? event.reserved > 0 : "cost" in event && before.claims.get(event.attempt)?.reserved,
  );
}

/** The ledger with the run's line worked out from its whole log, which makes up for any update that was missed. */
export function withRun(ledger: Ledger, state: State, entries: Entry[], now: string): Ledger {
  const claimedAt = new Map(
    entries.flatMap((entry) => (entry.type === "step.claimed" ? [[entry.attempt, entry.at]] : [])),
  );
  let spent = 0;
  for (const entry of entries) {
    // A dead job may be found days later.
    if ("cost" in entry && dayOf(entry.at) === dayOf(now) && reachesToday(claimedAt.get(entry.attempt) ?? now, now))
      spent += entry.cost.dollars;
  }
  const open = [...state.claims.values()].filter(({ at }) => reachesToday(at, now));
  const reserved = open.reduce((sum, claim) => sum + claim.reserved, 0);
  const current = Object.entries(ledger).filter(([, { at }]) => reachesToday(at, now));
  return { ...Object.fromEntries(current), [keyOf(state, entries)]: { at: now, spent, reserved } };
}

/** The id of a run whose board was deleted is given out again. */
export function keyOf({ run }: State, entries: Entry[]): string {
  return `${run} ${entries[0]?.at}`;
}

/** The time over which the losers of a race for the ledger spread their next tries. Each loss tells of a larger crowd. */
export function spreadAfter(losses: number, oneTryMs: number): number {
  return Math.min(LONGEST_WAIT_MS, (oneTryMs * 4 ** losses) / 2);
}

/**
 * How many of the dollars that a step wants the day allows, and the stop that it meets if those do not suffice.
 * `isCrowded` says that the day has dollars for several such steps, and only reservations are in the way.
 */
export function allowance(
  ledger: Ledger,
  cap: number,
  wanted: number,
  now: string,
): { granted: number; shortage?: Stop; isCrowded?: boolean } {
  let [spent, reserved] = [0, 0];
  for (const line of Object.values(ledger)) {
    if (dayOf(line.at) === dayOf(now)) spent += line.spent;
    if (reachesToday(line.at, now)) reserved += line.reserved;
  }
  const left = cap - spent - reserved;
  if (left >= wanted) return { granted: wanted };
  const held = reserved > 0 ? `, and running steps had reserved ${dollars(reserved)}` : "";
  return {
    granted: left >= cap * LEAST_SHARE ? left : 0,
    isCrowded: cap - spent >= 2 * wanted,
    shortage: {
      cause: "daily-cap",
      message: `What is left of this repository's ${dollars(cap)} for one day cannot pay for this step. When it began, ${dollars(spent)} had been spent on ${dayOf(now)}${held}.`,
      fix: sentences(
        "Finished steps are kept. Try again after 00:00 UTC, or raise budget.dailyDollars in .github/dev-genius.yml first.",
        reserved > 0 && "Running steps return what they do not use, so a few minutes may be enough.",
      ),
    },
  };
}
