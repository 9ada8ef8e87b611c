import { type Node, ofType } from "./node.ts";

/** What grammars usually call each thing. A language whose grammar differs gives its own test, in `shapes`. */
const USUAL = {
  name: "identifier shorthand_property_identifier shorthand_property_identifier_pattern",
  call: "call_expression call method_invocation macro_invocation",
  block: "statement_block block statement_list",
  class: "class_declaration class_definition class",
  function: `function_declaration function_expression arrow_function method_definition generator_function
    generator_function_declaration function_definition lambda method_declaration func_literal function_item
    closure_expression lambda_expression constructor_declaration`,
  string: "string template_string interpreted_string_literal raw_string_literal string_literal concatenated_string",
  hole: "template_substitution interpolation",
  number: `number integer float int_literal float_literal integer_literal decimal_integer_literal
    decimal_floating_point_literal`,
  boolean: "true false boolean_literal",
  nothing: "null undefined none nil null_literal",
  collection: `array object list tuple set dictionary composite_literal array_expression array_initializer
    expression_list template_string element_value_array_initializer`,
  pair: "pair keyed_element keyword_argument",
  member: "member_expression attribute selector_expression field_expression field_access scoped_identifier",
  subscript: "subscript_expression subscript index_expression array_access",
  wrapper: `parenthesized_expression as_expression satisfies_expression non_null_expression literal_element
    expression_list`,
  operation: `binary_expression binary_operator boolean_operator comparison_operator augmented_assignment
    augmented_assignment_expression assignment_statement compound_assignment_expr`,
  assignment: `assignment_expression augmented_assignment_expression assignment augmented_assignment
    assignment_statement compound_assignment_expr`,
  plainAssignment: "assignment_expression assignment assignment_statement named_expression",
  declarator: "variable_declarator short_var_declaration var_spec const_spec let_declaration const_item",
  pattern:
    "array_pattern object_pattern pattern_list tuple_pattern list_pattern expression_list tuple as_pattern_target",
  loop: `for_statement for_in_statement while_statement do_statement for_expression while_expression loop_expression
    enhanced_for_statement`,
  iteration: "for_in_statement for_in_clause range_clause for_expression enhanced_for_statement",
  innerScope: "if_statement expression_switch_statement class_body declaration_list",
  guard: `if_statement elif_clause if_expression ternary_expression conditional_expression binary_expression
    boolean_operator with_statement switch_statement switch_case expression_switch_statement expression_case type_case
    match_arm case_clause catch_clause except_clause go_statement`,
  throw: "throw_statement raise_statement",
  return: "return_statement return_expression",
  jump: "return_statement continue_statement break_statement return_expression",
  removable: `expression_statement throw_statement raise_statement assignment_statement inc_statement dec_statement
    break_statement continue_statement defer_statement delete_statement`,
  declarative: `import_statement import_from_statement import_declaration use_declaration type type_annotation
    type_alias_declaration interface_declaration attribute_item annotation literal_type array_type ambient_declaration`,
};

const never = (): boolean => false;

const SHAPES = {
  ...mapValues(USUAL, ofType),
  /** It has names of its own, as a function always does. */
  scope: (node: Node): boolean => is.block(node) || is.loop(node) || is.innerScope(node),
  /** A function that prepares the tests around it, so that what it assigns is theirs. */
  hook(fn: Node): boolean {
    const marked = /autouse\s*=\s*True|@(Before|After)/.test(
      fn.file.text.slice(fn.parent?.start, fn.get("name")?.start).slice(-200),
    );
    const named = /^(init|TestMain|(async)?set_?up|tear_?down)(_?(class|method|module|function))?$/i;
    return (
      named.test(functionName(fn)) || (marked && (fn.parent?.type === "decorated_definition" || /^@/.test(fn.text)))
    );
  },
  /** It fails the test whenever it is reached, so what it checks is the condition around it. */
  failure: (node: Node): boolean =>
    is.throw(node) || (is.call(node) && /^(fail|panic|unreachable)$/.test(lastName(node))),
  docstring: never,
  /** A type that does nothing at run time. */
  typing: never,
  /** Asked of each named function that is inside no other. */
  test: never,
  inlineTest: never,
  /** A function whose parameters ask for fixtures by name. */
  fixtureUser: never,
  /** A function that takes over a part of the runner. */
  runnerOverride: never,
  /** `.only` and its kin, which keep the other tests from running wherever the runner obeys them. */
  focus: never,
};

export type Shape = keyof typeof SHAPES;

/** Whether a node has a shape, in its own language. */
export const is: Record<Shape, (node: Node | null | undefined) => boolean> = mapValues(
  SHAPES,
  (usual, shape) => (node: Node | null | undefined) =>
    node ? (node.file.language.shapes?.[shape] ?? usual)(node) : false,
);

function mapValues<K extends string, A, B>(record: Record<K, A>, map: (value: A, key: K) => B): Record<K, B> {
  return Object.fromEntries(Object.entries<A>(record).map(([key, value]) => [key, map(value, key as K)])) as Record<
    K,
    B
  >;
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

/** The names along `a.b(c).d`. */
export function chain(node: Node | null | undefined): string[] {
  if (!node) return [];
  if (is.name(node) || node.type === "this") return [node.text];
  const member = node.file.language.methodOf?.(node) ?? memberOf(node);
  if (member) return [...chain(member[0]), member[1]];
  const passes = is.call(node) || is.subscript(node) || is.wrapper(node) || /^await/.test(node.type);
  return passes ? chain(node.parts[0]) : [];
}

export function lastName(node: Node | null | undefined): string {
  return chain(node).at(-1) ?? "";
}

/** The fixed pieces of a string, around whatever is filled in at run time. Quotes make no difference. */
export function piecesOf(node: Node): string[] {
  if (node.type === "concatenated_string") return [node.parts.flatMap(piecesOf).join("")];
  const opening = /^[a-zA-Z]*#*("""|'''|["'`])/.exec(node.text);
  const edges = [
    node.start + (opening?.[0].length ?? 0),
    ...node.parts.filter(is.hole).flatMap(({ start, end }) => [start, end]),
    node.end - (opening?.[1]?.length ?? 0),
  ];
  return edges
    .flatMap((edge, index) => (index % 2 === 0 ? [node.file.text.slice(edge, edges[index + 1])] : []))
    .map((piece) => piece.replace(/\\(["'`])/g, "$1").replaceAll("\r\n", "\n"));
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
  return is.string(name) ? piecesOf(name).join("") : lastName(name) || name.text;
}

export const marksOf = (node: Node): Node[] => node.file.language.marksOf?.(node) ?? [];
