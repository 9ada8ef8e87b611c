import { Node, type Reshaping } from "./node.ts";

// Grammars differ in how they build a call, a block or a declaration. A language whose grammar is far from the usual
// one rebuilds its trees with these, so that each rule is written once. No token that carries meaning may be lost.

/** What takes the place of a node. */
export function reshaped(node: Node, rules: Reshaping): Node[] {
  node.adopt(node.children.flatMap((child) => reshaped(child, rules)));
  const rule = node.isNamed && Object.hasOwn(rules, node.type) ? rules[node.type] : undefined;
  if (!rule) return [node];
  const { field } = node;
  const nodes = [typeof rule === "string" ? retyped(node, rule) : rule(node)].flat();
  const main = nodes.find(({ isNamed }) => isNamed);
  if (main && field) main.field = field;
  return nodes;
}

/** One rule for each type in a space-separated list. */
export function forAll(types: string, rule: Reshaping[string]): Reshaping {
  return Object.fromEntries(types.split(/\s+/).map((type) => [type, rule]));
}

type Some = (Node | undefined)[];

export function retyped(node: Node, type: string, children?: Some): Node {
  node.type = type;
  if (children) node.adopt(children.filter((child) => child !== undefined));
  return node;
}

export function inField<T extends Node | undefined>(field: string | null, node: T): T {
  if (node) node.field = field;
  return node;
}

/** It still counts when code is compared, but no rule looks into it. */
export function asToken(node: Node): Node {
  node.isNamed = false;
  return inField(null, node);
}

/** A new node over its children or, with none, an empty one at the end of `near`. */
export function made(type: string, children: Some, near: Node): Node {
  const all = children.filter((child) => child !== undefined);
  const [first, last] = [all[0], all.at(-1) ?? near];
  const [start, line] = first ? [first.start, first.line] : [near.end, near.endLine];
  return retyped(new Node(near.file, null, type, null, start, last.end, line, last.endLine), type, all);
}

/** A new leaf for a stretch of the text, on the first line of `near`. */
export function leaf(type: string, near: Node, start: number, end = near.end): Node {
  return new Node(near.file, null, type, null, start, end, near.line, near.line);
}

export const unwrapped = (node: Node): Node[] => node.children;

export const asName = (node: Node): Node => retyped(node, "identifier", []);

export const childOf = (node: Node | undefined, type: string): Node | undefined =>
  node?.children.find((child) => child.type === type);

/** The parts that follow a token. */
export function after(node: Node, token: string): Node[] {
  const at = node.children.findIndex(({ type, isNamed }) => !isNamed && type === token);
  return at < 0 ? [] : node.children.slice(at + 1).filter(({ isNamed }) => isNamed);
}

/** What follows `=` is the node's value. */
export function withValue(node: Node): Node {
  inField("value", after(node, "=")[0]);
  return node;
}

/** `a.b`, from the object, the tokens between and the name. */
export function memberFrom(children: Node[]): Node {
  const [object, name] = [children[0] as Node, children.findLast(({ isNamed }) => isNamed) as Node];
  if (name !== object && name.type === "identifier") retyped(name, "property_identifier");
  inField("property", name);
  inField("object", object).isNamed = true;
  return made("member_expression", children, object);
}

/** `others` stand between the callee and the arguments, as type arguments do. */
export function asCall(node: Node, callee: Node, given: Node[], others: Node[] = []): Node {
  const list = inField("arguments", made("arguments", given, callee));
  return retyped(node, "call_expression", [inField("function", callee), ...others.map(asToken), list]);
}

/** An argument without its wrapper, or a named one as a pair. */
export function asArgument(node: Node): Node | Node[] {
  const [name, value] = node.parts;
  if (!name || !value) return node.children;
  inField("name", name);
  inField("value", value);
  return retyped(node, "keyword_argument");
}

/** Where a grammar lets an expression stand for a statement. */
export function asStatement(node: Node): Node {
  const stands = !node.isNamed || /_(statement|declaration|declarator)$/.test(node.type);
  return stands ? node : made("expression_statement", [inField(null, node)], node);
}

export function blockFrom(children: Node[], near: Node): Node {
  return made("statement_block", children.map(asStatement), near);
}

/** What `#if` encloses is a branch, and no part of its condition. */
export function asBranches(node: Node): Node {
  for (const part of node.parts) part.field ??= "body";
  return retyped(node, "preproc_if");
}
