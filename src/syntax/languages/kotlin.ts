import type { Language } from "../node.ts";

export const kotlin: Language = {
  grammars: [[/\.kt$/, () => import("@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm?brotli")]],
  testFiles: /^(?!.*src\/(main|\w+Main)\/).*(Tests?|IT)\.kt$/s,
  lacksCoverage: true,
};
