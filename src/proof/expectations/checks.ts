import { memoized } from "../../domain/memoized.ts";
import { digest } from "../../syntax/canonical.ts";
import { type Node, ofType, type SourceFile } from "../../syntax/node.ts";
import { rootOf } from "../../syntax/scope.ts";
import { argumentsOf, bare, chain, is, lastName, marksOf } from "../../syntax/shapes.ts";
import { type Declared, kindOf } from "./declared.ts";
import { AMBIENT, closure, type Meaning, type Meanings } from "./meaning.ts";
import { alteredBy, changedBy, isAssertion, isEscape, isNoise, isPatch, isTautology } from "./statements.ts";
import { casesOf, LOOPS } from "./tables.ts";

/** One thing that a test does. It stands while a passing test has its claim, all it keeps, and no other hazard. */
export interface Check {
  claim: string;
  keeps: Set<string>;
  hazards: Set<string>;
  asserts: boolean;
  node: Node;
}

const IDLE_MARK = /^@(\w+\.)?mark\.(?!parametrize|xfail|skip|usefixtures)|^@(DisplayName|Tag)\b|^#\[(allow|cfg\(test)/;
const isBranch = (node: Node): boolean =>
  /^(body|consequence|alternative|initializer)$/.test(`${node.field}`) ||
  is.block(node) ||
  /_(statement|case)$/.test(node.type);

export const isAwaited = (node: Node): boolean =>
  /^await/.test(node.type) || /^(await|return)/.test(`${node.parent?.type}`) || node.field === "body";

/** The calls, assertions and changes in place that a piece of code makes, less those of tests inside it. */
export function actionsIn(code: Node): Node[] {
  const isAction = (node: Node): boolean => {
    if (isAssertion(node) || node.type === "delete_statement") return true;
    const outer = node.parent;
    const stands =
      /^(expression|return|defer)_statement$/.test(`${outer?.type}`) ||
      is.block(outer) ||
      (node.field === "body" && is.function(outer));
    const inner = /^await/.test(node.type) ? (node.parts[0] ?? node) : node;
    const acts =
      is.call(inner) || alteredBy(node) !== undefined || (is.assignment(node) && node.get("left")?.text === "_");
    return (
      stands && acts && !node.some((part) => isAssertion(part) || kindOf(part) !== null || lastName(part) === "Run")
    );
  };
  const start = code.get("body") ?? code;
  if (isAction(start)) return [start];
  return start
    .find(isAction, (node) => isAction(node) || kindOf(node) !== null)
    .filter((node) => !kindOf(node) && !isNoise(node) && !isEscape(node));
}

export class CheckReader {
  constructor(readonly meanings: Meanings) {}

  read(test: Declared): Check[] {
    const hooks = this.hooksOf(test);
    const codes = [...hooks, test.code];
    const escapes = codes
      .flatMap((code) => code.find(isEscape, (node) => kindOf(node) !== null))
      .filter((node) => !this.isFair(node));
    const patches = [...this.patchesAround(test), ...codes.flatMap((code) => code.find(isPatch))];
    const dressing = this.dressing(test);
    const steps = new Map<Meaning, { hash: string; alters: boolean }[]>();
    const checks: Check[] = [];
    for (const node of codes.flatMap(actionsIn)) {
      const action = /^await/.test(node.type) ? (node.parts[0] ?? node) : node;
      const own = this.meanings.of(action);
      const guards = this.guards(node);
      const all = closure([own, ...guards.flatMap(({ uses }) => uses), ...dressing.uses]);
      const states = all.filter(({ isState }) => isState);
      const earlier = states.flatMap((state) => steps.get(state) ?? []);
      const words = new Set(all.flatMap((meaning) => meaning.words));
      const asserts = isAssertion(action);
      if (!asserts) {
        const altered = this.alteredStates(node);
        const touched = [
          ...altered,
          ...(alteredBy(node) ? [] : own.uses),
          ...(is.name(action.parts[0]) ? [AMBIENT] : []),
        ];
        for (const state of new Set(touched.filter(({ isState }) => isState)))
          steps.set(state, [...(steps.get(state) ?? []), { hash: digest(own.hash), alters: altered.includes(state) }]);
        if (!test.code.holds(node)) continue;
      }
      checks.push({
        claim: digest(is.failure(action) ? `fail ${guards[0]?.hash}` : own.hash),
        keeps: new Set([
          ...all.flatMap(({ keeps }) => keeps),
          ...earlier.map(({ hash }) => hash),
          ...dressing.keeps,
          ...(isAwaited(node) && (node !== action || /rejects|resolves|then/.test(chain(action).join()))
            ? ["awaited"]
            : []),
        ]),
        hazards: new Set([
          ...all.flatMap(({ hazards }) => hazards),
          ...guards.map(({ hash }) => hash),
          ...earlier.filter(({ alters }) => alters).map(({ hash }) => hash),
          ...escapes
            .filter((one) => bypasses(one, node, test.code))
            .map((one) => digest("escape", ...this.guards(one).map(({ hash }) => hash))),
          ...patches
            .filter((patch) => affects(patch, node, test.code, words))
            .map((patch) => digest(this.meanings.of(patch).hash)),
          ...dressing.hazards,
        ]),
        asserts,
        node,
      });
    }
    return checks;
  }

