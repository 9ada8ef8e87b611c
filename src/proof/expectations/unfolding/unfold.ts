import { memoized } from "../../../domain/memoized.ts";
import { digest } from "../../../syntax/canonical.ts";
import type { Node } from "../../../syntax/node.ts";
import { rootOf } from "../../../syntax/scope.ts";
import { bare, chain, is, marksOf, parametersOf, statementsOf } from "../../../syntax/shapes.ts";
import { actionsIn, affects, bypasses, type Check, CheckReader, isAwaited } from "../checks.ts";
import { type Declared, kindOf } from "../declared.ts";
import { AMBIENT, blank, closure, type Meaning, type Meanings } from "../meaning.ts";
import { alteredBy, changedBy, isAssertion, isEscape, isNoise, isPatch } from "../statements.ts";
import { Evaluator, resultOf } from "./evaluator.ts";
import { callersOf, loopsOf } from "./rows.ts";
import { conjuncts, not, relation, type Term, truthOf } from "./terms.ts";
import { statementOf } from "./wording.ts";

/** A check as it is made for one row of each table around it, and one call of each helper. */
export interface Unfolded extends Check {
  term: Term;
  /** The conditions on which it is made, by their hazards. */
  guards: Map<string, Term>;
  /** The statement of the test, or of a hook, that leads to it. */
  top: Node;
  /** If not, it only prepares others, and may go. */
  isOwed: boolean;
  /** Whether it has what another check keeps, as a step that comes before it. */
  offers(part: string): boolean;
  /** All that is done before it. */
  setUp(): string[];
  /** The code that it rests on. */
  shown(): Piece[];
}

export interface Piece {
  node: Node;
  text: string;
  /** It is a variable, a helper or a step, and not the check or its row. */
  isBehind?: boolean;
}

/** How a piece of code is reached. */
interface Way {
  evaluator: Evaluator;
  /** The conditions on the way, innermost first. */
  guards: Term[];
  /** The tables on the way, and the marks of their rows. */
  uses: Meaning[];
  shown: Piece[];
  top?: Node;
}

const MOST_CHECKS = 4000;
const readerFor = memoized((meanings: Meanings) => new CheckReader(new Evaluator(meanings)));
const loopsIn = memoized(loopsOf);
const whole = (node: Node): Piece => ({
  node,
  text: (node.parent?.type === "expression_statement" ? node.parent : node).text,
});
const heading = (node: Node): Piece => ({ node, text: `${node.text.split("\n")[0]}` });
const isCall = (node: Node): boolean => is.call(node) && !isNoise(node) && !isEscape(node);
const callsIn = memoized((code: Node) =>
  code.find(
    (node) => isCall(node) && !kindOf(node),
    (node) => kindOf(node) !== null,
  ),
);
const exitsIn = memoized((code: Node) => code.find(isEscape, (node) => kindOf(node) !== null));
const actions = memoized((code: Node) => new Set(actionsIn(code)));
const failsIn = (block: Node | undefined): boolean =>
  statementsOf(block).some((one) => is.failure(one) || is.failure(one.parts[0]));

/** The variables that a statement names itself. */
function statesIn(meaning: Term): Meaning[] {
  if (meaning.isState) return [meaning];
  return meaning.holders?.filter(({ isState }) => isState) ?? (meaning.site ? [] : meaning.uses.flatMap(statesIn));
}

class Unfolding {
  readonly checks: Unfolded[] = [];
  /** Some table has more rows than are read. */
  isCut = false;
  private readonly root: Evaluator;
  private readonly steps = new Map<Meaning, { hash: string; alters: boolean; node: Node; turn: number }[]>();
  /** Where each call is first made. */
  private readonly made = new Map<string, number>();
  private readonly preparations: { hash: string; way: Way }[] = [];
  private readonly patches: [patch: Node, hash: string][];
  private readonly hooks: Node[];
  private readonly turns = new Map<Evaluator, Map<Node, Way[]>>();

  constructor(
    private readonly test: Declared,
    private readonly reader: CheckReader,
  ) {
    this.root = reader.meanings as Evaluator;
    this.hooks = reader.hooksOf(test);
    const patches = [...reader.patchesAround(test), ...this.hooks.flatMap((hook) => hook.find(isPatch))];
    this.patches = patches.map((patch) => [patch, digest(this.root.of(patch).hash)]);
    const start: Way = { evaluator: this.root, guards: [], uses: [], shown: [] };
    for (let outer = test.node.above(is.function); outer; outer = outer.above(is.function))
      for (const node of actions(outer))
        if (node.end <= test.node.start && node.above(is.function) === outer)
          this.made.set(digest(this.root.of(node).hash), -1);
    for (const hook of this.hooks) this.walk(hook, start);
    for (const way of this.waysTo(test.code.get("body") ?? test.code, start)) this.walk(test.code, way);
  }

