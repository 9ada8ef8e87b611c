import { z } from "zod";
import { Problem } from "../domain/errors/problem.ts";
import { type Entry, Event, LOG_VERSION } from "../domain/events.ts";
import { apply, fold } from "../pipeline/fold/fold.ts";
import type { State } from "../pipeline/state.ts";
import { upgrade } from "./migrations.ts";

export const LOG_PATH = ".dev-genius/events.jsonl";

const Envelope = z.object({ v: z.number(), at: z.iso.datetime(), writer: z.string() });

export function writeLines(entries: Entry[]): string {
  return entries.map(({ at, ...event }) => `${JSON.stringify({ v: LOG_VERSION, at, ...event })}\n`).join("");
}

/** The log holds approvals, so a line that cannot be read or cannot have happened is never skipped. */
export function readLog(text: string, branch: string): { entries: Entry[]; state: State } {
  const entries: Entry[] = [];
  let state: State | undefined;
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue;
    try {
      const entry = readLine(line, state);
      if (state) apply(state, entry);
      else state = fold([entry]);
      entries.push(entry);
    } catch (error) {
      throw unreadable(branch, `Line ${index + 1} of ${LOG_PATH}`, error);
    }
  }
  if (!state) throw unreadable(branch, LOG_PATH, new Error("it is empty or missing"));
  return { entries, state };
}

function readLine(line: string, state: State | undefined): Entry {
  const data = JSON.parse(line);
  const { v, ...stamp } = Envelope.parse(data);
  return { ...Event.parse(upgrade(data, v, state)), ...stamp };
}

function unreadable(branch: string, what: string, error: unknown): Problem {
  const cause = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
  return new Problem(
    "log",
    `${what} on ${branch} cannot be read: ${cause}`,
    "If a newer Dev-Genius wrote it, upgrade. Otherwise revert the commit that damaged it.",
  );
}
