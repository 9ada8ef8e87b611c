import type { Language } from "../node.ts";

export const ruby: Language = {
  grammars: [[/\.(rb|rake)$/, () => import("tree-sitter-ruby/tree-sitter-ruby.wasm?brotli")]],
  testFiles: /^(?!(lib|app)\/)(.*\/)?([^/]+_(spec|test)|(spec|test)_(?!helper)[^/]+)\.rb$/s,
  lacksCoverage: true,
};
