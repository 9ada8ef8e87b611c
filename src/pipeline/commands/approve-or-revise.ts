import type { Event } from "../../domain/events.ts";
import { reachOfAll } from "../decide/going-back.ts";
import { shownAt } from "../documents.ts";
import { stepNamed } from "../flows/flows.ts";
import { Graph } from "../flows/graph.ts";
import { isIdle, type State } from "../state.ts";
import type { GivenCommand } from "./index.ts";
import { endStop, type Response, writtenBefore } from "./response.ts";

export function approve(state: State, { id, by, at }: GivenCommand, number: number | undefined): Response {
  const { wait, proposal } = state;
  if (wait?.kind === "documents") {
    const refusal = misdirected(number, at, wait);
    return refusal ?? { events: [{ type: "documents.approved", hash: wait.hash, order: { id, by } }] };
  }
  const again = wait?.kind === "stop" && wait.cause === "approval";
  if (!proposal || !(again || wait?.kind === "approval")) return { refusal: "nothing-to-approve" };
  const approved: Event = { type: "plan.approved", number: proposal.number, hash: proposal.hash, order: { id, by } };
  return misdirected(number, at, proposal) ?? { events: [...endStop(state, by), approved] };
}

/** Why an approval is not for what was last shown, if it is not. */
function misdirected(number: number | undefined, at: string, shown: { number: number; at: string }): Response | null {
  if (number === undefined && shown.number > 1) return { refusal: "number-needed" };
  if ((number ?? 1) !== shown.number) return { refusal: "wrong-number" };
  return writtenBefore(at, shown.at) ? { refusal: "approved-unseen" } : null;
}

export function revise(state: State, by: string, text: string): Response {
  if (!state.plan || waitsAtDocuments(state)) return reviseDocuments(state, by, text);
  return isIdle(state) ? { events: [{ type: "plan.revised", by, text }] } : { refusal: "nothing-to-revise" };
}

/** A build that has gone back to its documents has a plan too, but that is not what the person is looking at. */
function waitsAtDocuments({ flow, units, wait }: State): boolean {
  return flow === "idea" && units.get(wait?.unit ?? "")?.subject === "document";
}

/** At a confirmation, a revision goes through every document shown. At a stop, it goes to the PRD. */
function reviseDocuments(state: State, by: string, text: string): Response {
  const { wait, definition } = state;
  const to =
    wait?.kind === "documents"
      ? stepNamed(definition, `${wait.unit}`).onReject.REVISION_NEEDED?.to
      : [...state.documents].find(([, { kind }]) => kind === "prd")?.[0];
  if (!to || !isIdle(state) || wait?.kind === "question") return { refusal: "nothing-to-revise" };
  // A team's own document need not follow from any other.
  const shown = wait?.kind === "documents" ? shownAt(state, `${wait.unit}`) : [];
  const own = shown.flatMap(([step, { kind }]) => (kind === "note" ? step : []));
  const reach = reachOfAll(state, new Graph(state), [to, ...own], []);
  return {
    events: [
      { type: "documents.revised", by, text },
      ...endStop(state, by),
      { type: "steps.reopened", ...reach, why: `${by} asked for a revision`, notes: [`A maintainer asks: ${text}`] },
    ],
  };
}