  /** The variables that an action changes in place. More rows for a table change none. */
  private alteredStates(action: Node): Meaning[] {
    const change = changedBy(action);
    if (!change || (change.adds && this.meanings.of(change.target).hash === "table")) return [];
    return this.meanings.of(rootOf(change.target) ?? change.target).uses;
  }

  /** The conditions on which a node runs and its failure counts, innermost first. */
  private guards(node: Node): Pick<Meaning, "hash" | "uses">[] {
    const guards: Pick<Meaning, "hash" | "uses">[] = [];
    for (let inner = node, outer = node.parent; outer; inner = outer, outer = outer.parent) {
      const header = this.headerOf(outer, inner);
      if (!header) continue;
      const uses = header.map((part) => this.meanings.of(part));
      const kind = is.loop(outer) || is.call(outer) ? "each" : `${outer.type} ${inner.field}`;
      guards.push({ hash: digest(kind, ...uses.map(({ hash }) => hash)), uses });
    }
    return guards;
  }

  headerOf(outer: Node, inner: Node): Node[] | null {
    if (outer.type === "try_statement")
      return inner.field === "body" && outer.parts.some(({ type }) => /^(catch|except)/.test(type)) ? [] : null;
    if (outer.type === "with_statement" && /subTest|subtests/.test(`${outer.parts[0]?.text}`)) return null;
    const isHead = (part: Node): boolean =>
      part !== inner && (part.type === "range_clause" || part.field === "function");
    const cases = [outer, ...outer.parts.filter(isHead)].map(casesOf).find(Boolean);
    if (cases) return cases.holds(inner) ? null : [cases];
    if (is.guard(outer) || is.loop(outer)) return outer.parts.filter((part) => part !== inner && !isBranch(part));
    if (!is.function(outer) || is.hook(outer) || !outer.above(is.function)) return null;
    // A function inside a test may never be called, or only once the test has ended.
    const call = outer.parent?.parent;
    if (!call || !is.call(call)) return [];
    if (kindOf(call) || lastName(call) === "Run" || LOOPS.test(lastName(call))) return null;
    return [rootOf(call) ?? call].filter((root) => root !== call);
  }

