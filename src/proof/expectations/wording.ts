import type { Node } from "../../syntax/node.ts";
import { argumentsOf, isBlock, isCall, isFunction, isString, lastName, marksOf } from "../../syntax/shapes.ts";
import { isAssertion } from "./statements.ts";

// Parts of a test that can be written in another way, or left out, with no effect on what it checks.

/** The words that an assertion shows when it fails. */
export function isMessage(node: Node): boolean {
  const [outer, call] = [node.parent, node.parent?.parent];
  if (outer?.type === "assert_statement") return node !== outer.parts[0];
  if (!call || !isCall(call) || outer?.field !== "arguments" || node !== outer.parts.at(-1)) return false;
  const name = lastName(call);
  const operands = /^(ok|True|False|assert(True|False)?)$/.test(name)
    ? 1
    : /^((assert)?(deep|not|strict)*equal|throws|rejects)$/i.test(name)
      ? 2
      : 9;
  // Go's libraries take the test as their first argument.
  const isExtra = argumentsOf(call).length > operands + (node.file.language === "go" ? 1 : 0);
  const isText = isString(node) || (/^binary_/.test(node.type) && node.parts.some(isString));
  const isNamed = node.type === "keyword_argument" && node.parts[0]?.text === "msg" && /^assert[A-Z]/.test(name);
  return ((isExtra && isText) || isNamed) && isAssertion(call);
}

const isFixtureMark = (mark: Node): boolean => mark.file.language === "python" && lastName(mark.parts[0]) === "fixture";

/** A fixture hands over its value by `return` or, once it has something to clean up, by `yield`. */
export function handsOver(node: Node): boolean {
  const fn = /^(return_statement|yield)$/.test(node.type) ? node.above(isFunction) : undefined;
  return fn !== undefined && marksOf(fn).some(isFixtureMark);
}

/** The part that says all that a node does: `x` for `with x as name`, and for the body of `() => { return x; }`. */
export function gistOf(node: Node): Node | undefined {
  if (node.type === "as_pattern" && node.parent?.type === "with_item") return node.parts[0];
  const [statement, more] = node.file.language === "js" && isBlock(node) ? node.parts : [];
  if (!statement || more || !/^(arrow_function|function_expression)$/.test(`${node.parent?.type}`)) return undefined;
  // Nothing reads the result of a function that is only expected to throw.
  const isThrower =
    /^(throws|doesNotThrow|expect)$/.test(lastName(node.parent?.parent?.parent ?? undefined)) &&
    statement.type === "expression_statement";
  return isThrower || statement.type === "return_statement" ? statement.parts[0] : undefined;
}

/** What a helper's decorator does to it. A fixture gives the same values whatever its scope and ids. */
export function effectsOf(mark: Node): Node[] {
  if (!isFixtureMark(mark)) return [mark];
  return argumentsOf(mark.parts[0] ?? mark).filter(({ text }) => !/^(scope|ids)\s*=/.test(text));
}
