import { rmSync } from "node:fs";

/** For a folder that holds checkouts. The asynchronous `rm` starts on every file at once: 600 MB for 300,000. */
export async function removeCheckouts(folder: string): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
}
