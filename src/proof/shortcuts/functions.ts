import { canonical } from "../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { functionName, is } from "../../syntax/shapes.ts";
import { onlyIn } from "../expectations/side-by-side.ts";
import type { Versions } from "./scan.ts";

/** Less those of tests inside the source. */
export const nodesIn = (files: SourceFile[], fits: (node: Node) => boolean): Node[] =>
  files.flatMap(({ root }) => root.find((node) => !is.inlineTest(node) && fits(node), is.inlineTest));

export const namedFunctions = (files: SourceFile[]): Node[] =>
  nodesIn(files, (node) => is.function(node) && functionName(node) !== "");

/** Those that are new or edited, and not only moved or renamed. */
export function changedFunctions({ before, after }: Versions): Node[] {
  return onlyIn(namedFunctions(after), namedFunctions(before), (fn) => canonical(fn.get("body") ?? fn));
}
