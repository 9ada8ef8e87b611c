import type { Node, SourceFile } from "../../syntax/node.ts";
import { chain, functionName, is, parametersOf } from "../../syntax/shapes.ts";
import { actionsIn } from "../expectations/checks.ts";
import { declaredIn, kindOf } from "../expectations/declared.ts";
import { alteredBy, isAssertion } from "../expectations/statements.ts";

const isImport = (node: Node): boolean => (node.file.language.importsOf?.(node).length ?? 0) > 0;
const importsIn = (file: SourceFile | undefined): Map<string, string> =>
  new Map(
    file?.root
      .find(isImport)
      .flatMap((node) => file.language.importsOf?.(node) ?? [])
      .map(([, name, keys]) => [name, keys.join()]),
  );

/** The text less its imports, its layout between tokens, and the nodes that are `gone`. */
function tokensOf(file: SourceFile | undefined, gone: (node: Node) => boolean = () => false): string {
  const visit = (node: Node): string[] => {
    if (gone(node) || isImport(node) || /^(import_declaration|package_clause|\n)$/.test(node.type)) return [];
    const inner = is.string(node) || node.children.length === 0 ? [node.text] : node.children.flatMap(visit);
    return is.block(node) ? ["{", ...inner, "}"] : inner;
  };
  return file?.root.children.flatMap(visit).join("\0") ?? "";
}

/** Whether a test assigns to what it does not declare, or calls that for its effect. Old tests may run after it. */
function actsOutside(test: Node): boolean {
  const names = (nodes: (Node | undefined)[]): string[] =>
    nodes.flatMap((one) => one?.find(is.name) ?? []).map(({ text }) => text);
  const declares = (node: Node): boolean =>
    is.declarator(node) ||
    is.iteration(node) ||
    (test.file.language.self !== undefined && is.plainAssignment(node) && !alteredBy(node));
  const parameters = test.find(is.function).flatMap(parametersOf);
  const own = new Set(["_", ...names([...test.find(declares).map(({ parts }) => parts[0]), ...parameters])]);
  const calls = test
    .find(is.function)
    .flatMap(actionsIn)
    .filter((node) => !node.some(isAssertion) && !node.above(isAssertion));
  const targets = [...test.find(is.assignment), ...calls].map((node) => (is.assignment(node) && node.parts[0]) || node);
  return targets.some((node) => !own.has(chain(node)[0] ?? "_"));
}

/**
 * Whether a file has only gained tests after its last old one, and imports for them. Its old tests then run on the head
 * just as they were written. One that comes earlier could leave state behind that they depend on.
 */
export function onlyAppends(before: SourceFile | undefined, after: SourceFile | undefined): boolean {
  if (!after || after.hasError || before?.hasError) return false;
  const [had, has] = [importsIn(before), importsIn(after)];
  const words = new Set(before?.text.match(/[\w$]+/g));
  const isFresh = (name: string): boolean => /^\w+$/.test(name) && name !== "_" && !words.has(name);
  if ([...had].some(([name, keys]) => has.get(name) !== keys)) return false;
  if ([...has.keys()].some((name) => !had.has(name) && !isFresh(name))) return false;

  const lastOld = declaredIn(after)[(before ? declaredIn(before).length : 0) - 1]?.node.end ?? 0;
  const isNewTest = (node: Node): boolean => {
    const own = /^(expression_statement|decorated_definition)$/.test(node.type) ? node.parts.at(-1) : node;
    if (!own || node.start < lastOld) return false;
    const isDefinition = is.function(own) && is.test(own) && isFresh(functionName(own));
    return (isDefinition || kindOf(own) !== null) && !actsOutside(own);
  };
  return tokensOf(before) === tokensOf(after, isNewTest);
}
