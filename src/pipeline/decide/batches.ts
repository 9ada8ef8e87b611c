import { filesOf, type Task } from "../../domain/outputs/plan.ts";

/** The next tasks to build, in plan order: their dependencies are done and their files do not overlap. */
export function nextBatch(tasks: Task[], done: Set<string>, size: number): string[] {
  const batch: string[] = [];
  const taken = new Set<string>();
  for (const task of tasks) {
    if (batch.length === size) break;
    if (done.has(task.id) || !task.dependsOn.every((id) => done.has(id))) continue;
    const files = filesOf(task);
    if (files.some((file) => taken.has(file))) continue;
    batch.push(task.id);
    for (const file of files) taken.add(file);
  }
  return batch;
}
