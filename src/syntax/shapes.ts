import { type Node, ofType } from "./node.ts";

// What the five grammars call the same things.

export const isName = ofType("identifier shorthand_property_identifier shorthand_property_identifier_pattern");
export const isCall = ofType("call_expression call method_invocation macro_invocation");
export const isBlock = ofType("statement_block block statement_list");
export const isClass = ofType("class_declaration class_definition class");
export const isFunction = ofType(`function_declaration function_expression arrow_function method_definition
  generator_function generator_function_declaration function_definition lambda method_declaration func_literal
  function_item closure_expression lambda_expression constructor_declaration`);
export const isString = ofType(
  "string template_string interpreted_string_literal raw_string_literal string_literal concatenated_string",
);
export const isNumber = ofType(`number integer float int_literal float_literal integer_literal decimal_integer_literal
  decimal_floating_point_literal`);
export const isBoolean = ofType("true false boolean_literal");
export const isNothing = ofType("null undefined none nil null_literal");
export const isAssignment = ofType(`assignment_expression augmented_assignment_expression assignment
  augmented_assignment assignment_statement compound_assignment_expr`);
export const isSubscript = ofType("subscript_expression subscript index_expression array_access");
export const isPair = ofType("pair keyed_element keyword_argument");
export const isLoop = ofType(`for_statement for_in_statement while_statement do_statement for_expression
  while_expression loop_expression enhanced_for_statement`);
const isMember = ofType(
  "member_expression attribute selector_expression field_expression field_access scoped_identifier",
);
const isWrapper = ofType(
  "parenthesized_expression as_expression satisfies_expression non_null_expression literal_element expression_list",
);
const isHole = ofType("template_substitution interpolation");

/** The expression inside brackets and casts. */
export function bare(node: Node): Node {
  const [inner] = node.parts;
  if (node.type === "argument_list" && node.parts.length === 1 && inner?.type === "generator_expression") return inner;
  return inner && isWrapper(node) && (node.type !== "expression_list" || node.parts.length === 1) ? bare(inner) : node;
}

/** The two halves of `a.b`. */
export function memberOf(node: Node): [object: Node, name: string] | null {
  const [object, name] = [node.parts[0], node.parts.at(-1)];
  return isMember(node) && object && name && object !== name ? [object, name.text] : null;
}

export function argumentsOf(call: Node): Node[] {
  const list = call.get("arguments") ?? call.parts.find((part) => part.type === "token_tree");
  if (!list) return [];
  return list.type === "template_string" || list.type === "generator_expression" ? [list] : list.parts;
}

/** The names along `a.b(c).d`. */
export function chain(node: Node | undefined): string[] {
  if (!node) return [];
  if (isName(node) || node.type === "this") return [node.text];
  if (node.type === "method_invocation") return [...chain(node.get("object")), `${node.get("name")?.text}`];
  const member = memberOf(node);
  if (member) return [...chain(member[0]), member[1]];
  const passes = isCall(node) || isSubscript(node) || isWrapper(node) || /^await/.test(node.type);
  return passes ? chain(node.parts[0]) : [];
}

export function lastName(node: Node | undefined): string {
  return chain(node).at(-1) ?? "";
}

/** The fixed pieces of a string, around whatever is filled in at run time. Quotes make no difference. */
export function piecesOf(node: Node): string[] {
  if (node.type === "concatenated_string") return [node.parts.flatMap(piecesOf).join("")];
  const opening = /^[a-zA-Z]*#*("""|'''|["'`])/.exec(node.text);
  const edges = [
    node.start + (opening?.[0].length ?? 0),
    ...node.parts.filter(isHole).flatMap(({ start, end }) => [start, end]),
    node.end - (opening?.[1]?.length ?? 0),
  ];
  return edges
    .flatMap((edge, index) => (index % 2 === 0 ? [node.file.text.slice(edge, edges[index + 1])] : []))
    .map((piece) => piece.replace(/\\(["'`])/g, "$1").replaceAll("\r\n", "\n"));
}

export function holesOf(node: Node): Node[] {
  return node.find(isHole, isHole);
}

export function isDocstring(node: Node): boolean {
  return node.file.language === "python" && node.type === "expression_statement" && node.parts.every(isString);
}

/** The statements of a block, or the one expression that stands for it. */
export function statementsOf(body: Node | undefined): Node[] {
  if (!body) return [];
  if (!isBlock(body) && body.type !== "class_body") return [body];
  return body.parts.flatMap((part) => (part.type === "statement_list" ? part.parts : isDocstring(part) ? [] : [part]));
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
  const isHeld = holder && (isPair(holder) || isAssignment(holder) || /declarat|field_def|_spec$/.test(holder.type));
  const name = fn.get("name") ?? (isHeld ? holder.parts.find((part) => !part.holds(fn)) : undefined);
  if (!name) return "";
  return isString(name) ? piecesOf(name).join("") : lastName(name) || name.text;
}

/** Decorators, annotations and attributes. */
export function marksOf(node: Node): Node[] {
  if (node.parent?.type === "decorated_definition") return node.parent.parts.filter((part) => part !== node);
  if (node.file.language !== "rust") return node.parts.find(({ type }) => type === "modifiers")?.parts ?? [];
  const siblings = node.parent?.parts ?? [];
  const end = siblings.indexOf(node);
  let start = end;
  while (siblings[start - 1]?.type === "attribute_item") start--;
  return siblings.slice(start, end);
}
