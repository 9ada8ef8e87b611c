import type { Event } from "../../domain/events.ts";
import { reachOfAll } from "../decide/going-back.ts";
import { shownAt } from "../documents.ts";
import { stepNamed } from "../flows/flows.ts";
import { Graph } from "../flows/graph.ts";
import { isIdle, type State } from "../state.ts";
import { someText } from "./arguments.ts";
import { type Definition, endStop, type Refusal } from "./definition.ts";

const NOT_NOW: Refusal = {
  refusal: "nothing-to-revise",
  text: "There is no plan to revise yet, and no step is running. Get the run going first.",
};

export const revise: Definition<{ text: string }> = {
  syntax: "<text>",
  help: "Change the plan or the documents, or steer the steps that are running",
  read: someText,
  apply(state, { text }, { by }) {
    const isShown = state.wait?.kind === "approval" || state.wait?.kind === "documents";
    if (!isIdle(state) && !isShown) return [{ type: "plan.steered", by, text }];
    // A build that has gone back to its documents has a plan too, but that is not what the person is looking at.
    const atDocuments = state.flow === "idea" && state.units.get(state.wait?.unit ?? "")?.subject === "document";
    return !state.plan || atDocuments ? reviseDocuments(state, by, text) : [{ type: "plan.revised", by, text }];
  },
  cli: { argument: ["<text...>"], verbatim: true },
};

/** At a confirmation, a revision goes through every document shown. At a stop, it goes to the PRD. */
function reviseDocuments(state: State, by: string, text: string): Event[] | Refusal {
  const { wait, definition } = state;
  const to =
    wait?.kind === "documents"
      ? stepNamed(definition, `${wait.unit}`).onReject.REVISION_NEEDED?.to
      : [...state.documents].find(([, { kind }]) => kind === "prd")?.[0];
  if (!to || wait?.kind === "question") return NOT_NOW;
  // A team's own document need not follow from any other.
  const shown = wait?.kind === "documents" ? shownAt(state, `${wait.unit}`) : [];
  const own = shown.flatMap(([step, { kind }]) => (kind === "note" ? step : []));
  const reach = reachOfAll(state, new Graph(state), [to, ...own], []);
  return [
    { type: "documents.revised", by, text },
    ...endStop(state, by),
    { type: "steps.reopened", ...reach, why: `${by} asked for a revision`, notes: [`A maintainer asks: ${text}`] },
  ];
}
