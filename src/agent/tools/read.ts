import { z } from "zod";
import type { LeftOut } from "../../conventions/left-out.ts";
import { groupedBy } from "../../domain/lists.ts";
import { count } from "../../text/wording.ts";
import { defineTool, type Tool, ToolError } from "../tool.ts";
import { linesOf, locate, onPath, Path, type Place, readText } from "./files.ts";
import { guarded } from "./guard.ts";
import { type Entry, walk } from "./walk.ts";

// Every result is paid for again on each later turn.
const PAGE = { lines: 1000, characters: 40_000, lineCharacters: 2000 };
const MOST_FILES = 400;
const SEARCH = { matches: 100, lineCharacters: 240, milliseconds: 20_000 };
/** Enough to tell a generated or minified file by. */
const SAMPLE_BYTES = 20_000;
const SKIPS = "Skips .git and ignored, vendored and generated files, unless path names them.";

export function readTools(root: string, leftOut: LeftOut = () => false): Tool[] {
  return [
    defineTool({
      name: "read_file",
      description: "Read a text file, with line numbers. Paths in all tools are relative to the repository's root.",
      input: z.object({
        path: Path,
        offset: z.number().int().min(0).default(1).describe("First line"),
        limit: z.number().int().min(1).default(PAGE.lines).describe("Number of lines"),
      }),
      run: onPath(async ({ path, offset, limit }) =>
        page(linesOf(await readText(await locate(root, path))), Math.max(offset, 1), limit),
      ),
    }),
    defineTool({
      name: "list_files",
      description: `List the files under a folder, at any depth. ${SKIPS}`,
      input: z.object({ path: z.string().max(4096).default(".") }),
      run: onPath(async ({ path }) => list(await locate(root, path), leftOut)),
    }),
    defineTool({
      name: "search",
      description: `Find lines that match a JavaScript regular expression, as path:line:text. ${SKIPS}`,
      input: z.object({
        pattern: z.string().min(1).max(2000),
        path: z.string().max(4096).default(".").describe("A folder or file"),
        ignore_case: z.boolean().default(false),
      }),
      run: onPath(async ({ pattern, path, ignore_case }) =>
        search(await locate(root, path), compile(pattern, ignore_case ? "i" : ""), leftOut),
      ),
    }),
  ];
}

function page(lines: string[], offset: number, limit: number): string {
  if (lines.length === 0) return "(empty file)";
  if (offset > lines.length) throw new ToolError(`The file ends at line ${lines.length}.`);
  const shown: string[] = [];
  let characters = 0;
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    const numbered = `${offset + shown.length}\t${excerpt(line, 0, PAGE.lineCharacters)}`;
    characters += numbered.length + 1;
    if (characters > PAGE.characters) break;
    shown.push(numbered);
  }
  const next = offset + shown.length;
  if (next <= lines.length)
    shown.push(`[Lines ${offset}-${next - 1} of ${lines.length}. Continue with offset ${next}.]`);
  return shown.join("\n");
}

function excerpt(line: string, around: number, length: number): string {
  if (line.length <= length) return line;
  const start = Math.max(0, around - length / 2);
  return `${start > 0 ? "…" : ""}${line.slice(start, start + length)}… [line cut, ${line.length} characters]`;
}

/** What follows a result that passed over these files. */
function leftOutNote([first, ...others]: string[]): string {
  if (!first) return "";
  return `\n[Left out as vendored or generated: ${count(others.length + 1, "file")}, such as ${first}. Name a file or its folder as path to see it.]`;
}

async function list(start: Place, leftOut: LeftOut): Promise<string> {
  const all: Entry[] = [];
  for await (const entry of walk(start)) all.push(entry);
  const sides = groupedBy(all, ({ path }) => leftOut(path));
  const kept = sides.get(false);
  const names = (kept ?? all).map(({ path, link }) => (link ? `${path} (symlink)` : path));
  // Whoever names a folder that holds nothing else wants to see into it.
  return summary(start, names) + leftOutNote((kept && sides.get(true)?.map(({ path }) => path)) ?? []);
}

function summary(start: Place, paths: string[]): string {
  if (paths.length <= MOST_FILES) return paths.join("\n") || "No files.";

  // The first few hundred names would hide the rest of the tree.
  const prefix = start.path ? start.path.length + 1 : 0;
  const byTop = groupedBy(paths, (path) => path.slice(0, path.indexOf("/", prefix) + 1) || path);
  const rows = [...byTop].map(([top, { length }]) => (top.endsWith("/") ? `${top} (${length} files)` : top));
  const cut = rows.length > MOST_FILES ? `, and only ${MOST_FILES} of ${rows.length} entries are shown` : "";
  const note = `[${paths.length} files, so folders are summed up${cut}. List one of them, or use search.]`;
  return [...rows.slice(0, MOST_FILES), note].join("\n");
}

function compile(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch (error) {
    throw new ToolError(`${(error as Error).message}. Escape characters that are meant literally.`);
  }
}

async function search(start: Place, regex: RegExp, leftOut: LeftOut): Promise<string> {
  const deadline = Date.now() + SEARCH.milliseconds;
  const found: string[] = [];
  const skipped: string[] = [];
  let searched = 0;
  const stopped = (why: string): string =>
    [...found.slice(0, SEARCH.matches), `[${why} Narrow the pattern or the path.]`].join("\n") + leftOutNote(skipped);

  for await (const file of walk(start)) {
    if (file.link) continue;
    if (leftOut(file.path)) {
      skipped.push(file.path);
      continue;
    }
    const bytes = file.path === start.path ? await readText(file) : await readText(file).catch(() => null);
    if (!bytes) continue;
    if (leftOut(file.path, bytes.toString("utf8", 0, SAMPLE_BYTES))) {
      skipped.push(file.path);
      continue;
    }
    searched++;
    const lines = linesOf(bytes);
    guarded(() => {
      for (const [index, line] of lines.entries()) {
        const at = line.search(regex);
        if (at >= 0) found.push(`${file.path}:${index + 1}:${excerpt(line, at, SEARCH.lineCharacters)}`);
        if (found.length > SEARCH.matches) break;
      }
    }, `The pattern takes too long on ${file.path}. Use a simpler one, without nested repetition or a leading .*`);
    if (found.length > SEARCH.matches) return stopped(`Only the first ${SEARCH.matches} matches are shown.`);
    if (Date.now() > deadline) return stopped(`The search ran out of time at ${file.path}.`);
  }
  if (searched === 0 && skipped.length > 0) return search(start, regex, () => false);
  return (found.join("\n") || "No matches.") + leftOutNote(skipped);
}
