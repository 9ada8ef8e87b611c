import { type Node, ofType, type Reshaping } from "../../node.ts";
import {
  asArgument,
  asBranches,
  asName,
  asToken,
  childOf,
  forAll,
  inField,
  memberFrom,
  retyped,
  unwrapped,
  withValue,
} from "../../reshape.ts";

const isAccess = ofType("invocation_expression member_access_expression member_binding_expression");

/** What an `async` method returns is the type inside its `Task`. */
function method(node: Node): Node {
  const type = node.get("returns") ?? node.get("type");
  const isAsync = node.parts.some(({ type, text }) => type === "modifier" && text === "async");
  const inner = isAsync ? childOf(type, "type_argument_list")?.parts[0] : undefined;
  inField("name", node.get("operator"));
  if (!type || !inner) inField("return_type", type);
  const own = (child: Node): Node[] =>
    child === type && inner ? [asToken(type.children[0] as Node), inField("return_type", inner)] : [child];
  return retyped(node, "method_declaration", node.children.flatMap(own));
}

/** One that computes its value is a method. One that holds it is a variable. */
function property(node: Node): Node {
  const getter = node.get("accessors")?.parts.find((one) => one.children.some(({ type }) => type === "get"));
  const body = childOf(node, "=>") ? node.get("value") : getter?.get("body");
  if (!body) return retyped(node, "variable_declarator");
  if (getter)
    retyped(
      getter,
      "accessor_declaration",
      getter.children.filter((child) => child !== body),
    );
  return retyped(node, "method_declaration", [
    ...node.children.filter((child) => child !== body),
    inField("body", body),
  ]);
}

/** Inside `new A { B = 1 }`, nothing is assigned to a name. */
function initializer(node: Node): Node {
  for (const part of node.parts.filter(ofType("assignment_expression"))) {
    const key = inField("key", part.get("left"));
    if (key?.type === "identifier") retyped(key, "property_identifier");
    inField("value", part.get("right"));
    retyped(part, "pair");
  }
  return retyped(node, "array");
}

/** `new[] { … }` and `new List<A> { … }` are their elements. */
function creation(node: Node): Node {
  const list = childOf(node, "array");
  if (!list || node.get("arguments")?.parts.length) return retyped(node, "new_expression");
  const head = node.children.filter((child) => child !== list).map(asToken);
  return retyped(node, "array", [...head, ...list.children]);
}

const counting = (node: Node): Node =>
  retyped(
    node,
    node.children.some(({ type }) => type === "++" || type === "--") ? "update_expression" : "unary_expression",
  );

export const reshaping: Reshaping = {
  invocation_expression: "call_expression",
  member_access_expression: (node) => memberFrom(node.children),
  member_binding_expression: unwrapped,
  conditional_access_expression: (node) =>
    node.parts.at(-1)?.type === "identifier" ? memberFrom(node.children) : retyped(node, "subscript_expression"),
  generic_name: (node) =>
    isAccess(node.parent) ? node.children.map((child, at) => (at === 0 ? child : asToken(child))) : node,
  element_access_expression: "subscript_expression",
  bracketed_argument_list: (node) => node.children,
  ...forAll("argument attribute_argument", asArgument),
  ...forAll("argument_list attribute_argument_list", "arguments"),
  attribute: "annotation",
  ...forAll("collection_element expression_element arrow_expression_clause", unwrapped),
  collection_expression: "array",
  initializer_expression: initializer,
  ...forAll(
    "object_creation_expression implicit_object_creation_expression array_creation_expression implicit_array_creation_expression",
    creation,
  ),
  ...forAll("verbatim_string_literal interpolated_string_expression", "string"),
  real_literal: "float_literal",
  ...forAll("prefix_unary_expression postfix_unary_expression", counting),
  conditional_expression: "ternary_expression",
  implicit_parameter: asName,
  lambda_expression(node) {
    if (node.get("parameters")?.type === "identifier") inField("parameter", node.get("parameters"));
    return node;
  },
  ...forAll("variable_declarator parameter", withValue),
  ...forAll("method_declaration local_function_statement operator_declaration", method),
  accessor_declaration(node) {
    inField(null, node.get("name"));
    return node.get("body") ? retyped(node, "function_expression") : node;
  },
  property_declaration: property,
  ...forAll("struct_declaration record_declaration", "class_definition"),
  foreach_statement: "for_in_statement",
  switch_section: "switch_case",
  switch_expression_arm: "match_arm",
  ...forAll("preproc_if preproc_elif preproc_else", asBranches),
};
