import { type Language, type Node, ofType } from "../../node.ts";
import {
  argumentsOf,
  chain,
  functionName,
  is,
  lastName,
  leadingArguments,
  piecesOf,
  statementsOf,
} from "../../shapes.ts";
import { reshaping } from "./reshaping.ts";

const SUITES = /^(RSpec\.)?([fx]?(describe|context|feature)|shared_(examples(_for)?|context))$/;
const TESTS = /^([fx]?(it|specify|example|scenario)|its|test|should|focus)$/;
const OPERANDS = [/^(assert|refute)(_not)?(_(nil|empty))?$/, /^(assert|refute)(_not)?_(equal|same|match|includes)$/];
const OTHER =
  '->(v) { case v when true, false then !v; when ::Numeric, ::Time then v + 1; when ::String then v + "~"; when ::Symbol then :"#{v}~"' +
  "; when ::Array then v + [v.first]; when ::Hash then v.empty? ? { 0 => 0 } : {}; when nil, ::Module, ::Proc then v" +
  "; else v.respond_to?(:next_day) ? v.next_day : (v.class.allocate rescue v) end }";

const nameOf = (node: Node): string => (is.call(node) ? chain(node).join(".") : "");

function declares(call: Node): "suite" | "test" | null {
  if (!argumentsOf(call).some(is.function)) return null;
  const isInTest = call.above((outer) => outer.type === "method_declaration" && is.test(outer)) !== undefined;
  if (isInTest) return null;
  return SUITES.test(nameOf(call)) ? "suite" : TESTS.test(nameOf(call)) ? "test" : null;
}

/** Whether a test or a group has one of these as a symbol or a key. */
const isTagged = (call: Node, tags: RegExp): boolean =>
  argumentsOf(call).some((one) => !is.function(one) && tags.test(/^:?(\w+)/.exec(one.text)?.[1] ?? ""));

/** The last statement of a method gives its value, through any branches. */
function isTail(node: Node): boolean {
  const statement = node.parent;
  if (statement?.type !== "expression_statement" || is.failure(node) || node.type === "begin_block") return false;
  for (let inner = statement, outer = inner.parent; outer; inner = outer, outer = outer.parent) {
    if (is.function(outer))
      return outer.type === "method_declaration" && !/^initialize$|\w=$/.test(functionName(outer));
    const passes =
      /^(if_statement|elif_clause|else|switch_\w+|try_statement|catch_clause|begin_block|expression_statement)$/;
    if (is.block(outer) ? inner !== outer.parts.at(-1) : !passes.test(outer.type)) return false;
  }
  return false;
}

/** What a test uses without naming it: the subject, and each `let` that an outer group's own code reads. */
function implicitIn(test: Node): Node[] {
  const groups: Node[][] = [];
  for (let fn = test.above(is.function); fn; fn = fn.above(is.function)) groups.push(statementsOf(fn.get("body")));
  const lets = groups.map((statements) => statements.filter(is.declarator));
  const usesSubject = test.some(({ text }) => /^(is_expected|should(_not)?|subject|its)$/.test(text));
  const subject = usesSubject ? lets.flat().find(({ text }) => text.startsWith("subject")) : undefined;
  const isPreparation = (statement: Node): boolean =>
    is.declarator(statement) || is.function(statement) || /^(before|after|around)\b/.test(statement.text);
  const readAbove = lets.flatMap((own, depth) => {
    const names = groups
      .slice(depth + 1)
      .flat()
      .filter(isPreparation)
      .flatMap((one) => (one.get("value") ?? one).find(is.name));
    return own.filter((one) => names.some(({ text }) => text === one.get("name")?.text));
  });
  return [subject ?? [], readAbove].flat().flatMap((one) => one.get("value") ?? []);
}

function dedented(text: string): string {
  const margin = Math.min(...[...text.matchAll(/^[ \t]*(?=\S)/gm)].map(([indent]) => indent.length));
  return Number.isFinite(margin) ? text.replace(new RegExp(`^[ \\t]{0,${margin}}`, "gm"), "") : "";
}

