import type { Suggestion } from "../domain/feedback.ts";
import { hashOf } from "./hash.ts";

/** Why a suggestion was not placed. With `already-there` the file reads as it asks. */
export type Unplaced = "no-file" | "already-there" | "changed" | "ambiguous" | "overlaps";

/** Stands before a file's first line and after its last, and equals no line. */
const EDGE = "\n";
const CONTEXT_SIZES = [3, 6, 12, 24];
const BOM = "\ufeff";

/** A suggestion for the lines from `first` to `last` of a file that read `text` at its commit. Null if it has no such lines. */
export function suggestionOn(
  text: string,
  { first, last, ...given }: Pick<Suggestion, "path" | "commit" | "newLines"> & { first: number; last: number },
): Suggestion | null {
  const lines = linesOf(text);
  if (first < 1 || last < first || last > lines.length) return null;
  const oldLines = lines.slice(first - 1, last);
  const edged = [EDGE, ...lines, EDGE];
  const context = CONTEXT_SIZES.map((size) => ({
    above: edged.slice(Math.max(0, first - size), first),
    below: edged.slice(last + 1, last + 1 + size),
  })).find((around) => placesOf(lines, oldLines, around).length === 1);
  return { ...given, fileHash: hashOf(lines), line: first, oldLines, context };
}

/**
 * Applies the suggestions for one file to its present text, which is null if it is gone. `unplaced` has the reason for
 * each that was left out, by its index. The file keeps its BOM, its line ends, and its final newline or the lack of one.
 */
export function placeSuggestions(
  text: string | null,
  suggestions: Suggestion[],
): { text: string | null; unplaced: Map<number, Unplaced> } {
  if (text === null) return { text, unplaced: new Map(suggestions.map((_, index) => [index, "no-file"])) };
  const lines = linesOf(text);
  const unplaced = new Map<number, Unplaced>();
  const found = suggestions.flatMap((suggestion, index) => {
    const start = locate(lines, suggestion);
    if (typeof start !== "string") return { index, start, end: start + suggestion.oldLines.length, ...suggestion };
    unplaced.set(index, start);
    return [];
  });
  // Two that differ over a line are a choice, which is not for code to make. Two that are the same are one.
  const edits = new Map<number, Edit>();
  for (const edit of found) {
    const clashes = (other: Edit): boolean =>
      other.start < edit.end &&
      edit.start < other.end &&
      !(other.start === edit.start && other.end === edit.end && isSame(other.newLines, edit.newLines));
    if (found.some(clashes)) unplaced.set(edit.index, "overlaps");
    else edits.set(edit.start, edit);
  }
  return { text: edited(text, [...edits.values()]), unplaced };
}

/** Whether the lines that it would replace still stand in their place. */
export function isOutstanding(text: string, suggestion: Suggestion): boolean {
  return typeof locate(linesOf(text), suggestion) === "number";
}

/** Whether an edit has brought back the lines that it replaced, though it may have changed those around them too. */
export function isUndone(before: string, after: string, suggestion: Suggestion): boolean {
  if (isOutstanding(after, suggestion)) return !isOutstanding(before, suggestion);
  const { oldLines, newLines } = suggestion;
  const times = (text: string, wanted: string[]): number =>
    placesOf(linesOf(text), wanted, { above: [], below: [] }).length;
  if (newLines.length === 0) return times(after, oldLines) > times(before, oldLines);
  return times(after, oldLines) > 0 && times(after, newLines) < times(before, newLines);
}

interface Edit {
  start: number;
  end: number;
  newLines: string[];
}

/** The index of its first line now. In a file that has changed, its neighbours must have moved with it. */
function locate(lines: string[], { fileHash, line, oldLines, newLines, context }: Suggestion): number | Unplaced {
  if (isSame(oldLines, newLines)) return "already-there";
  if (hashOf(lines) === fileHash) return line - 1;
  if (!context) return "ambiguous";
  const [place, another] = placesOf(lines, oldLines, context);
  const applied = placesOf(lines, newLines, context).length;
  if (place === undefined) return applied === 1 ? "already-there" : "changed";
  return another === undefined && applied === 0 ? place : "ambiguous";
}

function placesOf(lines: string[], wanted: string[], { above, below }: NonNullable<Suggestion["context"]>): number[] {
  const edged = [EDGE, ...lines, EDGE];
  const window = [...above, ...wanted, ...below];
  return edged.flatMap((_, at) =>
    window.every((line, offset) => edged[at + offset] === line) ? at + above.length - 1 : [],
  );
}

function edited(text: string, edits: Edit[]): string {
  const bom = text.startsWith(BOM) ? BOM : "";
  const body = text.slice(bom.length);
  const usualEnd = /\r?\n/.exec(body)?.[0] ?? "\n";
  const isOpenEnded = body !== "" && !body.endsWith("\n");
  let lines: string[] = (isOpenEnded ? body + usualEnd : body).match(/[^\n]*\n/g) ?? [];
  for (const { start, end, newLines } of edits.toSorted((a, b) => b.start - a.start)) {
    const lineEnd = lines[start]?.endsWith("\r\n") ? "\r\n" : "\n";
    lines = [...lines.slice(0, start), ...newLines.map((line) => line + lineEnd), ...lines.slice(end)];
  }
  return bom + (isOpenEnded ? lines.join("").replace(/\r?\n$/, "") : lines.join(""));
}

function linesOf(text: string): string[] {
  const lines = text.replace(/^\ufeff/, "").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

function isSame(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((line, index) => line === b[index]);
}
