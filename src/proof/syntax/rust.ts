import type { Node, SourceFile } from "./node.ts";
import { marksOf } from "./shapes.ts";

const FOR_TESTS = /^#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)?test\b)/;

export function isTestItem(node: Node): boolean {
  return (
    node.type !== "attribute_item" &&
    /_item$|^use_/.test(node.type) &&
    marksOf(node).some(({ text }) => FOR_TESTS.test(text))
  );
}

/** Rust keeps unit tests in the source file. This parts the two by the file's top-level items. */
export function splitTests(file: SourceFile | null): { source: string; tests: string } {
  const parts = { source: "", tests: "" };
  if (!file) return parts;
  let position = 0;
  for (const item of file.root.parts.filter(isTestItem)) {
    const start = marksOf(item)[0]?.start ?? item.start;
    parts.source += file.text.slice(position, start);
    parts.tests += `\n${file.text.slice(start, item.end)}\n`;
    position = item.end;
  }
  parts.source += file.text.slice(position);
  return parts;
}
