import { type Node, ofType, type Reshaping } from "../../node.ts";
import {
  after,
  asArgument,
  asCall,
  asStatement,
  asToken,
  blockFrom,
  childOf,
  forAll,
  inField,
  leaf,
  made,
  memberFrom,
  retyped,
  unwrapped,
  withValue,
} from "../../reshape.ts";

/** The grammar takes these for names. */
const WORDS = new Map(
  Object.entries({
    true: "true",
    false: "false",
    null: "null",
    break: "break_statement",
    continue: "continue_statement",
  }),
);
const COLLECTIONS = /^(mutable)?(list|set|array|map|sequence|\w+Array)Of$/i;
const holdsStatements = ofType("block lambda_literal");

function statement(node: Node): Node {
  if (node.type === "throw_expression") return retyped(node, "throw_statement");
  return node.type === "return_expression" ? retyped(node, "return_statement") : asStatement(node);
}

/** Whether nothing uses the value of an `if` or a `when`. */
function stands(node: Node): boolean {
  const outer = node.parent;
  return (
    holdsStatements(outer) ||
    (outer !== null &&
      /^(if_expression|when_entry|when_expression)$/.test(outer.type) &&
      node.field !== "condition" &&
      stands(outer))
  );
}

/** Puts the branches in their fields, each as a block if it is a statement. */
function withBranches(node: Node, type: string, fields: [string, Node | undefined][], asBlocks: boolean): Node {
  const children = node.children.map((child) => {
    const field = fields.find(([, branch]) => branch === child)?.[0];
    if (!field) return child;
    return inField(field, asBlocks && child.type !== "block" ? blockFrom([statement(child)], child) : child);
  });
  return retyped(node, type, children);
}

function call(node: Node): Node {
  const [callee, ...rest] = node.children as [Node, ...Node[]];
  const isGiven = ofType("arguments lambda_expression");
  const given = rest.filter(isGiven).flatMap((one) => (one.type === "arguments" ? one.children : [one]));
  const others = rest.filter((one) => !isGiven(one));
  // In `f(a) { … }`, the lambda is the last argument.
  const earlier = callee.type === "call_expression" && !childOf(node, "arguments") && callee.get("arguments");
  if (earlier)
    return asCall(
      node,
      callee.parts[0] as Node,
      [...earlier.children, ...given],
      [...callee.children.slice(1, -1), ...others],
    );
  if (COLLECTIONS.test(callee.text)) return retyped(node, "array", [...[callee, ...others].map(asToken), ...given]);
  return asCall(node, callee, given, others);
}

function infix(node: Node): Node {
  const [left, name, right] = node.parts;
  if (!left || !name || !right) return node;
  return name.text === "to"
    ? retyped(node, "tuple", [left, asToken(name), right])
    : asCall(node, memberFrom([left, name]), [right]);
}

function lambda(node: Node): Node {
  const parameters = childOf(node, "lambda_parameters");
  const body = blockFrom(node.parts.filter((part) => part !== parameters).map(statement), node);
  return retyped(node, "lambda_expression", [inField("parameters", parameters), inField("body", body)]);
}

function fn(node: Node): Node {
  const [parameters, body] = [childOf(node, "function_value_parameters"), childOf(node, "function_body")];
  const inner = inField("body", body?.parts[0]);
  inField("parameters", parameters);
  inField(
    "return_type",
    after(node, ":").find((part) => part !== body && part.type !== "type_constraints"),
  );
  return retyped(
    node,
    "function_declaration",
    node.children.flatMap((child) => (child === body ? [inner] : [child])),
  );
}

/** A default value stands beside its parameter. */
function parameters(node: Node): Node {
  const children: Node[] = [];
  for (const child of node.children) {
    const [parameter, equals] = children.slice(-2);
    if (parameter && equals?.type === "=")
      children.splice(-2, 2, made("parameter", [...parameter.children, equals, inField("value", child)], child));
    else children.push(child.type === "parameter_modifiers" ? asToken(child) : child);
  }
  return retyped(node, node.type, children);
}

