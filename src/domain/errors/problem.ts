import { z } from "zod";

export const ProblemKind = z.enum([
  "usage",
  "settings",
  "key",
  "model",
  "budget",
  "daily-cap",
  "duplicate",
  "sandbox",
  "tests",
  "plugin",
  "approval",
  "waiver",
  "deferral",
  "mcp",
  "base",
  "push",
  "pull-request",
  "log",
  "error",
]);
export type ProblemKind = z.infer<typeof ProblemKind>;

/** A failure that a person can mend. `message` names the cause and `fix` the remedy; both are plain text. */
export class Problem extends Error {
  constructor(
    readonly kind: ProblemKind,
    message: string,
    readonly fix: string,
    /** Raw tool output that backs the message. */
    readonly detail?: string,
  ) {
    super(message);
  }
}

export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const message = error instanceof Error ? error.message : String(error);
  return new Problem("error", `Unexpected error: ${message}`, "Try again. If it repeats, report it as a bug.");
}

/** Null in place of a Problem. Any other error goes on. */
export function unlessProblem<T>(work: Promise<T>): Promise<T | null> {
  return work.catch((error) => (error instanceof Problem ? null : Promise.reject(error)));
}
