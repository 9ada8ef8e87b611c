import type { Event } from "../../domain/events.ts";
import { GATES, statusContext } from "../../domain/gate.ts";
import { reachOf } from "../decide/going-back.ts";
import { Graph } from "../flows/graph.ts";
import { hashOf } from "../hash.ts";
import { isIdle, liveUnits, type State } from "../state.ts";
import { type Definition, isStopped, type Refusal } from "./definition.ts";

const NOTHING_FAILED: Refusal = { refusal: "nothing-to-retry", text: "Nothing has failed." };

export const retry: Definition<{ gate?: number }> = {
  syntax: "[gate]",
  help: "Carry on after a stop, or run a gate again",
  read({ words }) {
    if (words === "") return {};
    const typed = words.replaceAll("`", "").replace(/^gate ?/, "");
    const gate = GATES.findIndex((each, number) => [`${number}`, each, statusContext(each)].includes(typed));
    if (gate >= 0) return { gate };
    return "Nothing was done. Write `/dg retry` alone or with a gate from 0 to 8, such as `/dg retry 4`.";
  },
  onReview: true,
  before: ["spec", "settings"],
  apply(state, { gate }, { by, minuteCap: minutes = 0, servers }) {
    if (gate !== undefined) return retryGate(state, by, gate);
    if (!isStopped(state)) return isIdle(state) ? NOTHING_FAILED : [];
    const events: Event[] = [];
    if (minutes > state.cap.minutes) events.push({ type: "budget.changed", by, cap: { ...state.cap, minutes } });
    // A server that was mended is not the one that was shown, so the question is put again.
    if (servers && hashOf(servers) !== hashOf(state.servers ?? [])) events.push({ type: "mcp.changed", servers });
    return [...events, { type: "run.resumed", by }];
  },
  cli: { argument: ["[gate]"] },
};

/** Has a gate judge again: for the latest batch, if it judges batches. */
function retryGate(state: State, by: string, gate: number): Event[] | Refusal {
  if (liveUnits(state).length > 0) return { refusal: "busy", text: "A step is running. Wait for it, or pause first." };
  if (state.wait?.kind === "question" || state.wait?.kind === "gaps") return NOTHING_FAILED;
  const graph = new Graph(state);
  const def = graph.flow.steps.findLast(
    (step) => step.gate === GATES[gate] && !step.plugin && graph.slotsOf(step).some(({ key }) => state.units.has(key)),
  );
  const reach = def && reachOf(state, graph, def.name, state.batches.at(-1)?.tasks ?? []);
  if (!reach?.targets.length) return { refusal: "gate-not-run", text: "That gate has not run yet." };
  return [
    { type: "run.resumed", by },
    { type: "steps.reopened", ...reach, why: `${by} asked for gate ${gate} again`, notes: [] },
  ];
}
