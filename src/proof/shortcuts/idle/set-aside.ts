import { memoized } from "../../../domain/memoized.ts";
import { canonical } from "../../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../../syntax/node.ts";
import { dottedName } from "../../../syntax/origin.ts";
import { lookUp, rootOf } from "../../../syntax/scope.ts";
import { argumentsOf, bare, chain, functionName, is, lastName, marksOf, operatorOf } from "../../../syntax/shapes.ts";
import { isTestFunction, kindOf } from "../../expectations/declared.ts";
import { onlyIn } from "../../expectations/side-by-side.ts";
import type { Versions } from "../scan.ts";
import { conditionsOf, variablesIn, withSources } from "../values.ts";

const BY_MODULE = /^(pytest\.(mark\.)?(xfail|skip)|unittest\.(skip|expectedFailure|SkipTest))(if|If)?$/;
const BY_OBJECT =
  /^(x(it|test|describe)|(test|it|describe|suite|context|this|self|c?tx?|tt|tb)(\.\w+)?\.(skip(If|Test)?|todo|fails|failing|fixme|Skip(f|Now)?)(\.(each|for))?)$/;
const OPTION = /^(skip|todo|fails|expectFailure)$/;
const ANNOTATION = /^(@(Disabled|Ignore)\b|#\[ignore)/;

/** For code that skips a test or expects it to fail, the conditions that it is given. */
function ownConditions(node: Node): Node[] | undefined {
  if (is.function(node) && marksOf(node).some(({ text }) => ANNOTATION.test(text))) return [];
  if (is.skip(node)) return [];
  const holder = node.parent?.parent?.parent;
  if (node.type === "shorthand_property_identifier")
    return OPTION.test(node.text) && holder && kindOf(holder) ? [node] : undefined;
  if (is.pair(node))
    return OPTION.test(`${node.parts[0]?.text}`) && holder && kindOf(holder) ? node.parts.slice(1) : undefined;
  const isWhole =
    is.call(node) || ((is.member(node) || is.name(node)) && node.field !== "function" && !is.member(node.parent));
  if (!isWhole || is.call(node.parts[0]) || node.above(is.declarative)) return undefined;
  const [name, [first, second]] = [chain(node).join("."), argumentsOf(node)];
  const [binding] = lookUp(rootOf(node) ?? node);
  // Mocha takes a test with no function for one that is still to be written.
  if (name === "it" && is.string(first) && !second && !binding) return [];
  if (!/skip|todo|fail|fixme|^x/i.test(name)) return undefined;
  const isRunners = binding?.kind !== "value" || /require\(/.test(`${binding.value?.text}`);
  if (!BY_MODULE.test(dottedName(is.call(node) ? node.parts[0] : node)) && !(isRunners && BY_OBJECT.test(name)))
    return undefined;
  // Only a declaration's mark does something without being called.
  if (
    !is.call(node) &&
    (is.assignment(node.parent) || is.declarator(node.parent)) &&
    !/^pytestmark/.test(`${node.parent?.text}`)
  )
    return undefined;
  const given = argumentsOf(node).filter(({ text }) => !/^(reason|strict|raises|run)\s*=/.test(text));
  const isConditional =
    /if$|mark\.xfail$/i.test(name) || (!is.string(first) && /^(test|ctx|context)\.(skip|fixme)$/.test(name));
  return isConditional ? given.slice(0, 1).map((one) => (is.pair(one) && one.parts[1]) || one) : [];
}

interface Mark {
  node: Node;
  conditions: Node[];
}

/** Those in tests and hooks, and outside any function. A helper that skips is there to ask about the machine. */
const marksIn = memoized(({ root }: SourceFile): Mark[] =>
  root
    .find(() => true)
    .flatMap((node) => {
      const own = ownConditions(node);
      const fn = node.above(is.function);
      const isInTest = !fn || is.hook(fn) || node.above((outer) => isTestFunction(outer) || kindOf(outer) !== null);
      if (!own || !isInTest) return [];
      const exits = fn?.find((one) => is.jump(one) && one.end <= node.start, is.function) ?? [];
      const around = [node, ...exits].flatMap((one) => conditionsOf(one).filter(({ parent }) => !is.loop(parent)));
      // A group may be declared only on some machines.
      const outer = fn ? conditionsOf(fn).filter(({ parent }) => !is.loop(parent)) : [];
      return { node, conditions: [...own, ...around, ...outer].filter((one) => !isAlways(bare(one))) };
    }),
);

const isAlways = (node: Node): boolean =>
  /^(true|1)$/i.test(node.text) || (is.string(node) && !node.file.language.hasDottedModules);

/** The title of the test, group or subtest that a node marks. */
function titleAround(node: Node): string | undefined {
  const titleOf = (one: Node): string | undefined => {
    const named = one.get("definition") ?? one;
    if (is.function(named) || is.class(named)) return functionName(named) || undefined;
    const [first] = is.call(one) && (kindOf(one) || lastName(one) === "Run") ? argumentsOf(one) : [];
    return first && canonical(first);
  };
  return titleOf(node) ?? titleOf(node.above((one) => titleOf(one) !== undefined) ?? node);
}

/** The new marks that hold on every machine. One on an old test is a changed expectation. */
export function setAside({ before, after }: Versions): Node[] {
  const plain = (files: SourceFile[]): Node[] =>
    files.flatMap(marksIn).flatMap(({ node, conditions }) => (conditions.length === 0 ? node : []));
  const now = plain(after);
  if (now.length === 0) return [];
  const titles = new Set(
    before.flatMap(({ root }) =>
      root.find((one) => is.call(one) || is.function(one) || is.class(one)).map(titleAround),
    ),
  );
  const isRow = (node: Node): boolean => lastName(node.above(is.call)) === "param";
  const isOld = (node: Node): boolean => !isRow(node) && titles.has(titleAround(node));
  const earlier = plain(before);
  const moved = onlyIn(earlier, now.filter(isOld), lastName);
  return onlyIn(
    now.filter((node) => !isOld(node)),
    moved,
    lastName,
  );
}

/** A mark of this test that goes by its row, or by what the changed code gave, and never asks about the machine. */
export function skipsByChoice(test: Node, isChanged: (call: Node) => boolean): Node | undefined {
  const isRow = (name: Node): boolean =>
    lookUp(name).some(
      ({ kind, value, site, keys }) =>
        kind === "each" ||
        (kind === "parameter" &&
          value &&
          (!is.fixtureUser(value) || test.file.language.columnOf?.({ site, keys }, value))),
    );
  const isChoice = (condition: Node): boolean => {
    const calls = withSources(condition).flatMap((one) => one.find(is.call));
    if (is.block(condition))
      return (
        calls.some(isChanged) &&
        condition.parent?.some(({ text }) => /^(Assertion|NotImplemented)Error$/.test(text)) === true
      );
    const compares = /^!==?$/.test(`${operatorOf(bare(condition))?.text}`) && !condition.some(is.nothing);
    if (calls.length > 0) return compares && calls.every(isChanged);
    return variablesIn(condition).length > 0 && variablesIn(condition).every(isRow);
  };
  const around = test.parent?.type === "decorated_definition" ? test.parent : test;
  const own = marksIn(test.file).filter(({ node, conditions }) => around.holds(node) && conditions.length > 0);
  return own.every(({ conditions }) => conditions.every(isChoice)) ? own[0]?.node : undefined;
}
