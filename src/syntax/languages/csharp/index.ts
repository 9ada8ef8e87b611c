import { type Language, type Node, ofType } from "../../node.ts";
import { chain, functionName, is, lastName, leadingArguments } from "../../shapes.ts";
import { reshaping } from "./reshaping.ts";

const TESTS = /^\w*(Fact|Theory)$|^(Test|TestCase|TestCaseSource|(Data)?TestMethod)$/;
const HOOKS = /^((OneTime)?(SetUp|TearDown)|(Test|Class)(Initialize|Cleanup))$/;
const CASES = /^(\w*Data|TestCase(Source)?|DataRow|ExpectedException)$/;
const OPERANDS = [/^(Is)?(Not)?(True|False|Null|Empty)$/, /^(Are)?(Not)?(Equal|Same)$/];

const attributesOf = (node: Node): Node[] => node.parts.filter(ofType("attribute_list")).flatMap(({ parts }) => parts);
const nameOf = (attribute: Node): string => `${attribute.get("name")?.text}`.replace(/^.*\.|Attribute$/g, "");
const has = (node: Node, names: RegExp): boolean => attributesOf(node).some((one) => names.test(nameOf(one)));
const isAssert = (call: Node): boolean => is.call(call) && chain(call).some((name) => /^\w*Assert$/.test(name));

/** The members that an attribute takes a test's cases from. */
function sourcesOf(attribute: Node): Node[] {
  const name = /^\w+(?:Source|Data)\((?:nameof\(|")(\w+)/.exec(attribute.text)?.[1];
  const members = name && nameOf(attribute) !== "InlineData" ? attribute.above(is.class)?.get("body") : undefined;
  return (
    members?.find((one) => (is.function(one) || is.declarator(one)) && one.get("name")?.text === name, is.function) ??
    []
  );
}

function isTable(node: Node): boolean {
  const holder = node.type === "array" ? (is.return(node.parent) ? node.above(is.function) : node.parent) : undefined;
  const name = holder?.get("name")?.text.replace(/\W/g, "");
  return name !== undefined && new RegExp(`(Source|Data)\\((nameof\\(|")${name}\\b`).test(node.file.text);
}

/** With xUnit, NUnit and MSTest. */
export const csharp: Language = {
  grammars: [[/\.cs$/, () => import("tree-sitter-c-sharp/tree-sitter-c_sharp.wasm?brotli")]],
  testFiles: /Tests?\.cs$/,
  reshaping,
  shapes: {
    test: (fn) => has(fn, TESTS),
    hook: (fn) =>
      fn.type === "constructor_declaration" || has(fn, HOOKS) || /^(Dispose|InitializeAsync)$/.test(functionName(fn)),
    table: isTable,
    failure: (node) => is.throw(node) || (isAssert(node) && lastName(node) === "Fail"),
    skip: (node) =>
      is.call(node) && /^(Assert\.(Ignore|Inconclusive|Pass|Skip\w*)|(Assume|Skip)\.\w+)$/.test(chain(node).join(".")),
    disabled: (node) =>
      has(node, /^(Ignore|Explicit|ExpectedException)$/) ||
      attributesOf(node).some(({ text }) => /[(,]\s*(Skip|Ignore)\s*=/.test(text)),
  },
  marksOf: (node) =>
    attributesOf(node)
      .filter((one) => CASES.test(nameOf(one)))
      .flatMap((one) => {
        const bodies = sourcesOf(one).flatMap((source) => source.get("body") ?? source.get("value") ?? []);
        return bodies.length === 0 ? [one] : bodies.flatMap((body) => (is.block(body) ? body.parts : [body]));
      }),
  rawStrings: /^\$?(@|""")/,
  hasGlobalNames: true,
  hasTestClasses: true,
  lacksCoverage: true,
  isAssertion: (call) =>
    isAssert(call) || chain(call).some((name) => /^(Should|Verify|Assert[A-Z])/.test(name)) || undefined,
  operandsOf: (call) => (isAssert(call) ? leadingArguments(call, OPERANDS) : undefined),
  shortcuts: {
    names: {
      introspection: /^(System\.)?(Environment\.(Get\w+|StackTrace|CommandLine)|AppDomain|Assembly\.Get\w+)($|\.)/,
    },
    importsRunner: true,
  },
  mutants: {
    otherOfType: (text, type) =>
      /^(decimal|ulong)$/.test(type)
        ? `(${text}) + 1`
        : /^(I?List|IEnumerable|IReadOnly(List|Collection))<.*>$/.test(type)
          ? `new System.Collections.Generic.List${type.replace(/^\w+/, "")}()`
          : undefined,
    // What a condition declares is assigned only where it holds.
    negated: (condition) => (/\bis\s+[^&|]*[\w>}\]]\s+(?!null\b)\w+/.test(condition) ? "" : `!(${condition})`),
    removed: () => "{ }",
    swaps: { "??": "" },
  },
};
