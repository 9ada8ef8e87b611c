import type { Node, SourceFile } from "../../syntax/node.ts";
import { functionName, is } from "../../syntax/shapes.ts";
import { declaredIn, kindOf } from "../expectations/declared.ts";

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

/** Whether a test assigns to what it does not declare, which the tests of later files may see. */
function writesOutside(test: Node): boolean {
  const targets = (fits: (node: Node) => boolean): string[] =>
    test
      .find(fits)
      .flatMap(({ parts: [left] }) => left?.find(is.name) ?? [])
      .map(({ text }) => text);
  const own = new Set(["_", ...targets((node) => is.declarator(node) || is.iteration(node))]);
  return targets(is.assignment).some((name) => !own.has(name));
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
    return (isDefinition || kindOf(own) !== null) && !(after.language.hasPackages && writesOutside(own));
  };
  return tokensOf(before) === tokensOf(after, isNewTest);
}
