import type { Language } from "../node.ts";

export const php: Language = {
  grammars: [[/\.php$/, () => import("tree-sitter-php/tree-sitter-php.wasm?brotli")]],
  testFiles: /Test\.php$/,
  lacksCoverage: true,
};
