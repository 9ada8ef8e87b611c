import { posix } from "node:path";
import type { Language, Node } from "../../node.ts";
import { dottedName, originOf } from "../../origin.ts";
import { lookUp, rootOf } from "../../scope.ts";
import { argumentsOf, functionName, is, lastName, memberOf, piecesOf } from "../../shapes.ts";
import { discardsError, isCatchAll } from "./errors.ts";

const moduleOf = (spec: Node): string => piecesOf(spec.get("path") ?? spec).join("");

/** The fields of the struct that a table's rows are, if its file declares it. */
function fieldsOf(table: Node): string[] {
  const declared = (type: Node | undefined): Node | undefined => {
    const declares = (spec: Node): boolean => spec.type === "type_spec" && spec.get("name")?.text === type?.text;
    const specIn = (scope: Node | undefined): Node | undefined =>
      scope?.parts.flatMap(({ parts }) => parts).find(declares);
    return type?.type === "type_identifier"
      ? specIn(table.above((scope) => specIn(scope) !== undefined))?.get("type")
      : type;
  };
  const list = declared(table.get("type"));
  const struct = declared(list?.get("element") ?? list?.get("value"));
  const declarations = struct?.type === "struct_type" ? (struct.parts[0]?.parts ?? []) : [];
  // An embedded field has only a type.
  return declarations
    .flatMap((one) => (one.get("name") ? one.parts.filter(({ field }) => field === "name") : [one]))
    .map(({ text }) => text);
}

/** For a call that the standard library has an older and a newer way to write, the newer name and its arguments. */
function newerCall(call: Node): [name: string, given: Node[]] | undefined {
  const [name, given] = [dottedName(call.parts[0]), argumentsOf(call)];
  if (/^(strings|bytes)\.Replace$/.test(name) && given[3]?.text === "-1") return [`${name}All`, given.slice(0, 3)];
  const newer = name
    .replace(/^io\/ioutil\.TempDir$/, "os.MkdirTemp")
    .replace(/^io\/ioutil\.TempFile$/, "os.CreateTemp");
  return /^((strings|bytes)\.ReplaceAll|os\.(Mkdir|Create)Temp)$/.test(newer) ? [newer, given] : undefined;
}

export const go: Language = {
  grammars: [[/\.go$/, () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm?brotli")]],
  testFiles: /_test\.go$/,
  shapes: {
    catchAll: isCatchAll,
    test: (fn) => /^(Test(?!Main$)|Example|Fuzz)/.test(functionName(fn)),
    failure(node) {
      const fails = is.call(node) && /^((Error|Fatal)f?|Fail(Now)?)$/.test(lastName(node));
      return fails && is.block(node.parent?.parent) && lookUp(rootOf(node) ?? node)[0]?.kind === "parameter";
    },
  },
  directive: "//go:",
  returnsSeveral: true,
  hasZeroValues: true,
  hasNoNamedArguments: true,
  importsOf(node) {
    if (node.type !== "import_spec") return [];
    const name = node.get("name")?.text ?? posix.basename(moduleOf(node).replace(/\/v\d+$/, ""));
    return [[node, name, [moduleOf(node)]]];
  },
  // gofmt adds `//go:build` beside the older `// +build`, which says the same.
  modernised(written) {
    const text = written.replace(/\bfor (\w+) := 0; \1 < (\d+); \1\+\+ \{/g, "for $1 := range $2 {");
    if (/^\/\/go:build /m.test(text)) return text;
    return text.replace(/^\/\/ \+build (.*)/gm, (_, terms: string) => {
      const options = terms.split(" ").map((one, _, all) => (all.length > 1 && one.includes(",") ? `(${one})` : one));
      return `//go:build ${options.join(" || ").replaceAll(",", " && ")}`;
    });
  },
  hasPackages: true,
  hasSubtests: true,
  testParameter: { name: "t", type: /testing\./ },
  // Testify's `require`, which elsewhere loads a module.
  isAssertion: (call) => /(^|\/)(assert|require)$/.test(`${originOf(rootOf(call))?.names[0]}`) || undefined,
  meaningOf(node, textOf) {
    if (is.failure(node)) return "fail";
    const renewed = is.call(node) ? newerCall(node) : undefined;
    if (renewed) return `${renewed[0]}(${renewed[1].map(textOf)})`;
    return node.parent?.field === "key" && (is.name(node) || memberOf(node)) ? node.text : undefined;
  },
  // A row is the same with and without its keys, and a field that it leaves out is zero.
  cellsOf(row, table) {
    const fields = row.type === "literal_value" ? fieldsOf(table) : [];
    if (fields.length === 0) return undefined;
    const cells = row.parts.map((cell, index): [string, Node] =>
      is.pair(cell) ? [`${cell.parts[0]?.text}`, cell.parts[1] ?? cell] : [`${fields[index]}`, cell],
    );
    return cells.filter(([, value]) => !/^(0|false|nil|"")$/.test(value.text)).sort(([a], [b]) => a.localeCompare(b));
  },
  isInternal(fn) {
    const isClosed = /(^|\/)internal\//.test(fn.file.path) || /^package main\b/m.test(fn.file.text);
    // A method with a capital may be called through any interface.
    return (
      /^(?!(main|init)$)[a-z_]/.test(functionName(fn)) ||
      (isClosed && !fn.get("receiver") && /^[A-Z]/.test(functionName(fn)))
    );
  },
  discardsError,
  shortcuts: {
    detectsTests: (node) => (node.type === "import_spec" && moduleOf(node) === "testing") || undefined,
    runsInit: true,
  },
  mutants: {
    otherOfType: (text, type) =>
      type.startsWith("[]")
        ? `append(${text}, make(${type}, 1)...)`
        : `func() (zero ${type}) { var _ ${type} = ${text}; return }()`,
    // Go refuses a variable or an import that is no longer used.
    removed: (statement) => `if false { ${statement} }`,
  },
};
