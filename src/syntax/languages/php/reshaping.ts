import type { Node, Reshaping } from "../../node.ts";
import {
  asArgument,
  asCall,
  asName,
  asToken,
  childOf,
  forAll,
  inField,
  leaf,
  made,
  memberFrom,
  retyped,
} from "../../reshape.ts";

/** A property is declared as `$a` and used as `a`. */
const property = (name: Node): Node => (name.text.startsWith("$") ? leaf("identifier", name, name.start + 1) : name);

function methodCall(node: Node): Node {
  const list = node.get("arguments");
  return asCall(node, memberFrom(node.children.filter((child) => child !== list)), list?.children ?? []);
}

function declarator(node: Node): Node {
  const [name, value] = node.parts;
  return retyped(node, "variable_declarator", [inField("name", name && property(name)), inField("value", value)]);
}

function loop(node: Node): Node {
  const [source, target] = node.parts;
  inField("right", source);
  inField("left", target?.type === "pair" ? retyped(target, "array_pattern") : target);
  return retyped(node, "for_in_statement");
}

/** Its first branch is called `body`. */
function branching(type: string): (node: Node) => Node {
  return (node) => {
    inField("consequence", node.get("body"));
    return retyped(node, type);
  };
}

function exit(node: Node): Node {
  const keyword = node.children[0] as Node;
  const callee = leaf("identifier", keyword, keyword.start);
  return retyped(node, "expression_statement", [asCall(made("call", node.children, node), callee, node.parts)]);
}

function statement(node: Node): Node {
  const [inner] = node.parts;
  if (inner?.type === "throw_expression") return retyped(node, "throw_statement", inner.children);
  return inner?.type === "identifier" && /^(die|exit)$/.test(inner.text)
    ? exit(retyped(node, node.type, [asToken(inner)]))
    : node;
}

export const reshaping: Reshaping = {
  ...forAll("name variable_name relative_scope qualified_name", asName),
  function_call_expression: "call_expression",
  ...forAll("member_call_expression nullsafe_member_call_expression scoped_call_expression", methodCall),
  ...forAll("member_access_expression nullsafe_member_access_expression class_constant_access_expression", (node) =>
    memberFrom(node.children),
  ),
  scoped_property_access_expression: (node) =>
    memberFrom(
      node.children.flatMap((child) =>
        child.field === "name" && child.text.startsWith("$")
          ? [asToken(leaf("$", child, child.start, child.start + 1)), property(child)]
          : [child],
      ),
    ),
  argument: asArgument,
  object_creation_expression: "new_expression",
  array_creation_expression: (node) => retyped(node, "array", node.parts),
  array_element_initializer(node) {
    const [key, value] = node.parts;
    return value ? retyped(node, "pair", [inField("key", key), inField("value", value)]) : node.children;
  },
  list_literal: "array_pattern",
  ...forAll("encapsed_string heredoc_body", (node) => {
    const hole = (part: Node): Node =>
      /^(string_content|escape_sequence)$/.test(part.type) ? part : made("interpolation", [part], part);
    return retyped(node, node.type === "heredoc_body" ? node.type : "string", node.parts.map(hole));
  }),
  boolean: "boolean_literal",
  unary_op_expression: "unary_expression",
  conditional_expression: branching("ternary_expression"),
  anonymous_function: "function_expression",
  simple_parameter(node) {
    inField("value", node.get("default_value"));
    return node;
  },
  ...forAll("property_element const_element", declarator),
  ...forAll("class_declaration trait_declaration enum_declaration", (node) => {
    inField("superclasses", childOf(node, "base_clause"));
    const body = node.get("body");
    if (body) retyped(body, "class_body");
    return node.type === "class_declaration" ? node : retyped(node, "class_definition");
  }),
  ...forAll("compound_statement colon_block", "statement_block"),
  expression_statement: statement,
  exit_statement: exit,
  if_statement: branching("if_statement"),
  else_if_clause: branching("elif_clause"),
  foreach_statement: loop,
  case_statement: "switch_case",
  match_conditional_expression: "match_arm",
};
