import { createHash } from "node:crypto";
import { type Node, ofType } from "./node.ts";
import { bare, holesOf, is, piecesOf, statementsOf } from "./shapes.ts";

const isLayout = ofType(", ; ( ) { } : => function const let var empty_statement pass_statement \n \0");
const SAME: Record<string, string> = {
  function_expression: "arrow_function",
  variable_declaration: "lexical_declaration",
  expression_list: "tuple",
  pattern_list: "tuple_pattern",
};

function isIgnored(node: Node): boolean {
  // In a slice, the colon's place is the meaning.
  if (node.type === ":") return !/^slice/.test(`${node.parent?.type}`);
  return isLayout(node) || is.docstring(node) || is.typing(node) || node.text.trim() === "";
}

/**
 * The same for two pieces of code that differ only in layout, quotes, brackets, comments and type annotations.
 * `special` may give any node a text of its own, and `isLeftOut` none.
 */
export function canonical(
  start: Node,
  special?: (node: Node) => string | undefined,
  isLeftOut?: (node: Node) => boolean,
): string {
  const node = bare(start);
  const own = special?.(node);
  if (own !== undefined) return own;
  const all = (nodes: Node[]): string => nodes.map((one) => canonical(one, special, isLeftOut)).join(" ");
  const counts = (child: Node): boolean => !isIgnored(child) && !isLeftOut?.(child);
  if (is.string(node)) {
    const idle = node.text.includes("\\") ? /[uf]/g : /[ufr]/g;
    const isRaw = node.text.includes("\\") && node.file.language.rawStrings?.test(node.text);
    const prefix = isRaw ? "r" : /^[a-z]*/i.exec(node.text)?.[0].toLowerCase().replace(idle, "");
    return `${prefix}${JSON.stringify(piecesOf(node))}${all(holesOf(node))}`;
  }
  if (node.type === "interface_type" && node.parts.length === 0) return "any";
  if (node.field === "key" && node.type === "property_identifier") return JSON.stringify([node.text]);
  // Formatters add and drop zeros, but the point can make another type.
  if (is.number(node) && /^\d{0,7}\.\d{0,8}$/.test(node.text))
    return `${Number(node.text)}${node.file.language.hasOneNumberType ? "" : "."}`;
  if (is.number(node)) return node.text.toLowerCase().replaceAll("_", "");
  if (node.children.length === 0 && !is.block(node)) return node.text;
  if (
    node.type === "formal_parameters" ||
    /(ed|^optional)_parameter$/.test(node.type) ||
    node.type === "expression_statement"
  )
    return all(node.children.filter(counts));
  const children = (is.block(node) ? statementsOf(node) : node.children).filter(counts);
  if (is.block(node) && children.length === 1 && node.parent?.type !== "arrow_function") return all(children);
  const type = node.type === "typed_default_parameter" ? "default_parameter" : (SAME[node.type] ?? node.type);
  return `${type}(${all(children)})`;
}

export function digest(...texts: string[]): string {
  return createHash("sha256").update(texts.join("\0")).digest("base64url").slice(0, 22);
}
