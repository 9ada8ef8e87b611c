import type { Entry } from "../../domain/events.ts";
import type { StepDef } from "../../domain/flow.ts";
import { Graph } from "../../pipeline/flows/graph.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { count } from "../../text/wording.ts";

/** A step of the run's flow, summed up over its tasks or batches. */
export interface Step {
  name: string;
  needs: string[];
  each: StepDef["each"];
  gate: string | null;
  expert: string | null;
  person: boolean;
  state: "passed" | "failed" | "stopped" | "waiting" | "running" | "partial" | "pending" | "unchecked" | "skipped";
  summary: string;
  /** The earlier steps that it has sent work back to. */
  sentBack: { to: string; times: number }[];
}

export function stepsOf(state: State, entries: Entry[]): Step[] {
  const graph = new Graph(state);
  const returns = entries.flatMap((entry) =>
    entry.type === "steps.reopened" && entry.from ? { ...entry.from, targets: entry.targets } : [],
  );
  return graph.flow.steps.flatMap((def) => {
    const units =
      def.when === "sync"
        ? [...state.units.values()].filter(({ step }) => step === def.name)
        : graph.slotsOf(def).flatMap(({ key }) => state.units.get(key) ?? []);
    if (def.when === "sync" && units.length === 0) return [];
    const targets = returns.flatMap(({ unit, targets: keys }) =>
      state.units.get(unit)?.step === def.name
        ? [...new Set(keys.flatMap((key) => state.units.get(key)?.step ?? []))]
        : [],
    );
    return {
      name: def.name,
      needs: def.needs,
      each: def.each,
      gate: def.gate ?? null,
      expert: def.expert ?? null,
      person: def.person === true,
      ...standing(state, def, units, graph.complete(def)),
      sentBack: [...new Set(targets)].map((to) => ({ to, times: targets.filter((each) => each === to).length })),
    };
  });
}

function standing(state: State, def: StepDef, units: Unit[], complete: boolean): Pick<Step, "state" | "summary"> {
  const passed = units.filter(({ status }) => status === "passed");
  const last = units.at(-1);
  if (complete && (!last || (def.again && !last.verdict))) return { state: "skipped", summary: "Not needed" };
  if (complete && last && passed.length === units.length) {
    const plan = state.consent
      ? `Plan ${state.consent.number} approved by ${state.consent.order.by}`
      : "No person was needed";
    const confirmer = state.confirmations.get(def.name)?.order?.by;
    const approval = def.subject !== "document" ? plan : confirmer ? `Approved by ${confirmer}` : "From the run before";
    const all = `Passed for all ${count(passed.flatMap(({ tasks }) => tasks).length, "task")}`;
    return { state: "passed", summary: units.length > 1 ? all : (last.verdict?.summary ?? approval) };
  }
  const { wait } = state;
  if (wait && units.some(({ key }) => key === wait.unit)) {
    if (wait.kind !== "stop") return { state: "waiting", summary: "Waiting for a person" };
    return { state: wait.cause === "limit" ? "failed" : "stopped", summary: wait.message };
  }
  const progress =
    def.each !== "run" && passed.length > 0
      ? `Passed for ${passed.flatMap(({ tasks }) => tasks).length} of ${count(state.plan?.tasks.length ?? 0, "task")}`
      : "";
  if (units.some(({ live }) => live)) return { state: "running", summary: progress };
  const rejection = units.find(({ status, verdict }) => status !== "passed" && verdict?.passed === false)?.verdict;
  if (rejection && (state.ready || state.end)) return { state: "failed", summary: rejection.summary };
  if (state.end) return { state: "unchecked", summary: progress };
  return { state: progress ? "partial" : "pending", summary: progress };
}
