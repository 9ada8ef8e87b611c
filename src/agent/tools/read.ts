import { z } from "zod";
import type { LeftOut } from "../../conventions/left-out.ts";
import { groupedBy } from "../../domain/lists.ts";
import { defineTool, type Tool, ToolError } from "../tool.ts";
import { excerpt, leftOutNote, linesOf, onPath, Path } from "./files.ts";
import { search } from "./search.ts";
import { defineRepeatable } from "./several.ts";
import type { Source } from "./sources.ts";

// Every result is paid for again on each later turn.
const PAGE = { lines: 300, characters: 40_000, lineCharacters: 2000 };
const MOST_FILES = 400;
const Start = z.string().max(4096).default("");

export function readTools(source: Source, leftOut: LeftOut = () => false): Tool[] {
  return [
    defineRepeatable({
      name: "read_file",
      description: `Read \`limit\` lines (${PAGE.lines}) from line \`offset\`. All paths are from the repository's root.`,
      input: z.object({ path: Path, offset: z.int().min(0).optional(), limit: z.int().min(1).optional() }),
      run: onPath(async ({ path, offset, limit = PAGE.lines }) =>
        page(linesOf(await source.read(await source.find(path))), offset || 1, limit),
      ),
    }),
    defineTool({
      name: "list_files",
      description: "List the files under a folder, at any depth.",
      input: z.object({ path: Start }),
      run: onPath(async ({ path }) => list(source, await source.find(path), leftOut)),
    }),
    defineTool({
      name: "search",
      description: "Find lines by Perl regex. Skips ignored and generated files, unless path names them.",
      input: z.object({ pattern: z.string().min(1).max(2000), path: Start, ignore_case: z.boolean().default(false) }),
      run: onPath(async ({ pattern, path, ignore_case }) =>
        search(source, await source.find(path), { pattern, ignoreCase: ignore_case }, leftOut),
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

async function list(source: Source, start: string, leftOut: LeftOut): Promise<string> {
  const all = await source.list(start);
  const sides = groupedBy(all, (path) => leftOut(path));
  const kept = sides.get(false);
  // Whoever names a folder that holds nothing else wants to see into it.
  return summary(start, kept ?? all) + leftOutNote((kept && sides.get(true)) ?? []);
}

function summary(start: string, paths: string[]): string {
  if (paths.length <= MOST_FILES) return paths.join("\n") || "No files.";

  // The first few hundred names would hide the rest of the tree.
  const prefix = start ? start.length + 1 : 0;
  const byTop = groupedBy(paths, (path) => path.slice(0, path.indexOf("/", prefix) + 1) || path);
  const rows = [...byTop].map(([top, { length }]) => (top.endsWith("/") ? `${top} (${length} files)` : top));
  const cut = rows.length > MOST_FILES ? `, and only ${MOST_FILES} of ${rows.length} entries are shown` : "";
  const note = `[${paths.length} files, so folders are summed up${cut}. List one of them, or use search.]`;
  return [...rows.slice(0, MOST_FILES), note].join("\n");
}