  /** The ways to a node from the top of `code`, or of its file. None if no row leads there. */
  private waysTo(node: Node, from: Way, code?: Node, unrolls = true): Way[] {
    const outer = node.parent;
    if (!outer || outer === code || node === code) return [from];
    const callers = !code && outer !== this.test.code ? callersOf(outer) : [];
    if (callers.length > 0)
      return callers.flatMap((call) =>
        this.waysTo(call, from).map((way) => ({
          ...way,
          evaluator: way.evaluator.entered(call) ?? way.evaluator,
          shown: [...way.shown, whole(call)],
        })),
      );
    return this.waysTo(outer, from, code, unrolls).flatMap((way) => {
      const isLoop = unrolls && node.field === "body" && loopsIn(outer).length > 0;
      const turns = isLoop ? this.turnsOf(outer, way) : undefined;
      return turns ?? this.guarded(outer, node, way, unrolls);
    });
  }

  /** All the statements of a loop share its turns, and so its variables. */
  private turnsOf(scope: Node, way: Way): Way[] | undefined {
    const known = this.turns.get(way.evaluator) ?? new Map<Node, Way[]>();
    this.turns.set(way.evaluator, known);
    let ways: Way[] = known.get(scope) ?? [{ evaluator: way.evaluator, guards: [], uses: [], shown: [] }];
    for (const { cases, turns } of known.has(scope) ? [] : loopsIn(scope)) {
      const rows = turns(way.evaluator);
      if (!rows) return undefined;
      this.isCut ||= rows.length * ways.length > MOST_CHECKS;
      ways = (this.isCut ? [] : ways).flatMap(({ evaluator: outer, uses, shown }) =>
        (turns(outer) ?? []).map((turn) => ({
          evaluator: new Evaluator(outer, { ...turn, outer }),
          guards: [],
          uses: [
            ...uses,
            {
              ...blank(),
              hazards: turn.row?.hazards ?? [],
              uses: outer.of(cases).holders?.filter(({ isState }) => isState) ?? [],
            },
          ],
          shown: [...shown, whole(turn.shown)],
        })),
      );
    }
    known.set(scope, ways);
    return ways.map((one) => ({
      ...way,
      evaluator: one.evaluator,
      uses: [...way.uses, ...one.uses],
      shown: [...way.shown, ...one.shown],
    }));
  }

  private guarded(outer: Node, inner: Node, way: Way, unrolls: boolean): Way[] {
    const { evaluator } = way;
    const condition = /^(if_statement|elif_clause|if_expression)$/.test(outer.type)
      ? outer.get("condition")
      : undefined;
    const under = (guard: Term): Way[] => [
      { ...way, guards: [guard, ...way.guards], shown: [...way.shown, heading(outer)] },
    ];
    if (condition) {
      const isElse = inner.field === "alternative";
      if (/^(condition|initializer)$/.test(`${inner.field}`)) return [way];
      const guard = isElse ? not(evaluator.of(condition)) : evaluator.of(condition);
      const truth = truthOf(guard);
      return truth === false ? [] : truth || (isElse && failsIn(outer.get("consequence"))) ? [way] : under(guard);
    }
    // The function that a call runs for each row is unrolled by itself.
    const isUnrolled = (fn: Node): boolean =>
      unrolls && loopsIn(fn).length > 0 && loopsIn(fn).every(({ turns }) => turns(evaluator));
    const header = this.reader.headerOf(outer, inner);
    if (!header || (is.call(outer) && inner.parts.some(isUnrolled))) return [way];
    const kind = is.loop(outer) || is.call(outer) ? "each" : `${outer.type} ${inner.field}`;
    return under(
      relation(
        kind,
        header.map((part) => evaluator.of(part)),
      ),
    );
  }

