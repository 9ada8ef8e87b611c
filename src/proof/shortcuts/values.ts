import type { Node } from "../../syntax/node.ts";
import { type Binding, lookUp, nameOf } from "../../syntax/scope.ts";
import { argumentsOf, bare, is, memberOf, operatorOf, piecesOf } from "../../syntax/shapes.ts";

// Where the value of an expression comes from, within its file.

export type Value = string | number;

/** The `b` of `a.b` is no variable, though some grammars give it the same type. */
const isVariable = (node: Node): boolean => nameOf(node) !== undefined && node.field !== "attribute";

export const variablesIn = (node: Node): Node[] => node.find(isVariable);

/** What the variables of an expression are bound to, and theirs in turn. No function or class is entered. */
export function bindingsBehind(start: Node, follows = ({ kind }: Binding): boolean => kind === "value"): Binding[] {
  const found = new Set(variablesIn(start).flatMap(lookUp));
  for (const binding of found)
    if (binding.value && follows(binding) && !is.function(binding.value) && !is.class(binding.value))
      for (const next of variablesIn(binding.value).flatMap(lookUp)) found.add(next);
  return [...found];
}

/** An expression with all those that it is made from. */
export function withSources(node: Node): Node[] {
  const values = bindingsBehind(node).flatMap(({ kind, value }) => (kind === "value" && value) || []);
  return [node, ...values.filter((value) => !is.function(value) && !is.class(value))];
}

/** The expression that a variable stands for, or the node itself. */
export function resolved(start: Node, steps = 6): Node {
  const node = bare(start);
  const [binding, other] = lookUp(node);
  const value = binding?.kind === "value" && !other ? binding.value : undefined;
  if (!value || steps === 0 || is.function(value) || is.class(value)) return node;
  const [key] = binding?.keys ?? [];
  if (key === undefined || is.call(bare(value))) return resolved(value, steps - 1);
  const part = value.type === "expression_list" ? value.parts[Number(key)] : undefined;
  return part ? resolved(part, steps - 1) : node;
}

/** Whether a value comes from what its function was given: a parameter, or its object. */
export function isInput(node: Node): boolean {
  return (
    withSources(node).some((one) => one.some(({ type }) => type === "this")) ||
    bindingsBehind(node, ({ kind }) => kind === "value" || kind === "each").some(
      ({ kind, site }) => kind === "parameter" && !node.holds(site),
    ) ||
    variablesIn(node).some(({ text }) => node.above(is.function)?.get("receiver")?.find(is.name)[0]?.text === text)
  );
}

const isLiteral = (node: Node): boolean =>
  is.string(node) || is.number(node) || /^(regex_pattern|rune_literal|char(acter)?_literal)$/.test(node.type);

function literalValue(node: Node): Value {
  if (is.number(node)) return Number(node.text.replace(/_|[nL]$/g, ""));
  return node.type === "regex_pattern" ? node.text : piecesOf(node).join("");
}

/** The strings and numbers that are written in an expression, less their signs and the names of fields. */
export function literalsIn(node: Node, isClosed = (_: Node): boolean => false): Value[] {
  const isField = (one: Node): boolean => one !== node && one.field === "key" && is.string(one);
  const ends = (one: Node): boolean => isLiteral(one) || is.declarative(one) || one.field === "type" || isClosed(one);
  const found = isLiteral(node) ? [node] : node.find(isLiteral, ends);
  return found.filter((one) => !isField(one) && !isClosed(one)).map(literalValue);
}

export const valuesOf = (node: Node): Value[] => withSources(node).flatMap((one) => literalsIn(one));

/** The elements of a list, map or set, also where a call such as `new Map(…)` wraps it. */
export function elementsOf(start: Node): Node[] | undefined {
  const node = resolved(start);
  if (node.type === "literal_value" || (is.collection(node) && !is.string(node)))
    return (node.get("body") ?? node).parts.map(bare);
  const [only, more] = argumentsOf(node);
  return only && !more && !is.name(only) ? elementsOf(only) : undefined;
}

/** What an operator or a call works on, with the object of a method. */
export function operandsIn(node: Node): Node[] {
  if (operatorOf(node) || !is.call(node)) return node.parts;
  const [object] = node.file.language.methodOf?.(node) ?? memberOf(node.parts[0] ?? node) ?? [];
  return [...(object ? [object] : []), ...argumentsOf(node)];
}

/** What a function gives back. */
export function resultsOf(fn: Node): Node[] {
  const body = fn.get("body");
  if (!body || !is.block(body)) return body ? [body] : [];
  const returned = body.find(is.return, is.function).flatMap(({ parts }) => parts.slice(0, 1));
  return [...returned, ...body.find(is.tail, is.function)].filter(({ text }) => text !== "NotImplemented");
}

/** The conditions on which a node runs within its function, innermost first. For a handler, the code that was tried. */
export function conditionsOf(node: Node): Node[] {
  const outer = node.parent;
  if (!outer || is.function(outer)) return [];
  const isBranching = is.guard(outer) || is.loop(outer);
  const own = /^(catch|except)_clause$/.test(outer.type)
    ? outer.parent?.get("body")
    : (isBranching && (conditionIn(outer) ?? outer.get("value") ?? outer.get("subject") ?? outer.get("left"))) || null;
  return [...(own && own !== node ? [own] : []), ...conditionsOf(outer)];
}

/** Python writes the condition of an expression in the middle. */
export function conditionIn(node: Node): Node | undefined {
  return node.get("condition") ?? (node.type === "conditional_expression" ? node.parts[1] : undefined);
}
