import { type State, taskWorks } from "../../pipeline/state.ts";
import { type Rejected, sendBack } from "../step.ts";
import type { Reason } from "./reasons.ts";

/** Who wrote a file in the change. */
export interface Author {
  tasks: string[];
  byQa: boolean;
}

export function authorOf(state: State, file: string): Author {
  const qa = [...state.units.values()].find(
    ({ accepted: output }) => output?.kind === "verification" && output.files.some(({ path }) => path === file),
  );
  const tasks = taskWorks(state).filter(({ files }) => files.includes(file));
  return qa && tasks.length === 0
    ? { tasks: qa.tasks, byQa: true }
    : { tasks: tasks.map(({ task }) => task), byQa: false };
}

/** Findings go to the developers among their authors. QA runs again after those anyway, and is told of its own. */
export function sendToAuthors(authors: Author[], summary: string, reasons: Reason[]): Rejected {
  const developers = authors.filter(({ byQa }) => !byQa);
  const tasks = new Set((developers.length > 0 ? developers : authors).flatMap((author) => author.tasks));
  return sendBack(developers.length > 0 ? "FINDING" : "TEST_FINDING", summary, reasons, [...tasks]);
}
