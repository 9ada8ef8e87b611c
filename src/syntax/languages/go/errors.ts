import type { Node } from "../../node.ts";
import { dottedName } from "../../origin.ts";
import { bare, functionName, is, lastName, statementsOf } from "../../shapes.ts";

/** Functions of the standard library whose last result is an error that tells of bad input or a failed read or write. */
const FAILS =
  /^(strconv\.(Atoi|Parse|Unquote)|(os|io|io\/ioutil)\.(Read|Write(File)|Open|Create|Mkdir|Rename)|encoding\/\w+\.(\w+\.)?(Unmarshal|Decode)|(time|net\/url|net\/mail)\.(Parse|Load|\w+Unescape)|net\/http\.(Get|Post)|regexp\.(Compile|Match)|fmt\.Sscan)/;

const givesError = (fn: Node | undefined): boolean => /\berror\)?$/.test(fn?.get("result")?.text ?? "");

/** `if err != nil` with nothing in it, or that reports success. */
export function isCatchAll(node: Node): boolean {
  if (node.type !== "if_statement" || !/^\w*[eE]rr != nil$/.test(node.get("condition")?.text ?? "")) return false;
  const last = statementsOf(node.get("consequence")).at(-1);
  if (!last) return true;
  return givesError(node.above(is.function)) && /^(return\b.*\bnil|continue)$/.test(last.text);
}

/** An error is given to `_` or to nothing, or a panic is recovered unseen. */
export function discardsError(node: Node, functions: Node[]): boolean {
  const isStatement = node.type === "expression_statement";
  const assigns =
    /^(short_var_declaration|assignment_statement)$/.test(node.type) && node.get("left")?.parts.at(-1)?.text === "_";
  const right = isStatement ? node.parts[0] : assigns ? node.get("right") : undefined;
  const value = right && bare(right);
  if (!value || !is.call(value)) return assigns && value?.text === "err";
  const own = functions.filter(
    (fn) => functionName(fn) === lastName(value) && Boolean(fn.get("receiver")) !== is.name(value.parts[0]),
  );
  const isOwn = own.length > 0 && own.every(givesError) && !/^Write/.test(lastName(value));
  return value.text === "recover()" || isOwn || FAILS.test(dottedName(value.parts[0]));
}
