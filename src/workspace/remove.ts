import { chmodSync, lstatSync, readdirSync, rmSync } from "node:fs";

/**
 * Removes what repository code may have written, read-only folders included, such as those of Go's module cache.
 * It is synchronous because the asynchronous `rm` starts on every file at once: 600 MB for 300,000.
 */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    unlock(Buffer.from(path));
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** For the end of a job, which may let a failure pass. */
export async function removeCheckouts(folder: string): Promise<void> {
  removeTree(folder);
}

/** Follows no link. Names are bytes, since they need not be UTF-8. */
function unlock(path: Buffer): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, "buffer")) unlock(Buffer.concat([path, Buffer.from("/"), name]));
}
