import { type Language, type Node, ofType } from "../../node.ts";
import { dottedName } from "../../origin.ts";
import { boundIn } from "../../scope.ts";
import { argumentsOf, functionName, is, lastName, marksOf, piecesOf } from "../../shapes.ts";
import { isInternal } from "./surface.ts";

const TEST_CASE_METHODS =
  /^(assert((Not)?(Almost)?Equal|True|False|Is(Not)?(None)?|(Not)?In|Raises(Regex)?)|fail|run|_callTestMethod)$/;
const PYTEST_HOOKS =
  /^pytest_(runtest_(makereport|call|protocol|logreport)|runtestloop|pyfunc_call|collection_modifyitems|ignore_collect|pycollect_makeitem|sessionfinish|report_teststatus|cmdline_main)$/;
const OTHER =
  "lambda v: (not v) if v is True or v is False else v + 1 if v.__class__ in (0 .__class__, 0.0.__class__) else v + '~' if v.__class__ is ''.__class__" +
  " else v + (v[:1] or v.__class__([0])) if v.__class__ in ([].__class__, ().__class__, b''.__class__) else v.__class__() if v.__class__ in ({}.__class__, {0}.__class__)" +
  " else v.__class__() if v.__class__.__name__ == 'frozenset' else v + 1 if v.__class__.__name__ in ('Decimal', 'Fraction')" +
  " else v + __import__('datetime').timedelta(1) if v.__class__.__name__ in ('date', 'datetime', 'timedelta')" +
  " else v.__class__.__new__(v.__class__) if v.__class__.__new__ is ().__class__.__base__.__new__" +
  // Such as a named tuple, a member of an enum or a function, of which no other can be made.
  " else v if v is None else ().__class__.__base__()";

/** Whether this is Python 2, which it no longer is. */
const ASKS_MAJOR = /^sys\.version_info(?:\[0\]|\.major)? *([<>=!]=?) *\(?([23])(?:,(?: *0)?|(?<=2), *\d)?\)?$/;

const isFixtureMark = (mark: Node): boolean => lastName(mark.parts[0]) === "fixture";

/** Its name in `typing`, or "". Other libraries have a `Protocol`, an `Optional` and a `cast` too. */
const typingName = (node: Node | undefined): string =>
  /^(?:typing(?:_extensions)?\.)?(\w+)(\.\*)?$/.exec(dottedName(node))?.[1] ?? "";
const TYPE_MAKER =
  /^(TypeVar|TypeVarTuple|ParamSpec|Union|Optional|Callable|List|Dict|Set|Tuple|Type|Sequence|Mapping|Itera(ble|tor))$/;
/** Any other base, such as pydantic's, may read the annotations of its class. */
const PLAIN_BASE = /^((typing|t|abc)\.)?(Generic|Protocol|NamedTuple|TypedDict|ABC|object|\w*Error|Exception)\b/;

function isForTypes(node: Node): boolean {
  const { type, parts, parent } = node;
  const basesOf = (owner: Node): Node[] => owner.get("superclasses")?.parts ?? [];
  const ownerOf = (inner: Node): Node | undefined => inner.above((up) => is.class(up) || is.function(up));
  switch (type) {
    case "future_import_statement":
    case "type_alias_statement":
    case "type_parameter":
      return true;
    case "import_from_statement":
    case "import_statement":
      return /^(from typing(_extensions)? |import typing(_extensions)?( as \w+)?$)/.test(node.text);
    case "if_statement":
      return /^(\w+\.)?TYPE_CHECKING$/.test(`${node.get("condition")?.text}`) && !node.get("alternative");
    case "decorated_definition":
      return parts.some(({ text }) => /^@(\w+\.)?overload$/.test(text));
    case "class_definition":
      return (
        basesOf(node).some((base) => /^(Protocol|TypedDict)$/.test(typingName(base))) &&
        !node.some(is.return) &&
        parent?.type !== "decorated_definition"
      );
    case "type": {
      const owner = parent?.type === "assignment" ? ownerOf(node) : undefined;
      return parent?.type === "assignment" && !(owner && basesOf(owner).some(({ text }) => !PLAIN_BASE.test(text)));
    }
    case "expression_statement": {
      const [name, value, annotation] = ["left", "right", "type"].map((field) => parts[0]?.get(field));
      if (parts[0]?.type !== "assignment" || is.class(ownerOf(node))) return false;
      const isAlias = (is.call(value) || is.subscript(value)) && TYPE_MAKER.test(typingName(value?.parts[0]));
      return !value || name?.text === "TYPE_CHECKING" || /TypeAlias$/.test(`${annotation?.text}`) || isAlias;
    }
    default:
      return false;
  }
}