  /** The ways out that come before a node. Undefined if one of them is sure to be taken. */
  private past(node: Node, code: Node, way: Way): Way | undefined {
    const own = code === this.test.code || this.hooks.includes(code);
    const exits = own
      ? [...this.hooks, this.test.code].flatMap(exitsIn)
      : exitsIn(code).filter((exit) => !exit.holds(resultOf(code) ?? code));
    const past = { ...way, uses: [...way.uses], shown: [...way.shown] };
    for (const exit of exits.filter((one) => bypasses(one, node, own ? this.test.code : code))) {
      // One row's `break` is also a way past the rows after it.
      const endsLoop = !/^continue/.test(exit.type) && is.loop(exit.above((up) => is.loop(up) || is.function(up)));
      const isOwnRow = !endsLoop && code.holds(exit);
      const shared = exit.above((up) => up.holds(node)) ?? code;
      const [taken] = this.waysTo(
        exit,
        { ...way, evaluator: isOwnRow ? way.evaluator : this.root, guards: [] },
        code.holds(exit) ? shared : undefined,
        false,
      );
      if (taken?.guards.length === 0 && isOwnRow && exit.start < node.start && (is.jump(exit) || is.skip(exit)))
        return undefined;
      if (!taken || this.reader.isFair(exit)) continue;
      past.uses.push({ ...blank(), hazards: [digest("escape", ...taken.guards.map(({ hash }) => hash))] });
      past.shown.push(heading(exit.above((up) => up.parent === shared) ?? exit));
    }
    return past;
  }

  private walk(code: Node, from: Way): void {
    const inlined = new Set<Node>();
    const enter = (site: Node, way: Way): boolean => {
      const evaluator = way.evaluator.entered(site);
      const fn = evaluator?.frame?.scope;
      if (!evaluator || !fn) return false;
      const isLate = fn.text.startsWith("async") && is.call(site) && !isAwaited(site);
      const uses = [...way.uses, { ...blank(), hazards: isLate ? ["unawaited"] : [] }];
      const count = this.checks.length;
      this.walk(fn, { ...way, evaluator, uses, top: way.top ?? site, shown: [...way.shown, whole(site)] });
      return this.checks.slice(count).some(({ isOwed }) => isOwed);
    };
    if (is.function(code) && is.fixtureUser(code) && !from.evaluator.frame?.args)
      for (const parameter of parametersOf(code)) enter(parameter.find(is.name)[0] ?? parameter, from);
    for (const call of callsIn(code)) inlined.add(from.evaluator.entered(call)?.frame?.scope ?? call);
    const acts = actions(code);
    const nodes = [...new Set([...callsIn(code), ...acts])].sort((a, b) => a.end - b.end || b.start - a.start);
    const tidying = marksOf(code).length > 0 && from.top ? (resultOf(code)?.end ?? code.end) : code.end;
    for (const node of nodes) {
      const isAction = acts.has(node);
      if (
        node.start > tidying ||
        node.above((up) => up !== code && code.holds(up) && is.function(up) && inlined.has(up))
      )
        continue;
      // Any other call counts only for the helper that it may run, or as a step that a variable keeps the result of.
      const isStep = !isAction && !node.above((up) => acts.has(up));
      if (!isAction && !isStep && inlined.has(node)) continue;
      if (!isAction && acts.has(node.parent ?? node)) continue;
      if (this.checks.length > MOST_CHECKS) return;
      for (const reached of this.waysTo(node, from, code)) {
        const way = this.checks.length <= MOST_CHECKS ? this.past(node, code, reached) : undefined;
        const inner = /^await/.test(node.type)
          ? node.parts[0]
          : node.get("left")?.text === "_"
            ? node.get("right")
            : node;
        const action = bare(inner ?? node);
        if (!way || (is.call(action) && enter(action, way))) continue;
        const isInlined = is.call(action) && way.evaluator.entered(action) !== undefined;
        const isReached = way.top ? this.isStatement(way.top) : this.test.code.holds(node);
        if (isAction || isStep) this.note(node, action, way, isAction, isAction && isReached, isInlined);
      }
    }
  }

  private isStatement(call: Node): boolean {
    return [call, call.parent].some((node) => node && actions(this.test.code).has(node));
  }

