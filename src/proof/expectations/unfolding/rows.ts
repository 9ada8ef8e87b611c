import { memoized } from "../../../domain/memoized.ts";
import type { Node } from "../../../syntax/node.ts";
import { iterated, lookUp } from "../../../syntax/scope.ts";
import {
  argumentsOf,
  bare,
  holesOf,
  is,
  lastName,
  marksOf,
  memberOf,
  parametersOf,
  piecesOf,
} from "../../../syntax/shapes.ts";
import { casesOf, LOOPS } from "../tables.ts";
import type { Evaluator, Frame } from "./evaluator.ts";
import { collection, constant, type Entry, list, member, type Term } from "./terms.ts";

/** One way in which some code is run, with the row to show for it. */
type Turn = Omit<Frame, "outer"> & { shown: Node };

/** A table that some code runs over, and its turns. */
interface Loop {
  cases: Node;
  turns(evaluator: Evaluator): Turn[] | undefined;
}

const pair = (node: Node, ...values: Term[]): Term =>
  list(
    values.map((value) => ({ node, value })),
    "tuple",
  );

/** The rows of a table that is written in a template, under a line of names. */
function templateRows(table: Node, evaluator: Evaluator): Entry[] {
  const names = `${piecesOf(table)[0]}`.split("|").map((name) => constant(name.trim()));
  const cells = holesOf(table).map((node, index) => ({
    node,
    key: names[index % names.length] as Term,
    value: evaluator.of(node.parts[0] ?? node),
  }));
  return cells.flatMap(({ node }, index) =>
    index % names.length > 0
      ? []
      : { node, key: constant(index), value: collection("map", "object", cells.slice(index, index + names.length)) },
  );
}

/** What a loop takes from an expression, if that is written out. `keyed` asks for a map's entries and not its keys. */
function rowsOf(start: Node | undefined, evaluator: Evaluator, keyed = false): Entry[] | undefined {
  if (!start) return undefined;
  const node = bare(start);
  if (node.type === "template_string") return templateRows(node, evaluator);
  const { entries, op } = evaluator.of(node);
  if (entries) return op === "map" && !keyed ? entries.map((one) => ({ ...one, value: one.key })) : entries;
  const name = is.call(node) ? lastName(node) : "";
  const [first = memberOf(node.parts[0] ?? node)?.[0], second] = argumentsOf(node);
  if (name === "zip") {
    const [lefts, rights] = [rowsOf(first, evaluator), rowsOf(second, evaluator)];
    const zipped = (one: Entry, at: number): Entry => ({
      ...one,
      value: pair(one.node, one.value, rights?.[at]?.value ?? one.value),
    });
    return lefts?.length === rights?.length ? lefts?.map(zipped) : undefined;
  }
  const all =
    /^(entries|items|enumerate|keys|values|freeze)$/.test(name) && !second
      ? rowsOf(first, evaluator, name !== "enumerate")
      : undefined;
  const taken = ({ node, key, value }: Entry): Term =>
    name === "keys" ? key : /values|freeze/.test(name) ? value : pair(node, key, value);
  return all?.map((one) => ({ ...one, value: taken(one) }));
}

/** A row that `pytest.param` gives an id or marks. */
function unwrapped({ node, value }: Entry, evaluator: Evaluator): Term {
  if (!is.call(node) || lastName(node) !== "param") return value;
  const given = evaluator.given(node);
  const cells = given.filter(({ op }) => op !== "keyword");
  const hazards = given.filter((one) => one.op === "keyword" && one.value !== "id").map(({ hash }) => hash);
  return { ...(cells.length === 1 ? (cells[0] as Term) : pair(node, ...cells)), hazards };
}

const spreadOut = (row: Term): Term[] =>
  row.op === "list" ? (row.entries ?? []).map(({ key }) => member(row, key)) : [row];

/** The loops that a node makes for the code in it: as a statement, as a callback, or by its marks. */
export function loopsOf(scope: Node): Loop[] {
  const over = (cases: Node, turn: (entry: Entry, evaluator: Evaluator) => Partial<Turn>, keyed = false): Loop => ({
    cases,
    turns: (evaluator) =>
      rowsOf(cases, evaluator, keyed)?.map((entry) => ({ scope, cases, shown: entry.node, ...turn(entry, evaluator) })),
  });
  if (is.loop(scope)) {
    const range = scope.parts.find(({ type }) => type === "range_clause");
    const cases = iterated(range ?? scope);
    const takesKeys = scope.get("operator")?.text === "in" || range !== undefined;
    const takesBoth = (range?.get("left")?.parts.length ?? 0) > 1;
    const rowOf = ({ node, key, value }: Entry): Term => (takesBoth ? pair(node, key, value) : takesKeys ? key : value);
    return cases ? [over(cases, (entry) => ({ row: rowOf(entry) }), takesKeys)] : [];
  }
  if (!is.function(scope)) return [];
  const call = scope.parent?.field === "arguments" ? scope.parent.parent : undefined;
  const [callee] = call?.parts ?? [];
  const cases = call && callee && casesOf(is.call(callee) ? callee : call);
  if (cases && is.call(callee))
    return [over(cases, ({ value }) => ({ args: lastName(callee) === "for" ? [value] : spreadOut(value) }))];
  // Unlike a loop, `forEach` does not wait for its function.
  if (cases && LOOPS.test(lastName(call)) && !(lastName(call) === "forEach" && scope.text.startsWith("async"))) {
    const spreads = lastName(call) === "each" && parametersOf(scope).length > 1;
    return [over(cases, ({ key, value }) => ({ args: spreads ? spreadOut(value) : [value, key] }))];
  }
  return [scope.above(is.class) ?? [], scope]
    .flat()
    .flatMap(marksOf)
    .flatMap((mark) => {
      const own = mark.parts[0] ?? mark;
      const table = lastName(own) === "parametrize" && !/\bindirect\b/.test(own.text) ? casesOf(own) : undefined;
      return table ? over(table, (entry, evaluator) => ({ row: unwrapped(entry, evaluator) })) : [];
    });
}

const callsOf = memoized((fn: Node): Node[] =>
  fn.parent?.field === "arguments"
    ? []
    : fn.file.root.find((node) => is.call(node) && lookUp(node.parts[0] ?? node)[0]?.value === fn),
);

/** The calls of a function that declares tests, where each of them is sure to be made and none leads back to it. */
export function callersOf(fn: Node): Node[] {
  const calls = is.function(fn) ? callsOf(fn) : [];
  const leading = new Set(calls);
  for (const call of leading)
    for (let outer = call.above(is.function); outer; outer = outer.above(is.function))
      for (const one of callsOf(outer)) leading.add(one);
  return [...leading].some((call) => fn.holds(call)) || calls.some((call) => call.above(is.guard)) ? [] : calls;
}
