import type { Language } from "../node.ts";

export const c: Language = {
  grammars: [
    [/\.c$/, () => import("tree-sitter-c/tree-sitter-c.wasm?brotli")],
    [/\.(cc|cpp|cxx|h|hh|hpp|hxx)$/, () => import("tree-sitter-cpp/tree-sitter-cpp.wasm?brotli")],
  ],
  testFiles: /((^|\/)test[-_](?!(util|helper|support|main))[^/]*|(^|[/_.-])(unit)?tests?|Tests?)\.(c|cc|cpp|cxx)$/,
  lacksCoverage: true,
};