  private note(node: Node, action: Node, way: Way, isAction: boolean, isOwn: boolean, isInlined: boolean): void {
    const { evaluator } = way;
    const asserts = isAction && !isInlined && isAssertion(action);
    const fails = asserts && is.failure(action);
    const [cause, ...others] = way.guards;
    const guards = fails ? others : way.guards;
    const stated = fails ? not(cause ?? relation("reached", [])) : asserts ? statementOf(action, evaluator) : undefined;
    const own = stated ?? evaluator.of(action);
    const dressing = this.reader.dressing(this.test, (cases) =>
      evaluator.frames.some((frame) => frame.cases === cases),
    );
    const isLater = /rejects|resolves|then|Async/.test(chain(action).join());
    const top = way.top ?? node;
    const position = this.checks.length;
    const prepared = this.preparations.length;
    for (const term of asserts ? conjuncts(own) : [own]) {
      const patched = this.patches.length;
      // A row rests on its whole table, so this is read only for the checks that are compared.
      const grounds = memoized((term: Term) => {
        const direct = closure([term, ...guards, ...dressing.uses]);
        const all = [...direct, ...closure(way.uses)];
        const steps = all.flatMap((state) => this.steps.get(state) ?? []);
        const earlier = steps.filter(({ turn }) => turn <= prepared);
        const words = new Set(patched > 0 ? all.flatMap((meaning) => meaning.words) : []);
        const patches = this.patches.slice(0, patched).filter(([patch]) => affects(patch, top, this.test.code, words));
        const keeps = new Set([
          ...all.flatMap((meaning) => meaning.keeps),
          ...earlier.map(({ hash }) => hash),
          ...dressing.keeps,
          ...(!stated && isAwaited(node) && (/^await/.test(node.type) || isLater || !isAction) ? ["awaited"] : []),
        ]);
        const hazards = new Set([
          ...all.flatMap(({ hazards }) => hazards),
          ...guards.map(({ hash }) => digest(hash)),
          ...earlier.filter(({ alters }) => alters).map(({ hash }) => hash),
          ...patches.map(([, hash]) => hash),
          ...dressing.hazards,
          ...(stated && isLater && !isAwaited(node) ? ["unawaited"] : []),
        ]);
        const setUp = all.flatMap(({ setUp = [] }) => setUp);
        const sites = direct.flatMap(({ site }) => site ?? []).reverse();
        const behind = [...patches.map(([patch]) => patch), ...sites, ...earlier.map((step) => step.node)];
        return { keeps, hazards, setUp, behind };
      });
      this.checks.push({
        claim: digest(term.hash),
        get keeps() {
          return grounds(term).keeps;
        },
        get hazards() {
          return grounds(term).hazards;
        },
        get guards() {
          return new Map(guards.map((guard) => [digest(guard.hash), guard]));
        },
        asserts,
        node,
        term,
        top,
        isOwed: asserts ? truthOf(term) !== true : isOwn,
        offers: (part) => grounds(term).keeps.has(part) || (this.made.get(part) ?? position) < position,
        setUp: () => [
          ...grounds(term).setUp,
          // What another row does is no part of this one.
          ...this.preparations
            .slice(0, prepared)
            .filter((one) => isOnPath(one.way, way))
            .map(({ hash }) => hash),
        ],
        shown: () => [
          ...[
            ...marksOf(this.test.node)
              .filter(({ text }) => !text.includes("parametrize"))
              .map(whole),
            ...grounds(term).behind.map(whole),
          ].map((piece) => ({ ...piece, isBehind: true })),
          ...way.shown,
          ...(fails && cause ? [] : [whole(node)]),
        ],
      });
    }
    if (asserts) return;
    const hash = digest(own.hash);
    if (!this.made.has(hash)) this.made.set(hash, position);
    if (isPatch(action) || (isAction && action.some(isPatch))) this.patches.push([action, hash]);
    if (!isAction) return;
    this.preparations.push({ hash, way });
    const target = changedBy(action)?.target;
    const altered = target ? statesIn(evaluator.of(rootOf(target) ?? target)) : [];
    const touched = [
      ...altered,
      ...(alteredBy(node) ? [] : statesIn(own)),
      ...(is.name(action.parts[0]) ? [AMBIENT] : []),
    ];
    const step = { hash, node, turn: this.preparations.length };
    for (const state of new Set(touched))
      this.steps.set(state, [...(this.steps.get(state) ?? []), { ...step, alters: altered.includes(state) }]);
  }
}

const isOnPath = (step: Way, check: Way): boolean =>
  step.evaluator.frames.every((frame) => !frame.cases || check.evaluator.frames.includes(frame));

/** Undefined if they are too many. */
export function unfold(test: Declared, meanings: Meanings): Unfolded[] | undefined {
  const { checks, isCut } = new Unfolding(test, readerFor(meanings));
  return isCut || checks.length > MOST_CHECKS ? undefined : checks;
}
