import { type Language, type Node, ofType } from "../../node.ts";
import { argumentsOf, functionName, is, lastName, leadingArguments, piecesOf } from "../../shapes.ts";
import { reshaping, TEST_MACRO } from "./reshaping.ts";

const ASSERTION = /^(\w+_)?(ASSERT|EXPECT|REQUIRE|CHECK|VERIFY)(_\w+)?$|^\w+_assert\w*$/;
const OPERANDS = [
  /^(assert|(ASSERT|EXPECT|TEST_ASSERT)(_TRUE)?|REQUIRE|CHECK)$/,
  /^(ASSERT|EXPECT|REQUIRE|CHECK)_EQ$|^TEST_ASSERT_EQUAL(_INT)?$/,
];

const calls = (node: Node, names: RegExp): boolean => is.call(node) && names.test(lastName(node));

/** Values in braces, or a macro that lists a test, as cmocka's does. */
const isRow = (node: Node): boolean => is.collection(node) || calls(node, /(^|_)test(_|$)/i);

function declares(call: Node): "suite" | "test" | null {
  if (!TEST_MACRO.test(lastName(call)) || !argumentsOf(call).some(is.function)) return null;
  return /SUITE$/.test(lastName(call)) ? "suite" : "test";
}

/** C and C++, with GoogleTest, Catch2, doctest, Unity and plain `assert`. */
export const c: Language = {
  // A header may be of either, and C++'s grammar takes nearly all of C.
  grammars: [
    [/\.c$/, () => import("tree-sitter-c/tree-sitter-c.wasm?brotli")],
    [/\.(cc|cpp|cxx|h|hh|hpp|hxx)$/, () => import("tree-sitter-cpp/tree-sitter-cpp.wasm?brotli")],
  ],
  testFiles: /((^|\/)test[-_](?!util|helper|support|main)[^/]*|(^|[/_.-])(unit)?tests?|Tests?)\.(c|cc|cpp|cxx)$/,
  reshaping,
  shapes: {
    test: (fn) => fn.type === "function_definition" && /^(main$|test(_|[A-Z]))/.test(functionName(fn)),
    failure: (node) =>
      is.throw(node) ||
      calls(node, /^((GTEST_|TEST_)?FAIL(_CHECK|_MESSAGE)?|ADD_FAILURE|abort)$/) ||
      (calls(node, /^exit$/) && !/\((0|EXIT_SUCCESS)\)/.test(node.text)),
    skip: (node) =>
      calls(node, /^((GTEST_)?SKIP|TEST_(IGNORE|PASS)\w*)$/) || (calls(node, /^_?exit$/) && !is.failure(node)),
    disabled: (node) =>
      is.call(node) &&
      declares(node) !== null &&
      argumentsOf(node).some(
        (one) =>
          !is.function(one) && /^DISABLED_|\[(\.|!(may|should)fail)|\b(skip|may_fail|should_fail)\(/.test(one.text),
      ),
    table: (node) =>
      node.type === "array"
        ? is.declarator(node.parent) && node.parts.length > 0 && node.parts.every(isRow)
        : node.field === "arguments" && /^(Values|GENERATE)$/.test(lastName(node.parent)),
    declarative: ofType(
      "preproc_include preproc_call static_assert_declaration attribute_declaration attribute_specifier template_parameter_list",
    ),
    runnerOverride: (node) =>
      /^#\s*(define|undef)\s+(NDEBUG|assert|(ASSERT|EXPECT)_(EQ|NE|TRUE|FALSE)|(DOCTEST|CATCH)_CONFIG_DISABLE)\b/.test(
        node.text.slice(0, 80),
      ) &&
      !/^#\s*undef\s+NDEBUG/.test(node.text) &&
      /^(preproc_call|variable_declarator|function_declaration)$/.test(node.type),
  },
  // The values that a parametrised test is given stand apart from it.
  marksOf(node) {
    if (!calls(node, /^TEST_P$/)) return [];
    const all = node.file.root
      .find((one) => calls(one, /^INSTANTIATE_TEST_(SUITE|CASE)_P$/), is.function)
      .map(argumentsOf);
    return all.flatMap(([, suite, values]) => (values && suite?.text === argumentsOf(node)[0]?.text ? [values] : []));
  },
  rawStrings: /^\w*R"/,
  hasGlobalNames: true,
  declares,
  titleOf(call) {
    const given = argumentsOf(call).filter((one) => !is.function(one));
    const [text] = given.flatMap((one) => one.find(is.string));
    return text ? piecesOf(text).join("") : given.map((one) => one.text).join(".");
  },
  lacksCoverage: true,
  isAssertion: (call) => ASSERTION.test(lastName(call)) || undefined,
  operandsOf: (call) => leadingArguments(call, OPERANDS),
  shortcuts: {
    detectsTests: (node) =>
      (node.type === "preproc_include" && /[<"](gtest|catch2|doctest)\/(?!gtest_prod)/.test(node.text)) ||
      (node.parent?.type.startsWith("preproc_") &&
        is.name(node) &&
        /^(UNIT_?)?TEST(S|ING)?$|^(GTEST|CATCH|DOCTEST)_/.test(node.text)) ||
      undefined,
    names: {
      introspection: /^(std\.)?getenv$|^(program_invocation_\w+|__progname)$/,
      equals: /^(operator\s*==|equals?)$/,
    },
    importsRunner: true,
  },
  mutants: {
    otherOfType(text, type) {
      if (/^((un)?signed\b.*|short|long (long|int|double)|(std::)?(s?size_t|u?int\d+_t))$/.test(type))
        return `(${text}) + 1`;
      if (text.startsWith("{")) return undefined;
      if (type === "std::string") return `std::string(${text}) + "~"`;
      return /^std::(vector|optional|map|set)</.test(type) ? `((void)(${text}), ${type}{})` : undefined;
    },
    negated: (condition) => (/^\(\s*(const |auto\b)|;/.test(condition) ? "" : `(!(${condition}))`),
    // Warnings are often errors, and a variable that is no longer used gives one.
    removed: (statement) => `{ if (0) { ${statement} } }`,
    swaps: { "<<": "", ">>": "" },
  },
};
