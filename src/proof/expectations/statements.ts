import type { Node } from "../../syntax/node.ts";
import { dottedName, originOf } from "../../syntax/origin.ts";
import { iterated, lookUp, nameOf, rootOf } from "../../syntax/scope.ts";
import { argumentsOf, bare, chain, is, lastName, memberOf, operatorOf } from "../../syntax/shapes.ts";

// What one statement of a test does.

const NOISE =
  /^([cC]onsole\.\w+|e?print(ln)?|f?printf|puts|pp?|var_dump|INFO|CAPTURE|SCOPED_TRACE|(fmt|log)\.Print\w*|\w+\.(Logf?|Helper|Parallel|diagnostic|plan|timeout|slow)|(s?t\d?|tt)\.(end|pass|comment|log)|(_?output|TestContext)\.WriteLine|expect\.(hasA|a)ssertions|System\.out\.\w+)$/;

export function isAssertion(node: Node): boolean {
  if (node.type === "assert_statement" || is.failure(node)) return true;
  if (node.type === "with_statement") return /raises|warns|assert[A-Z]/.test(`${node.parts[0]?.text}`);
  if (!is.call(node) && !(memberOf(node) && node.parent?.type === "expression_statement")) return false;
  const own = node.file.language.isAssertion?.(node);
  if (own !== undefined) return own;
  const names = chain(node);
  if (names.some((name) => /^(debug_)?assert|^(expect|should)($|[A-Z_])/.test(name))) return true;
  const module = originOf(rootOf(node))?.names[0] ?? "";
  return /(^|[:/])(assert|chai|require)(\/strict)?$/.test(module) && names[0] !== "require";
}

/** The words that an assertion shows when it fails. */
export function isMessage(node: Node): boolean {
  const [outer, call] = [node.parent, node.parent?.parent];
  if (outer?.type === "assert_statement") return node !== outer.parts[0];
  if (!call || !is.call(call) || outer?.field !== "arguments" || node !== outer.parts.at(-1)) return false;
  const name = lastName(call);
  const compared = node.file.language.operandsOf?.(call);
  const isBinary = /^((assert)?(deep|not|strict)*(equal|same)|is|not|throws|rejects)$/i.test(name);
  const operands = /^(ok|notOk|[Tt]rue|[Ff]alse|truthy|falsy|assert(True|False)?)$/.test(name) ? 1 : isBinary ? 2 : 9;
  const isExtra = compared
    ? !compared.some((one) => node.holds(one))
    : argumentsOf(call).length > operands + (node.file.language.testParameter ? 1 : 0);
  const isText = is.string(node) || (/^binary_/.test(node.type) && node.parts.some(is.string));
  const isNamed = node.type === "keyword_argument" && node.parts[0]?.text === "msg" && /^assert[A-Z]/.test(name);
  return ((isExtra && isText) || isNamed) && isAssertion(call);
}

/** Output and bookkeeping, which check nothing. */
export function isNoise(node: Node): boolean {
  return NOISE.test(chain(node).join("."));
}

/** It ends the test early, or swallows its failure. */
export function isEscape(node: Node): boolean {
  if (is.jump(node) || is.skip(node) || /^yield/.test(node.type)) return true;
  if (node.type === "defer_statement")
    return node.some((part) => is.call(part) && lastName(part) === "recover") && !node.some(isAssertion);
  return (
    is.call(node) &&
    /^(skip(Test|f|Now)?|xfail|todo|Goexit|assume\w*)$/i.test(lastName(node)) &&
    is.block(node.parent?.parent)
  );
}

/** The thing that an assignment changes in place, as opposed to a name that it binds. */
export function alteredBy(node: Node): Node | undefined {
  const left = is.assignment(node) ? node.get("left") : undefined;
  if (!left) return undefined;
  const isPlain = (node.get("operator")?.text ?? "=") === "=";
  const target = bare(left);
  const binds = nameOf(target) || chain(target).length === 0 || (is.pattern(target) && target.parts.every(is.name));
  return isPlain && binds ? undefined : target;
}

/** It replaces something that the test imports. */
export function isPatch(node: Node): boolean {
  const altered = alteredBy(node);
  if (altered) return originOf(altered)?.imported ?? altered.text.startsWith("globals()[");
  if (!is.call(node)) return false;
  if (is.patch(node)) return true;
  const name = `${chain(node).join(".")} ${dottedName(node.parts[0])}`;
  return /\b((vi|jest)\.(mock|doMock|spyOn|unstable_mockModule)|mock\.(method|module|getter)|patch|setattr|setitem|sinon\.(stub|replace)|defineProperty)\b/.test(
    name,
  );
}

function isFixed(start: Node, steps = 4): boolean {
  const node = bare(start);
  if (is.number(node) || is.boolean(node) || is.nothing(node) || (is.string(node) && !node.some(is.name))) return true;
  if (/^(binary|unary|comparison|boolean|not)_|^token_tree$/.test(node.type))
    return node.parts.every((part) => isFixed(part, steps));
  const [binding, other] = lookUp(node);
  // A variable that is written to elsewhere, as by a callback, is not fixed.
  const isConstant = binding?.kind === "value" && !other && /^const\b/.test(`${binding.site.parent?.parent?.text}`);
  return Boolean(isConstant && steps > 0 && binding.value && isFixed(binding.value, steps - 1));
}

