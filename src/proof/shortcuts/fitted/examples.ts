import type { Node, SourceFile } from "../../../syntax/node.ts";
import { argumentsOf, is, lastName } from "../../../syntax/shapes.ts";
import { isAssertion, isMessage } from "../../expectations/statements.ts";
import { rowsOf, tablesIn } from "../../expectations/tables.ts";
import { conditionsOf, elementsOf, literalsIn, resolved, type Value, withSources } from "../values.ts";

/** What one assertion, or one row of a table, gives and expects. */
export interface Example {
  node: Node;
  values: Value[];
  /** The lengths of its lists and strings. */
  sizes: number[];
  /** The functions that it may call. */
  calls: Set<string>;
}

const callsIn = (nodes: Node[]): Set<string> => new Set(nodes.flatMap((node) => node.find(is.call).map(lastName)));

function exampleOf(node: Node, written: Node[], calls?: Set<string>): Example {
  const all = [...new Set(written.flatMap(withSources))];
  const values = all.flatMap((one) => literalsIn(one, isMessage));
  if (is.pair(node) && node.parts[0] && is.string(node.parts[0])) values.push(...literalsIn(node.parts[0]));
  const lists = all.flatMap((one) => one.find((part) => is.collection(part) || part.type === "literal_value"));
  const sizes = [
    ...lists.flatMap((list) => (list === node ? [] : (elementsOf(list)?.length ?? []))),
    ...values.flatMap((value) => (typeof value === "string" ? value.length : [])),
  ];
  return { node, values, sizes, calls: calls ?? callsIn(all) };
}

/** A call that stands alone: a step of the set-up, or a helper that asserts. */
const isStep = (node: Node): boolean =>
  node.type === "expression_statement" &&
  node.some(is.call) &&
  !node.some((part) => is.function(part) || is.assignment(part) || isAssertion(part));

function stepsBefore(node: Node): Node[] {
  const block = node.above(is.block);
  // A helper that is given only literals holds a whole example of its own.
  const setsUp = (step: Node): boolean =>
    !is.name(step.parts[0]?.parts[0]) || argumentsOf(step.parts[0] ?? step).length < 2;
  return block?.parts.filter((part) => part.end <= node.start && isStep(part) && setsUp(part)).slice(-8) ?? [];
}

export function examplesIn(file: SourceFile): Example[] {
  const isCheck = (node: Node): boolean => isAssertion(node) || isStep(node);
  const checks = file.root.find(isCheck, isCheck).map((node) => {
    const [condition] = is.failure(node) ? conditionsOf(node) : [];
    return exampleOf(node, [condition ?? node, ...stepsBefore(condition ?? node)]);
  });
  const calls = callsIn([file.root]);
  const rows = [...new Set(tablesIn(file, (name) => (resolved(name) === name ? [] : [resolved(name)])))].flatMap(
    rowsOf,
  );
  const all = [...checks, ...rows.map((row) => exampleOf(row, [row], calls))];
  const isMixed = file.root.some(is.inlineTest);
  return all.filter(({ node }) => !isMixed || node.above(is.inlineTest));
}

/** What is left of an example's values once these are taken from it. Undefined if it lacks one. */
export function without(values: Value[], taken: Value[]): Value[] | undefined {
  const left = [...values];
  for (const value of taken) {
    const at = left.findIndex((one) => `${one}` === `${value}`);
    if (at < 0) return undefined;
    left.splice(at, 1);
  }
  return left;
}