function property(node: Node): Node {
  const name = inField("name", node.parts.find(ofType("name_pattern tuple_pattern")));
  // A getter has the property's name and type.
  const getter = childOf(node, "function_declaration");
  if (getter && name?.type === "name_pattern" && !childOf(node, "=")) {
    const own = [inField("name", name.parts[0]), inField("return_type", name.parts[1]), ...getter.children];
    return retyped(node, "function_declaration", [
      ...node.children.filter((child) => child !== getter && child !== name),
      ...own,
    ]);
  }
  inField("value", childOf(node, "property_delegate"));
  return withValue(node);
}

/** The grammar sees `${a}` in a string, and not always `$a`. */
function string(node: Node): Node {
  const holes = node.parts.filter(ofType("interpolation"));
  const plain = [...node.text.matchAll(/(?<!\\)\$[A-Za-z_]\w*/g)].flatMap(({ 0: { length }, index }) => {
    const start = node.start + index;
    const hole = leaf("interpolation", node, start, start + length);
    return holes.some((other) => other.holds(hole))
      ? []
      : [retyped(hole, hole.type, [leaf("identifier", node, start + 1, hole.end)])];
  });
  return retyped(
    node,
    "string",
    [...holes, ...plain].sort((a, b) => a.start - b.start),
  );
}

export const reshaping: Reshaping = {
  identifier: (node) => retyped(node, WORDS.get(node.text) ?? node.type),
  this_expression: (node) => (node.text === "this" ? retyped(node, "this", []) : node),
  call_expression: call,
  infix_expression: infix,
  navigation_expression: (node) => memberFrom(node.children),
  value_arguments: "arguments",
  value_argument: asArgument,
  annotated_lambda: unwrapped,
  lambda_literal: lambda,
  ...forAll("function_declaration anonymous_function getter", fn),
  function_value_parameters: parameters,
  secondary_constructor(node) {
    inField("body", childOf(node, "block"));
    return retyped(node, "constructor_declaration");
  },
  ...forAll("class_declaration object_declaration", (node) => {
    inField("body", childOf(node, "class_body"));
    return retyped(node, "class_declaration");
  }),
  property_declaration: property,
  variable_declaration: "name_pattern",
  multi_variable_declaration: "tuple_pattern",
  assignment: "assignment_expression",
  unary_expression: (node) =>
    /^(\+\+|--)$/.test(`${node.get("operator")?.text}`) ? retyped(node, "update_expression") : node,
  ...forAll("string_literal multiline_string_literal", string),
  number_literal: "number",
  collection_literal: "element_value_array_initializer",
  block: (node) => retyped(node, "block", node.children.map(statement)),
  if_expression(node) {
    const [no] = after(node, "else");
    const yes = after(node, ")").find((part) => part !== no);
    const isStatement = stands(node) && (node.parent?.type !== "lambda_literal" || !no);
    return withBranches(
      node,
      isStatement ? "if_statement" : "if_expression",
      [
        ["consequence", yes],
        ["alternative", no],
      ],
      isStatement,
    );
  },
  when_expression: "switch_statement",
  when_entry: (node) => withBranches(node, "switch_case", [["body", after(node, "->")[0]]], stands(node)),
  for_statement(node) {
    inField("left", node.parts.find(ofType("name_pattern tuple_pattern")));
    inField("right", after(node, "in")[0]);
    return withBranches(node, "for_in_statement", [["body", after(node, ")")[0]]], true);
  },
  while_statement: (node) => withBranches(node, node.type, [["body", after(node, ")")[0]]], true),
  do_while_statement: "do_statement",
  try_expression: (node) => withBranches(node, "try_statement", [["body", childOf(node, "block")]], false),
  catch_block: "catch_clause",
  finally_block: "finally_clause",
  return_expression(node) {
    const label = node.get("label");
    if (label) asToken(label);
    return retyped(node, node.type, node.children);
  },
};
