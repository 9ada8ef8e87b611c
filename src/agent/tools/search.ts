import type { LeftOut } from "../../conventions/left-out.ts";
import { records } from "../../workspace/git/git.ts";
import { ToolError } from "../tool.ts";
import { excerpt, leftOutNote, linesOf } from "./files.ts";
import type { Source } from "./sources.ts";

const MOST_MATCHES = 100;
const LINE_CHARACTERS = 240;
/** So few matches come with the lines around them, which spares a read. */
const FEW = { matches: 6, context: 2 };
/** Enough to tell a generated or minified file by. */
const SAMPLE_BYTES = 20_000;

interface Match {
  path: string;
  line: number;
  column: number;
}

/** Git first names the files that match, so that nothing left out can crowd the lines of the others. */
export async function search(
  source: Source,
  start: string,
  { pattern, ignoreCase }: { pattern: string; ignoreCase: boolean },
  leftOut: LeftOut,
): Promise<string> {
  if (pattern.includes("\0")) throw new ToolError("A pattern cannot hold a NUL character.");
  const flags = ["-z", "-I", "-P", ...(ignoreCase ? ["-i"] : []), "-e", `(*ANYCRLF)${pattern}`];
  const unprefixed = (name: string): string => name.slice(source.prefix.length);
  const names = records(await source.grep(["-l", ...flags], [start])).map(unprefixed);

  let { texts, skipped } = await readSome(source, start, names, leftOut);
  // Whoever names a place that holds nothing else wants to see into it.
  if (start && texts.size === 0) ({ texts, skipped } = await readSome(source, start, names, () => false));
  const output = texts.size > 0 ? await source.grep(["-n", "--column", ...flags], [...texts.keys()]) : "";
  const matches: Match[] = [];
  for (const [, name = "", line, column] of output.matchAll(/([^\0]+)\0(\d+)\0(\d+)\0[^\n]*\n/gy))
    if (matches.push({ path: unprefixed(name), line: Number(line), column: Number(column) }) > MOST_MATCHES) break;

  const rows = rowsOf(matches.slice(0, MOST_MATCHES), texts);
  if (matches.length > MOST_MATCHES)
    rows.push(`[Only the first ${MOST_MATCHES} matches are shown. Narrow the pattern or the path.]`);
  return (rows.join("\n") || "No matches.") + leftOutNote(skipped);
}

/** The lines of as many of the files as a result can show. */
async function readSome(
  source: Source,
  start: string,
  paths: string[],
  leftOut: LeftOut,
): Promise<{ texts: Map<string, string[]>; skipped: string[] }> {
  const texts = new Map<string, string[]>();
  const skipped: string[] = [];
  for (const path of paths) {
    if (texts.size > MOST_MATCHES) break;
    const unread = (error: unknown): null | Promise<never> => (path === start ? Promise.reject(error) : null);
    const bytes = leftOut(path) ? null : await source.read(path).catch(unread);
    if (bytes && !leftOut(path, bytes.toString("utf8", 0, SAMPLE_BYTES))) texts.set(path, linesOf(bytes));
    else skipped.push(path);
  }
  return { texts, skipped };
}

function rowsOf(matches: Match[], texts: Map<string, string[]>): string[] {
  const context = matches.length <= FEW.matches ? FEW.context : 0;
  const rows = new Map<string, string>();
  for (const { path, line, column } of matches) {
    const lines = texts.get(path) ?? [];
    for (let at = Math.max(1, line - context); at <= Math.min(lines.length, line + context); at++) {
      const key = `${path}:${at}`;
      const text = excerpt(lines[at - 1] ?? "", at === line ? column : 0, LINE_CHARACTERS);
      const isApart = at < line && rows.size > 0 && !rows.has(key) && !rows.has(`${path}:${at - 1}`);
      if (isApart) rows.set(`before ${key}`, "--");
      if (at === line) rows.set(key, `${key}:${text}`);
      else if (!rows.has(key)) rows.set(key, `${at}\t${text}`);
    }
  }
  return [...rows.values()];
}
