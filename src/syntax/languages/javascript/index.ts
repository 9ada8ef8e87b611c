import { type Language, type Node, ofType } from "../../node.ts";
import { dottedName, originOf } from "../../origin.ts";
import { lookUp, rootOf } from "../../scope.ts";
import { argumentsOf, chain, is, lastName, memberOf, operatorOf, piecesOf } from "../../shapes.ts";
import { isInternal } from "./surface.ts";

const STRICT: Record<string, string> = {
  strictEqual: "equal",
  deepStrictEqual: "deepEqual",
  toStrictEqual: "toEqual",
  toBe: "toEqual",
};
const SYNONYMS = new Map([
  ["vi", "jest"],
  ["global", "globalThis"],
  ["__dirname", "__dirname"],
  ["import.meta.dirname", "__dirname"],
  ["Number.parseInt", "parseInt"],
  ["Number.parseFloat", "parseFloat"],
  ["Number.isNaN", "isNaN"],
  ["Number.NaN", "NaN"],
  ["Number.POSITIVE_INFINITY", "Infinity"],
]);
const LOOSE = /\bassert\.equal$|^assert\.deepEqual$|loose|\.same$/;
/** What runners offer under the same names, as globals or from their packages. */
const VOCABULARY = /^(test|it|describe|suite|expect|vi|jest|mock|(before|after)(Each|All)?)$/;
/** The usual names of the object that a test is given, and the methods by which it asserts. */
const CONTEXT = /^(s?t\d?|tt|tap|assert)$/;
const ASSERTS =
  /^(not|doesNot)?(is(Not)?|not|ok|true|false|truthy|falsy|(strict|deep|loose)*(equals?|same|notSame)|like|regex|match(Only|Strict|Snapshot)*|has(Strict|Props?)?|type|throws?(Async)?|rejects|resolves?(Match)?|(if)?Error|snapshot|fail)$/i;
const SERVED = /(^|\/)(public|static|www)\//;
const USES_A_PAGE =
  /\b(document\.(querySelector|getElement|createElement|addEventListener|body\b)|(window|self)\.addEventListener|window\.location)/;
const OTHER =
  'function other(v) { return typeof v === "number" ? (v + 1 === v || v !== v ? 0 : v + 1) : typeof v === "string" ? v + "~" : typeof v === "boolean" ? !v' +
  " : Array.isArray(v) ? [...v, v[0]] : v instanceof Date ? new Date(+v + 9e7)" +
  " : v instanceof Map ? new Map() : v instanceof Set ? new Set() : v instanceof Promise ? v.then(other)" +
  ' : typeof v === "bigint" ? -v || ~v : typeof v === "function" ? function () {} : typeof v === "symbol" ? Symbol()' +
  ' : v && typeof v === "object" ? Object.create(Object.getPrototypeOf(v)) : v; }';

