import { isDeepStrictEqual } from "node:util";
import { orElse } from "../../domain/errors/or-else.ts";
import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { languageOf } from "../../syntax/languages/index.ts";
import { changedExpectation, difference, linesOnlyIn } from "./side-by-side.ts";

/** Files beside the tests that no test reads. */
const NOT_DATA =
  /(^|\/)(\.[^/]*|readme[^/]*|licen[cs]e[^/]*|requirements[^/]*|[tj]sconfig[^/]*|go\.(mod|sum)|py\.typed)$/i;

export function isData(path: string): boolean {
  return !NOT_DATA.test(path);
}

export function isSnapshot(path: string): boolean {
  return /\.(snap|snapshot|ambr|golden)$/.test(path);
}

const json = (text: string): unknown => orElse(() => JSON.parse(text), undefined);

/** Lists may gain entries and objects keys. An entry of a list is one case, and must stay as it is. */
function isExtension(after: unknown, before: unknown): boolean {
  if (Array.isArray(before) && Array.isArray(after)) {
    const entries = new Set(after.map((entry) => JSON.stringify(entry)));
    return before.every((entry) => entries.has(JSON.stringify(entry)));
  }
  if (!before || !after || typeof before !== "object" || typeof after !== "object")
    return isDeepStrictEqual(after, before);
  return Object.entries(before).every(([key, value]) => isExtension((after as Record<string, unknown>)[key], value));
}

const unescaped = (text: string): string =>
  text.replace(/\\(?:u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|.)/g, (all, short, long) =>
    short || long ? String.fromCodePoint(Number.parseInt(short ?? long, 16)) : all,
  );

/** Code that is compared by its lines, less its comments, its imports and what formatters change. */
function unstyled(code: string): string {
  return code
    .replace(
      /^\s*((\/\/|# |\/\*\*|\* |\*\/|(import|use|from|require(_relative)?) |['"]use strict|.*= require\([^)]*\);?$).*)/gm,
      "",
    )
    .replace(/(["'])((?:\\.|(?!\1).)*)\1|\b(?:var|let|const)\b|[ \t\r;]|,(?=\s*([)\]}]|$))/gm, (_, quote, text) =>
      quote ? `"${unescaped(text)}"` : "",
    );
}

/** A fixture or a snapshot that no longer holds all that it did. `after` is null once it is deleted. */
export function lostData(
  path: string,
  before: string,
  after: string | null,
  former = (text: string): string => text,
): ProofFinding[] {
  // A snapshot is filed under its test's name, which may change.
  const content = (text: string): string =>
    isSnapshot(path) ? text.replace(/^exports\[`.*?`\] = |^\/\/.*/gm, "") : text;
  const isCode = languageOf(path) !== undefined && !/(^|\/)testdata\/|snap|fixture/.test(path);
  const [was = "", is = ""] = [before, after ?? ""].map((text) => (isCode ? former(unstyled(text)) : content(text)));
  if (isCode && was.replaceAll("\n", "") === is.replaceAll("\n", "")) return [];
  // What is appended to a file whose last line has no end lands on that line.
  const isAppended = is.startsWith(was.trimEnd()) && is.trimEnd().includes("\n", was.trimEnd().length);
  const gone = isAppended ? [] : linesOnlyIn(was, is);
  const parsed = json(was);
  if (parsed === undefined ? gone.length === 0 : isExtension(json(is), parsed)) return [];
  const message = `${path}, which the tests may read, ${after === null ? "is gone" : "no longer holds all that it did"}.`;
  return [changedExpectation(path, message, difference(before, after ?? ""))];
}
