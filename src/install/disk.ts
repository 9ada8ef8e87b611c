import { lstat, mkdir, readFile, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { Problem } from "../domain/errors/problem.ts";
import { ACTION_FOLDER, type Installed, parseRecord, RECORD_PATH, WORKFLOW_FOLDER } from "./record.ts";

/** One line of a plan. */
export interface FileChange {
  path: string;
  /** Null deletes the file; undefined leaves it. */
  text?: string | null;
  verb: "create" | "update" | "merge" | "conflict" | "remove" | "keep";
  note?: string;
}

/** Text as git and editors on any system leave it. */
export const normalised = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/** Null when there is no such file. Refuses a path that leads anywhere but to a plain file of the checkout. */
export async function readOwn(root: string, path: string): Promise<string | null> {
  const parts = path.split("/");
  for (const index of parts.keys()) {
    const place = parts.slice(0, index + 1).join("/");
    const found = await lstat(join(root, place)).catch(() => null);
    if (!found) return null;
    const kind = place === path ? "file" : "folder";
    if (kind === "file" ? found.isFile() : found.isDirectory()) continue;
    const what = found.isSymbolicLink() ? "a symbolic link" : `not a ${kind}`;
    throw new Problem("usage", `${place} is ${what}. Nothing was changed.`, `Make it a real ${kind}, or move it away.`);
  }
  return readFile(join(root, path), "utf8");
}

export async function readRecord(root: string): Promise<Installed | null> {
  const text = await readOwn(root, RECORD_PATH);
  return text === null ? null : parseRecord(normalised(text));
}

/** In the plan's order, each file whole or not at all, so that an interrupted command can be run again. */
export async function writeChanges(root: string, changes: FileChange[]): Promise<void> {
  for (const { path, text } of changes) {
    const target = join(root, path);
    if (text === null) await rm(target, { force: true });
    if (typeof text !== "string") continue;
    await mkdir(dirname(target), { recursive: true });
    const draft = `${target}.${process.pid}.tmp`;
    await writeFile(draft, text, { flag: "wx" });
    await rename(draft, target);
  }
  // Only an empty folder can be removed this way.
  for (const folder of [
    `${ACTION_FOLDER}/code`,
    ACTION_FOLDER,
    posix.dirname(ACTION_FOLDER),
    WORKFLOW_FOLDER,
    ".github",
  ])
    await rmdir(join(root, folder)).catch(() => null);
}
