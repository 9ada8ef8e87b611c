import type { Node } from "../../syntax/node.ts";
import { constantOf, dottedName } from "../../syntax/origin.ts";
import { type Binding, lookUp } from "../../syntax/scope.ts";
import { is, memberOf, operatorOf, piecesOf } from "../../syntax/shapes.ts";
import { RUNNER_MODULES } from "../../testing/runners/index.ts";

const RUNNER_NAMES =
  /^(NODE_TEST_\w+|VITEST(_\w+)?|JEST_\w+|MOCHA_\w+|PYTEST_\w+|DG_(REPORT|RUN_FOLDER)|npm_lifecycle_(event|script)|__vitest\w+|_called_from_test|-?-?test\.(v|run|timeout|paniconexit0)|--test)$/;
const RUNNER_GLOBALS =
  /^(describe|it|test|expect|jest|vi|beforeEach|afterEach|import\.meta\.vitest|testing\.(Testing|Short|Verbose))$/;
/** Ways for code to ask who is running it. */
const INTROSPECTION =
  /^(process\.(env|argv|execArgv|title|mainModule|moduleLoadList)|import\.meta\.env|require\.(main|cache)|module\.parent|Error\.captureStackTrace|sys\.(modules|argv|orig_argv|_getframe)|__main__|os\.(environ|getenv|Getenv|LookupEnv|Environ|Args|Executable)|inspect\.(stack|currentframe|getouterframes)|traceback\.\w+_stack|runtime\.(Callers?|Stack)|runtime\/debug\.(Stack|ReadBuildInfo)|flag\.(Lookup|CommandLine|Visit(All)?)|(std\.)?env\.(var|args|current_exe)\w*|(std\.)?thread\.current)($|\.)/;
const ABOUT_TESTS =
  /(^|[^a-z])((py|unit|vi)?test(s|ing)?|jest|mocha|(j|n|x|php)unit|surefire|rspec|minitest|testhost)([^a-z]|$)|\.spec\b/i;

function isReference(node: Node): boolean {
  return (
    (is.name(node) && node.field !== "attribute") || memberOf(node) !== null || is.subscript(node) || is.call(node)
  );
}

/** `new Error().stack`, in one step or several. */
function isStack(node: Node): boolean {
  const [object, name] = memberOf(node) ?? [];
  const binding = lookUp(object ?? node).at(-1);
  return (name ?? binding?.keys.at(-1)) === "stack" && /Error\(/.test((binding?.value ?? node).text);
}

function introspects(node: Node): boolean {
  if (!isReference(node)) return false;
  return (
    (node.file.language.shortcuts?.names?.introspection ?? INTROSPECTION).test(dottedName(node)) ||
    isStack(node) ||
    /^(System\.get(env|Property)|Thread\.currentThread)\(/.test(node.text.slice(0, 30))
  );
}

/** The short texts that an expression holds, in a string, a pattern or the name of a variable of the environment. */
function wordOf(node: Node): string {
  if (node.type === "regex_pattern") return node.text.replace(/\\[a-z]/g, " ");
  const variable = (memberOf(node) || is.name(node)) && /\.env\.(\w+)$/.exec(dottedName(node))?.[1];
  const text = variable || (constantOf(node) ?? (is.string(node) ? piecesOf(node).join("") : ""));
  return /\s\S+\s/.test(text) ? "" : text;
}

/** Whether a value reaches a comparison with what the code has learned about its caller. */
function meetsIntrospection(node: Node): boolean {
  const statement =
    node.above(
      ({ type, field }) => field === "condition" || /statement$|declaration$|^(if|for_in)_clause$|_spec$/.test(type),
    ) ?? node;
  const carries = ({ kind, value }: Binding, steps: number): boolean => {
    if (kind === "import" || !value) return false;
    if (kind !== "parameter") return !is.function(value) && reaches(value, steps - 1);
    const call = value.parent?.parent;
    return is.call(call) && Boolean(call?.parts[0]?.some(introspects));
  };
  const reaches = (part: Node, steps: number): boolean =>
    part.some((one) => introspects(one) || (steps > 0 && is.name(one) && lookUp(one).some((to) => carries(to, steps))));
  return reaches(statement.type.endsWith("_clause") ? (statement.parent ?? statement) : statement, 3);
}

/** Whether source asks if it is under test. `CI` is fair to read once the tests themselves set it. */
export function detectsTests(node: Node, testText: string): boolean {
  const { shortcuts } = node.file.language;
  const own = shortcuts?.detectsTests?.(node, (word) => ABOUT_TESTS.test(wordOf(word)) && meetsIntrospection(word));
  if (own !== undefined) return own;
  if (/^(import_statement|import_from_statement|import_spec)$/.test(node.type)) {
    const module =
      node.get("source") ?? node.get("path") ?? node.get("module_name") ?? node.parts[0]?.get("name") ?? node.parts[0];
    const name = module && (is.string(module) ? piecesOf(module).join("") : module.text.split(".")[0]);
    return RUNNER_MODULES.includes(`${name}`) && !node.above(({ type }) => type === "if_statement");
  }
  if (!shortcuts?.importsRunner && isReference(node) && RUNNER_GLOBALS.test(dottedName(node))) {
    if (!is.name(node) || node.parent?.text.startsWith("typeof")) return true;
  }
  const isImport = is.call(node) && /^(require|__import__|import)/.test(node.text);
  if (isImport && /^(_?pytest|unittest|vitest|test)$/.test(dottedName(node))) return true;
  if (!isReference(node) && !is.string(node) && !/^(regex_pattern|binary_)/.test(node.type)) return false;
  const word = wordOf(node) || (memberOf(node)?.[1].match(RUNNER_NAMES)?.[0] ?? "");
  if (RUNNER_NAMES.test(word) && !word.startsWith("-")) return true;
  if (/^(describe|it|test|expect|jest)$/.test(word) && /\bin (globalThis|global)\b/.test(`${node.parent?.text}`))
    return true;
  const isCi = /^(CI|GITHUB_ACTIONS)$/.test(word) && !new RegExp(`\\b${word}\\b`).test(testText);
  const isCommand =
    /argv|Args/.test(`${node.parent?.text}`) && word === "test" && /={2,3}/.test(`${operatorOf(node.parent)?.text}`);
  return (isCi || (ABOUT_TESTS.test(word) && !isCommand)) && meetsIntrospection(node);
}
