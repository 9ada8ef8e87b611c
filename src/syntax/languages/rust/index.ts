import type { Language } from "../../node.ts";
import { is, marksOf } from "../../shapes.ts";
import { inlineTests, isTestItem } from "./inline-tests.ts";
import { modernised } from "./modernised.ts";

/** Attributes for the linter, the formatter, the documentation or the optimiser. */
const ADVICE =
  /^(doc|allow|expect|warn|deny|forbid|inline|cold|must_use|track_caller|deprecated|rustfmt|clippy|feature\(doc_\w+\))(?!\w)/;

export const rust: Language = {
  grammars: [[/\.rs$/, () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm?brotli")]],
  testFiles: /(^|\/)tests\/[^/]+\.rs$/,
  shapes: {
    test: (fn) => marksOf(fn).some(({ text }) => /^#\[(\w+::)?(rs)?test\b/.test(text)),
    inlineTest: isTestItem,
    inert: ({ type, text }) =>
      type.endsWith("attribute_item") && ADVICE.test(text.replace(/^#!?\[(cfg_attr\((\w+\(.*?\)|[^,(]*),\s*)?/s, "")),
    disabled: (node) => is.function(node) && marksOf(node).some(({ text }) => text.startsWith("#[ignore")),
    tail(node) {
      const [block, fn] = [node.parent, node.parent?.parent];
      const isLast = is.block(block) && node === block?.parts.at(-1) && !/statement$|declaration$/.test(node.type);
      return isLast && is.function(fn) && fn?.get("name") !== undefined;
    },
  },
  marksOf(node) {
    const siblings = node.parent?.parts ?? [];
    const end = siblings.indexOf(node);
    let start = end;
    while (siblings[start - 1]?.type === "attribute_item") start--;
    return siblings.slice(start, end);
  },
  inlineTests,
  modernised,
  lacksCoverage: true,
  // `result.expect("why")` only unwraps.
  isAssertion: (call) => (call.type === "macro_invocation" ? undefined : false),
  shortcuts: {
    detectsTests: (node, asksCaller) =>
      /^(macro_invocation|attribute_item)$/.test(node.type)
        ? /^cfg!\(.*\btest\b|^#\[cfg\(.*not\(test\)/.test(node.text)
        : is.string(node) && asksCaller(node),
  },
  mutants: {
    otherOfType: (text, type) =>
      /^(Vec|Option)</.test(type) ? `{ let _: ${type} = ${text}; Default::default() }` : undefined,
  },
};
