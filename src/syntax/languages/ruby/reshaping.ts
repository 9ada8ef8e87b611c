import { type Node, ofType, type Reshaping } from "../../node.ts";
import {
  asCall,
  asName,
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
} from "../../reshape.ts";

const isClause = ofType("catch_clause else finally_clause");
const isLoopOrBlock = ofType("while until for while_modifier until_modifier block do_block");

/** A name that stands alone is a call, and `a << b` changes `a`. */
function statement(node: Node): Node {
  if (node.type === "identifier" && /^[a-z_]/.test(node.text))
    return asStatement(asCall(made("call", [node], node), node, []));
  const appends = node.type === "binary_expression" && node.get("operator")?.text === "<<";
  return asStatement(appends ? retyped(node, "augmented_assignment_expression") : node);
}

const block = (nodes: Node[], near: Node): Node => blockFrom(nodes.map(statement), near);

/** Any body may have `rescue` and `ensure`. */
function attempt(node: Node): Node {
  const clauses = node.parts.filter(isClause);
  const body = block(
    node.parts.filter((part) => !isClause(part)),
    node,
  );
  return clauses.length === 0 ? body : made("try_statement", [inField("body", body), ...clauses], node);
}

function body(node: Node): Node {
  const inner = attempt(node);
  return inner.type === "try_statement" ? blockFrom([inner], node) : inner;
}

/** An empty function has a body too. */
function fn(node: Node, type: string, kept: Node[]): Node {
  return retyped(node, type, [...kept, node.get("body") ? undefined : inField("body", blockFrom([], node))]);
}

/** A module that holds classes only gives them a name. */
function holder(node: Node): Node {
  const inner = node.get("body");
  if (inner) retyped(inner, "class_body");
  const isNamespace = node.type === "module" && inner?.parts.some(({ type }) => /^(class|module)_decl/.test(type));
  return retyped(node, isNamespace ? "module_declaration" : "class_declaration");
}

/** RSpec's `let(:a) { … }` and `subject { … }` declare a name. */
function memoized(node: Node, method: Node, [symbol, ...rest]: Node[], value: Node): Node | undefined {
  if (rest.length > 0 || !/^(let|subject|let_it_be)!?$/.test(method.text)) return undefined;
  if (symbol ? symbol.type !== "simple_symbol" : method.text !== "subject") return undefined;
  const name = symbol ? leaf("identifier", symbol, symbol.start + 1) : method;
  return retyped(node, "variable_declarator", [
    symbol && asToken(method),
    inField("name", name),
    inField("value", value),
  ]);
}

function call(node: Node): Node {
  const [method, list, given] = [node.get("method"), node.get("arguments"), node.get("block")];
  const head = node.children.filter((child) => child !== list && child !== given);
  const hasReceiver = node.get("receiver") !== undefined;
  if (!method && hasReceiver) return retyped(node, "implicit_call");
  const declared = !hasReceiver && method && given && memoized(node, method, list?.parts ?? [], given);
  if (declared) return declared;
  const callee = hasReceiver ? memberFrom(head) : (method ?? node);
  if (node.field === "left" && /assignment$/.test(`${node.parent?.type}`)) return callee;
  return asCall(node, callee, [...(list?.children ?? []), ...(given ? [inField(null, given)] : [])]);
}

/** `a if b`, and its kin. */
function modifier(type: string, field: string): (node: Node) => Node {
  return (node) => {
    const own = node.get("body") as Node;
    const rest = node.children.filter((child) => child !== own);
    return retyped(node, type, [...rest, inField(field, block([own], node))]);
  };
}

/** `unless` has the `alternative` first. */
function unless(node: Node): Node {
  const [yes, no] = [node.get("consequence"), node.get("alternative")];
  inField("alternative", yes);
  inField("consequence", no);
  return retyped(node, "if_statement");
}

function jump(type: string): (node: Node) => Node {
  return (node) => {
    const list = childOf(node, "argument_list");
    const value = list?.parts.length === 1 && list.parts[0]?.type !== "pair" ? list.parts[0] : list;
    return retyped(node, type, [node.children[0], value]);
  };
}

/** The grammar puts a heredoc's text wherever its line ends. It belongs to its opening. */
function program(root: Node): Node {
  const inOrder = (type: string): Node[] => root.find(ofType(type)).sort((a, b) => a.start - b.start);
  const openings = inOrder("heredoc_beginning");
  for (const [index, text] of inOrder("heredoc_body").entries()) {
    const opening = openings[index];
    const outer = text.parent?.type === "expression_statement" ? text.parent : text;
    if (!opening) continue;
    outer.parent?.adopt(outer.parent.children.filter((child) => child !== outer));
    retyped(opening, "heredoc", [asToken(leaf("heredoc_beginning", opening, opening.start)), text]);
  }
  return retyped(root, root.type, root.children.map(statement));
}

export const reshaping: Reshaping = {
  program,
  call,
  ...forAll("constant instance_variable class_variable global_variable", asName),
  self: "this",
  scope_resolution: (node) => (node.get("scope") ? memberFrom(node.children) : node),
  element_reference: "subscript_expression",
  binary: "binary_expression",
  unary: "unary_expression",
  conditional: "ternary_expression",
  assignment: "assignment_expression",
  operator_assignment: "augmented_assignment_expression",
  ...forAll("left_assignment_list destructured_parameter", "array_pattern"),
  right_assignment_list: "expression_list",
  ...forAll("string_array symbol_array", (node) =>
    retyped(node, "array", [asToken(leaf("%", node, node.start, node.start + 2)), ...node.parts]),
  ),
  hash: "object",
  chained_string: "concatenated_string",
  parenthesized_statements: (node) => (node.parts.length === 1 ? retyped(node, "parenthesized_expression") : node),
  ...forAll("body_statement block_body", body),
  ...forAll("then do", (node) => block(node.parts, node)),
  else: (node) => retyped(node, "else", [block(node.parts, node)]),
  ensure: (node) => retyped(node, "finally_clause", [block(node.parts, node)]),
  rescue: "catch_clause",
  begin: (node) => retyped(node, "begin_block", [attempt(node)]),
  ...forAll("block do_block", (node) =>
    node.parent?.type === "lambda" ? (node.get("body") ?? blockFrom([], node)) : fn(node, "arrow_function", node.parts),
  ),
  ...forAll("method singleton_method", (node) => fn(node, "method_declaration", node.children)),
  ...forAll("class module singleton_class", holder),
  if: "if_statement",
  elsif: "elif_clause",
  unless,
  if_modifier: modifier("if_statement", "consequence"),
  unless_modifier: modifier("if_statement", "alternative"),
  ...forAll("while_modifier until_modifier", modifier("while_statement", "body")),
  rescue_modifier: modifier("try_statement", "body"),
  ...forAll("while until", "while_statement"),
  for: "for_in_statement",
  in: unwrapped,
  ...forAll("case case_match", "switch_statement"),
  ...forAll("when in_clause", "switch_case"),
  return: jump("return_statement"),
  break: jump("break_statement"),
  // In a block, `next` returns from the block.
  next: (node) =>
    jump(/block$/.test(`${node.above(isLoopOrBlock)?.type}`) ? "return_statement" : "continue_statement")(node),
};
