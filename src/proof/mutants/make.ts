import type { Node, SourceFile } from "../../syntax/node.ts";
import { argumentsOf, chain, functionName, is } from "../../syntax/shapes.ts";
import type { SourceEdit } from "../source.ts";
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

/** Each hunk inside a function, put back as it was. It is the one mutant of a fix that only removes code. */
function reversals({ path, before, after, hunks }: SourceEdit, lines: string[], starts: number[]): Mutant[] {
  const [olds, news] = [functionsIn(before), functionsIn(after)];
  const oldLines = before?.text.split("\n") ?? [];
  const oldCode = new Set(before?.root.find(({ parts }) => parts.length === 0, is.docstring).map(({ line }) => line));
  return hunks.flatMap(({ oldStart, oldCount, start, count }) => {
    const around = news.find((fn) => fn.line < start + (count === 0 ? 1 : 0) && start + count - 1 <= fn.endLine);
    const was = olds.find((fn) => fn.line < oldStart && oldStart + oldCount - 1 <= fn.endLine);
    const removed = oldLines.slice(oldStart - 1, oldStart - 1 + oldCount);
    if (!around || !was || functionName(around) !== functionName(was)) return [];
    if (!removed.some((_, index) => oldCode.has(oldStart + index))) return [];
    if (around.above(isLeftAlone) || isLeftAlone(around)) return [];
    const first = count === 0 ? start + 1 : start;
    const span = {
      start: starts[first - 1] ?? 0,
      end: starts[first - 1 + count] ?? 0,
      text: `${removed.join("\n")}\n`,
    };
    const shown = {
      before: count === 0 ? "" : `${lines[first - 1]}`.trim(),
      after: `${removed[0]?.trim()} (as it was before the change)`,
    };
    const owner = ownerOf(around.parts[0] ?? around);
    return [{ file: around.file, path, line: first, owner, rank: 0, ...span, ...shown }];
  });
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
  return [
    ...reversals(edit, lines, starts),
    ...oneLineReversals(edit, lines),
    ...broken.map((mutant) => (isNewValue(mutant) ? { ...mutant, rank: 0 } : mutant)),
  ];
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