const isPackage = (module = "."): boolean => !/^[./#]/.test(module);

/** A runner's function by its usual name, whatever it was imported as. */
function usualName(call: Node, written: string): string {
  const origin = originOf(rootOf(call));
  const [module, member] = origin?.imported && isPackage(origin.names[0]) ? origin.names : [];
  if (!module) return written;
  if (member) return VOCABULARY.test(member) ? member : written;
  const context = argumentsOf(call).find(is.function)?.find(is.name)[0]?.text ?? "";
  return module.endsWith(":test") || (chain(call).length === 1 && CONTEXT.test(context)) ? "test" : written;
}

/** Such as `t.is(…)`, where `t` is what a test was given. */
function assertsOnContext(call: Node): true | undefined {
  const [receiver, method = ""] = (is.call(call) && memberOf(call.parts[0] ?? call)) || [];
  if (!receiver || !is.name(receiver) || !ASSERTS.test(method)) return undefined;
  const owner = lookUp(receiver)
    .findLast(({ kind }) => kind === "parameter")
    ?.site.above(is.function)?.parent?.parent;
  const isGiven = owner && is.call(owner) && declares(owner) === "test" && !/^(each|for)$/.test(lastName(owner));
  return CONTEXT.test(receiver.text) || isGiven ? true : undefined;
}

function declares(node: Node): "suite" | "test" | null {
  const given = argumentsOf(node);
  if (given.length < 2 && !given.some(is.function)) return null;
  const [root = "", ...rest] = chain(node);
  const names = [usualName(node, root), ...rest];
  if (CONTEXT.test(root) && rest[0] === "step") return "test";
  if (names.some((name) => /^((before|after)(Each|All)?|extend|mock|fn|spyOn)$/.test(name))) return null;
  if (/^[fx]?(describe|context|suite)$/.test(`${names[0]}`) || /^(describe|suite)$/.test(`${names[1]}`)) return "suite";
  return /^[fx]?(test|it|specify)$/.test(`${names[0]}`) || /^(test|it)$/.test(`${names[1]}`) ? "test" : null;
}

function loose(name: string, keeps: string[]): string {
  if (!Object.hasOwn(STRICT, name)) return name;
  keeps.push(name === "toBe" ? "same" : "strict");
  return `${STRICT[name]}`;
}

const isErased = ofType(`interface_declaration type_alias_declaration function_signature method_signature
  abstract_method_signature index_signature ambient_declaration implements_clause override_modifier readonly
  type_predicate_annotation asserts_annotation`);

function isForTypes(node: Node): boolean {
  const { type, parent, children } = node;
  if (/^[?!]$/.test(type))
    return /^(optional_parameter|public_field_definition|variable_declarator)$/.test(`${parent?.type}`);
  if (type === "class_heritage") return children.every(isErased);
  if (!/^(im|ex)port_(statement|specifier)$/.test(type)) return isErased(node);
  return children.some((child) => child.type === "type" || isErased(child));
}

/** With JSX and TypeScript. */
export const javascript: Language = {
  // `<T>value` and JSX exclude each other, so TypeScript has two grammars.
  grammars: [
    [/\.[cm]?ts$/, () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm?brotli")],
    [/\.([cm]?jsx?|tsx)$/, () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm?brotli")],
  ],
  testFiles: /\.(test|spec|tst)(-d)?\.[cm]?[jt]sx?$/,
  shapes: {
    typing: ofType(`type_annotation type_arguments type_parameters interface_declaration type_alias_declaration
      accessibility_modifier`),
    inert: isForTypes,
    hook: (fn) => /^(before|after)(Each|All)?$/.test(lastName(fn.parent?.parent)),
    disabled: (node) => is.call(node) && /^x|\.(skip|todo)\b/.test(chain(node).join(".")) && declares(node) !== null,
    focus(node) {
      if (!is.call(node)) return false;
      const names = chain(node).join(".");
      const isOption = argumentsOf(node).some(
        (one) => one.type === "object" && one.parts.some(({ text }) => /^only\s*:\s*true$/.test(text)),
      );
      return /^(Deno\.)?(test|it|describe|suite|context)\b/.test(names)
        ? /\.only\b/.test(names) || isOption
        : /^(fit|fdescribe)$/.test(names) && argumentsOf(node).some(is.function);
    },
  },
  hasOneNumberType: true,
  runsInBrowser: (path, text) => SERVED.test(path) || USES_A_PAGE.test(text),
  importsOf(node) {
    if (node.type !== "import_statement") return [];
    const module = piecesOf(node.get("source") ?? node).join("");
    return node.find(is.name).flatMap((site) => {
      const named = site.parent?.type === "import_specifier" ? site.parent : null;
      if (named && site !== named.parts.at(-1)) return [];
      return [[site, site.text, named ? [module, `${named.get("name")?.text}`] : [module]]];
    });
  },
  exports: /^export\b|^(module\.)?exports\b/m,
  hasNoNamedArguments: true,
  declares,
  isAssertion: assertsOnContext,
  strictnessOf(node) {
    const operator = operatorOf(node)?.text;
    const name = [dottedName(rootOf(node)), ...chain(node).slice(1)].join(".");
    const isLoose = operator ? operator.length === 2 : !/strict/i.test(name) && LOOSE.test(name);
    if (/deep|eql$|\.toEqual$|same$|loose/i.test(name)) return isLoose ? [] : ["strict"];
    return name.endsWith("toStrictEqual") ? ["strict", "exact"] : isLoose ? ["same"] : ["strict", "exact", "same"];
  },
  meaningOf(node, textOf, keeps) {
    if ((is.name(node) || is.member(node)) && SYNONYMS.has(node.text)) return SYNONYMS.get(node.text);
    if (node.type === "property_identifier" && Object.hasOwn(STRICT, node.text)) return loose(node.text, keeps);
    // `() => { return x; }` says no more than `() => x`.
    const [statement, more] = is.block(node) ? node.parts : [];
    if (!statement?.parts[0] || more || !/^(arrow_function|function_expression)$/.test(`${node.parent?.type}`))
      return undefined;
    // Nothing reads the result of a function that is only expected to throw.
    const isThrower = /^(throws|doesNotThrow|expect)$/.test(lastName(node.parent?.parent?.parent));
    const isGist = statement.type === "return_statement" || (isThrower && statement.type === "expression_statement");
    return isGist ? textOf(statement.parts[0]) : undefined;
  },
  meaningOfImport([module = "", ...names], keeps) {
    const isStrict = module.endsWith("assert/strict") || names[0] === "strict";
    if (isStrict && !/^(ok|throws|rejects|match|fail|ifError|doesNot\w+)$/.test(`${names.at(-1)}`))
      keeps.push("strict");
    const own = names
      .filter((name) => !/^(strict|default)$/.test(name))
      .map((name) => (name === "vi" ? "jest" : loose(name, keeps)));
    if (isPackage(module) && VOCABULARY.test(`${own[0]}`))
      return own.reduce((object, name) => (object ? `member_expression(${object} . ${name})` : name), "");
    return [/^(node:)?assert/.test(module) ? "assert" : "import", ...own].join(".");
  },
  columnOf({ keys }, fn) {
    const call = fn.parent?.parent;
    // Unlike a loop, `forEach` does not wait for its function.
    const loops = is.call(call) && lastName(call) === "forEach" && keys[0] === "0" && !fn.text.startsWith("async");
    const cases = loops ? memberOf(call?.parts[0] ?? fn)?.[0] : undefined;
    return cases && { cases, keys: keys.slice(1) };
  },
  isInternal,
  shortcuts: { assignsGlobals: true, coercions: /^(valueOf|toPrimitive|\[Symbol\.toPrimitive\])$/ },
  mutants: {
    otherValue: ({ text, file }) =>
      `(${/\.[cm]?tsx?$/.test(file.path) ? OTHER.replace("(v)", "(v: any): any") : OTHER})((${text}))`,
  },
};
