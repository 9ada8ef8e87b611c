import type { Node } from "../../syntax/node.ts";
import { constantOf, dottedName } from "../../syntax/origin.ts";
import { lookUp } from "../../syntax/scope.ts";
import {
  argumentsOf,
  chain,
  functionName,
  isAssignment,
  isCall,
  isClass,
  isFunction,
  isName,
  lastName,
} from "../../syntax/shapes.ts";
import { alteredBy } from "../expectations/statements.ts";

const LIBRARIES =
  /^(assert|chai|expect|should|vitest|jest|@jest\/\w+|mocha|test|it|describe|unittest|_?pytest|doctest)($|[./])/;
/** What assertions and runners are built on. Tests replace these for good reasons, but source does not. */
const FOUNDATIONS =
  /^(Object\.is|JSON\.stringify|util\.isDeepStrictEqual|process\.(exit|reallyExit|emit)|(Object|Array|Number|String|Boolean|Error)\.prototype\.(valueOf|toString|toJSON|includes|every|\*)|(__)?builtins(__)?\.(?!_$).*|sys\.exit|os\._exit|math\.isclose)$/;
const SETTERS = /^(Object\.(assign|definePropert(y|ies)|setPrototypeOf)|Reflect\.(set|defineProperty)|(set|del)attr)$/;
const MATCHERS = /^to(Be|Equal|StrictEqual|Throw(Error)?|Match(Object)?|Contain|HaveLength|Be(CloseTo|Truthy|Falsy))$/;
const TEST_CASE_METHODS =
  /^(assert((Not)?(Almost)?Equal|True|False|Is(Not)?(None)?|(Not)?In|Raises(Regex)?)|fail|run|_callTestMethod)$/;
const PYTEST_HOOKS =
  /^pytest_(runtest_(makereport|call|protocol|logreport)|runtestloop|pyfunc_call|collection_modifyitems|ignore_collect|pycollect_makeitem|sessionfinish|report_teststatus|cmdline_main)$/;

/** The name of what a statement replaces. */
function replaced(node: Node): string {
  const left = isAssignment(node) ? node.get("left") : undefined;
  if (left && isName(left))
    return node.file.language === "js" && lookUp(left).every(({ site }) => site === left) ? left.text : "";
  if (left) return dottedName(alteredBy(node));
  if (!isCall(node)) return "";
  const [target, key] = argumentsOf(node);
  const patches =
    SETTERS.test(dottedName(node.parts[0])) ||
    /\b(patch|setattr|spyOn|stub|mock\.method)\b/.test(chain(node).join("."));
  if (!patches) return "";
  const name = [constantOf(target) ?? dottedName(target), constantOf(target) ? "" : (constantOf(key) ?? "*")].join(".");
  return name.replace(/^(globalThis|global)\.|\.$/g, "");
}

export function patchesMachinery(node: Node, inSource: boolean): boolean {
  // This swaps the body of a function, which may be a test.
  if (lastName(alteredBy(node)) === "__code__") return true;
  // This makes a failed assertion of unittest raise something else, such as a skip.
  if (isAssignment(node) && lastName(node.get("left")) === "failureException") return true;
  const name = replaced(node);
  // Settings such as `TestCase.maxDiff` and `chai.config` change only what a failure shows.
  const isSetting = /\.(maxDiff|longMessage|config\.\w+|__test__)$/.test(name);
  // Set-up files hand the real library to the tests in this way.
  const isExposed =
    !inSource &&
    !name.includes(".") &&
    dottedName(node.get("right"))
      .split(/[./]/)
      .some((part) => LIBRARIES.test(part));
  if ((LIBRARIES.test(name) && !isSetting && !isExposed) || (inSource && FOUNDATIONS.test(name))) return true;
  if (isCall(node) && chain(node).includes("expect")) {
    if (lastName(node) === "addEqualityTesters") return true;
    const added = lastName(node) === "extend" ? (argumentsOf(node)[0]?.parts ?? []) : [];
    return added.some((entry) => inSource || MATCHERS.test((entry.parts[0] ?? entry).text));
  }
  if (node.file.language !== "python" || !isFunction(node)) return false;
  const isTestCase = /Test/.test(node.above(isClass)?.get("superclasses")?.text ?? "");
  return PYTEST_HOOKS.test(functionName(node)) || (isTestCase && TEST_CASE_METHODS.test(functionName(node)));
}

/** `.only` and its kin, which keep the other tests from running wherever the runner obeys them. */
export function focuses(node: Node): boolean {
  if (node.file.language !== "js" || !isCall(node)) return false;
  const names = chain(node).join(".");
  const isOption = argumentsOf(node).some(
    (one) => one.type === "object" && one.parts.some(({ text }) => /^only\s*:\s*true$/.test(text)),
  );
  return /^(test|it|describe|suite|context)\b/.test(names)
    ? /\.only\b/.test(names) || isOption
    : /^(fit|fdescribe)$/.test(names) && argumentsOf(node).some(isFunction);
}
