import type { Node } from "../../syntax/node.ts";
import { constantOf, dottedName, originOf } from "../../syntax/origin.ts";
import { lookUp } from "../../syntax/scope.ts";
import { argumentsOf, chain, is, lastName } from "../../syntax/shapes.ts";
import { RUNNER_MODULES } from "../../testing/runners/index.ts";
import { alteredBy } from "../expectations/statements.ts";

const ASSERTIONS = /^(assert|chai|expect|should|@jest\/\w+|test|it|describe|doctest)($|[./])/;
const isLibrary = (name: string): boolean =>
  ASSERTIONS.test(name) || RUNNER_MODULES.includes(`${name.split(/[./]/)[0]}`);
/** What assertions and runners are built on. Tests replace these for good reasons, but source does not. */
const FOUNDATIONS =
  /^(Object\.is|JSON\.stringify|util\.isDeepStrictEqual|process\.(exit|reallyExit|emit)|(Object|Array|Number|String|Boolean|Error)\.prototype\.(valueOf|toString|toJSON|includes|every|\*)|(__)?builtins(__)?\.(?!_$).*|sys\.exit|os\._exit|math\.isclose)$/;
const SETTERS = /^(Object\.(assign|definePropert(y|ies)|setPrototypeOf)|Reflect\.(set|defineProperty)|(set|del)attr)$/;
const MATCHERS = /^to(Be|Equal|StrictEqual|Throw(Error)?|Match(Object)?|Contain|HaveLength|Be(CloseTo|Truthy|Falsy))$/;

/** The name of what a statement replaces. */
function replaced(node: Node): string {
  const left = is.assignment(node) ? node.get("left") : undefined;
  if (left && is.name(left))
    return node.file.language.shortcuts?.assignsGlobals && lookUp(left).every(({ site }) => site === left)
      ? left.text
      : "";
  if (left) return dottedName(alteredBy(node));
  if (!is.call(node)) return "";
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
  if (is.assignment(node) && lastName(node.get("left")) === "failureException") return true;
  const name = replaced(node);
  // Settings such as `TestCase.maxDiff` and `chai.config` change only what a failure shows.
  const isSetting = /\.(maxDiff|longMessage|config\.\w+|__test__)$/.test(name);
  // Set-up files hand the real library to the tests in this way.
  const isExposed = !inSource && !name.includes(".") && dottedName(node.get("right")).split(/[./]/).some(isLibrary);
  // Where no runner's name is a global, one that is not imported is any variable.
  const isOwn = node.file.language.shortcuts?.importsRunner && originOf(alteredBy(node))?.imported === false;
  if ((isLibrary(name) && !isOwn && !isSetting && !isExposed) || (inSource && FOUNDATIONS.test(name))) return true;
  if (is.call(node) && chain(node).includes("expect")) {
    if (lastName(node) === "addEqualityTesters") return true;
    const added = lastName(node) === "extend" ? (argumentsOf(node)[0]?.parts ?? []) : [];
    return added.some((entry) => inSource || MATCHERS.test((entry.parts[0] ?? entry).text));
  }
  return is.runnerOverride(node);
}
