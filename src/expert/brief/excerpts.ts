import type { Task } from "../../domain/outputs/plan.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { Section } from "./brief.ts";

const EXCERPT_CHARS = 16_000;
const CHANGELOG = /(^|\/)(change(log|s)|history|news)(\.\w+)?$/i;
const IMPORT = /^((import|use|using|#include|require(_relative)?) |from \S+ import |\S.*\brequire\()/;
/** One line that is cited is as a rule where something begins. */
const SHOWN = { before: 8, afterRange: 8, afterLine: 30, longestRange: 100, ofEachEnd: 20 };
/** With the cache, a turn to read more costs about as much as this many characters that were not needed. */
const SMALL_FILE_CHARS = 3_000;

export function citedBy(tasks: Task[]): string {
  return tasks.flatMap(({ description, context, conventions }) => [description, context, ...conventions]).join("\n");
}

/** The files of which the text names a range of lines, which its writer has so found worth reading. */
export function filesCited(text: string): string[] {
  return text.split(/[\s`'"(),]+/).flatMap((word) => /^(\w[^:]*):\d+[-–]\d/.exec(word)?.[1] ?? []);
}

/**
 * Numbered text of the files that fit or, given `citing`, of the small ones. Of any other, the parts that `citing` names,
 * or else how it begins and ends.
 */
export async function excerpts(
  repository: Repository,
  treeish: string,
  paths: string[],
  citing?: string,
): Promise<Section> {
  const parts: string[] = [];
  let room = EXCERPT_CHARS;
  for (const path of new Set(paths)) {
    const text = await repository.read(treeish, path);
    if (text === null || text.includes("\0")) continue;
    const part = excerptOf(path, text, citing, room);
    room -= part.length;
    parts.push(part);
  }
  return ["files", parts.join("\n\n")];
}

export function excerptOf(path: string, text: string, citing: string | undefined, room: number): string {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  const { ofEachEnd } = SHOWN;
  // A changelog is edited at its top, however long it is.
  const isLog = CHANGELOG.test(path) && lines.length > 2 * ofEachEnd;
  if (text.length <= Math.min(room, citing === undefined ? room : SMALL_FILE_CHARS) && !isLog)
    return `== ${path}\n${lines.map((line, index) => `${index + 1}\t${line}`).join("\n")}`;
  const ranges = rangesOf(path, citing ?? "");
  const ends = ranges.length > 0 ? [] : [[Math.max(1, lines.length - ofEachEnd), lines.length]];
  const opening = importsIn(lines) ?? [1, ranges.length > 0 ? SHOWN.before : ofEachEnd];
  const cited = isLog ? [[1, ofEachEnd]] : [...ranges, ...ends, opening];
  const shown = new Map<number, string>();
  // Half, so that the next file gets some too.
  let left = room / 2;
  for (const [first = 1, last] of cited) {
    const window = lines.slice(first - 1, last);
    const fresh = window.filter((_, index) => !shown.has(first + index)).join("\n").length;
    if (fresh > left) continue;
    left -= fresh;
    for (const [index, line] of window.entries()) shown.set(first + index, line);
  }
  const numbered = [...shown].sort(([a], [b]) => a - b).map(([number, line]) => `\n${number}\t${line}`);
  return `== ${path} (${lines.length} lines, ${shown.size > 0 ? "partly" : "not"} shown)${numbered.join("")}`;
}

/** The lines that hold a file's imports, to which an edit often adds. What comes before is as a rule a licence. */
function importsIn(lines: string[]): number[] | undefined {
  const first = lines.findIndex((line) => IMPORT.test(line));
  if (first < 0) return undefined;
  const block = lines.slice(first, first + SHOWN.ofEachEnd);
  const after = block.findIndex((line) => !IMPORT.test(line) && !/^([\s)}]|$)/.test(line));
  return [first + 1, first + block.slice(0, after < 0 ? undefined : after).findLastIndex(Boolean) + 1];
}

/** The lines to show for each `path:12` or `path:12-30` in the text. */
function rangesOf(path: string, text: string): number[][] {
  return text
    .split(`${path}:`)
    .slice(1)
    .flatMap((rest) => {
      const [from = 0, to] = /^(\d+)(?:[-–](\d+))?/.exec(rest)?.slice(1).map(Number) ?? [];
      const last = to ? Math.min(to, from + SHOWN.longestRange) + SHOWN.afterRange : from + SHOWN.afterLine;
      return from ? [[Math.max(1, from - SHOWN.before), last]] : [];
    });
}
