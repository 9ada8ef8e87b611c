import { constants } from "node:fs";
import { lstat, open } from "node:fs/promises";

const LARGEST = 50_000_000;

/** Reads a file that repository code wrote. Null unless it is a plain file of at most 50 MB. */
export async function readUntrusted(path: string): Promise<string | null> {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => null);
  if (!file) return null;
  try {
    const stats = await file.stat();
    return stats.isFile() && stats.size <= LARGEST ? await file.readFile("utf8") : null;
  } finally {
    await file.close();
  }
}

/** Why a report could not be read, as the end of a sentence about it. */
export async function whyUnread(path: string): Promise<string> {
  const stats = await lstat(path).catch(() => null);
  if (!stats) return "was not written";
  if (!stats.isFile()) return "is not a plain file";
  if (stats.size > LARGEST) return "is over 50 MB";
  return stats.size === 0 ? "is empty" : "is cut off or malformed";
}
