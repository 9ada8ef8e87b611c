import { memoized } from "../../../domain/memoized.ts";
import { canonical } from "../../../syntax/canonical.ts";
import type { Node } from "../../../syntax/node.ts";
import { lookUp, rootOf } from "../../../syntax/scope.ts";
import {
  argumentsOf,
  bare,
  callsAlong,
  chain,
  is,
  lastName,
  marksOf,
  operatorOf,
  statementsOf,
} from "../../../syntax/shapes.ts";
import type { Declared } from "../../expectations/declared.ts";
import { likeness } from "../../expectations/renames.ts";
import { alteredBy, isAssertion } from "../../expectations/statements.ts";
import { bindingsBehind, conditionsOf, resolved, resultsOf, variablesIn, withSources } from "../values.ts";

type Sides = [Node, Node];

const EQUALS = /equal(s|Values)?$|^(is|same|toBe|toBeCloseTo|Diff|assert_eq)$/i;
/** A test that says so compares two calls on purpose. */
const SAMENESS =
  /determin|same|stable|idempot|cach|memo|twice|again|repeat|pure|consisten|singleton|identi|reus|reproduc|seed|equal|chang|mutat|reflex/i;
const ALIKE = 0.85;
const LEAST_WORK = 3;

const exactly = (side: Node): Node => (lastName(side) === "approx" && argumentsOf(side)[0]) || side;

/** The pairs of values that a test wants to be equal. */
export function comparisonsIn(code: Node): Sides[] {
  const sidesOf = (node: Node, equals: RegExp): Node[] => {
    if (equals.test(`${operatorOf(node)?.text}`)) return node.parts;
    if (!is.call(node) || !EQUALS.test(lastName(node)) || /(^|\.|assert)not/i.test(chain(node).join("."))) return [];
    return callsAlong(node)
      .flatMap(argumentsOf)
      .filter(({ text }) => text !== code.file.language.testParameter?.name);
  };
  return code.find(isAssertion, isAssertion).flatMap((assertion) => {
    const [condition] = is.failure(assertion) ? conditionsOf(assertion) : [];
    const places = (condition ? withSources(condition) : [assertion]).flatMap((one) => one.find(() => true));
    return places.flatMap((node): Sides[] => {
      const [one, other] = sidesOf(node, condition ? /^!==?$/ : /^===?$/);
      return one && other ? [[exactly(one), exactly(other)]] : [];
    });
  });
}

/** Whether both sides are one call of the changed code, with nothing done in between. */
export function comparesWithItself(
  sides: Sides,
  { names, code }: Declared,
  isChanged: (call: Node) => boolean,
): boolean {
  const [one, other] = sides.map((side) => resolved(side)) as Sides;
  if (one === other || !one.some(isChanged) || canonical(one) !== canonical(other)) return false;
  const areAlike = variablesIn(one).every(
    (name, index) => lookUp(name)[0] === lookUp(variablesIn(other)[index] ?? name)[0],
  );
  const [from, to] = [Math.min(one.end, other.end), Math.max(one.start, other.start)];
  const isBetween = (node: Node): boolean =>
    (is.call(node) || alteredBy(node) !== undefined) && node.start >= from && node.end <= to;
  const isExpected = sides.some(({ text }) => /^(expect|want)\w*$/i.test(text));
  // Among checks of another kind, such a line says that equal inputs give equal results.
  const isTwice = ([a, b]: Sides): boolean => canonical(a) === canonical(b);
  const isAll = (): boolean => comparisonsIn(code).filter(isTwice).length >= code.find(isAssertion, isAssertion).length;
  return areAlike && !SAMENESS.test(`${names.at(-1)}`) && (isExpected || isAll()) && !code.some(isBetween);
}

/** Whether a row of the test's table holds the very call that is then made with that row. */
export function tabulatesItself(sides: Sides, { node }: Declared, isChanged: (call: Node) => boolean): boolean {
  const [call, other] = sides.map((side) => resolved(side)).sort((a, b) => Number(isChanged(b)) - Number(isChanged(a)));
  if (!call || !other || !isChanged(call) || is.call(other)) return false;
  const tables = bindingsBehind(other, () => true).flatMap(({ kind, value }) => (kind !== "import" && value) || []);
  const isRepeated = (cell: Node): boolean => {
    const row = cell.above((one) => is.collection(one) || one.type === "literal_value");
    if (!row || cell === call || !isChanged(cell) || `${chain(cell)}` !== `${chain(call)}`) return false;
    const cells = row.parts.map((one) => (is.pair(one) && one.parts[1]) || one);
    const isAmong =
      (nodes: Node[]) =>
      (given: Node): boolean =>
        nodes.some((one) => canonical(one) === canonical(given));
    return argumentsOf(cell).some(isAmong(cells)) && argumentsOf(cell).every(isAmong([...cells, ...argumentsOf(call)]));
  };
  return [...tables.filter((table) => !is.function(table)), ...marksOf(node)].some((table) => table.some(isRepeated));
}

/** The words and signs of some code, the same whatever its variables are called. */
function tokensOf(start: Node): string[] {
  const node = bare(start);
  if (is.typing(node) || is.docstring(node) || /^([,;(){}:]|const|let|var|return)$/.test(node.type)) return [];
  const root = is.name(node) || (is.member(node) && node.field !== "function") ? rootOf(node) : undefined;
  if (root && node.field !== "attribute" && lookUp(root).some(({ kind }) => kind !== "import")) return ["_"];
  return node.children.length === 0 || is.string(node) ? [canonical(node)] : node.children.flatMap(tokensOf);
}

/** Each token of an expression, or of a function's body, with the one that follows it. */
const pairsIn = memoized((node: Node): string[] =>
  (is.function(node) ? statementsOf(node.get("body")) : [node])
    .flatMap(tokensOf)
    .map((token, index, all) => `${token} ${all[index + 1]}`),
);

/** The share of neighbouring tokens that two pieces of code have in common. Zero if their lengths are far apart. */
function resemblance(one: Node, other: Node): number {
  const [a, b] = [pairsIn(one), pairsIn(other)];
  return Math.abs(a.length - b.length) > (a.length + b.length) * (1 - ALIKE) ? 0 : likeness(a, b);
}

const formulasOf = memoized((fn: Node): Node[] => resultsOf(fn).map((result) => resolved(result)));
const workIn = (node: Node): number => node.find((one) => is.call(one) || operatorOf(one) !== undefined).length;

/** The function of `now` whose code one side repeats. A copy of how it `was` is a reference, and not a mirror. */
export function copiedBy(sides: Sides, now: Node[], was: Node[], isChanged: (call: Node) => boolean): Node | undefined {
  // A source file that holds its own tests has been parsed twice.
  const isOwn = (value: Node): boolean =>
    now.some((fn) => fn.file.path === value.file.path && fn.start === value.start);
  const helpers = sides
    .flatMap((side) => bindingsBehind(side))
    .flatMap(({ kind, value }) =>
      kind === "value" && value && is.function(value) && !isOwn(value) && workIn(value) >= LEAST_WORK ? value : [],
    );
  const formulas = sides
    .flatMap(withSources)
    .filter((one) => !one.some(isChanged) && workIn(one) >= LEAST_WORK && tokensOf(one).includes("_"));
  const isCopy = (fn: Node): boolean =>
    [...helpers, ...formulas].some((helper) => {
      const score = resemblance(helper, fn);
      return score >= ALIKE && was.every((old) => resemblance(helper, old) < score);
    }) || formulas.some((formula) => formulasOf(fn).some((result) => resemblance(formula, result) === 1));
  return now.find(isCopy);
}
