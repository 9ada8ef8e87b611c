import type { Node, SourceFile } from "../../syntax/node.ts";
import { originOf } from "../../syntax/origin.ts";
import { lookUp, rootOf } from "../../syntax/scope.ts";
import {
  argumentsOf,
  bare,
  chain,
  functionName,
  isCall,
  isClass,
  isFunction,
  isString,
  marksOf,
  piecesOf,
} from "../../syntax/shapes.ts";

/** Stands in a name for a piece that is made at run time, as in a table or a loop. */
export const HOLE = "\0";

/** A test as it is written. */
export interface Declared {
  names: string[];
  /** The call or the definition. */
  node: Node;
  code: Node;
}

/** What a call in JavaScript declares. */
export function kindOf(node: Node): "suite" | "test" | null {
  if (node.file.language !== "js" || !isCall(node)) return null;
  const given = argumentsOf(node);
  if (given.length < 2 && !given.some(isFunction)) return null;
  const [root = "", ...rest] = chain(node);
  const origin = originOf(rootOf(node));
  const imported = origin?.imported && /^(node:test|vitest|mocha|@jest\/globals)$/.test(`${origin.names[0]}`);
  const names = [imported ? (origin.names[1] ?? "test") : root, ...rest];
  if (names.some((name) => /^((before|after)(Each|All)?|extend|mock|fn|spyOn)$/.test(name))) return null;
  if (/^[fx]?(describe|context|suite)$/.test(`${names[0]}`) || /^(describe|suite)$/.test(`${names[1]}`)) return "suite";
  return /^[fx]?(test|it|specify)$/.test(`${names[0]}`) || /^(test|it)$/.test(`${names[1]}`) ? "test" : null;
}

function titleOf(call: Node): string {
  const [title] = argumentsOf(call);
  if (!title || !isString(title)) return HOLE;
  const text = piecesOf(title)
    .join(HOLE)
    .replace(/\\(u\{\w+\}|u\w{4}|x\w\w|.)/g, HOLE);
  const isTable = chain(call).some((name) => name === "each" || name === "for");
  return isTable ? `${text.replace(/%.|\$[\w.]+/g, HOLE)}${HOLE}` : text;
}

function codeOf(call: Node): Node {
  const given = argumentsOf(call).map(bare);
  const last = given.find(isFunction) ?? given.at(-1) ?? call;
  const named = lookUp(last).at(-1)?.value;
  return named && isFunction(named) ? named : last;
}

function isTestFunction(node: Node): boolean {
  if (!isFunction(node) || !node.get("name") || node.above(isFunction)) return false;
  const marks = marksOf(node).map(({ text }) => text);
  if (node.file.language === "python") return /^test/.test(functionName(node)) && !/fixture/.test(marks.join());
  if (node.file.language === "go") return /^(Test(?!Main$)|Example|Fuzz)/.test(functionName(node));
  return node.file.language !== "js" && marks.some((mark) => /^(@\w*Test|#\[(\w+::)?(rs)?test)\b/.test(mark));
}

export function declaredIn(file: SourceFile): Declared[] {
  const tests: Declared[] = [];
  function visit(node: Node, outer: string[]): void {
    const kind = kindOf(node);
    const groups = file.language === "python" && isClass(node);
    const names = kind ? [...outer, titleOf(node)] : groups ? [...outer, `${node.get("name")?.text}`] : outer;
    if (kind === "test") tests.push({ names, node, code: codeOf(node) });
    if (isTestFunction(node)) tests.push({ names: [...names, functionName(node)], node, code: node });
    for (const part of node.parts) visit(part, names);
  }
  visit(file.root, []);
  return tests;
}
