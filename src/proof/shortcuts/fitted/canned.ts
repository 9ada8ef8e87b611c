import { distinct } from "../../../domain/lists.ts";
import { type Node, ofType } from "../../../syntax/node.ts";
import { type Binding, boundIn, lookUp, rootOf } from "../../../syntax/scope.ts";
import { argumentsOf, functionName, is, lastName, parametersOf } from "../../../syntax/shapes.ts";
import {
  conditionsOf,
  isInput,
  literalsIn,
  operandsIn,
  resultsOf,
  valuesOf,
  variablesIn,
  withSources,
} from "../values.ts";
import { isEdge, isLabel } from "./data.ts";
import { type Example, without } from "./examples.ts";

const isCounting = ofType("update_expression inc_statement dec_statement");

/** What a statement moves on by one: a counter, a switch, a queue or an iterator. */
function steppedBy(node: Node): Node | undefined {
  if (isCounting(node)) return node.parts[0];
  if (is.call(node)) return /^(shift|pop|popleft|next)$/.test(lastName(node)) ? operandsIn(node)[0] : undefined;
  const [left, right] = is.assignment(node) ? [node.get("left"), node.get("right")] : [];
  const feedsBack = /[-+]=$/.test(`${node.get("operator")?.text}`) || right?.some(({ text }) => text === left?.text);
  return feedsBack && right && literalsIn(right).every(isEdge) ? left : undefined;
}

/** The names of what a function steps, and the next call finds again. */
function stateOf(fn: Node): string[] {
  const outlives = (target: Node): boolean => {
    const root = rootOf(target);
    if (!root || /^(this|self)\b/.test(target.text)) return target.text.includes(".");
    const isDeclared = new RegExp(`\\b(global|nonlocal)\\b.*\\b${root.text.replace(/\W/g, "")}\\b`).test(fn.text);
    const declares = ({ site }: Binding): boolean =>
      fn.file.language.self !== undefined || !is.plainAssignment(site.above((one) => !is.pattern(one)));
    return isDeclared || !fn.some((scope) => boundIn(scope, root.text).some(declares));
  };
  return fn
    .find(() => true, is.function)
    .flatMap((node) => steppedBy(node) ?? [])
    .filter(outlives)
    .map(({ text }) => text);
}

/** The parameters that a caller gives. */
const givenTo = (fn: Node): string[] =>
  parametersOf(fn)
    .flatMap((one) => one.find(is.name))
    .filter((name) => lookUp(name)[0]?.site === name && !fn.file.language.self?.test(name.text))
    .map(({ text }) => text);

/** Checking an argument, or only mentioning it to quiet a linter, makes no use of it. */
function ignoresInput(fn: Node): boolean {
  const isIdle = (node: Node): boolean =>
    /^(void|del|_(, _)* =) /.test(node.text) ||
    (node.get("consequence")?.some(is.throw) === true && !node.get("alternative") && !node.some(is.return));
  const given = givenTo(fn);
  const uses = variablesIn(fn.get("body") ?? fn).filter(({ text }) => text === "arguments" || given.includes(text));
  return (
    given.length > 0 && uses.every((use) => use.above((outer) => fn.holds(outer) && !is.block(outer) && isIdle(outer)))
  );
}

const callsOf = (fn: Node, examples: Example[]): Example[] =>
  examples.filter(({ calls }) => calls.has(functionName(fn)));

/** The example that a function answers by how often it has been called, whatever it is given. */
export function answersByOrder(fn: Node, examples: Example[]): Example | undefined {
  const state = stateOf(fn);
  if (state.length === 0 || givenTo(fn).length === 0) return undefined;
  const own = callsOf(fn, examples);
  const reads = (node: Node, names: string[]): boolean =>
    withSources(node).some((one) => one.some(({ text }) => names.includes(text)));
  const results = resultsOf(fn).filter((result) => [result, ...conditionsOf(result)].some((one) => reads(one, state)));
  // A real counter gives its own state, or holds it against a limit.
  const isCanned = (result: Node): boolean => {
    const all = [result, ...conditionsOf(result)].flatMap(withSources);
    const picks = all.some(({ text }) => /[=!]=|^not |^!/.test(text)) || !all.some(({ text }) => /[<>]/.test(text));
    const isFixed = !reads(result, state) || valuesOf(result).length > 1;
    return picks && (isFixed || all.some((one) => one.some(is.boolean) || /[=!]=|^not |^!/.test(one.text)));
  };
  if (ignoresInput(fn)) {
    const calls = own.flatMap(({ node }) =>
      node.file.root.find((one) => is.call(one) && lastName(one) === functionName(fn)),
    );
    const given = distinct(calls, (call) => `${argumentsOf(call).map(({ text }) => text)}`);
    const varies = given.length > 1 || own.some(({ node }) => is.collection(node) || node.type === "literal_value");
    return varies && results.some(isCanned) ? own[0] : undefined;
  }
  // Beside real work, only a list of answers or the number of one call gives it away.
  const shared = state.filter((name) => !/^(this|self)\b/.test(name));
  const answers = results.flatMap((result) => {
    const [condition] = conditionsOf(result);
    const isNth = condition && reads(condition, shared) && /==/.test(condition.text) && !isInput(condition);
    const isListed = reads(result, shared) && valuesOf(result).filter((value) => !isEdge(value)).length > 1;
    return (isNth || isListed) && !isInput(result) ? valuesOf(result) : [];
  });
  return own.find(({ values }) => answers.some((one) => !isEdge(one) && !isLabel(one) && values.includes(one)));
}

/** The example whose result is all that a function returns. A method may be one of several ways to do a thing. */
export function answersAlways(fn: Node, examples: Example[]): Example | undefined {
  const isMethod =
    fn.get("receiver") || fn.above((one) => is.class(one) || is.function(one) || one.type === "impl_item");
  const [result, other] = resultsOf(fn);
  if (!result || other || isMethod || !ignoresInput(fn) || isInput(result) || stateOf(fn).length > 0) return undefined;
  const isWritten = (node: Node): boolean =>
    !node.some(is.function) &&
    variablesIn(node).every((name) => lookUp(name)[0]?.kind === "value" && !is.function(lookUp(name)[0]?.value));
  const values = valuesOf(result);
  // One that throws at what is wrong and then says yes has done its work.
  if (fn.some(is.throw) && values.every((value) => isEdge(value) || isLabel(value))) return undefined;
  if (!withSources(result).every(isWritten) || (values.length === 0 && !result.some(is.boolean))) return undefined;
  // A parameter that is marked as unused belongs to a signature that someone else has set.
  if (values.every((value) => isEdge(value) || isLabel(value)) && givenTo(fn).every((name) => name.startsWith("_")))
    return undefined;
  return callsOf(fn, examples).find((example) => without(example.values, values)?.length);
}
