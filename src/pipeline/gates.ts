import { GATES, type Gate } from "../domain/gate.ts";
import { Graph } from "./flows/graph.ts";
import type { State, Unit } from "./state.ts";

export interface GateRow {
  gate: Gate;
  expert?: string;
  state: "passed" | "failed" | "stopped" | "running" | "pending";
  summary: string;
  /** The unit that best shows where the gate stands. */
  unit?: Unit;
}

/** The gates that a run's pack does without. */
export function gatesLeftOut({ definition: { steps, reviseAt } }: State): Gate[] {
  return reviseAt ? GATES.filter((gate) => !steps.some((def) => def.gate === gate)) : [];
}

/** Each gate's verdicts, summed up. A gate has passed only when it has for every task. */
export function gateRows(state: State): GateRow[] {
  const graph = new Graph(state);
  const gates = GATES.filter((gate) => graph.flow.steps.some((def) => def.gate === gate));
  return gates.map((gate): GateRow => {
    const defs = graph.flow.steps.filter((def) => def.gate === gate);
    const slots = defs.flatMap((def) => graph.slotsOf(def));
    const units = slots.flatMap((slot) => state.units.get(slot.key) ?? []);
    const row = { gate, expert: defs[0]?.expert };

    if (units.length > 0 && defs.every((def) => graph.complete(def))) {
      const added = defs.filter(({ plugin }) => plugin).map(({ name }) => name);
      const own = units.filter(({ step }) => !added.includes(step));
      const unit = own.at(-1);
      const summary = [
        `${own.length > 1 ? `Passed for all ${state.plan?.tasks.length} tasks. Last: ` : ""}${unit?.verdict?.summary}`,
        ...added.map((name) => `${name}: ${units.findLast(({ step }) => step === name)?.verdict?.summary}`),
      ].join(" · ");
      return { ...row, state: "passed", summary, unit };
    }
    const reported = state.ready && units.find(({ verdict }) => verdict?.passed === false);
    if (reported) return { ...row, state: "failed", summary: `${reported.verdict?.summary}`, unit: reported };
    const { wait } = state;
    const waiting = units.find((unit) => unit.key === wait?.unit);
    if (waiting && wait?.kind === "stop") {
      return { ...row, state: wait.cause === "limit" ? "failed" : "stopped", summary: wait.message, unit: waiting };
    }
    if (waiting)
      return {
        ...row,
        state: "pending",
        summary:
          wait?.kind === "gaps" ? `${waiting.verdict?.summary}; waiting for a decision` : "Waiting for an answer",
        unit: waiting,
      };
    if (state.end) return { ...row, state: "stopped", summary: "Not checked: the run has ended" };

    const live = units.filter((unit) => unit.live);
    if (live.length > 0) {
      const describe = ({ status, tasks, attempts }: Unit): string =>
        `${status === "claimed" ? "Running" : "Queued"} ${tasks.join(", ")}`.trim() +
        (attempts > 1 ? `, attempt ${attempts}` : "");
      return { ...row, state: "running", summary: live.map(describe).join("; "), unit: live[0] };
    }
    const awaited = new Set(slots.flatMap((slot) => (slot.def.plugin && !graph.passed(slot) ? slot.tasks : [])));
    const tasks = new Set(units.filter((unit) => unit.status === "passed").flatMap((unit) => unit.tasks));
    const passed = [...tasks].filter((task) => !awaited.has(task));
    return {
      ...row,
      state: "pending",
      summary: passed.length > 0 ? `Passed for ${passed.join(", ")}` : "Not yet checked",
    };
  });
}
