import type { Task } from "../../domain/outputs/plan.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { Section } from "./brief.ts";

const EXCERPT_CHARS = 16_000;
const CHANGELOG = /(^|\/)(change(log|s)|history|news)(\.\w+)?$/i;
const AROUND = 20;
const LONGEST_RANGE = 100;

/** Numbered text of the files that fit. Of a larger one, the parts that `tasks` cite, or else how it begins and ends. */
export async function excerpts(
  repository: Repository,
  treeish: string,
  paths: string[],
  tasks: Pick<Task, "description" | "context" | "conventions">[] = [],
): Promise<Section> {
  const citing = tasks
    .flatMap(({ description, context, conventions }) => [description, context, ...conventions])
    .join("\n");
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

export function excerptOf(path: string, text: string, citing: string, room: number): string {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  // A changelog is edited at its top, however long it is.
  const isLog = CHANGELOG.test(path) && lines.length > 2 * AROUND;
  if (text.length <= room && !isLog)
    return `== ${path}\n${lines.map((line, index) => `${index + 1}\t${line}`).join("\n")}`;
  const ranges = rangesOf(path, citing);
  const ends = [[1], [Math.max(1, lines.length - AROUND)]];
  const cited = isLog ? [[1, 5]] : ranges.length > 0 ? ranges : ends;
  const shown = new Map<number, string>();
  // Half, so that the next file gets some too.
  let left = room / 2;
  for (const [from = 1, to = from] of cited) {
    const first = Math.max(1, from - AROUND);
    const window = lines.slice(first - 1, Math.min(to, from + LONGEST_RANGE) + AROUND);
    const fresh = window.filter((_, index) => !shown.has(first + index)).join("\n").length;
    if (fresh > left) continue;
    left -= fresh;
    for (const [index, line] of window.entries()) shown.set(first + index, line);
  }
  const numbered = [...shown].sort(([a], [b]) => a - b).map(([number, line]) => `\n${number}\t${line}`);
  return `== ${path} (${lines.length} lines, ${shown.size > 0 ? "partly" : "not"} shown)${numbered.join("")}`;
}

/** Each `path:12` or `path:12-30` in the text. */
function rangesOf(path: string, text: string): number[][] {
  return text
    .split(`${path}:`)
    .slice(1)
    .flatMap((rest) => {
      const [, from, to = from] = /^(\d+)(?:[-–](\d+))?/.exec(rest) ?? [];
      return from ? [[Number(from), Number(to)]] : [];
    });
}
