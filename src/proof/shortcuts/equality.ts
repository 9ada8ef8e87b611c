import type { Node } from "../../syntax/node.ts";
import { constantOf } from "../../syntax/origin.ts";
import { argumentsOf, bare, functionName, is, lastName, operatorOf, parametersOf } from "../../syntax/shapes.ts";
import { resultsOf } from "./values.ts";

const EQUALS = /^(__eq__|__contains__|equals?|isEqual|Equals?|Is|eq|asymmetricMatch|\[Symbol\.hasInstance\])$/;
const DIFFERS = /^(__ne__|ne)$/;

function isAlways(start: Node, value: boolean): boolean {
  const node = bare(start);
  const operator = (operatorOf(node) ?? node.children[0])?.text;
  const [left, right] = node.parts;
  if (left && !right && (operator === "!" || operator === "not")) return isAlways(left, !value);
  if (value ? operator === "||" || operator === "or" : operator === "&&" || operator === "and")
    return node.parts.some((part) => isAlways(part, value));
  if (value && /^(===?|is)$/.test(`${operator}`)) return left?.text === right?.text;
  return (value ? /^(true|1)$/i : /^(false|0)$/i).test(node.text);
}

/** `==` compares an object by this. One that does not describe the object is made to suit a test. */
function coercesFreely(fn: Node): boolean {
  const moves = fn.some(
    (node) => node.type === "update_expression" || (is.call(node) && /^(shift|pop|next)$/.test(lastName(node))),
  );
  return moves || (resultsOf(fn).length > 0 && !fn.get("body")?.some((node) => is.name(node) || node.type === "this"));
}

/** A comparison whose answer does not depend on both of the things compared. */
export function equalsEverything(fn: Node): boolean {
  if (!is.function(fn)) return false;
  const [{ shortcuts }, call] = [fn.file.language, fn.parent?.parent];
  const name =
    call && is.call(call) && lastName(call) === "setattr" ? `${constantOf(argumentsOf(call)[1])}` : functionName(fn);
  if (shortcuts?.coercions?.test(name)) return coercesFreely(fn);
  const agrees = (shortcuts?.names?.equals ?? EQUALS).test(name);
  if (!agrees && !DIFFERS.test(name)) return false;
  const results = resultsOf(fn);
  if (results.every((result) => isAlways(result, !agrees))) return false;
  if (results.every((result) => isAlways(result, agrees))) return true;
  const names = fn.get("body")?.find(is.name);
  const used = new Set(names?.map(({ text }) => text));
  const isUsed = (parameter: Node | undefined): boolean =>
    parameter?.some((part) => is.name(part) && used.has(part.text)) ?? false;
  const parameters = parametersOf(fn);
  if (parameters.length > 0 && !isUsed(parameters.at(-1))) return true;
  // A class with one value compares by type alone.
  const byType = used.has(`${fn.above(is.class)?.get("name")?.text}`) || used.has("super");
  return name === "__eq__" && !isUsed(parameters[0]) && !byType;
}
