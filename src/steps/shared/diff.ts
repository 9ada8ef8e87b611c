import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../../agent/tool.ts";
import type { Repository } from "../../workspace/git/repository.ts";

export interface FileDiff {
  path: string;
  /** The hunks, with each line's number in the new file in the margin. */
  text: string;
  /** The line ranges that the hunks span. Null for a file that is gone or has no text, where any line will do. */
  spans: [first: number, last: number][] | null;
  rows: Row[];
}

/** A line of a diff, with its sign, and its number in the new file if it is there. */
export interface Row {
  text: string;
  line?: number;
}

/** Reads the unified diff of one file. */
export function readFileDiff(path: string, diff: string): FileDiff {
  const spans: [number, number][] = [];
  const lines: string[] = [];
  const rows: Row[] = [];
  let number = 0;
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      number = Number(hunk[1]);
      spans.push([number, number + Number(hunk[2] ?? 1) - 1]);
      lines.push(line);
    } else if (spans.length > 0 || /^(new|deleted|old) |^Binary /.test(line)) {
      const row = { text: line, line: spans.length === 0 || /^[-\\]/.test(line) ? undefined : number++ };
      rows.push(row);
      lines.push(spans.length > 0 ? `${row.line ?? ""}\t${line}` : line);
    }
  }
  const hasLines = spans.some(([first, last]) => last >= first);
  return { path, text: [`== ${path}`, ...lines].join("\n"), spans: hasLines ? spans : null, rows };
}

export async function readDiffs(
  repository: Repository,
  from: string,
  to: string,
  paths: Iterable<string>,
  context?: number,
): Promise<FileDiff[]> {
  const diffs: FileDiff[] = [];
  for (const path of paths) diffs.push(readFileDiff(path, await repository.diff(from, to, { paths: [path], context })));
  return diffs;
}

const BRIEF_CHARS = 60_000;
const PART_CHARS = 30_000;

export function fitDiffs(
  diffs: Pick<FileDiff, "path" | "text">[],
  leftOut: (path: string) => boolean = () => false,
): string {
  let room = BRIEF_CHARS;
  const parts = diffs.map(({ path, text }) => {
    if (leftOut(path)) return `== ${path} (vendored or generated; use read_diff if it matters)`;
    if (text.length > room) return `== ${path} (too long to show here; use read_diff)`;
    room -= text.length;
    return text;
  });
  return parts.join("\n\n");
}

export function diffTool(diffs: FileDiff[]): Tool {
  return defineTool({
    name: "read_diff",
    description: "Read the diff of a file that the brief does not show.",
    input: z.object({ path: z.string(), part: z.number().int().min(1).default(1) }),
    async run({ path, part }) {
      const text = diffs.find((diff) => diff.path === path)?.text;
      if (!text) throw new ToolError(`${path} is not in the change.`);
      return `${text.slice((part - 1) * PART_CHARS, part * PART_CHARS)}\n(part ${part} of ${Math.ceil(text.length / PART_CHARS)})`;
    },
  });
}
