import { languageOf } from "../../../syntax/languages/index.ts";
import type { Node } from "../../../syntax/node.ts";
import { functionName, is, marksOf } from "../../../syntax/shapes.ts";
import { isDocs, isTestIn } from "../../../testing/sides.ts";
import { readFiles } from "../../../workspace/git/blobs.ts";
import type { Repository } from "../../../workspace/git/repository.ts";

const mentions = (text: string, name: string): boolean => new RegExp(`(?<![\\w$])${name}(?![\\w$])`).test(text);

/** To list a function among its file's exports is not to use it. */
function isUsedBeside(fn: Node, name: string): boolean {
  const isExport = (node: Node): boolean =>
    node.type === "export_clause" ||
    (is.assignment(node) && /^(module\.)?exports\b/.test(node.text) && !node.get("right")?.some(is.function));
  const isUse = (node: Node): boolean =>
    node.parts.length === 0 && node.text === name && node.line !== fn.line && !fn.holds(node) && !node.above(isExport);
  return fn.file.root.some(isUse);
}

/** Of the new functions, those that tests name, and that neither the product nor its users can reach. */
export async function onlyTested(
  repository: Repository,
  head: string,
  added: Node[],
  testText: string,
): Promise<Node[]> {
  const candidates = added.filter((fn) => {
    const name = functionName(fn);
    const isPlain = /^\w+$/.test(name) && !fn.above(is.function) && !is.pair(fn.parent) && marksOf(fn).length === 0;
    return fn.file.language.isInternal && isPlain && mentions(testText, name) && !isUsedBeside(fn, name);
  });
  if (candidates.length === 0) return [];
  const files = await repository.files(head);
  const read = (wanted: (path: string) => boolean): Promise<Map<string, string>> =>
    readFiles(repository, files, (path) => !isTestIn(files, path) && wanted(path));
  const holding = new Set(await repository.filesHolding(head, candidates.map(functionName)));
  const texts = await read((path) => holding.has(path) && (!isDocs(path) || languageOf(path) !== undefined));
  const unused: Node[] = [];
  for (const fn of candidates) {
    const isUsed = [...texts].some(([path, text]) => path !== fn.file.path && mentions(text, functionName(fn)));
    if (!isUsed && (await fn.file.language.isInternal?.(fn, read))) unused.push(fn);
  }
  return unused;
}
