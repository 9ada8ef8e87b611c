import { accepted, type State } from "../../pipeline/state.ts";

/** Who wrote a file in the change. */
export interface Author {
  tasks: string[];
  byQa: boolean;
}

export function authorOf(state: State, file: string): Author {
  const qa = [...state.units.values()].find(
    ({ accepted: output }) => output?.kind === "verification" && output.files.some(({ path }) => path === file),
  );
  const tasks = accepted(state, "work").filter(({ files }) => files.includes(file));
  return qa && tasks.length === 0
    ? { tasks: qa.tasks, byQa: true }
    : { tasks: tasks.map(({ task }) => task), byQa: false };
}
