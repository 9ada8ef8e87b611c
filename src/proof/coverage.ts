import type { Proof, ProofFinding } from "../domain/outputs/proof.ts";
import type { Node } from "../syntax/node.ts";
import { is, isExpressionBody } from "../syntax/shapes.ts";
import type { Executed } from "../testing/testbed.ts";
import type { SourceEdit } from "./source.ts";

const DECLARATION = /^(lexical|variable)_declaration$/;

/** Such as `let total;` or Python's `total: int`, for which runners record nothing. */
function onlyDeclares({ type, parts }: Node): boolean {
  if (DECLARATION.test(type)) return parts.every((part) => !part.get("value"));
  if (type === "expression_statement") return parts[0]?.type === "assignment" && !parts[0].get("right");
  return type === "function_signature" || type === "ambient_declaration";
}

function isStatement(node: Node): boolean {
  const inert = /^(global|nonlocal|pass|try|empty)_statement$|^statement_list$|^(type|interface)_/.test(node.type);
  if (!is.block(node.parent) || inert || onlyDeclares(node)) return false;
  return !is.docstring(node) && !is.function(node) && node.above(is.function) !== undefined;
}

/** Istanbul counts a declaration where its value begins, which a formatter may have put on the next line. */
function lineOf(statement: Node): number {
  const value = DECLARATION.test(statement.type) && statement.parts.map((part) => part.get("value")).find(Boolean);
  return (value || statement).line;
}

/** The lines on which a changed statement inside a function begins. */
export function changedStatements({ after, added }: SourceEdit): number[] {
  const statements = after?.root.find((node) => isStatement(node) || isExpressionBody(node), is.inlineTest);
  return [...new Set(statements?.map(lineOf))].filter((line) => added.has(line));
}

/** Line coverage of the changed statements inside functions, in the files that the runner measured. */
export function coverageOf(
  edits: SourceEdit[],
  executed: Executed | undefined,
): { coverage: Proof["coverage"]; findings: ProofFinding[] } {
  const coverage = { changed: 0, covered: 0 };
  const findings: ProofFinding[] = [];
  for (const edit of edits) {
    const { path } = edit;
    const ran = executed?.get(path);
    if (!ran) continue;
    const lines = changedStatements(edit);
    const missed = lines.filter((line) => !ran.has(line));
    coverage.changed += lines.length;
    coverage.covered += lines.length - missed.length;
    if (missed.length === 0) continue;
    const message = `The tests that went red never run these changed lines: ${missed.slice(0, 20).join(", ")}${missed.length > 20 ? ", …" : ""}.`;
    const fix = "Add a test that reaches them.";
    findings.push({ code: "not-covered", level: "note", message, fix, file: path, line: missed[0] });
  }
  return { coverage: coverage.changed > 0 ? coverage : undefined, findings };
}
