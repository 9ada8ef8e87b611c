import type { Event, Stop } from "../../domain/events.ts";
import type { State } from "../state.ts";

/** Why a command cannot be carried out now. `report/` words it. */
export type Refusal =
  | "ended"
  | "already-running"
  | "only-a-review"
  | "nothing-to-approve"
  | "number-needed"
  | "wrong-number"
  | "approved-unseen"
  | "nothing-to-revise"
  | "no-question"
  | "no-consent-asked"
  | "consented-unseen"
  | "nothing-to-retry"
  | "gate-not-run"
  | "busy"
  | "budget-too-low"
  | "nothing-to-fix"
  | "not-waivable"
  | "no-gap"
  | "not-a-gap"
  | "not-paused"
  | "no-work"
  | "not-ready"
  | "other-base"
  | "confirm-discard";

export type Response = { events: Event[] } | { refusal: Refusal };

/** Ends a stop that the command has dealt with: one of that cause, or any if none is named. A pause holds. */
export function endStop({ wait }: State, by: string, cause?: Stop["cause"]): Event[] {
  const ends = wait?.kind === "stop" && (!cause || wait.cause === cause);
  return ends ? [{ type: "run.resumed", by, keepsPause: true }] : [];
}

/** GitHub dates a comment to the second, so the same second does not count as before. */
export function writtenBefore(written: string, moment: string): boolean {
  return Math.floor(Date.parse(written) / 1000) < Math.floor(Date.parse(moment) / 1000);
}
