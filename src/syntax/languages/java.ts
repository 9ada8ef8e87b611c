import type { Language } from "../node.ts";
import { marksOf } from "../shapes.ts";

export const java: Language = {
  grammars: [[/\.java$/, () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm?brotli")]],
  testFiles: /^(?!.*src\/main\/).*(Tests?|IT)\.java$/s,
  shapes: {
    test: (fn) => marksOf(fn).some(({ text }) => /^@\w*Test\b/.test(text)),
    disabled: (node) => marksOf(node).some(({ text }) => /^@(Disabled|Ignore)\b/.test(text)),
  },
  marksOf: (node) => node.parts.find(({ type }) => type === "modifiers")?.parts ?? [],
  methodOf: (node) =>
    node.type === "method_invocation" ? [node.get("object"), `${node.get("name")?.text}`] : undefined,
  lacksCoverage: true,
};
