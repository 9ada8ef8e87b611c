import { type Language, type Node, ofType } from "../../node.ts";
import { chain, functionName, is, lastName, leadingArguments } from "../../shapes.ts";
import { reshaping } from "./reshaping.ts";

const OPERANDS = [/^assert(Not)?(True|False|Null)?$/, /^assert(Not)?(Equals|Same)$/];

const annotationsOf = (node: Node): Node[] =>
  node.parts.find(ofType("modifiers"))?.parts.filter(ofType("annotation")) ?? [];
const has = (node: Node, pattern: RegExp): boolean => annotationsOf(node).some(({ text }) => pattern.test(text));

/** The function that `@MethodSource` takes a test's cases from. */
function sourceOf(annotation: Node): Node | undefined {
  const name = /^@MethodSource\("(\w+)"\)/.exec(annotation.text)?.[1];
  return name
    ? annotation.above(is.class)?.find((one) => is.function(one) && functionName(one) === name)[0]
    : undefined;
}

function isTable(node: Node): boolean {
  if (node.type === "arguments" && /^(Csv|Enum)Source\(/.test(`${node.parent?.text}`)) return true;
  const list =
    node.type === "array" ? node : node.type === "arguments" && lastName(node.parent) === "of" ? node.parent : null;
  const fn = list && (list.field === "body" || is.return(list.parent)) ? list.above(is.function) : undefined;
  return fn !== undefined && node.file.text.includes(`@MethodSource("${functionName(fn)}")`);
}

/** With JUnit and kotlin.test. */
export const kotlin: Language = {
  grammars: [[/\.kt$/, () => import("@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm?brotli")]],
  testFiles: /^(?!.*src\/(main|\w+Main)\/).*(Tests?|IT)\.kt$/s,
  reshaping,
  shapes: {
    test: (fn) => has(fn, /^@([\w.]+\.)?(?!Before|After)\w*Test\b/),
    hook: (fn) => has(fn, /^@(Before|After)/),
    declarator: ofType("property_declaration"),
    table: isTable,
    disabled: (node) => has(node, /^@(Ignore|Disabled|Enabled)|^@Test\(.*\bexpected\b/),
    patch: (node) => is.call(node) && /^mockk(Object|Static|Constructor)$/.test(lastName(node)),
    declarative: ofType("import package_header annotation file_annotation"),
  },
  marksOf: (node) =>
    annotationsOf(node)
      .filter(({ text }) => /^@(\w+Source\b|Test\(.*\bexpected\b)/.test(text))
      .flatMap((one) => {
        const body = sourceOf(one)?.get("body");
        return !body ? [one] : is.block(body) ? body.parts : [body];
      }),
  rawStrings: /^"""/,
  hasGlobalNames: true,
  hasTestClasses: true,
  lacksCoverage: true,
  isAssertion: (call) => /^(co)?verify/i.test(chain(call)[0] ?? "") || undefined,
  // JUnit 4 takes the message first, so a text beside the operands is not always one.
  operandsOf: (call) =>
    call.get("arguments")?.parts.length === 3 && is.string(call.get("arguments")?.parts[0])
      ? undefined
      : leadingArguments(call, OPERANDS),
  shortcuts: { importsRunner: true },
  mutants: {
    otherOfType(text, type) {
      if (/^(Int|Long|Double|Float)$/.test(type)) return `(${text}) + 1`;
      if (type === "Boolean") return `!(${text})`;
      const empty = /^(List|Set|Map)<.*>$/.exec(type)?.[1];
      return empty && `empty${type}()`;
    },
    // The code after a test for null or for a type compiles only where that holds.
    negated: (condition) => (/\b(null|is)\b/.test(condition) ? "" : `!(${condition})`),
    removed: () => "Unit",
    lineComment: "//",
  },
};
