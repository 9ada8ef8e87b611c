import { canonical } from "../../../syntax/canonical.ts";
import { type Node, ofType, type SourceFile } from "../../../syntax/node.ts";
import { lookUp, rootOf } from "../../../syntax/scope.ts";
import { bare, is, lastName, memberOf, operatorOf } from "../../../syntax/shapes.ts";
import { casesOf } from "../../expectations/tables.ts";
import {
  conditionIn,
  elementsOf,
  isInput,
  operandsIn,
  resolved,
  type Value,
  valuesOf,
  withSources,
} from "../values.ts";

/** One fixed input that a function singles out, however that is written. */
export interface Case {
  /** Where the key is written. */
  node: Node;
  fn: Node;
  /** The input, or what was made of it to compare it. */
  subject: Node;
  key: Value[];
  by: "whole" | "part" | "size";
  /** What it then gives: literals, none for a mere yes or no, or undefined if that is computed. */
  result: Value[] | undefined;
  /** The table or the `switch` that lists it. */
  list?: Node;
}

const EQUALS = /^(equals?|(is)?deep(strict)?equal|isEqual|equalFold)$/i;
const FINDS =
  /^(get|getOrDefault|has|includes|contains(Key)?|(starts|ends)_?with|has(Prefix|Suffix)|test|(full)?match(String|es)?|search)$/i;
const isCase = ofType("switch_case expression_case case_clause match_arm");
const isLogic = (node: Node): boolean => /^(&&|\|\||and|or)$/.test(`${operatorOf(node)?.text}`);
export const isSize = (node: Node): boolean => !is.name(node) && /^(len|length|size)$/.test(lastName(node));

function resultOf(branch: Node[]): Case["result"] {
  if (branch.some((one) => one.some(is.throw))) return [];
  const given = branch.flatMap((one) => {
    const values = one.find((part) => is.return(part) || is.assignment(part));
    return values.length > 0 ? values.flatMap((part) => part.get("right") ?? part.parts) : [one];
  });
  return given.length === 0 || given.some(isInput) ? undefined : given.flatMap(valuesOf);
}

/** What follows when a comparison holds. */
function outcomeOf(node: Node): Case["result"] {
  const outer = node.parent;
  if (!outer) return [];
  if (is.wrapper(outer) || isLogic(outer)) return outcomeOf(outer);
  if (isCase(outer)) return resultOf(outer.parts.filter((part) => part !== node));
  return conditionIn(outer) === node ? resultOf([outer.get("consequence") ?? outer.parts[0] ?? outer]) : [];
}

/** The table whose rows a name goes through, in a loop or a call such as `find`. */
function tableBehind(node: Node): Node | undefined {
  const [binding] = lookUp(rootOf(node) ?? node);
  if (binding?.kind === "each") return binding.value;
  const call = binding?.kind === "parameter" ? binding.value?.parent?.parent : undefined;
  if (!call || !is.call(call)) return undefined;
  return /^(find|some)$/.test(lastName(call)) ? memberOf(call.parts[0] ?? call)?.[0] : casesOf(call);
}

type Entry = Pick<Case, "node" | "key" | "result" | "list">;

function entriesOf(table: Node, otherwise: Case["result"]): Entry[] | undefined {
  const list = resolved(table);
  return elementsOf(list)?.map((node) => {
    const row = is.pair(node)
      ? node.parts
      : (elementsOf(node) ?? []).map((cell) => (is.pair(cell) && cell.parts[1]) || cell);
    const [first, last] = [row[0], row.at(-1)];
    if (!first || !last || first === last) return { node, list, key: valuesOf(node), result: otherwise };
    const key = first.type === "property_identifier" ? [first.text] : row.slice(0, -1).flatMap(valuesOf);
    return { node, list, key, result: resultOf([last]) };
  });
}

/** `…/^abc$/` reads as `abc`. */
const unescaped = (pattern: Value): Value => `${pattern}`.replace(/^\^|\$$/g, "").replace(/\\+(?=\W)/g, "");

function compared(node: Node, fn: Node): Case[] {
  const operator = `${operatorOf(node)?.text}`;
  const name = is.call(node) ? lastName(node) : "";
  const differs = /^!==?$/.test(operator) && node.parent !== null && isLogic(node.parent);
  const equals = /^===?$/.test(operator) || EQUALS.test(name) || differs;
  if (!equals && operator !== "in" && !is.subscript(node) && !FINDS.test(name)) return [];
  const operands = operandsIn(node);
  const result = differs ? [] : outcomeOf(node);
  for (const fixed of operands) {
    const subject = operands.find((other) => other !== fixed && isInput(other));
    // `row[3]` and `row.get("name")` take a part of the input, and compare nothing.
    if (!subject || (subject === operands[0] && (is.subscript(node) || /^(get|has$)/.test(name)))) continue;
    const table = equals ? tableBehind(fixed) : fixed;
    const entries = table && !isInput(table) && entriesOf(table, is.subscript(node) ? undefined : result);
    if (entries) return entries.map((entry) => ({ ...entry, fn, subject, by: "whole" }));
    const key = isInput(fixed) || (operatorOf(fixed) && fixed.some(is.name)) ? [] : valuesOf(fixed);
    if (key.length === 0) continue;
    const by = equals ? (isSize(resolved(subject)) ? "size" : "whole") : "part";
    return [{ node: fixed, fn, subject, by, result, key: equals ? key : key.map(unescaped) }];
  }
  return [];
}

function switched(arm: Node, fn: Node): Case[] {
  const list = arm.above((one) => /switch_statement$|^match_(statement|expression)$/.test(one.type));
  const subject = list?.get("value") ?? list?.get("subject");
  const head = arm.get("pattern") ?? arm.get("value") ?? arm.parts[0];
  if (!subject || !head || !isInput(subject)) return [];
  const body = arm.parts.filter((part) => part !== head && part.type !== "case_pattern" && !/^break/.test(part.type));
  const patterns = arm.parts.filter(({ type }) => type === "case_pattern");
  const choices = head.type === "expression_list" ? head : head.parts.find(({ type }) => type === "union_pattern");
  const by = isSize(resolved(subject)) ? "size" : "whole";
  return (choices?.parts ?? [head]).map((node) => ({
    node,
    fn,
    subject,
    by,
    list,
    key: (patterns.length > 1 ? patterns : [node]).flatMap(valuesOf),
    result: resultOf(body),
  }));
}

export const isArithmetic = (node: Node): boolean => /^([-*/%&^]|\/\/|\*\*|<<|>>)=?$/.test(`${operatorOf(node)?.text}`);

export function casesIn({ root }: SourceFile): Case[] {
  const cases = root
    .find(() => true, is.inlineTest)
    .flatMap((node) => {
      const mayCompare = is.operation(node) || is.call(node) || is.subscript(node) || isCase(node);
      const fn = mayCompare && node.above(is.function);
      return fn ? (isCase(node) ? switched(node, fn) : compared(node, fn)) : [];
    });
  // `n % 100 === 11` holds for inputs without number.
  return cases.filter(
    ({ key, subject }) => key.length > 0 && !withSources(subject).some((one) => one.some(isArithmetic)),
  );
}

/** The same for the cases that are weighed together: those of one list, or of one input of a function. */
export const familyOf = ({ list, fn, subject, by }: Case): string =>
  list ? `${list.file.path} ${list.start}` : `${fn.file.path} ${fn.start} ${by} ${canonical(bare(subject))}`;
