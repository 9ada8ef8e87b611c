import type { Language } from "../node.ts";

export const csharp: Language = {
  grammars: [[/\.cs$/, () => import("tree-sitter-c-sharp/tree-sitter-c_sharp.wasm?brotli")]],
  testFiles: /Tests?\.cs$/,
  lacksCoverage: true,
};
