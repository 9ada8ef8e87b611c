import type { PastRun } from "../../domain/outputs/outputs.ts";
import type { Plan, Task } from "../../domain/outputs/plan.ts";
import type { State } from "../../pipeline/state.ts";
import { count, dollars } from "../../text/wording.ts";

type Unit = "dollars" | "minutes";

/** Gates 4 to 6 for one task, at the default models. docs/testing.md says how these follow from the trials. */
const TASK_COST: Record<Task["size"], Record<Unit, number>> = {
  S: { dollars: 0.2, minutes: 8 },
  M: { dollars: 0.45, minutes: 12 },
  L: { dollars: 0.9, minutes: 20 },
  XL: { dollars: 1.8, minutes: 30 },
};
const CLOSING_COST = { dollars: 0.05, minutes: 3 };

const usualCost = (sizes: Task["size"][], unit: Unit): number =>
  sizes.reduce((sum, size) => sum + TASK_COST[size][unit], CLOSING_COST[unit]);

/** The median of what the runs cost against the usual. A run in a terminal counts no minutes, and says nothing of them. */
function scaleOf(runs: PastRun[], unit: Unit): number | undefined {
  const ratios = runs.flatMap((run) => (run[unit] > 0 ? run[unit] / usualCost(run.sizes, unit) : []));
  ratios.sort((a, b) => a - b);
  const [low, high] = [ratios[Math.ceil(ratios.length / 2) - 1], ratios[Math.floor(ratios.length / 2)]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

export function estimate({ spent, cap, publisher, scan }: State, { tasks }: Plan): string {
  const runs = scan?.pastRuns ?? [];
  const sizes = tasks.map(({ size }) => size);
  const total = usualCost(sizes, "dollars") * (scaleOf(runs, "dollars") ?? 1);
  const pace = scaleOf(runs, "minutes");
  const time = count(Math.ceil(usualCost(sizes, "minutes") * (pace ?? 1)), "runner minute");
  const minutes = publisher === "cli" ? "" : ` and${runs.length > 0 && !pace ? ", from the sizes alone," : ""} ${time}`;
  const past = runs.length > 0 ? ` and ${count(runs.length, "earlier run")} in this repository` : "";
  const left = cap.dollars - spent.dollars;
  const warning = total > left ? ` That is more than the ${dollars(left)} left in the budget.` : "";
  return `A rough estimate for the rest, from the tasks' sizes${past}: ${dollars(total)}${minutes}.${warning}`;
}
