import { type Comment, type Node, ofType } from "../../../syntax/node.ts";
import { bare, is, statementsOf } from "../../../syntax/shapes.ts";

const isIdle = ofType("pass_statement empty_statement continue_statement break_statement ellipsis");

function isConstant(start: Node): boolean {
  const node = bare(start);
  if (is.string(node)) return !node.some(is.hole);
  if (node.type === "expression_list" || /^unary/.test(node.type)) return node.parts.every(isConstant);
  const isEmpty = is.collection(node) && (node.get("body") ?? node).parts.length === 0;
  return isEmpty || is.number(node) || is.boolean(node) || is.nothing(node) || node.text === "NaN";
}

/** It does nothing, or only gives a constant. */
export function isPlaceholder(statement: Node): boolean {
  if (is.return(statement)) return statement.parts.every(isConstant);
  const inner = statement.type === "expression_statement" ? (statement.parts[0] ?? statement) : statement;
  return isIdle(inner) || isConstant(inner);
}

/** `pass` and `...` stand for no statement. */
export const workIn = (body: Node | undefined): Node[] =>
  statementsOf(body).filter(({ text }) => !/^(pass|\.\.\.|;)$/.test(text));

/** The comments inside a node, at the end of its last line, and on the lines right above it. */
export function commentsAt({ file, line, endLine }: Node): Comment[] {
  let first = line;
  for (const comment of file.comments.toReversed()) if (comment.endLine === first - 1) first = comment.line;
  return file.comments.filter((comment) => comment.line >= first && comment.line <= endLine);
}