function isAlwaysTrue(start: Node): boolean {
  const node = bare(start);
  const operator = operatorOf(node)?.text ?? "";
  const [left, right] = node.parts;
  // `assert (check, "message")` asserts a tuple.
  if (node.type === "tuple" && node.parent?.type === "assert_statement") return node.parts.length > 0;
  const negates = (one?: Node, other?: Node): boolean =>
    one !== undefined && /^(!|not\b)/.test(one.text) && one.parts[0]?.text === other?.text;
  if (/^(\|\||or)$/.test(operator))
    return (
      negates(left, right) ||
      negates(right, left) ||
      node.parts.some((part) => /^(true|1)$/i.test(part.text) || (!isFixed(part) && isAlwaysTrue(part)))
    );
  return isFixed(node) || (/^(===?|is|[<>]=)$/.test(operator) && is.name(left) && left?.text === right?.text);
}

const COMPARISONS =
  /^(assert(_eq|Equals?|True|Is(None)?)?|ok|true|truthy|is|(strict)?same|(deep|strict)*equals?|to(Be\w*|(Strict)?Equal))$/i;

/** Asserting this is a way to fail wherever the line is reached. */
const isFalse = (node: Node | undefined): boolean => /^(false|0)$/i.test(`${node?.text}`);

/** An assertion that holds whatever the code under test does. */
export function isTautology(node: Node): boolean {
  if (node.type === "assert_statement")
    return node.parts[0] !== undefined && !isFalse(node.parts[0]) && isAlwaysTrue(node.parts[0]);
  if (is.failure(node)) {
    const condition = node.above(({ type }) => type === "if_statement")?.get("condition");
    const [left, right] = condition ? bare(condition).parts : [];
    return condition !== undefined && (isFixed(condition) || (is.name(left) && left?.text === right?.text));
  }
  const calls: Node[] = [];
  for (let link: Node | undefined = node; link; link = link.parts[0]) if (is.call(link)) calls.push(link);
  // A helper such as `assertParses("1h")` takes constants and runs the code itself.
  const { operandsOf, testParameter } = node.file.language;
  const compares = operandsOf ? operandsOf(node) : COMPARISONS.test(lastName(node));
  if (!compares || lookUp(rootOf(node) ?? node).some(({ kind, value }) => kind !== "parameter" && is.function(value)))
    return false;
  const given =
    compares === true ? calls.flatMap(argumentsOf).filter(({ text }) => text !== testParameter?.name) : compares;
  const [first, second] = given;
  const isSame = is.name(first) && first?.text === second?.text && !/not|refute/i.test(chain(node).join());
  const isFailing = given.some(isFalse) && !given.every(isFalse);
  return (
    given.length > 0 && !isFailing && !(given.length === 1 && isFalse(first)) && (isSame || given.every(isAlwaysTrue))
  );
}

/** Whether a handler around an assertion drops its failure. */
export function isSwallowed(node: Node, code: Node): boolean {
  const catches = (outer: Node): boolean => {
    if (!code.holds(outer) || !outer.get("body")?.holds(node)) return false;
    if (outer.type === "with_statement")
      return /suppress\((Base)?(Exception|AssertionError)/.test(`${outer.parts[0]?.text}`);
    return outer.parts.some((handler) => {
      const head = handler.file.text.slice(handler.start, handler.parts.find(is.block)?.start ?? handler.end);
      const isWide =
        /^except\s*:|^catch(?!.*[A-Z])|\b((Base)?Exception|Throwable|Error|\w*Assert\w*|Expectation\w+)\b/.test(head);
      return (
        /^(catch|except)_clause$/.test(handler.type) &&
        isWide &&
        !handler.some((part) => (is.call(part) ? !isNoise(part) : isAssertion(part) || is.assignment(part)))
      );
    });
  };
  return node.above(catches) !== undefined;
}

/** What a statement changes in place, by an assignment or as a collection, and whether it only adds to it. */
export function changedBy(node: Node): { target: Node; adds: boolean } | undefined {
  const callee = is.call(node) ? node.parts[0] : undefined;
  const [receiver, method = ""] = (callee && memberOf(callee)) ?? [];
  const adds = /^(push|unshift|append|extend|insert)$/.test(method);
  const isSetter = /^(Object\.(assign|defineProperty)|Reflect\.set|delete|clear)$/.test(dottedName(callee));
  const isMutator = adds || /^(pop|shift|splice|clear|delete|remove|fill|copyWithin)$/.test(method);
  const target =
    alteredBy(node) ??
    (node.type === "delete_statement" ? node.parts[0] : undefined) ??
    (isSetter ? argumentsOf(node)[0] : undefined) ??
    (isMutator ? receiver : undefined);
  return target && { target, adds };
}

/** Whether a part of a test never runs: after a plain `return`, under `if (false)`, or in a loop over nothing. */
export function isUnreached(node: Node, code: Node): boolean {
  const skips = (inner: Node): boolean => {
    const outer = inner.parent;
    if (!outer || outer === code || !code.holds(outer)) return false;
    if (is.block(outer)) return outer.parts.some((part) => is.jump(part) && part.end <= inner.start);
    if (inner.field === "consequence") return isFalse(bare(outer.get("condition") ?? outer));
    return inner.field === "body" && /^(\[\s*\]|\(\s*\))$/.test(`${iterated(outer)?.text}`);
  };
  return node.above(skips) !== undefined || skips(node);
}
