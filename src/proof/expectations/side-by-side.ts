import { distinct } from "../../domain/lists.ts";
import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { digest } from "../../syntax/canonical.ts";
import type { SourceFile } from "../../syntax/node.ts";
import type { Body } from "./bodies.ts";
import type { Check } from "./checks.ts";
import { likeness, wordsIn } from "./renames.ts";
import type { Piece, Unfolded } from "./unfolding/unfold.ts";

type Difference = Pick<ProofFinding, "line" | "before" | "after">;

const MOST_LINES = 8;
const FIX = "Keep the earlier expectation, or have a maintainer approve the change.";

export function changedExpectation(file: string, message: string, more: Partial<ProofFinding> = {}): ProofFinding {
  return { code: "changed-expectation", level: "needs-approval", message, fix: FIX, file, ...more };
}

function excerpt(lines: string[]): string {
  const shown = lines.slice(0, MOST_LINES).map((line) => line.trim().slice(0, 200));
  return [...shown, ...(lines.length > MOST_LINES ? ["…"] : [])].join("\n");
}

/** The items that are left once each of the `others` has taken away one with the same key. */
export function onlyIn<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  const count = (key: string, by: number): number => counts.set(key, (counts.get(key) ?? 0) + by).get(key) ?? 0;
  for (const other of others) count(keyOf(other), 1);
  return items.filter((item) => count(keyOf(item), -1) < 0);
}

const withoutComma = (line: string): string => line.trim().replace(/,$/, "");

/** The lines of one text that the other lacks, whatever their order and indentation. */
export function linesOnlyIn(text: string, other: string): string[] {
  return onlyIn(text.split("\n"), other.split("\n"), withoutComma).filter((line) => line.trim() !== "");
}

/** What a text has lost and gained, and the first line that it has gained. Empty for a binary file. */
export function difference(before: string, after: string): Difference {
  if (before.includes("\0") || after.includes("\0")) return {};
  const added = linesOnlyIn(after, before);
  const line = Math.max(1, after.split("\n").indexOf(`${added[0]}`) + 1);
  return { line, before: excerpt(linesOnlyIn(before, after)), after: excerpt(added) };
}

/** Several comparisons, one below the other, so that each old line stays beside its new one. */
export function stacked(all: Difference[]): Difference {
  const rows = distinct(all.map(({ before = "", after = "" }) => [before.split("\n"), after.split("\n")])).flatMap(
    ([left = [], right = []]) =>
      (left.length > right.length ? left : right).map((_, at) => [left[at] ?? "", right[at] ?? ""]),
  );
  const once = distinct(rows, (row) => row.map(withoutComma).join("\n"));
  const column = (side: number): string => {
    const lines = once.map((row) => `${row[side]}`);
    return lines.some(Boolean) ? excerpt(lines).trimEnd() : "";
  };
  return { line: all[0]?.line, before: column(0), after: column(1) };
}

function piecesOf(check: Check | Unfolded): Piece[] {
  const all =
    "shown" in check ? distinct(check.shown(), ({ node }) => node) : [{ node: check.node, text: check.node.text }];
  const isWithin = (inner: Piece, outer: Piece): boolean =>
    outer !== inner && outer.node.holds(inner.node) && outer.text.includes(inner.text);
  return all.filter((piece) => !piece.isBehind || !all.some((other) => isWithin(piece, other)));
}

/** The lines that a check rests on and its successor does not, and the reverse. */
function compared(old: Check | Unfolded, now: Unfolded | undefined, file: SourceFile): Difference {
  const was = piecesOf(old);
  if (!now)
    return {
      before: excerpt(was.filter(({ isBehind }) => !isBehind).flatMap(({ text }) => text.split("\n"))),
      after: "",
    };
  const plain = (line: string): string => line.replace(/[\s;,]/g, "").replace(/['`]/g, '"');
  const linesOf = (own: Piece[], others: Piece[]): { line?: number; text: string }[] =>
    onlyIn(own, others, ({ text }) => plain(text)).flatMap(({ node, text }) =>
      text.split("\n").map((text, at) => ({ text, line: node.file.path === file.path ? node.line + at : undefined })),
    );
  const [left, right] = [linesOf(was, piecesOf(now)), linesOf(piecesOf(now), was)];
  const only = (own: typeof left, others: typeof left): typeof left =>
    distinct(onlyIn(own, others, ({ text }) => plain(text)).filter(({ text }) => /[\p{L}\p{N}]/u.test(text)));
  const [gone, added] = [only(left, right), only(right, left)];
  const line = added.find((one) => one.line)?.line ?? (now.top.file.path === file.path ? now.top.line : undefined);
  return { line, before: excerpt(gone.map(({ text }) => text)), after: excerpt(added.map(({ text }) => text)) };
}

/** Each lost check beside the new one that is most like it, in its own test or, if that is gone, in any `changed` one. */
export function sideBySide(
  old: Body,
  lost: (Check | Unfolded)[],
  current: Body | undefined,
  changed: Body[],
): Difference {
  const { node } = old.declared;
  // Each row of a long table keeps all the steps before it, which would take minutes to compare.
  const isLong = (old.unfolded?.length ?? 0) > 200;
  const keyOf = (check: Check): string =>
    isLong ? check.claim : digest(check.claim, ...check.keeps, "", ...check.hazards);
  const known = new Set(old.unfolded?.map(keyOf));
  const isNear = ({ declared }: Body): boolean => declared.node.file.path === node.file.path;
  const homes = current ? [current] : changed.filter((body) => isNear(body) || !changed.some(isNear));
  const open = new Map(
    homes
      .flatMap((body) => body.unfolded ?? [])
      .filter((check) => check.isOwed && !known.has(keyOf(check)))
      .map((check) => [check, wordsIn(check.term.hash)]),
  );
  const pairs = lost.slice(0, MOST_LINES).map((check) => {
    const words = wordsIn("term" in check ? check.term.hash : check.node.text);
    const scored = [...open]
      .filter(([{ asserts }]) => asserts === check.asserts)
      .map(([now, own]) => ({ now, score: likeness(words, own) }));
    const best = scored.sort((a, b) => b.score - a.score).find(({ score }) => score > (current ? 0.25 : 0.7))?.now;
    if (best) open.delete(best);
    return compared(check, best, node.file);
  });
  const line = pairs.find((pair) => pair.line)?.line ?? (current?.declared.node ?? node).line;
  const shown = stacked(pairs.filter(({ before, after }) => before || after));
  if (shown.before || shown.after) return { ...shown, line };
  // What is left is a skip, or an import that means something else.
  const [was, now] =
    lost.length > 0 && current ? [node.file, current.declared.node.file] : [node, current?.declared.node];
  return { ...difference(was.text, now?.text ?? ""), line };
}
