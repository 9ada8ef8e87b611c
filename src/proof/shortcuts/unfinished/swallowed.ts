import type { Node } from "../../../syntax/node.ts";
import { functionName, is, lastName, statementsOf } from "../../../syntax/shapes.ts";
import { commentsAt, isPlaceholder, workIn } from "./placeholders.ts";

/** Tidying up, whose failure nobody can act on. */
const TIDIES =
  /^(close|unlink|rm|remove|kill|destroy|cancel|abort|release|dispose|terminate|rollback|cleanup|shutdown|finally)/i;
/** What says that an error is dropped, and not why. */
const FILLER =
  /^(ignore[sd]?|swallow\w*|errors?|exceptions?|failures?|silent\w*|just|do|nothing|no|op|noop|empty|the|any|all|it|this|and|is|ok|fine|noqa|nolint|\w*lint|disable|next|line|pragma|cover)$/i;

function isExplained(node: Node): boolean {
  const text = commentsAt(node)
    .map((comment) => comment.text)
    .join(" ");
  const words = text.match(/\b[a-z']{2,}\b/gi) ?? [];
  return !/\b(TODO|FIXME)\b/.test(text) && words.filter((word) => !FILLER.test(word)).length >= 2;
}

export interface Known {
  /** The changed tests. */
  testText: string;
  /** Whether the base had this code. */
  isOld(code: Node): boolean;
  /** The functions of the changed source. */
  functions: Node[];
}

/** Whether the calls lead to a `throw` that the change adds. */
function throwsAnew(calls: Node[], functions: Node[], isOld: Known["isOld"]): boolean {
  const reached = new Set(calls.map(lastName));
  for (const name of reached)
    for (const fn of functions.filter((one) => functionName(one) === name)) {
      if (fn.some((one) => is.throw(one) && !isOld(one))) return true;
      for (const call of fn.find(is.call)) reached.add(lastName(call));
    }
  return false;
}

/** Whether any error at all is dropped here, with no reason given and no test that wants the fallback. */
export function swallowsError(node: Node, { testText, isOld, functions }: Known): boolean {
  if (node.file.language.discardsError?.(node, functions))
    return !isExplained(node) && !node.some((call) => is.call(call) && TIDIES.test(lastName(call)));
  if (!is.catchAll(node)) return false;
  const isCallback = is.function(node);
  const whole = (isCallback ? node.parent?.parent : /_clause$/.test(node.type) ? node.parent : node) ?? node;
  const guarded = isCallback ? whole.parts[0]?.parts[0] : whole === node ? undefined : whole.get("body");
  let handling = workIn(node.get("body") ?? node.get("consequence") ?? node.parts.findLast(is.block));
  if (node.type === "with_statement") handling = [];
  // After a `try` that returns, what follows is the fallback.
  else if (handling.length === 0 && is.return(statementsOf(guarded).at(-1)))
    handling = whole.parent?.parts.filter(({ start }) => start >= whole.end) ?? [];
  const setsConstant = (one: Node): boolean => {
    const right = is.plainAssignment(one.parts[0]) ? one.parts[0]?.get("right") : undefined;
    return right !== undefined && isPlaceholder(right);
  };
  if (!handling.every((one) => isPlaceholder(one) || setsConstant(one)) || isExplained(whole)) return false;
  const calls = guarded?.find(is.call) ?? [];
  if (calls.length > 0 && statementsOf(guarded).every((one) => TIDIES.test(lastName(one.find(is.call)[0]))))
    return false;
  // A promise that is kept is only marked as handled.
  if (isCallback && is.name(guarded) && whole.parent?.type === "expression_statement") return false;
  const plain = (code = ""): string =>
    code
      .replace(/[;\s()]/g, "")
      .replace(/['`]/g, '"')
      .toLowerCase();
  const fallback = plain(handling.at(-1)?.text.replace(/^return\b|^[\w.]+ = /, ""));
  // A test expects `false` in many words.
  const isWanted = fallback === "false" || (fallback !== "" && plain(testText).includes(fallback));
  // It goes on giving its usual answer for bad input, now that what it calls has begun to refuse that.
  const answers = whole.above(is.function)?.find((one) => is.return(one) && !node.holds(one)) ?? [];
  const isUsual = answers.some((one) => fallback !== "" && plain(one.text.replace(/^return\b/, "")) === fallback);
  if (isUsual && node.type !== "if_statement" && throwsAnew(calls, functions, isOld)) return false;
  return !isWanted || calls.some(isOld) || node.type === "if_statement";
}
