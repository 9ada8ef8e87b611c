/** What grammars usually call each thing. A language whose grammar differs gives its own test, in `shapes`. */
export const NODE_TYPES = {
  name: "identifier shorthand_property_identifier shorthand_property_identifier_pattern",
  call: "call_expression call method_invocation macro_invocation",
  block: "statement_block block statement_list",
  class: "class_declaration class_definition class",
  function: `function_declaration function_expression arrow_function method_definition generator_function
    generator_function_declaration function_definition lambda method_declaration func_literal function_item
    closure_expression lambda_expression constructor_declaration`,
  string: `string template_string interpreted_string_literal raw_string_literal string_literal concatenated_string
    heredoc_body`,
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
    match_arm case_clause catch_clause except_clause go_statement preproc_if`,
  throw: "throw_statement raise_statement",
  return: "return_statement return_expression",
  jump: "return_statement continue_statement break_statement return_expression",
  removable: `expression_statement throw_statement raise_statement assignment_statement inc_statement dec_statement
    break_statement continue_statement defer_statement delete_statement`,
  declarative: `import_statement import_from_statement import_declaration use_declaration type type_annotation
    type_alias_declaration interface_declaration attribute_item annotation literal_type array_type ambient_declaration`,
  // Only a language can say what these are.
  docstring: "",
  /** A type that does nothing at run time. */
  typing: "",
  /** Any other code that is there only for a type checker, a linter or the documentation. */
  inert: "",
  /** Asked of each named function that is inside no other. */
  test: "",
  inlineTest: "",
  /** An expression that gives its function's result with no `return`. */
  tail: "",
  /** A literal that holds the cases of a test, which takes them through a mark. */
  table: "",
  /** A name that is no variable, but stands for something that calls can change. */
  state: "",
  /** A call that ends a test with no failure. */
  skip: "",
  /** A test, or what holds some, that is marked so that it may not run or count. */
  disabled: "",
  /** A call that puts something else in the place of its first argument. */
  patch: "",
  /** A function whose parameters ask for fixtures by name. */
  fixtureUser: "",
  /** A definition that takes over a part of the runner. */
  runnerOverride: "",
  /** `.only` and its kin, which keep the other tests from running wherever the runner obeys them. */
  focus: "",
};

/** The others take more than a type to tell, and are in `shapes.ts`. */
export type Shape = keyof typeof NODE_TYPES | "scope" | "hook" | "failure" | "catchAll";
