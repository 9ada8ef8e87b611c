import { filesOf, type Task } from "../../domain/outputs/plan.ts";
import type { Graph } from "../flows/graph.ts";
import { accepted, type Batch, type State } from "../state.ts";

/** Changed lines, tests included, past which a task is plainly larger than was planned. */
const MOST_LINES: Record<Task["size"], number> = { S: 300, M: 800, L: 2_000, XL: 5_000 };

/** How a finished batch differs from its plan, and which of that the remaining tasks cannot live with. */
export function driftOf(state: State, graph: Graph, batch: Batch): { drift: string[]; replan: string[] } {
  const tasks = state.plan?.tasks ?? [];
  const done = graph.doneTasks();
  const drift: string[] = [];
  const replan: string[] = [];
  for (const work of accepted(state, "work").filter(({ task }) => batch.tasks.includes(task))) {
    const task = tasks.find(({ id }) => id === work.task);
    if (!task) continue;
    const untouched = filesOf(task).filter((file) => !work.files.includes(file));
    if (untouched.length > 0) drift.push(`${task.id} did not change ${untouched.join(", ")}, which the plan listed.`);
    if (work.lines > MOST_LINES[task.size])
      drift.push(`${task.id} was planned as size ${task.size}, and changed ${work.lines} lines.`);
    for (const file of untouched.filter((path) => task.files.create.includes(path))) {
      const waiting = tasks.filter(({ id, files }) => !done.has(id) && files.modify.includes(file));
      replan.push(...waiting.map(({ id }) => `${id} is to modify ${file}, which ${task.id} did not create after all.`));
    }
  }
  return { drift, replan };
}
