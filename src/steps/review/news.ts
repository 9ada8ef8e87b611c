import diff from "fast-diff";
import { hashOf } from "../../pipeline/hash.ts";
import type { FileDiff, Row } from "../shared/diff.ts";

// What is new in a change since it was last reviewed. Diffs are compared, and not commits: what a merge or a rebase
// brings is in neither, and a force-push can take the reviewed commit away. Only hashes are kept, since that push may
// have been to remove a secret.

/** For a whole review. A file that no longer fits has one hash for all its edits. */
const MOST_ROWS = 5_000;
const CONTEXT = 3;
const WHOLE = "=";

/** How a file's diff differs from the one that was read. */
export interface Comparison {
  /** The rows around what is new. Empty if nothing is. */
  news: string;
  /** By the index of each earlier row: the line where it now stands, or nearest to where it stood. */
  places: { line?: number; isKept: boolean }[];
}

const isEdit = (text: string): boolean => !text.startsWith(" ");
const markOf = ({ text }: Row): string => `${isEdit(text) ? "+" : " "}${hashOf(text)}`;
const wholeMark = (rows: Row[]): string => WHOLE + hashOf(rows.map(({ text }) => text).filter(isEdit));

/** What a later review needs of the diffs: for each, a mark for each row. */
export function marksOf(diffs: FileDiff[]): { path: string; marks: string[] }[] {
  let room = MOST_ROWS;
  return diffs
    .toSorted((a, b) => a.rows.length - b.rows.length)
    .map(({ path, rows }) => {
      room -= rows.length;
      return { path, marks: room < 0 ? [wholeMark(rows)] : rows.map(markOf) };
    });
}

export function compare(marks: string[], { path, text, rows }: FileDiff): Comparison {
  if (marks.length === 0 || marks[0]?.startsWith(WHOLE))
    return { news: marks[0] === wholeMark(rows) ? "" : text, places: [] };
  // The library compares characters, so each mark becomes one.
  const codes = new Map(marks.map((mark, index) => [mark, String.fromCharCode(index + 1)]));
  const encoded = (all: string[]): string => all.map((mark) => codes.get(mark) ?? "\0").join("");
  const places: Comparison["places"] = [];
  const fresh = new Set<number>();
  /** How many edits have gone from above each row. */
  const gone = new Map<number, number>();
  let now = 0;
  for (const [kind, run] of diff(encoded(marks), encoded(rows.map(markOf)))) {
    for (let left = run.length; left > 0; left--) {
      if (kind === diff.DELETE && isEdit(`${marks[places.length]}`)) gone.set(now, (gone.get(now) ?? 0) + 1);
      // An edit that has another line above it has been moved.
      if (kind === diff.INSERT) fresh.add(isEdit(`${rows[now]?.text}`) ? now : now + 1);
      if (kind !== diff.INSERT) places.push({ line: (rows[now] ?? rows.at(-1))?.line, isKept: kind === diff.EQUAL });
      if (kind !== diff.DELETE) now++;
    }
  }
  const isNew = (index: number): boolean => fresh.has(index) && isEdit(rows[index]?.text ?? " ");
  const isNear = (index: number): boolean =>
    Array.from({ length: 2 * CONTEXT + 1 }, (_, step) => index - CONTEXT + step).some(
      (at) => isNew(at) || gone.has(at),
    );
  const shown = [...rows, undefined].flatMap((row, index) => [
    ...(gone.has(index) ? [`*\t(lines of the reviewed diff that are no longer here: ${gone.get(index)})`] : []),
    ...(row && isNear(index) ? [`${row.line ?? ""}${isNew(index) ? "*" : ""}\t${row.text}`] : []),
    ...(row && !isNear(index) && isNear(index - 1) ? ["…"] : []),
  ]);
  const hasNews = gone.size > 0 || [...fresh].some(isNew);
  return { news: hasNews ? [`== ${path}`, ...shown].join("\n") : "", places };
}