  /** A way out that comes after a real assertion on one row, as in a table with rows that expect an error. */
  isFair(exit: Node): boolean {
    const block = exit.parent;
    const branch = block?.above(ofType("if_statement"));
    if (!is.jump(exit) || !block || !is.block(block) || !branch) return false;
    const before = block.parts.filter((part) => part.end <= exit.start);
    if (before.some((part) => is.failure(part.parts[0] ?? part))) return true;
    const condition = branch.get("condition");
    const onRow = condition !== undefined && /each\(|parameter\(/.test(this.meanings.of(condition).hash);
    return onRow && before.some((part) => part.some((one) => isAssertion(one) && !isTautology(one)));
  }

  /** What wraps a test from outside: decorators, a replaced `test` function, a later definition of its name. */
  dressing(
    { node, code }: Declared,
    isUnrolled = (_cases: Node): boolean => false,
  ): Pick<Meaning, "keeps" | "hazards" | "uses"> {
    const dressing: Pick<Meaning, "keeps" | "hazards" | "uses"> = { keeps: [], hazards: [], uses: [] };
    const { hazardsOf } = node.file.language;
    const owner = node.above(is.class);
    for (const mark of [...marksOf(node), ...(owner ? marksOf(owner) : [])]) {
      const call = mark.parts[0] ?? mark;
      if (IDLE_MARK.test(mark.text)) continue;
      const isTable = lastName(call) === "parametrize";
      if (isUnrolled(casesOf(call) ?? mark)) continue;
      const meanings = (isTable ? argumentsOf(call).slice(1, 2) : [mark]).map((part) => this.meanings.of(part));
      const hash = digest(...meanings.map((meaning) => meaning.hash.replace(/\s/g, "")));
      dressing.uses.push(...meanings);
      (isTable || !hazardsOf ? dressing.keeps : dressing.hazards).push(hash);
    }
    if (is.call(node)) {
      const declarer = this.meanings.of(rootOf(node) ?? node);
      if (declarer.hash === "helper") dressing.hazards.push(...closure([declarer]).flatMap(({ keeps }) => keeps));
      dressing.hazards.push(...chain(node).filter((name) => /^fail(s|ing)$/.test(name)));
      if (code.type.startsWith("generator")) dressing.hazards.push("generator");
    }
    if (is.disabled(node) || node.above(is.disabled)) dressing.hazards.push("disabled");
    dressing.hazards.push(...(hazardsOf?.(node) ?? []));
    return dressing;
  }

  hooksOf({ node }: Declared): Node[] {
    return [...this.meanings.resolver.around(node.file), node.file]
      .flatMap(preparationsIn)
      .filter((hook) => hook.above((one) => is.function(one) || is.class(one))?.holds(node) ?? true);
  }

  /** Patches made outside any test: in the suites around this one, and wherever a file makes them as it loads. */
  patchesAround({ node }: Declared): Node[] {
    const scopes = this.meanings.resolver.files.map(({ root }) => root);
    for (let outer = node.above(is.function); outer; outer = outer.above(is.function)) scopes.push(outer);
    // Vitest and Jest keep a test file's module mocks to that file.
    return scopes
      .flatMap(loadTimePatches)
      .filter(({ file, text }) => file === node.file || !/^(vi|jest)\b/.test(text) || /setup/i.test(file.path));
  }
}

/** The hooks of a file, and what it alters as it loads. */
const preparationsIn = memoized(({ root }: SourceFile): Node[] => {
  const alters = (node: Node | undefined): boolean => node !== undefined && changedBy(node)?.adds === false;
  const onLoad = root.parts.filter((statement) => alters(statement) || alters(statement.parts[0]));
  return [...onLoad, ...root.find((node) => is.function(node) && is.hook(node))];
});

const loadTimePatches = memoized((scope: Node): Node[] =>
  scope
    .find(isPatch, (node) => is.function(node) || node.type === "decorator")
    .filter((node) => node.parent?.type !== "decorator"),
);

export function bypasses(exit: Node, check: Node, code: Node): boolean {
  if (!code.holds(exit)) return !is.jump(exit) && !/^yield/.test(exit.type);
  const leaves = exit.get("label") ? ofType("labeled_statement") : is.loop;
  const reach = exit.above(/^(continue|break)/.test(exit.type) ? leaves : is.function);
  if (!reach?.holds(check) || exit.holds(check)) return false;
  // A jump out of a `finally` drops the failure that was on its way.
  const attempt = exit.above(ofType("finally_clause"))?.parent;
  if (attempt?.holds(check) && reach.holds(attempt)) return true;
  // A `break` also cuts off the rows that follow, and a `yield` keeps the whole function from running.
  const loop = exit.above(is.loop);
  const endsLoop = !/^continue/.test(exit.type) && loop?.holds(check) && reach.holds(loop);
  return exit.start < check.start || /^yield/.test(exit.type) || Boolean(endsLoop);
}

export function affects(patch: Node, check: Node, code: Node, words: Set<string>): boolean {
  if (code.holds(patch) && patch.end > check.start) return false;
  const altered = alteredBy(patch);
  const given = patch.find(is.call, is.function).flatMap(argumentsOf).slice(0, 2);
  const named = altered ? [bare(altered)] : given.filter((one) => !is.function(one));
  return named.some(({ text }) => text.split(/[^\w-]+/).some((word) => words.has(word)));
}
