import { realpath } from "node:fs/promises";
import { withScratch } from "../workspace/sandbox/process.ts";

/** Gives `work` a temporary folder. The first Ctrl-C aborts its signal, so that it can clear up; a second ends the process. */
export function interruptibly<T>(
  work: (scratch: string, interrupted: AbortSignal) => Promise<T>,
  interruption?: Error,
): Promise<T> {
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort(interruption));
  // A terminal that closes sends this more than once, and nobody is left to insist.
  process.on("SIGHUP", () => interrupted.abort(interruption));
  return withScratch(async (scratch) => work(await realpath(scratch), interrupted.signal));
}
