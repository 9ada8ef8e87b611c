import { lstat, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { z } from "zod";
import { count } from "../../text/wording.ts";
import { ToolError } from "../tool.ts";

/** A path inside the root with no symlink left in it. */
export interface Place {
  absolute: string;
  /** From the root; empty for the root itself. */
  path: string;
}

export const MOST_BYTES = 5_000_000;
export const Path = z.string().min(1).max(4096);

/** Resolves a path that need not exist yet, and refuses one that leads out of the root. */
export async function locate(folder: string, given: string): Promise<Place> {
  if (given.includes("\0")) throw new ToolError("A path cannot hold a NUL character.");
  const root = await realpath(folder);
  const missing: string[] = [];
  let existing = resolve(root, given);
  while (!(await lstat(existing).catch(() => null))) {
    missing.unshift(basename(existing));
    existing = dirname(existing);
  }
  // Writing to a dangling link would create its target, wherever that is.
  const real = await realpath(existing).catch(() => null);
  if (!real) throw new ToolError(`${given} leads through a broken symlink.`);
  const absolute = join(real, ...missing);
  const path = relative(root, absolute);
  if (path.split(sep)[0] === "..") throw new ToolError(`${given} is outside the repository.`);
  return { absolute, path };
}

/** Opening a FIFO would block for ever, so the kind is checked first. */
export async function readText(place: Place): Promise<Buffer> {
  const stats = await stat(place.absolute);
  if (stats.isDirectory()) throw new ToolError(`${place.path || "."} is a folder. Use list_files.`);
  if (!stats.isFile()) throw new ToolError(`${place.path} is not a regular file.`);
  withinLimit(place.path, stats.size);
  return asText(place.path, await readFile(place.absolute));
}

export function withinLimit(path: string, size: number): void {
  if (size > MOST_BYTES) throw new ToolError(`${path} is over the limit of ${MOST_BYTES} bytes.`);
}

export function asText(path: string, bytes: Buffer): Buffer {
  if (bytes.includes(0)) throw new ToolError(`${path} is a binary file.`);
  return bytes;
}

export function excerpt(line: string, around: number, length: number): string {
  if (line.length <= length) return line;
  const start = Math.max(0, Math.min(around, line.length) - length / 2);
  return `${start > 0 ? "…" : ""}${line.slice(start, start + length)}… [line cut, ${line.length} characters]`;
}

/** What follows a result that passed over these files. */
export function leftOutNote([first, ...others]: string[]): string {
  if (!first) return "";
  return `\n[Left out as vendored or generated: ${count(others.length + 1, "file")}, such as ${first}. Name a file or its folder as path to see it.]`;
}

/** Without the BOM and the line ends. */
export function linesOf(bytes: Buffer): string[] {
  const lines = new TextDecoder().decode(bytes).split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Turns what the file system says about a path that the model chose into something it can act on. */
export function onPath<I extends { path: string }>(run: (input: I) => Promise<string>): (input: I) => Promise<string> {
  return (input) =>
    run(input).catch((error: NodeJS.ErrnoException) => {
      const meaning = error.errno && error.code !== "ENOSPC" && getSystemErrorMap().get(error.errno)?.[1];
      throw meaning ? new ToolError(`${input.path}: ${meaning}.`) : error;
    });
}
