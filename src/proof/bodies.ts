import type { TestResult } from "./lab.ts";
import { numbering } from "./report.ts";
import { children, fingerprint, isNode, nameOf, parseProgram, type SyntaxNode } from "./syntax.ts";

/** A test as it is written. Statements and assertions are fingerprints, and leave out subtests. */
export interface Body {
  statements: string[];
  assertions: string[];
  onlySnapshots: boolean;
  /** The fixed pieces of a name that is made at run time, as in a table or a loop. */
  pieces: string[] | null;
}

export interface TestFile {
  named: Map<string, Body>;
  generated: Body[];
  /** It declares tests and exports nothing, so no other file depends on it. */
  standsAlone: boolean;
}

const HOLE = "\0";

/** The names along `a.b(c).d`. */
function chain(node: unknown): string[] {
  if (!isNode(node)) return [];
  if (node.type === "Identifier") return [nameOf(node)];
  if (node.type.endsWith("MemberExpression")) return [...chain(node.object), nameOf(node.property)];
  return chain(node.callee ?? node.tag);
}

function argumentsOf(node: SyntaxNode): SyntaxNode[] {
  return Array.isArray(node.arguments) ? node.arguments.filter(isNode) : [];
}

function isFunction(node: SyntaxNode): boolean {
  return node.type.endsWith("FunctionExpression");
}

function kindOf(node: SyntaxNode): "suite" | "test" | null {
  const given = node.type === "CallExpression" ? argumentsOf(node) : [];
  if (given.length < 2 && !given.some(isFunction)) return null;
  const names = chain(node.callee);
  if (names.some((name) => /^((before|after)(Each|All)?|extend)$/.test(name))) return null;
  if (names.some((name) => name === "describe" || name === "suite")) return "suite";
  return names[0] === "test" || names[0] === "it" || names[1] === "test" ? "test" : null;
}

function titleOf(call: SyntaxNode): string {
  const [title] = argumentsOf(call);
  if (title?.type === "TemplateLiteral")
    return (title.quasis as { value: { cooked: string } }[]).map(({ value }) => value.cooked).join(HOLE);
  if (title?.type !== "StringLiteral") return HOLE;
  const isTable = chain(call.callee).some((name) => name === "each" || name === "for");
  return isTable ? `${nameOf(title).replace(/%.|\$[\w.]+/g, HOLE)}${HOLE}` : nameOf(title);
}

function holdsTest(node: SyntaxNode): boolean {
  return kindOf(node) !== null || children(node).some(holdsTest);
}

function assertionsIn(node: SyntaxNode): SyntaxNode[] {
  if (kindOf(node)) return [];
  const isAssertion = node.type === "CallExpression" && chain(node).some((name) => /^(assert|expect)/.test(name));
  return isAssertion ? [node] : children(node).flatMap(assertionsIn);
}

function bodyOf(call: SyntaxNode, pieces: string[] | null): Body {
  const given = argumentsOf(call);
  const code = (given.find(isFunction)?.body ?? given.at(-1)) as SyntaxNode;
  const statements = (code.type === "BlockStatement" ? children(code) : [code])
    .filter((statement) => !holdsTest(statement))
    .map((statement) => (statement.type === "ExpressionStatement" ? (statement.expression as SyntaxNode) : statement));
  const assertions = assertionsIn(code);
  return {
    statements: statements.map(fingerprint),
    assertions: assertions.map(fingerprint),
    onlySnapshots: assertions.length > 0 && assertions.every((one) => /snapshot$/i.test(`${chain(one).at(-1)}`)),
    pieces,
  };
}

export function readTestFile(path: string, text: string): TestFile {
  const named = new Map<string, Body>();
  const generated: Body[] = [];
  const idOf = numbering();
  let exports = false;
  function visit(node: SyntaxNode, outer: string[]): void {
    exports ||= node.type.startsWith("Export") || (node.type === "Identifier" && node.name === "exports");
    const kind = kindOf(node);
    const names = kind ? [...outer, titleOf(node)] : outer;
    if (kind === "test") {
      const pieces = names.join(" > ").split(HOLE);
      if (pieces.length > 1) generated.push(bodyOf(node, pieces));
      else named.set(idOf(path, names), bodyOf(node, null));
    }
    for (const child of children(node)) visit(child, names);
  }
  const program = parseProgram(text);
  if (program) visit(program, []);
  // The most exact name is tried first.
  generated.sort((a, b) => `${b.pieces?.join("")}`.length - `${a.pieces?.join("")}`.length);
  return { named, generated, standsAlone: !exports && named.size + generated.length > 0 };
}

function fits(name: string, pieces: string[]): boolean {
  let position = 0;
  return pieces.every((piece) => {
    const found = name.indexOf(piece, position);
    position = found + piece.length;
    return found >= 0;
  });
}

/** Undefined when the test is declared in a way that cannot be read, or in a file that is not among `files`. */
export function bodyFor(files: Map<string, TestFile>, test: TestResult): Body | undefined {
  const file = files.get(test.file);
  const name = test.id.slice(test.file.length);
  return file?.named.get(test.id) ?? file?.generated.find((body) => fits(name, body.pieces ?? []));
}
