import { type Language, type Node, ofType } from "../../node.ts";
import {
  argumentsOf,
  chain,
  functionName,
  is,
  lastName,
  leadingArguments,
  memberOf,
  operatorOf,
} from "../../shapes.ts";
import { reshaping } from "./reshaping.ts";

const SELF = /^(\$this|self|static)$/;
const OPERANDS = [/^assert(Not)?(True|False|Null|Empty)$/, /^assert(Not)?(Same|Equals|Count|InstanceOf)$/];
const STRICT: Record<string, string> = { assertSame: "assertEquals", toBe: "toEqual" };
const OTHER =
  'function ($v) { if (\\is_bool($v)) return !$v; if (\\is_int($v) || \\is_float($v)) return $v + 1; if (\\is_string($v)) return $v . "~";' +
  " if (\\is_array($v)) return \\array_merge($v, [\\reset($v)]); if (!\\is_object($v)) return $v;" +
  ' if ($v instanceof \\DateTimeInterface) return (clone $v)->modify("+1 day"); $c = new \\ReflectionClass($v);' +
  " return ($c->isUserDefined() || $v instanceof \\stdClass) && $c->isCloneable() ? $c->newInstanceWithoutConstructor() : $v; }";

const isDeclaration = ofType("simple_parameter property_declaration const_declaration method_declaration");
/** In a test or its helper, a type or `final` changes nothing that is checked. */
const isStricture = ({ field, type }: Node): boolean =>
  field === "type" || field === "return_type" || /^(final|readonly)_modifier$/.test(type);

/** A declaration's doc comment and attributes, which PHPUnit reads alike. */
function headOf(node: Node): string {
  const siblings = node.parent?.children ?? [];
  return node.file.text.slice(siblings[siblings.indexOf(node) - 1]?.end ?? 0, node.get("name")?.start ?? node.start);
}

function providersOf(test: Node): Node[] {
  const names = [...headOf(test).matchAll(/(?:@dataProvider\s+|\bDataProvider\(\s*['"])(\w+)/g)].map(
    ([, name]) => name,
  );
  return names.length === 0
    ? []
    : (test.parent?.parts ?? []).filter((one) => is.function(one) && names.includes(functionName(one)));
}

/** The calls that follow Pest's `it(…)`, such as `->with(…)`. */
function chained(call: Node): Node[] {
  const next = call.field === "object" ? call.parent?.parent : undefined;
  return next && is.call(next) ? [next, ...chained(next)] : [];
}

function declares(call: Node): "suite" | "test" | null {
  const callee = call.parts[0];
  if (!is.name(callee) || argumentsOf(call).length === 0 || call.above(is.class)) return null;
  return callee?.text === "describe" ? "suite" : /^(it|test)$/.test(`${callee?.text}`) ? "test" : null;
}

const isFollowedBy = (node: Node, names: RegExp): boolean =>
  is.call(node) && declares(node) !== null && chained(node).some((call) => names.test(lastName(call)));

function isTable(node: Node): boolean {
  if (node.type !== "array") return false;
  if (!is.return(node.parent))
    return node.parent?.field === "arguments" && /^(with|dataset)$/.test(lastName(node.parent.parent));
  const name = functionName(node.above(is.function) ?? node).replace(/\W/g, "");
  return new RegExp(`(@dataProvider\\s+|DataProvider\\(\\s*['"])${name}\\b`).test(node.file.text);
}

/** With PHPUnit and Pest. */
export const php: Language = {
  grammars: [[/\.php$/, () => import("tree-sitter-php/tree-sitter-php.wasm?brotli")]],
  testFiles: /Test\.php$/,
  reshaping,
  shapes: {
    scope: is.class,
    test: (fn) =>
      fn.type === "method_declaration" &&
      (functionName(fn).startsWith("test") || /@test\b|[[,\\]\s*Test\s*[\],]/.test(headOf(fn))),
    hook: (fn) =>
      /^(setUp|tearDown|(before|after)(Each|All)$)/.test(functionName(fn) || lastName(fn.parent?.parent)) ||
      /(@|#\[)(before|after)(Class)?\b/i.test(headOf(fn)),
    table: isTable,
    skip: (node) =>
      is.call(node) && /^(markTest(Skipped|Incomplete)|expectNotToPerformAssertions)$/.test(lastName(node)),
    disabled: (node) =>
      node.get("name") && (is.function(node) || is.class(node))
        ? /(@|#\[)requires/i.test(headOf(node))
        : isFollowedBy(node, /^(skip\w*|todo|fails)$/),
    focus: (node) => isFollowedBy(node, /^only$/),
    // Only plain forms may stand inside a string.
    declarative: ofType(
      "namespace_use_declaration declare_statement attribute_list interface_declaration interpolation require_expression require_once_expression",
    ),
  },
  marksOf(node) {
    if (is.call(node))
      return chained(node).flatMap((call) =>
        /^(group|covers|skip\w*|todo|only)$/.test(lastName(call)) ? [] : argumentsOf(call),
      );
    const attributes = node.get("attributes")?.find(ofType("attribute")) ?? [];
    return [
      ...attributes.filter(({ text }) => text.startsWith("TestWith")),
      ...providersOf(node).flatMap((one) => one.get("body")?.parts ?? []),
    ];
  },
  rawStrings: /^'/,
  self: SELF,
  hasGlobalNames: true,
  declares,
  hasTestClasses: true,
  lacksCoverage: true,
  isAssertion: (call) => chain(call).includes("expects") || undefined,
  operandsOf(call) {
    const subject = call.parts[0]?.parts[0];
    const isPlain = subject && is.call(subject) && /^expect\.to(Be(True)?|Equal)$/.test(chain(call).join("."));
    return isPlain ? [...argumentsOf(subject), ...argumentsOf(call).slice(0, 1)] : leadingArguments(call, OPERANDS);
  },
  strictnessOf: (node) => (/^[=!]==$|Same$|^toBe$/.test(operatorOf(node)?.text ?? lastName(node)) ? ["strict"] : []),
  meaningOf(node, textOf, keeps) {
    if (node.text.startsWith("\\") && /^\\\w+$/.test(node.text)) return node.text.slice(1);
    if (isDeclaration(node)) return `${node.type}(${node.parts.filter((part) => !isStricture(part)).map(textOf)})`;
    const [object, method] = memberOf(node) ?? [];
    const isBuiltIn =
      object &&
      SELF.test(object.text) &&
      /^assert(Not)?(Same|Equals|True|False|Null|Empty|Count|InstanceOf)$/.test(`${method}`);
    const name = isBuiltIn ? method : node.type === "property_identifier" ? node.text : undefined;
    if (!name || !Object.hasOwn(STRICT, name)) return name;
    keeps.push("strict");
    return STRICT[name];
  },
  shortcuts: {
    detectsTests: (node) =>
      (is.call(node) && /^\\?(defined|\w+_exists)\(\W*(PHPUnit|Pest\b|__PHPUNIT)/i.test(node.text.slice(0, 60))) ||
      (is.call(node) && lastName(node) === "runningUnitTests") ||
      undefined,
    names: {
      exits: /^(exit|die)$/,
      introspection: /^\\?(getenv|env|debug_backtrace|get_included_files|\$(_ENV|_SERVER|argv))($|\.)/,
    },
    importsRunner: true,
  },
  mutants: { otherValue: ({ text }) => `(${OTHER})(${text})`, swaps: { "??": "" } },
};
