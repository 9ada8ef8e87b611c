import { type Node, ofType } from "./node.ts";
import { NODE_TYPES, type Shape } from "./node-types.ts";

const SHAPES: Record<Shape, (node: Node) => boolean> = {
  ...mapValues(NODE_TYPES, ofType),
  /** It has names of its own, as a function always does. */
  scope: (node) => is.block(node) || is.loop(node) || is.innerScope(node),
  /** A function that prepares the tests around it, so that what it assigns is theirs. */
  hook(fn) {
    const marked = /autouse\s*=\s*True|@(Before|After)/.test(
      fn.file.text.slice(fn.parent?.start, fn.get("name")?.start).slice(-200),
    );
    const named = /^(init|TestMain|(async)?set_?up|tear_?down)(_?(class|method|module|function))?$/i;
    return (
      named.test(functionName(fn)) || (marked && (fn.parent?.type === "decorated_definition" || /^@/.test(fn.text)))
    );
  },
  /** A handler of errors that names no kind of them, or the kind that all are. */
  catchAll(node) {
    if (is.function(node)) return node.parent?.field === "arguments" && lastName(node.parent.parent) === "catch";
    if (node.type === "with_statement") return /^with [\w.]*suppress\((Base)?Exception\)/.test(node.text);
    if (!/^(catch|except)_clause$/.test(node.type)) return false;
    const kinds = node.file.text.slice(node.start, node.parts.findLast(is.block)?.start ?? node.end);
    return /^(catch|except|rescue)\s*(\(\w+(: (any|unknown))?\)|=> \w+)?[\s:]*(#.*\s*)*$|\b((Base)?Exception|Throwable|StandardError)\b/.test(
      kinds,
    );
  },
  /** It fails the test whenever it is reached, so what it checks is the condition around it. */
  failure: (node) => is.throw(node) || (is.call(node) && /^(fail|panic|unreachable)$/.test(lastName(node))),
};

/** Whether a node has a shape, in its own language. */
export const is: Record<Shape, (node: Node | null | undefined) => boolean> = mapValues(
  SHAPES,
  (usual, shape) => (node: Node | null | undefined) =>
    node ? (node.file.language.shapes?.[shape] ?? usual)(node) : false,
);

function mapValues<K extends string, A, B>(record: Record<K, A>, map: (value: A, key: K) => B): Record<K, B> {
  const entries = Object.entries<A>(record).map(([key, value]) => [key, map(value, key as K)]);
  return Object.fromEntries(entries);
}

/** The expression inside brackets and casts. */
export function bare(node: Node): Node {
  const [inner] = node.parts;
  if (node.type === "argument_list" && node.parts.length === 1 && inner?.type === "generator_expression") return inner;
  return inner && is.wrapper(node) && (node.type !== "expression_list" || node.parts.length === 1) ? bare(inner) : node;
}

/** The two halves of `a.b`. */
export function memberOf(node: Node): [object: Node, name: string] | null {
  const [object, name] = [node.parts[0], node.parts.at(-1)];
  return is.member(node) && object && name && object !== name ? [object, name.text] : null;
}

export function argumentsOf(call: Node): Node[] {
  const list = call.get("arguments") ?? call.parts.find((part) => part.type === "token_tree");
  if (!list) return [];
  return list.type === "template_string" || list.type === "generator_expression" ? [list] : list.parts;
}

/** As many arguments as the place of the pattern that fits the call's name: one for the first, two for the second. */
export function leadingArguments(call: Node, names: RegExp[]): Node[] | undefined {
  const count = names.findIndex((pattern) => pattern.test(lastName(call))) + 1;
  return count > 0 ? argumentsOf(call).slice(0, count) : undefined;
}

/** The names along `a.b(c).d`. */
export function chain(node: Node | null | undefined): string[] {
  if (!node) return [];
  if (is.name(node) || node.type === "this") return [node.text];
  const member = node.file.language.methodOf?.(node) ?? memberOf(node);
  if (member) return [...chain(member[0]), member[1]];
  const passes = is.call(node) || is.subscript(node) || is.wrapper(node) || /^await/.test(node.type);
  return passes ? chain(node.parts[0]) : [];
}

/** The calls along `a(b).c(d)`, from the first. */
export function callsAlong(node: Node | undefined): Node[] {
  return node ? [...callsAlong(node.parts[0]), ...(is.call(node) ? [node] : [])] : [];
}

export function lastName(node: Node | null | undefined): string {
  return chain(node).at(-1) ?? "";
}

/** An escaped backslash is matched so that it starts no other escape. Past ASCII, `\x` may be a byte. */
const ESCAPE = /\\(?:\\|(["'`])|(u\{[\da-f]{1,5}\}|u[\da-f]{4}|x[0-7][\da-f]))/gi;

function unescaped(whole: string, quote?: string, code?: string): string {
  return quote ?? (code ? String.fromCodePoint(Number.parseInt(code.replace(/[ux{}]/gi, ""), 16)) : whole);
}

/** The fixed pieces of a string, around whatever is filled in at run time. Quotes and character codes make no difference. */
export function piecesOf(node: Node): string[] {
  if (node.type === "concatenated_string") return [node.parts.flatMap(piecesOf).join("")];
  const opening = /^[a-zA-Z$@]*#*("""|'''|["'`])/.exec(node.text);
  const edges = [
    node.start + (opening?.[0].length ?? 0),
    ...node.parts.filter(is.hole).flatMap(({ start, end }) => [start, end]),
    node.end - (opening?.[1]?.length ?? 0),
  ];
  return edges
    .flatMap((edge, index) => (index % 2 === 0 ? [node.file.text.slice(edge, edges[index + 1])] : []))
    .map((piece) => piece.replace(ESCAPE, unescaped).replaceAll("\r\n", "\n"));
}

export function holesOf(node: Node): Node[] {
  return node.find(is.hole, is.hole);
}

export function operatorOf(node: Node | null): Node | undefined {
  return node?.get("operator") ?? node?.get("operators");
}

export const isExpressionBody = (node: Node): boolean =>
  node.field === "body" && !is.block(node) && is.function(node.parent);

/** The statements of a block, or the one expression that stands for it. */
export function statementsOf(body: Node | undefined): Node[] {
  if (!body) return [];
  if (!is.block(body) && body.type !== "class_body") return [body];
  return body.parts.flatMap((part) => (part.type === "statement_list" ? part.parts : is.docstring(part) ? [] : [part]));
}

export function parametersOf(fn: Node): Node[] {
  const single = fn.get("parameter");
  if (single) return [single];
  return (fn.get("parameters")?.parts ?? []).flatMap((one) =>
    // Go's `a, b int` declares two.
    one.type === "parameter_declaration" && one.get("name") ? one.parts.filter(({ field }) => field === "name") : [one],
  );
}

/** A function's own name, or that of the variable or key that holds it. */
export function functionName(fn: Node): string {
  const holder = fn.parent?.type === "expression_list" ? fn.parent.parent : fn.parent;
  const isHeld = holder && (is.pair(holder) || is.assignment(holder) || /declarat|field_def|_spec$/.test(holder.type));
  const name = fn.get("name") ?? (isHeld ? holder.parts.find((part) => !part.holds(fn)) : undefined);
  if (!name) return "";
  return is.string(name) ? piecesOf(name).join("") : (lastName(name) || name.text).replace(/^`(.*)`$/, "$1");
}

export const marksOf = (node: Node): Node[] => node.file.language.marksOf?.(node) ?? [];
