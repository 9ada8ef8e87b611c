import { type Node, ofType, type SourceFile } from "../../syntax/node.ts";
import { type Binding, iterated } from "../../syntax/scope.ts";
import {
  argumentsOf,
  bare,
  isCall,
  isClass,
  isPair,
  isString,
  lastName,
  marksOf,
  memberOf,
  piecesOf,
} from "../../syntax/shapes.ts";

const isCollection = ofType(`array object list tuple set dictionary composite_literal array_expression array_initializer
  expression_list template_string element_value_array_initializer`);
const LABEL = /^(name|title|desc|description|label|id)$/;

/** The expression that a loop, a `forEach` or a parametrised test takes its cases from. */
export function casesOf(node: Node): Node | undefined {
  if (node.type === "keyword_argument" && /^(params|argvalues)$/.test(`${node.parts[0]?.text}`)) return node.parts[1];
  if (node.type === "element_value_array_initializer") return node;
  if (!isCall(node) || isCall(node.parts[0])) return iterated(node);
  const name = lastName(node);
  if (name === "each" || name === "for" || name === "expand") return argumentsOf(node)[0];
  if (name === "parametrize") return argumentsOf(node)[1];
  return name === "forEach" || name === "map" ? memberOf(node.parts[0] ?? node)?.[0] : undefined;
}

/** The cases that a parameter is given one by one, by `forEach` or `parametrize`, and the way to it in each. */
export function columnOf({ site, value: fn, keys }: Binding): { cases: Node; keys: string[] } | undefined {
  if (!fn) return undefined;
  if (site.file.language === "js") {
    const call = fn.parent?.parent;
    // Unlike a loop, `forEach` does not wait for its function.
    const loops = call && lastName(call) === "forEach" && keys[0] === "0" && !fn.text.startsWith("async");
    const cases = loops ? casesOf(call) : undefined;
    return cases && { cases, keys: keys.slice(1) };
  }
  for (const mark of [fn, fn.above(isClass) ?? []].flat().flatMap(marksOf)) {
    const call = mark.parts[0] ?? mark;
    const [header, cases, ...options] = lastName(call) === "parametrize" ? argumentsOf(call) : [];
    if (!header || !cases || options.some(({ text }) => text.startsWith("indirect"))) continue;
    const names = header.find(isString).flatMap(
      (one) =>
        piecesOf(one)
          .join("")
          .match(/[^\s,]+/g) ?? [],
    );
    if (names.includes(site.text)) return { cases, keys: names.length > 1 ? [`${names.indexOf(site.text)}`] : [] };
  }
  return undefined;
}

/** The literals that hold cases. A table may gain rows, where any other value must stay as it is. */
export function tablesIn(file: SourceFile, valuesOf: (name: Node) => Node[]): Node[] {
  function literals(start: Node | undefined, steps: number): Node[] {
    if (!start || steps === 0) return [];
    const node = bare(start);
    if (isCollection(node)) return [node];
    const passesOn =
      isCall(node) && /^(entries|items|keys|values|enumerate|sorted|list|iter|freeze)$/.test(lastName(node));
    const inner = argumentsOf(node)[0] ?? memberOf(node.parts[0] ?? node)?.[0];
    const returned = (fn: Node): Node[] =>
      fn.find(({ type }) => type === "return_statement").flatMap(({ parts }) => parts);
    const next = passesOn
      ? [inner]
      : isCall(node)
        ? valuesOf(node.parts[0] ?? node).flatMap(returned)
        : node.type === "reference_expression"
          ? [node.get("value")]
          : valuesOf(node);
    return next.flatMap((one) => literals(one, steps - 1));
  }
  return file.root.find(() => true).flatMap((node) => literals(casesOf(node), 6));
}

export function rowsOf(table: Node): Node[] {
  return (table.get("body") ?? table).parts.map(bare);
}

/** The fields that a file reads only to name a case or to word a message. */
export function labelsIn(file: SourceFile): Set<string> {
  const uses = file.root.find((node) => LABEL.test(memberOf(node)?.[1] ?? ""));
  const names = (use: Node): boolean => {
    const call = use.above(isCall);
    return /^(Run|test|it|describe|(Error|Fatal|Log)f?)$/.test(lastName(call));
  };
  const labels = new Set(uses.map(lastName));
  for (const use of uses) if (!names(use)) labels.delete(lastName(use));
  return labels;
}

/** The fields of the struct that a Go table's rows are, if its file declares it. */
export function fieldsOf(table: Node): string[] {
  const element = table.get("type")?.get("element");
  const declares = (spec: Node): boolean => spec.type === "type_spec" && spec.get("name")?.text === element?.text;
  const specIn = (scope: Node | undefined): Node | undefined =>
    scope?.parts.flatMap(({ parts }) => parts).find(declares);
  const struct =
    element?.type === "type_identifier"
      ? specIn(table.above((scope) => specIn(scope) !== undefined))?.get("type")
      : element;
  const declarations = struct?.type === "struct_type" ? (struct.parts[0]?.parts ?? []) : [];
  // An embedded field has only a type.
  return declarations
    .flatMap((one) => (one.get("name") ? one.parts.filter(({ field }) => field === "name") : [one]))
    .map(({ text }) => text);
}

type Cell = [field: string, value: Node];

/** A Go row is the same with and without its keys, and a field that it leaves out is zero. */
function keyed(row: Node, fields: string[]): Cell[] {
  return row.parts
    .map(
      (cell, index): Cell =>
        isPair(cell) ? [`${cell.parts[0]?.text}`, cell.parts[1] ?? cell] : [`${fields[index]}`, cell],
    )
    .filter(([, value]) => !/^(0|false|nil|"")$/.test(value.text))
    .sort(([a], [b]) => a.localeCompare(b));
}

/** A row's cells, less the one that only names it. */
export function cellsOf(row: Node, fields: string[], labels: Set<string>): Cell[] {
  const plain = (cells: Node[]): Cell[] => cells.map((cell) => ["", cell]);
  if (isCall(row) && lastName(row) === "param")
    return plain(argumentsOf(row).filter(({ text }) => !/^id\s*=/.test(text)));
  if (!/^(literal_value|object|tuple|list|array)$/.test(row.type)) return plain([row]);
  if (fields.length > 0) return keyed(row, fields).filter(([field]) => !labels.has(field));
  return plain(row.parts.filter((cell) => !isPair(cell) || !labels.has(`${cell.parts[0]?.text}`)));
}
