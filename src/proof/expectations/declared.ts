import type { Node, SourceFile } from "../../syntax/node.ts";
import { lookUp } from "../../syntax/scope.ts";
import { argumentsOf, bare, chain, functionName, is, piecesOf } from "../../syntax/shapes.ts";
import { hasTestName } from "../../testing/sides.ts";
import { isAssertion } from "./statements.ts";

/** Stands in a name for a piece that is made at run time, as in a table or a loop. */
export const HOLE = "\0";

/** A test as it is written. */
export interface Declared {
  names: string[];
  /** The call or the definition. */
  node: Node;
  code: Node;
}

export function kindOf(node: Node): "suite" | "test" | null {
  return (is.call(node) && node.file.language.declares?.(node)) || null;
}

function titleOf(call: Node): string {
  const own = call.file.language.titleOf?.(call);
  if (own !== undefined) return own;
  const [title] = argumentsOf(call);
  if (!title || !is.string(title)) return HOLE;
  const text = piecesOf(title)
    .join(HOLE)
    .replace(/\\(u\{\w+\}|u\w{4}|x\w\w|.)/g, HOLE);
  const isTable = chain(call).some((name) => name === "each" || name === "for");
  return isTable ? `${text.replace(/%.|\$[\w.]+/g, HOLE)}${HOLE}` : text;
}

function codeOf(call: Node): Node {
  const given = argumentsOf(call).map(bare);
  const last = given.find(is.function) ?? given.at(-1) ?? call;
  const named = lookUp(last).at(-1)?.value;
  return named && is.function(named) ? named : last;
}

/** A test that is a function with a name, and no call. */
export function isTestFunction(node: Node): boolean {
  return is.function(node) && node.get("name") !== undefined && !node.above(is.function) && is.test(node);
}

export function declaredIn(file: SourceFile): Declared[] {
  const tests: Declared[] = [];
  function visit(node: Node, outer: string[]): void {
    const kind = kindOf(node);
    const groups = file.language.hasTestClasses && is.class(node);
    const names = kind ? [...outer, titleOf(node)] : groups ? [...outer, `${node.get("name")?.text}`] : outer;
    if (kind === "test") tests.push({ names, node, code: codeOf(node) });
    if (isTestFunction(node)) tests.push({ names: [...names, functionName(node)], node, code: node });
    for (const part of node.parts) visit(part, names);
  }
  visit(file.root, []);
  return tests;
}

/** It is a file of tests, but they are plain statements, or written for a framework that is not known. */
export function hidesItsTests(file: SourceFile): boolean {
  if (declaredIn(file).length > 0) return false;
  return (hasTestName(file.path) && !file.language.hasPackages) || file.root.find(isAssertion, is.function).length > 0;
}
