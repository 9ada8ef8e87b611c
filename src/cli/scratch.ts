import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives `work` a temporary folder. The first Ctrl-C aborts its signal, so that it can clear up; a second ends the process. */
export async function withScratch<T>(
  work: (scratch: string, interrupted: AbortSignal) => Promise<T>,
  interruption?: Error,
): Promise<T> {
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort(interruption));
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "dev-genius-")));
  try {
    return await work(scratch, interrupted.signal);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
