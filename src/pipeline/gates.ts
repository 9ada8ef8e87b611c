import { GATES, type Gate } from "../domain/gate.ts";
import { groupedBy } from "../domain/lists.ts";
import { stepOf } from "./flows/flows.ts";
import { Graph } from "./flows/graph.ts";
import { accepted, codeOf, type State, type Unit } from "./state.ts";

export interface GateRow {
  gate: Gate;
  expert?: string;
  state: "passed" | "skipped" | "failed" | "stopped" | "running" | "pending";
  summary: string;
  /** The unit that best shows where the gate stands. */
  unit?: Unit;
}

/** The gates that a run's pack does without. */
export function gatesLeftOut({ definition: { steps, reviseAt }, adopted }: State): Gate[] {
  return reviseAt && !adopted ? GATES.filter((gate) => !steps.some((def) => def.gate === gate)) : [];
}

function newest(state: State, units: Unit[]): Unit | undefined {
  return units.findLast(({ passedAt }) => passedAt === codeOf(state)) ?? units.at(-1);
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
      // Of a revision's steps, some have had nothing to do.
      const judged = units.filter(({ verdict }) => verdict?.passed);
      // On a person's pull request only what the run adds is judged.
      if (state.adopted && gate !== "0-codebase" && accepted(state, "work").length === 0)
        return { ...row, state: "skipped", summary: "Not checked: nothing was changed", unit: judged.at(-1) };
      if (judged.length === 0) return { ...row, state: "skipped", summary: "Not checked: nothing to judge" };
      const pluginOf = (unit: Unit): string | undefined => stepOf(state, unit).plugin?.name;
      const own = judged.filter((unit) => !pluginOf(unit));
      const unit = newest(state, own);
      const added = groupedBy(judged.filter(pluginOf), (each) => `${pluginOf(each)}`);
      const isForAll = own.length > 1 && unit && !stepOf(state, unit).again;
      const summary = [
        `${isForAll ? `Passed for all ${state.plan?.tasks.length} tasks. Last: ` : ""}${unit?.verdict?.summary ?? "Nothing to judge"}`,
        ...[...added].map(([name, each]) => `${name}: ${newest(state, each)?.verdict?.summary}`),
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
