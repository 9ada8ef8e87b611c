import type { Order } from "../domain/command.ts";
import type { Event } from "../domain/events.ts";
import { reachOf } from "./going-back.ts";
import { Graph } from "./graph.ts";
import type { State } from "./state.ts";

/** Why a command cannot be carried out now. `report/` words it. */
export type Refusal =
  | "ended"
  | "already-running"
  | "nothing-to-approve"
  | "number-needed"
  | "wrong-number"
  | "approved-unseen"
  | "nothing-to-revise"
  | "no-question"
  | "nothing-to-retry"
  | "budget-too-low";

export type Response = { events: Event[] } | { refusal: Refusal };

/** What a command does to a run. `minuteCap` is the current setting, which a retry adopts. */
export function obey(state: State, { id, by, at, command }: Order, minuteCap: number): Response {
  if (command.name === "status" || command.name === "help") return { events: [] };
  if (state.end) return { refusal: "ended" };
  const { wait, proposal } = state;
  switch (command.name) {
    case "plan":
    case "run":
      return { refusal: "already-running" };
    case "approve": {
      const again = wait?.kind === "stop" && wait.cause === "approval";
      if (!proposal || !(again || wait?.kind === "approval")) return { refusal: "nothing-to-approve" };
      if (command.plan === undefined && proposal.number > 1) return { refusal: "number-needed" };
      if ((command.plan ?? 1) !== proposal.number) return { refusal: "wrong-number" };
      if (writtenBefore(at, proposal.at)) return { refusal: "approved-unseen" };
      const approved: Event = {
        type: "plan.approved",
        number: proposal.number,
        hash: proposal.hash,
        order: { id, by },
      };
      return { events: again ? [{ type: "run.resumed", by }, approved] : [approved] };
    }
    case "revise": {
      if (!wait || !state.plan) return { refusal: "nothing-to-revise" };
      const graph = new Graph(state);
      const reach = reachOf(state, graph, graph.flow.reviseAt, []);
      const notes = [`A maintainer asks: ${command.text}`];
      return {
        events: [
          { type: "plan.revised", by, text: command.text },
          { type: "steps.reopened", ...reach, why: `${by} asked for a revision`, notes },
        ],
      };
    }
    case "answer":
      if (wait?.kind !== "question") return { refusal: "no-question" };
      return { events: [{ type: "question.answered", by, text: command.text }] };
    case "retry": {
      if (!wait) return { events: [] };
      if (wait.kind !== "stop") return { refusal: "nothing-to-retry" };
      const cap = { ...state.cap, minutes: minuteCap };
      const raised: Event[] = minuteCap > state.cap.minutes ? [{ type: "budget.changed", by, cap }] : [];
      return { events: [...raised, { type: "run.resumed", by }] };
    }
    case "budget": {
      if (command.dollars <= state.spent.dollars) return { refusal: "budget-too-low" };
      const resumed: Event[] = wait?.kind === "stop" && wait.cause === "budget" ? [{ type: "run.resumed", by }] : [];
      return { events: [{ type: "budget.changed", by, cap: { ...state.cap, dollars: command.dollars } }, ...resumed] };
    }
    case "cancel":
      return { events: [{ type: "run.ended", outcome: "cancelled", note: `Cancelled by ${by}` }] };
  }
}

/** A run that stopped before its first gate holds no work, so a new start may take its place, on a newer base. */
export function replaceable(state: State): boolean {
  return state.wait?.kind === "stop" && !state.scan;
}

/** GitHub dates a comment to the second, so the same second does not count as before. */
export function writtenBefore(written: string, moment: string): boolean {
  return Math.floor(Date.parse(written) / 1000) < Math.floor(Date.parse(moment) / 1000);
}
