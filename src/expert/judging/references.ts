import { posix } from "node:path";
import type { Architecture } from "../../domain/outputs/architecture.ts";
import { filesOf, type Plan } from "../../domain/outputs/plan.ts";

/** References in the architecture that lead to no task, requirement or file. */
export function referenceFaults(
  { responses, contracts, decisions }: Architecture,
  plan: Plan,
  existing: Set<string>,
): string[] {
  const tasks = new Set(plan.tasks.map(({ id }) => id));
  const ids = new Set([...tasks, ...plan.requirements.map(({ id }) => id)]);
  const files = new Set([...existing, ...plan.tasks.flatMap(filesOf)]);
  const folders = new Set<string>();
  for (const file of files) {
    for (let folder = posix.dirname(file); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  const nowhere = "which neither exists nor is created by a task";
  return [
    ...responses
      .filter(({ task }) => !tasks.has(task))
      .map(({ task }) => `There is a response for ${task}, which is not a task.`),
    ...responses.flatMap(({ task, modules }) =>
      modules
        .filter(({ path }) => !files.has(path) && !folders.has(path.replace(/\/$/, "")))
        .map(({ path }) => `The response for ${task} names ${path}, ${nowhere}.`),
    ),
    ...contracts
      .filter(({ provider }) => !files.has(provider))
      .map(({ name, provider }) => `The provider of the contract ${name} is ${provider}, ${nowhere}.`),
    ...contracts.flatMap((contract) =>
      contract.tasks
        .filter((id) => !tasks.has(id))
        .map((id) => `The contract ${contract.name} names ${id}, which is not a task.`),
    ),
    ...decisions
      .filter(({ tracesTo }) => tracesTo.length === 0 || tracesTo.some((id) => !ids.has(id)))
      .map(({ id }) => `${id} must trace to ids of tasks or requirements, and only to those.`),
  ];
}
