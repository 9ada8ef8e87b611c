import { memoized } from "../../domain/memoized.ts";
import { type Node, ofType, type SourceFile } from "../../syntax/node.ts";
import { iterated } from "../../syntax/scope.ts";
import { argumentsOf, bare, is, lastName, memberOf, operatorOf } from "../../syntax/shapes.ts";

const LABEL = /^(name|title|desc|description|label|id)$/;
const PASSES_ON = /^(entries|items|keys|values|enumerate|sorted|list|iter|freeze)$/;
/** The methods that call a function for each element. */
export const LOOPS = /^(forEach|map|each(_pair|_with_index)?)$/;

/** The expression that a loop, a `forEach` or a parametrised test takes its cases from. */
export function casesOf(node: Node): Node | undefined {
  if (node.type === "keyword_argument" && /^(params|argvalues)$/.test(`${node.parts[0]?.text}`)) return node.parts[1];
  if (node.type === "element_value_array_initializer") return node;
  if (!is.call(node) || is.call(node.parts[0])) return iterated(node);
  const name = lastName(node);
  const receiver = memberOf(node.parts[0] ?? node)?.[0];
  if (LOOPS.test(name) && (!name.startsWith("each") || is.function(argumentsOf(node)[0]))) return receiver;
  if (name === "each" || name === "for" || name === "expand") return argumentsOf(node)[0];
  return name === "parametrize" ? argumentsOf(node)[1] : undefined;
}

/** The literals that hold cases. A table may gain rows, where any other value must stay as it is. */
export function tablesIn(file: SourceFile, valuesOf: (name: Node) => Node[]): Node[] {
  /** What an expression hands on. */
  function sources(node: Node): (Node | undefined)[] {
    if (operatorOf(node)?.text === "+" && node.parts.length === 2) return node.parts;
    if (!is.call(node)) return node.type === "reference_expression" ? [node.get("value")] : valuesOf(node);
    const callee = node.parts[0] ?? node;
    if (lastName(node) === "concat") return [memberOf(callee)?.[0], ...argumentsOf(node)];
    if (PASSES_ON.test(lastName(node))) return [argumentsOf(node)[0] ?? memberOf(callee)?.[0]];
    return valuesOf(callee).flatMap((fn) => fn.find(ofType("return_statement")).flatMap(({ parts }) => parts));
  }
  function literals(start: Node | undefined, steps: number): Node[] {
    if (!start || steps === 0) return [];
    const node = bare(start);
    return is.collection(node) ? [node] : sources(node).flatMap((one) => literals(one, steps - 1));
  }
  return file.root.find(() => true).flatMap((node) => (is.table(node) ? [node] : literals(casesOf(node), 6)));
}

export function rowsOf(table: Node): Node[] {
  return (table.get("body") ?? table).parts.map(bare);
}

/** The fields that a file reads only to name a case or to word a message. */
const labelsIn = memoized((file: SourceFile): Set<string> => {
  const uses = file.root.find((node) => LABEL.test(memberOf(node)?.[1] ?? ""));
  const labels = new Set(uses.map(lastName));
  for (const use of uses)
    if (!/^(Run|test|it|describe|(Error|Fatal|Log)f?)$/.test(lastName(use.above(is.call))))
      labels.delete(lastName(use));
  return labels;
});

/** A row's cells, less the one that only names it. */
export function cellsOf(row: Node, table: Node): [field: string, value: Node][] {
  const labels = labelsIn(table.file);
  const plain = (cells: Node[]): [string, Node][] => cells.map((cell) => ["", cell]);
  const keyed = row.file.language.cellsOf?.(row, table);
  if (keyed) return keyed.filter(([field]) => !labels.has(field));
  if (is.call(row) && lastName(row) === "param")
    return plain(argumentsOf(row).filter(({ text }) => !/^id\s*=/.test(text)));
  if (!/^(literal_value|object|tuple|list|array)$/.test(row.type)) return plain([row]);
  return plain(row.parts.filter((cell) => !is.pair(cell) || !labels.has(`${cell.parts[0]?.text}`)));
}
