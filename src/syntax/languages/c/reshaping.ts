import { type Node, ofType, type Reshaping } from "../../node.ts";
import {
  asBranches,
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

/** The macros that are followed by the body of a test, or of a group of them. */
export const TEST_MACRO = /^(([A-Z]+_)*TEST(_[A-Z]+)*|SCENARIO(_METHOD)?)$/;
const SECTION = /^((DYNAMIC_)?SECTION|SUBCASE|(AND_)?(GIVEN|WHEN|THEN))\s*\(/;
const isWrapping = ofType(
  "pointer_declarator reference_declarator array_declarator function_declarator abstract_function_declarator",
);

/** C wraps a name in what it is: `*f(int)`. This lays that out flat. */
function unwound(declarator: Node): Node[] {
  if (!isWrapping(declarator))
    return [inField("name", declarator.type === "field_identifier" ? asName(declarator) : declarator)];
  const inner =
    declarator.get("declarator") ?? (declarator.type === "reference_declarator" ? declarator.parts[0] : undefined);
  return declarator.children.flatMap((child) =>
    child === inner ? unwound(child) : [child.field === "parameters" ? child : asToken(child)],
  );
}

function flat(node: Node, type = node.type): Node {
  inField("value", node.get("default_value"));
  return retyped(
    node,
    type,
    node.children.flatMap((child) => (child.field === "declarator" ? unwound(child) : [child])),
  );
}

/** `int a;` declares a variable as `int a = 1;` does. */
function declaration(node: Node): Node {
  const value = node.get("default_value");
  const children = node.children.flatMap((child) => {
    if (child === value) return [];
    if (
      child.field !== "declarator" ||
      child.type === "variable_declarator" ||
      child.some(ofType("function_declarator"))
    )
      return [child];
    return [made("variable_declarator", [...unwound(child), inField("value", value)], child)];
  });
  const isKept = !value || children.some((child) => child.get("value") === value);
  return retyped(node, node.type, [...children, isKept ? undefined : value]);
}

function testCall(span: Node, macro: Node, given: Node[], body: Node): Node {
  const fn = made("lambda_expression", [inField("body", body)], body);
  return made("expression_statement", [asCall(span, macro, [...given, fn])], span);
}

/** A test program fails by what `main` returns. */
function failByReturning(main: Node): void {
  for (const exit of main.find(ofType("return_statement"), ofType("lambda_expression"))) {
    const [value] = exit.parts;
    if (!value || /^(0|EXIT_SUCCESS)$/.test(value.text)) continue;
    retyped(exit, /^(-?\d+|EXIT_FAILURE)$/.test(value.text) ? "throw_statement" : "assert_statement");
  }
}

function definition(node: Node): Node {
  const [declarator, body] = [node.get("declarator"), node.get("body")];
  const isBracketed = declarator?.type === "parenthesized_declarator";
  const macro = isBracketed ? node.get("type") : declarator?.get("declarator");
  if (macro && declarator && body && TEST_MACRO.test(macro.text)) {
    const given = (isBracketed ? declarator : declarator.get("parameters"))?.parts ?? [];
    return testCall(node, asName(macro), given.map(asName), body);
  }
  // Of a pointer or a reference, the type alone says too little to make another value.
  if (declarator?.type !== "function_declarator") inField(null, node.get("type"));
  // After a macro, as in `int API main(void)`, the name is taken for the type.
  if (isBracketed && macro?.type === "type_identifier") {
    inField("name", asName(macro));
    inField("parameters", declarator);
  }
  const name = flat(node).get("name");
  if (name?.text === "main" && /test/i.test(node.file.path)) failByReturning(node);
  const isConstructor = name !== undefined && name.text === node.parent?.parent?.get("name")?.text;
  return isConstructor ? retyped(node, "constructor_declaration") : node;
}

/** `TEST_CASE("a") { … }` is parsed as a call and, apart from it, a block. */
function joined(node: Node, type = node.type): Node {
  const children: Node[] = [];
  for (const child of node.children) {
    const head = child.type === "statement_block" ? children.at(-1) : undefined;
    const call =
      head?.type === "expression_statement" && !head.text.endsWith(";") ? childOf(head, "call_expression") : undefined;
    const macro = call?.parts[0];
    if (call && macro && TEST_MACRO.test(macro.text))
      children.splice(
        -1,
        1,
        testCall(made("call", [call, child], child), macro, call.get("arguments")?.parts ?? [], child),
      );
    else if (head && call && SECTION.test(call.text)) children.splice(-1, 1, asToken(head), child);
    else children.push(child);
  }
  return retyped(node, type, children);
}

/** `a::b::c` is parsed from the right. */
function qualified(children: Node[]): Node {
  const name = children.at(-1) as Node;
  if (name.type !== "member_expression") return memberFrom(children);
  const [object, ...rest] = name.children as [Node, ...Node[]];
  return memberFrom([qualified([...children.slice(0, -1), object]), ...rest]);
}

export const reshaping: Reshaping = {
  ...forAll("translation_unit declaration_list", (node) => joined(node)),
  compound_statement: (node) => joined(node, "statement_block"),
  ...forAll("preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else", (node) => asBranches(joined(node))),
  // A comment after a macro's text is parsed as a part of it.
  preproc_arg: (node) =>
    leaf(node.type, node, node.start, node.start + node.text.replace(/^([^"\n]*?)\s*\/\/.*$|\s+$/, "$1").length),
  preproc_def: "variable_declarator",
  preproc_function_def(node) {
    inField("body", node.get("value"));
    return retyped(node, "function_declaration");
  },
  function_definition: definition,
  lambda_expression: (node) => flat(node),
  ...forAll("parameter_declaration optional_parameter_declaration", (node) => flat(node, "parameter")),
  init_declarator: (node) => flat(node, "variable_declarator"),
  ...forAll("declaration field_declaration", declaration),
  ...forAll("class_specifier struct_specifier", (node) =>
    node.get("body") ? retyped(node, "class_definition") : node,
  ),
  field_declaration_list: "class_body",
  namespace_identifier: asName,
  qualified_identifier: (node) => (node.get("scope") ? qualified(node.children) : node),
  template_function: (node) => node.children.map((child, at) => (at === 0 ? child : asToken(child))),
  subscript_argument_list: (node) => node.children,
  // What is streamed into `EXPECT_TRUE(a)` or `LOG(INFO)` is only a message.
  binary_expression(node) {
    const [left, ...rest] = node.children as [Node, ...Node[]];
    const isMacro = left.type === "message" || (left.type === "call_expression" && /^[A-Z_]+\(/.test(left.text));
    const isMessage =
      isMacro &&
      rest[0]?.type === "<<" &&
      node.above(({ type }) => type !== "binary_expression")?.type === "expression_statement";
    return isMessage ? retyped(node, "message", [left, ...rest.map(asToken)]) : node;
  },
  initializer_list: "array",
  number_literal: "number",
  null: (node) => retyped(node, "null", []),
  condition_clause: (node) =>
    node.parts.length === 1 && node.parts[0]?.type !== "declaration" ? retyped(node, "parenthesized_expression") : node,
  conditional_expression: "ternary_expression",
  for_range_loop(node) {
    inField("left", flat(node).get("name"));
    return retyped(node, "for_in_statement");
  },
  case_statement: "switch_case",
};