export const python: Language = {
  grammars: [[/\.py$/, () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm?brotli")]],
  testFiles: /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/,
  shapes: {
    iteration: ofType("for_statement for_in_clause"),
    scope: is.class,
    docstring: (node) => node.type === "expression_statement" && node.parts.every(is.string),
    // A class's annotations can be its schema, but a function's do nothing.
    typing: ({ type, field, parent }) =>
      type === "->" || (type === "type" && (field === "return_type" || /parameter$/.test(`${parent?.type}`))),
    inert: isForTypes,
    test: (fn) => /^test/.test(functionName(fn)) && !marksOf(fn).some(({ text }) => /fixture/.test(text)),
    fixtureUser: (fn) => /^test/.test(functionName(fn)) || marksOf(fn).length > 0,
    runnerOverride(fn) {
      if (!is.function(fn)) return false;
      const isTestCase = /Test/.test(fn.above(is.class)?.get("superclasses")?.text ?? "");
      return PYTEST_HOOKS.test(functionName(fn)) || (isTestCase && TEST_CASE_METHODS.test(functionName(fn)));
    },
  },
  marksOf: (node) =>
    node.parent?.type === "decorated_definition" ? node.parent.parts.filter((part) => part !== node) : [],
  importsOf(node) {
    if (node.type !== "import_statement" && node.type !== "import_from_statement") return [];
    const from = node.get("module_name")?.text.split(".").filter(Boolean);
    const sites = node.parts.filter(({ field }) => field !== "module_name");
    return sites.map((site) => {
      const [dotted, alias] = [(site.get("name") ?? site).text.split("."), site.get("alias")?.text];
      const keys = from || alias ? [...(from ?? []), ...dotted] : dotted.slice(0, 1);
      return [site, alias ?? `${dotted[0]}`, keys];
    });
  },
  modernised: (text) =>
    text.replace(/^(\s*class \w+)\((object)?\):/gm, "$1:").replace(
      /^__all__ = [[(]([\s\w"',]*)[\])]/m,
      (_, names: string) =>
        `__all__ = [${
          names
            .match(/"\w+"|'\w+'/g)
            ?.map((name) => `"${name.slice(1, -1)}"`)
            .sort() ?? ""
        }]`,
    ),
  truthOf({ text, type }) {
    if (/^(identifier|attribute)$/.test(type)) return /^(six\.)?PY[23]$/.test(text) ? text.endsWith("3") : undefined;
    const [, operator = "", major] = (type === "comparison_operator" && ASKS_MAJOR.exec(text)) || [];
    const isMore = major === "2" || (text.includes("(") && major === "3");
    if (!major || (text.includes("(") && operator.length === 2 && /^[=!]/.test(operator))) return undefined;
    return isMore ? /[>!]/.test(operator) : /^[=<>]=$/.test(operator);
  },
  hasDottedModules: true,
  self: /^(self|cls)$/,
  hasTestClasses: true,
  setupFile: "conftest.py",
  meaningOf(node, textOf) {
    if (node.type === "as_pattern" && node.parent?.type === "with_item") return node.parts[0] && textOf(node.parts[0]);
    if (node.parent?.type === "raise_statement" && is.call(node) && argumentsOf(node).length === 0)
      return node.parts[0] && textOf(node.parts[0]);
    if (/^(list_comprehension|generator_expression)$/.test(node.type)) return `for(${node.parts.map(textOf)})`;
    // A fixture hands over its value by `return` or, once it has something to clean up, by `yield`.
    const fn = /^(return_statement|yield)$/.test(node.type) ? node.above(is.function) : undefined;
    return fn && marksOf(fn).some(isFixtureMark) ? `give(${node.parts.map(textOf)})` : undefined;
  },
  columnOf({ site }, fn) {
    for (const mark of [fn, fn.above(is.class) ?? []].flat().flatMap(marksOf)) {
      const call = mark.parts[0] ?? mark;
      const [header, cases, ...options] = lastName(call) === "parametrize" ? argumentsOf(call) : [];
      if (!header || !cases || options.some(({ text }) => text.startsWith("indirect"))) continue;
      const strings = header.find(is.string).map((one) => piecesOf(one).join(""));
      const names: string[] = strings.join().match(/[^\s,]+/g) ?? [];
      if (names.includes(site.text)) return { cases, keys: names.length > 1 ? [`${names.indexOf(site.text)}`] : [] };
    }
    return undefined;
  },
  // A fixture gives the same values whatever its scope and ids.
  effectsOf: (mark) =>
    isFixtureMark(mark)
      ? argumentsOf(mark.parts[0] ?? mark).filter(({ text }) => !/^(scope|ids)\s*=/.test(text))
      : [mark],
  hazardsOf(test) {
    const [owner, hazards] = [test.above(is.class), [] as string[]];
    const last = boundIn(owner ?? test.file.root, `${owner ? "self." : ""}${functionName(test)}`).at(-1);
    if (last && last.value !== test) hazards.push("replaced");
    const marked = [...boundIn(test.file.root, "pytestmark"), ...(owner ? boundIn(owner, "self.pytestmark") : [])];
    if (marked.some(({ value }) => /xfail|skip/.test(`${value?.text}`))) hazards.push("marked");
    return test.text.startsWith("async") ? [...hazards, "async"] : hazards;
  },
  valueOfCast: (node) => (is.call(node) && typingName(node.parts[0]) === "cast" ? argumentsOf(node)[1] : undefined),
  isInternal,
  shortcuts: { importsRunner: true },
  mutants: {
    otherValue: ({ text }) => `(${OTHER})((${text}))`,
    negated: (condition) => `not (${condition})`,
    removed: () => "pass",
    lineComment: "#",
  },
};
