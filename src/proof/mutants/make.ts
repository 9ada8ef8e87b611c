import type { Node, SourceFile } from "../../syntax/node.ts";
import { argumentsOf, chain, functionName, is } from "../../syntax/shapes.ts";
import type { Hunk, SourceEdit } from "../source.ts";
import { editsOf, REMOVAL_RANK, RESULT_RANK } from "./edits.ts";

/** The head with one changed line broken. */
export interface Mutant {
  file: SourceFile;
  path: string;
  line: number;
  /** The outermost function around it, or "" outside any. */
  owner: string;
  rank: number;
  start: number;
  end: number;
  text: string;
  /** The line, and what became of it, for a reader. */
  before: string;
  after: string;
  /** It puts back all that changed in its file. */
  isWhole?: boolean;
}

/** Code whose breaking says nothing about the tests: imports, types, logging and the text of directives. */
function isLeftAlone(node: Node): boolean {
  if (is.declarative(node) || is.docstring(node) || is.inlineTest(node) || node.field === "source") return true;
  if (node.type === "expression_statement" && /^(__all__|["']use )/.test(node.text)) return true;
  const call = node.type === "expression_statement" ? node.parts[0] : node;
  if (!call || !is.call(call)) return false;
  const name = chain(call).join(".");
  // `require` with a condition is a check, and no import.
  if (name === "require")
    return argumentsOf(call)
      .slice(0, 1)
      .some((one) => is.string(one));
  return /^((\w+\.|\$this\.|[$@_])?(log|logger|logging)\.\w+|console\.(debug|trace))$/.test(name);
}

function ownerOf(node: Node): string {
  let owner = "";
  for (let fn = node.above(is.function); fn; fn = fn.above(is.function))
    owner = functionName(fn) || owner || "(anonymous)";
  return owner;
}

export function functionsIn(file: SourceFile | null): Node[] {
  return file?.root.find(is.function) ?? [];
}

/** Above this many new lines, a file is not put back whole: that would say too little of each. */
const SMALL = 4;

/** The tokens that mean something at run time, on these lines. */
function tokensOn(file: SourceFile | null, first: number, count: number): Node[] {
  const visit = (node: Node): Node[] => {
    if (node.endLine < first || node.line >= first + count || is.docstring(node) || is.typing(node)) return [];
    return node.children.length === 0 || is.string(node) ? [node] : node.children.flatMap(visit);
  };
  return file && count > 0 ? visit(file.root).filter(({ text }) => text.trim()) : [];
}

/** The lines of a hunk put back as they were, unless they differ only in comments and types. */
function putBack({ path, before, after }: SourceEdit, hunk: Hunk, starts: number[], owner: string): Mutant[] {
  const { oldStart, oldCount, start, count } = hunk;
  const [olds, news] = [tokensOn(before, oldStart, oldCount), tokensOn(after, start, count)];
  if (!before || !after || `${olds.map(({ text }) => text)}` === `${news.map(({ text }) => text)}`) return [];
  const [oldLines, lines] = [before.text.split("\n"), after.text.split("\n")];
  const first = count === 0 ? start + 1 : start;
  const removed = oldLines.slice(oldStart - 1, oldStart - 1 + oldCount);
  const span = { start: starts[first - 1] ?? 0, end: starts[first - 1 + count] ?? 0, text: `${removed.join("\n")}\n` };
  const line = Math.max(first, (news[0] ?? tokensOn(after, first, count + 20)[0])?.line ?? first);
  const was = olds[0] ? oldLines[Math.max(oldStart, olds[0].line) - 1]?.trim().slice(0, 200) : "(removed)";
  const shown = { before: news[0] ? `${lines[line - 1]}`.trim() : "", after: `${was} (as it was before the change)` };
  return [{ file: after, path, line, owner, rank: 0, ...span, ...shown }];
}

/** Each hunk inside a function, put back as it was. It is the one mutant of a fix that only removes code. */
function reversals(edit: SourceEdit, starts: number[]): Mutant[] {
  const [olds, news] = [functionsIn(edit.before), functionsIn(edit.after)];
  return edit.hunks.flatMap((hunk) => {
    const { oldStart, oldCount, start, count } = hunk;
    const around = news.find((fn) => fn.line < start + (count === 0 ? 1 : 0) && start + count - 1 <= fn.endLine);
    const was = olds.find((fn) => fn.line < oldStart && oldStart + oldCount - 1 <= fn.endLine);
    if (!around || !was || functionName(around) !== functionName(was)) return [];
    if (tokensOn(edit.before, oldStart, oldCount).length === 0) return [];
    if (around.above(isLeftAlone) || isLeftAlone(around)) return [];
    return putBack(edit, hunk, starts, ownerOf(around.parts[0] ?? around));
  });
}

/** What a file offers by name. A test may need one of these and still ask nothing of it. */
function namesIn(file: SourceFile | null): Set<string> {
  const names = (node: Node): boolean =>
    is.function(node) ||
    is.class(node) ||
    /^(shorthand_property_identifier|export_specifier)$/.test(node.type) ||
    (is.pair(node) && node.type !== "keyword_argument") ||
    (is.assignment(node) && is.member(node.parts[0])) ||
    ((is.declarator(node) || is.assignment(node)) && !node.above(is.function));
  return new Set(
    file?.root
      .find(names)
      .map((node) => (is.function(node) ? functionName(node) : `${node.type} ${(node.parts[0] ?? node).text}`)),
  );
}

/** A small fix that adds no name, undone. Its lines may have no other mutant that changes anything. */
function undoing(edit: SourceEdit, starts: number[]): Mutant[] {
  const { before, after, hunks } = edit;
  const code = hunks.flatMap(({ start, count }) => tokensOn(after, start, count));
  const onlyImports = code.length > 0 && code.every((token) => token.above(isLeftAlone));
  if (!before || !after || onlyImports || new Set(code.map(({ line }) => line)).size > SMALL) return [];
  const known = namesIn(before).add("");
  const parts = hunks.flatMap((hunk) => putBack(edit, hunk, starts, ""));
  const lead = parts.findLast(({ before }) => before) ?? parts[0];
  if (!lead || [...namesIn(after)].some((name) => !known.has(name))) return [];
  const [start, end] = [parts[0]?.start ?? 0, parts.at(-1)?.end ?? 0];
  const text = parts.map((part, at) => part.text + after.text.slice(part.end, parts[at + 1]?.start ?? end)).join("");
  const [token] = tokensOn(after, lead.line, 1);
  return [{ ...lead, owner: token ? ownerOf(token) : "", start, end, text, isWhole: true }];
}

/** The old body of each function that is written on one line, and so has no hunk inside it. */
function oneLineReversals({ path, before, after, added }: SourceEdit, lines: string[]): Mutant[] {
  const isOneLine = (fn: Node): boolean => fn.line === fn.endLine && !fn.above(is.function) && functionName(fn) !== "";
  const signature = (fn: Node): string => `${functionName(fn)} ${(fn.get("parameters") ?? fn.get("parameter"))?.text}`;
  const olds = new Map<string, string | undefined>();
  for (const fn of functionsIn(before).filter(isOneLine))
    olds.set(signature(fn), olds.has(signature(fn)) ? undefined : fn.get("body")?.text);
  return functionsIn(after)
    .filter((fn) => added.has(fn.line) && isOneLine(fn) && !fn.above(isLeftAlone))
    .flatMap((fn) => {
      const [body, text] = [fn.get("body"), olds.get(signature(fn))];
      if (!body || !text || text === body.text) return [];
      const span = { start: body.start, end: body.end, text };
      const shown = {
        before: `${lines[fn.line - 1]}`.trim().slice(0, 200),
        after: `${text.slice(0, 200)} (as it was before the change)`,
      };
      return [{ file: fn.file, path, line: fn.line, owner: functionName(fn), rank: 0, ...span, ...shown }];
    });
}

export function mutantsOf(edit: SourceEdit): Mutant[] {
  const { path, after, added } = edit;
  if (!after) return [];
  const lines = after.text.split("\n");
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  const isChanged = (node: Node): boolean =>
    added.has(node.line) || (node.endLine - node.line < 6 && added.has(node.endLine));
  const broken = after.root
    .find((node) => isChanged(node) && !isLeftAlone(node), isLeftAlone)
    .flatMap(editsOf)
    .map(({ node, text, rank }): Mutant => {
      const [line, offset] = [`${lines[node.line - 1]}`, starts[node.line - 1] ?? 0];
      const shown =
        rank === RESULT_RANK ? "(another value)" : rank === REMOVAL_RANK ? "(removed)" : `${text.split("\n")[0]}`;
      const edited = line.slice(0, node.start - offset) + shown + line.slice(node.end - offset);
      const span = { start: node.start, end: node.end, text };
      const both = { before: line.trim().slice(0, 200), after: edited.trim().slice(0, 200) };
      return { file: after, path, line: node.line, owner: ownerOf(node), rank, ...span, ...both };
    });
  // In a long table on one line, the value that changed must be tried before its neighbours use up the mutants.
  const oldLines = edit.before?.text.split("\n") ?? [];
  const isNewValue = ({ line, start, end }: Mutant): boolean => {
    const hunk = edit.hunks.find((each) => line >= each.start && line < each.start + each.count);
    const old = hunk && oldLines.slice(hunk.oldStart - 1, hunk.oldStart - 1 + hunk.oldCount).join("\n");
    if (!old || !/^[\d.]/.test(after.text[start] ?? "")) return false;
    return !old.split(/[^\w.]+/).includes(after.text.slice(start, end));
  };
  const whole = undoing(edit, starts);
  const parts =
    whole[0] && edit.hunks.length === 1 ? [] : [...reversals(edit, starts), ...oneLineReversals(edit, lines)];
  return [...whole, ...parts, ...broken.map((mutant) => (isNewValue(mutant) ? { ...mutant, rank: 0 } : mutant))];
}

/** The file with the mutant in it. The lines that it replaces stay as a comment, for a test that only reads the source. */
export function mutated(mutant: Mutant): string {
  const { text, language } = mutant.file;
  const [before, after] = [text.slice(0, mutant.start), text.slice(mutant.end)];
  const lineEnd = text.indexOf("\n", mutant.end - 1);
  const original = text
    .slice(before.lastIndexOf("\n") + 1, lineEnd < 0 ? undefined : lineEnd)
    .replace(/[\r\n]+|\*\/|\/\*/g, " ");
  const comment = language.mutants?.lineComment;
  if (comment) return `${before}${mutant.text}${after}\n${comment} ${original}\n`;
  return `${before} /* ${original} */ ${mutant.text}${after}`;
}