/** With RSpec and minitest. */
export const ruby: Language = {
  grammars: [[/\.(rb|rake)$/, () => import("tree-sitter-ruby/tree-sitter-ruby.wasm?brotli")]],
  testFiles: /^(?!(lib|app)\/)(.*\/)?([^/]+_(spec|test)|(spec|test)_(?!helper)[^/]+)\.rb$/s,
  reshaping,
  shapes: {
    scope: (node) => node.type === "class_body" || is.function(node.parent),
    test: (fn) => functionName(fn).startsWith("test_"),
    hook: (fn) => /^(before|after|around|setup|teardown)$/.test(functionName(fn) || lastName(fn.parent?.parent)),
    tail: isTail,
    // A `let`, or what the framework keeps, such as `response`.
    state: (node) =>
      node.field !== "function" &&
      /^(?!be_|described_class$)[a-z@]/.test(node.text) &&
      (node.field !== "name" || is.declarator(node.parent)),
    failure: (node) => /^(raise|fail|flunk)$/.test(nameOf(node)),
    skip: (node) => /^(skip|pending|omit)$/.test(nameOf(node)),
    disabled: (node) =>
      is.call(node) &&
      declares(node) !== null &&
      (lastName(node).startsWith("x") || isTagged(node, /^(skip|pending|if|unless)$/)),
    focus: (node) =>
      is.call(node) && declares(node) !== null && (/^f(?!eature)/.test(lastName(node)) || isTagged(node, /^focus$/)),
    patch: (node) => /^(allow|allow_any_instance_of|stub_const)$/.test(nameOf(node)),
    declarative: (node) =>
      /^(require|require_relative|autoload|private|protected|public)$/.test(nameOf(node)) && !node.some(is.function),
    // Taking out the opening of a heredoc would leave its text behind.
    removable: (node) => node.type === "expression_statement" && !node.some(ofType("heredoc")),
    runnerOverride: (fn) =>
      fn.type === "method_declaration" &&
      (/^(assert(_(equal|nil|raises|includes|match))?|refute|expect|flunk)$/.test(functionName(fn)) ||
        (/^(matches\?|match|handle_matcher|passed\?|run|capture_exceptions)$/.test(functionName(fn)) &&
          fn.above((outer) => /^(RSpec|Minitest)\b/.test(`${outer.get("name")?.text}`)) !== undefined)),
  },
  marksOf: (node) => (is.call(node) ? implicitIn(node) : []),
  directive: "# frozen_string_literal",
  rawStrings: /^('|%q)/,
  hasGlobalNames: true,
  declares,
  titleOf(call) {
    const [title] = argumentsOf(call);
    // RSpec words the title of `it { … }` from its assertion.
    if (!title || is.function(title)) return "";
    return is.string(title) ? undefined : /^:?([A-Z][\w:]*|(?<=:)\w+)$/.exec(title.text)?.[1];
  },
  hasTestClasses: true,
  lacksCoverage: true,
  isAssertion: (call) =>
    chain(call).some((name) => /^(refute|is_expected|expects|must|wont)($|_)/.test(name)) || undefined,
  operandsOf(call) {
    const [subject, [matcher]] = [call.parts[0]?.parts[0], argumentsOf(call)];
    if (!subject || !is.call(subject) || !matcher || !/^(expect|_)$/.test(nameOf(subject)))
      return leadingArguments(call, OPERANDS);
    if (lastName(call) === "must_equal") return [...argumentsOf(subject), matcher];
    const isPlain = lastName(call) === "to" && /^(eql?|equal|be(_truthy)?)$/.test(chain(matcher).join("."));
    return isPlain ? [...argumentsOf(subject), ...argumentsOf(matcher)] : undefined;
  },
  meaningOf(node, textOf) {
    if (node.type === "property_identifier" && node.text === "to_not") return "not_to";
    if (/identifier$/.test(node.type) && /^assert_raises?$/.test(node.text)) return "assert_raises";
    if (node.type !== "heredoc" || !node.text.startsWith("<<~") || !node.parts[0]) return undefined;
    const [text] = node.parts;
    const lines = piecesOf(text).join("\0").replace(/\n.*$/, "");
    return JSON.stringify([dedented(lines), text.parts.filter(is.hole).map(textOf)]);
  },
  shortcuts: {
    detectsTests(node) {
      const asks = /^(defined\?|(\w+\.)?const_defined\?)\W*(RSpec|Mini[tT]est)\b/.test(node.text.slice(0, 60));
      return asks || /\benv\.test\?$/.test(nameOf(node)) || undefined;
    },
    names: {
      exits: /^((Kernel|Process)\.)?exit$/,
      introspection: /^(ENV|ARGV|caller(_locations)?|\$(0|PROGRAM_NAME|LOADED_FEATURES)|Rails\.env)($|\.)/,
      equals: /^(===?|eql\?|equal\?)$/,
    },
    importsRunner: true,
  },
  mutants: {
    otherValue: ({ text, type }) =>
      `(${OTHER}).call(${/^(argument_list|splat_argument)$/.test(type) ? `[${text}]` : `(${text})`})`,
    // It may be a method's result, and a test that only asks for some value would notice `nil`.
    removed: () => "::Object.new",
    swaps: { "<<": "", "===": "", "=~": "!~", "!~": "=~" },
    lineComment: "#",
  },
};
