import { canonical, digest } from "../../../syntax/canonical.ts";
import type { Node } from "../../../syntax/node.ts";
import { originOf } from "../../../syntax/origin.ts";
import { type Binding, nameOf, rootOf } from "../../../syntax/scope.ts";
import {
  argumentsOf,
  bare,
  functionName,
  holesOf,
  is,
  lastName,
  marksOf,
  memberOf,
  parametersOf,
  piecesOf,
  statementsOf,
} from "../../../syntax/shapes.ts";
import { blank, type Meaning, Meanings } from "../meaning.ts";
import { isAssertion, isMessage } from "../statements.ts";
import {
  awaited,
  collection,
  constant,
  type Entry,
  joined,
  keyName,
  keyword,
  list,
  member,
  relation,
  type Term,
  through,
  ZERO,
} from "./terms.ts";
import { isPlainCall, operation, wellKnown } from "./wording.ts";

/** One turn of a loop, or one call of a function. */
export interface Frame {
  outer: Evaluator;
  /** The code in which its names hold. */
  scope: Node;
  /** What is looped over, and this turn's element. */
  cases?: Node;
  row?: Term;
  args?: Term[];
  receiver?: Term;
}

const DEEPEST = 8;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\" };
const isSpread = ({ type }: Node): boolean => /spread|splat|variadic|^rest_/.test(type);

/** The expression that a function gives in the end, if it can give no other. */
export function resultOf(fn: Node): Node | undefined {
  const body = fn.get("body");
  if (!body || !is.block(body)) return body;
  const [exit, other] = body.find((node) => is.return(node) || /^yield/.test(node.type), is.function);
  const last = statementsOf(body).at(-1);
  if (!exit) return [last, last?.parts[0]].find(is.tail);
  const isGiven = is.return(exit) ? exit === last : marksOf(fn).length > 0 && exit.parent?.parent === body;
  return isGiven && !other ? exit.parts[0] : undefined;
}

/** Reads test code as it would run: with a row in place of a loop's variable, and a helper's result in place of its call. */
export class Evaluator extends Meanings {
  private readonly terms = new Map<Node | Binding, Term | undefined>();
  private readonly calls = new Map<Node, Evaluator | undefined>();
  readonly frames: Frame[];

  constructor(
    from: Meanings,
    readonly frame?: Frame,
  ) {
    super(from.resolver, from.renames);
    this.frames = frame ? [...frame.outer.frames, frame] : [];
  }

  override of(start: Node): Term {
    const node = bare(start);
    if (this.frame && !this.frame.scope.holds(node)) return this.frame.outer.of(node);
    return this.termOf(node) ?? super.of(node);
  }

  /** A call's arguments, with a list that is spread taken apart. */
  given(call: Node, counts: (argument: Node) => boolean = () => true): Term[] {
    return argumentsOf(call)
      .filter(counts)
      .flatMap((one) => this.spread(one)?.map(({ value }) => value) ?? this.of(one));
  }

  applied(callee: Term, args: Term[]): Term {
    if (callee.op === "function" && callee.args?.[0] && args.length === 0) return callee.args[0];
    const named = args.filter(({ op }) => op === "keyword").sort((a, b) => a.hash.localeCompare(b.hash));
    return relation("call", [callee, ...args.filter(({ op }) => op !== "keyword"), ...named]);
  }

  /** Whether a call goes to a library, and not to something that the tests declare. */
  isForeign(call: Node): boolean {
    const root = rootOf(call);
    const origin = originOf(root);
    if (!root || origin?.imported) return !root || !origin || !this.resolver.imported(call.file, origin);
    return this.resolver.bindingsOf(root).every(({ kind }) => kind === "parameter");
  }

  /** The frame of the helper that a call runs, or of the fixture that a parameter asks for. */
  entered(site: Node): Evaluator | undefined {
    if (this.frame && !this.frame.scope.holds(site)) return this.frame.outer.entered(site);
    if (this.calls.has(site)) return this.calls.get(site);
    this.calls.set(site, undefined);
    const callee = is.call(site) ? site.parts[0] : undefined;
    const [object, method] = (callee && memberOf(callee)) ?? [];
    const receiver = object && site.file.language.hasPackages && this.of(object).entries ? this.of(object) : undefined;
    const [binding, other] = callee ? this.bindingsOf(callee) : this.resolver.fixture(site);
    const named = binding?.kind === "value" && !other && binding.keys.length === 0 ? binding.value : undefined;
    const fn = receiver ? this.resolver.method(site.file, `${method}`) : named && bare(named);
    if (!fn || !is.function(fn) || this.frames.length > DEEPEST || this.frames.some(({ scope }) => scope === fn))
      return undefined;
    const isPlain = ({ text }: Node): boolean =>
      /^#\[|^@(staticmethod|classmethod)|^@[\w.]*fixture\b(?!.*params)|^\w+$/s.test(text);
    if (!marksOf(fn).every(isPlain) || parametersOf(fn).some((one) => one.some(isSpread))) return undefined;
    if (callee && argumentsOf(site).some((one) => isSpread(one) && !this.spread(one))) return undefined;
    const own = object && fn.file.language.self?.test(`${parametersOf(fn)[0]?.text}`) ? [this.of(object)] : [];
    const args = callee && [...own, ...this.given(site)];
    this.calls.set(site, new Evaluator(this, { outer: this, scope: fn, args, receiver }));
    return this.calls.get(site);
  }

  protected override isTable(node: Node): boolean {
    return is.table(node);
  }

  protected override special(node: Node, into: Meaning): string | undefined {
    if (isMessage(node)) return "";
    // A function's parameters are known by their places.
    if (/^parameters?$/.test(`${node.field}`) && !node.text.includes("=")) return "";
    const term = node.type === "shorthand_property_identifier" ? undefined : this.termOf(node);
    return term ? this.use(into, [term]) : super.special(node, into);
  }

  protected override bound(binding: Binding): Term {
    if (this.frame && !this.frame.scope.holds(binding.site)) return this.frame.outer.bound(binding);
    return this.kept(binding, () => this.variable(binding)) ?? super.bound(binding);
  }

  /** The methods of a stand-in that asserts nothing are left to the old run. */
  protected override helper(definition: Node): Meaning {
    if (!is.class(definition) || definition.some((node) => isAssertion(node) && !is.throw(node)))
      return super.helper(definition);
    const hashOf = (node: Node): string => digest(this.renames.former(canonical(node)));
    const members = statementsOf(definition.get("body"));
    const keeps = members.map(
      (one) => this.renames.former(functionName(one.find(is.function)[0] ?? one)) || hashOf(one),
    );
    return { ...blank("helper"), keeps, setUp: members.map(hashOf), site: definition };
  }

  private kept(key: Node | Binding, make: () => Term | undefined): Term | undefined {
    // The entry is made first, so that a value that names itself ends.
    if (!this.terms.has(key)) this.terms.set(key, undefined).set(key, make());
    return this.terms.get(key);
  }

  private bindingsOf(node: Node): Binding[] {
    const origin = originOf(node);
    const helper = origin?.imported ? this.resolver.imported(node.file, origin) : undefined;
    const all = origin?.imported ? (helper?.rest.length === 0 ? helper.bindings : []) : this.resolver.bindingsOf(node);
    return all.length > 1 ? all.filter(({ value }) => value) : all;
  }

  private variable(binding: Binding): Term | undefined {
    const { kind, site, value, keys } = binding;
    if (!value || kind === "import") return undefined;
    const holder = {
      ...blank(),
      isState: true,
      site: kind === "value" ? site.above((up) => is.block(up.parent) || !up.parent?.parent) : undefined,
    };
    const missing = site.file.language.hasZeroValues ? ZERO : constant(undefined);
    const reached = (whole: Term, way: string[], fixed: Term["fixed"]): Term => {
      const keyOf = (key: string): Term => constant(/^\d+$/.test(key) ? Number(key) : this.renames.former(key));
      const own = way.reduce((object, key) => member(object, keyOf(key), missing), through(whole, [], fixed));
      const holds = /assignment_pattern|parameter$/.test(`${site.parent?.type}`) ? site.parent : undefined;
      const usual = own.hash === missing.hash ? (holds?.get("value") ?? holds?.get("right")) : undefined;
      return through(usual ? this.of(usual) : own, [holder], fixed);
    };
    if (kind === "value") {
      if (
        is.class(value) ||
        (is.function(value) && (marksOf(value).length > 0 || is.state(site) || !this.thunk(value)))
      )
        return undefined;
      const whole = this.of(value);
      return reached(whole, keys, whole.fixed === "given" ? "given" : undefined);
    }
    const column = kind === "parameter" ? site.file.language.columnOf?.(binding, value) : { cases: value, keys };
    const row = this.frames.findLast(({ cases }) => cases && cases === column?.cases)?.row;
    if (row && column) return reached(row, column.keys, "given");
    if (kind !== "parameter") return undefined;
    const args = this.frames.findLast(({ scope, args }) => args && scope === value)?.args;
    const fixture = !args && !column && is.fixtureUser(value) ? this.resultAt(site) : undefined;
    if (!args) return fixture && through(fixture, [holder], undefined);
    const [index, ...way] = keys;
    const named = args.find(({ op, value }) => op === "keyword" && value === this.renames.former(site.text))?.args?.[0];
    const usual = way.length > 0 ? parametersOf(value)[Number(index)]?.get("value") : undefined;
    const passed = args.filter(({ op }) => op !== "keyword")[Number(index)] ?? named;
    return reached(passed ?? (usual ? this.of(usual) : missing), way, "given");
  }

  private resultAt(site: Node): Term | undefined {
    const inner = this.entered(site);
    const fn = inner?.frame?.scope;
    const result = fn && resultOf(fn);
    if (!inner || !fn || !result) return undefined;
    const term = through(inner.of(result), [{ ...blank(), site: result }], undefined);
    return fn.text.startsWith("async") && is.call(site)
      ? relation("promise", [is.call(result) ? awaited(term) : term])
      : term;
  }

  /** The one expression of a function that takes nothing. */
  private thunk(fn: Node): Node | undefined {
    const [statement, more] = statementsOf(fn.get("body"));
    if (!statement || more || parametersOf(fn).length > 0) return undefined;
    return statement.field === "body"
      ? statement
      : /^(expression|return)_statement$/.test(statement.type)
        ? statement.parts[0]
        : undefined;
  }

  private spread(node: Node): Entry[] | undefined {
    const term = isSpread(node) && node.parts[0] ? this.of(node.parts[0]) : undefined;
    const namesArguments = term?.op === "map" && node.parent?.field === "arguments";
    return term?.entries?.map((entry) => {
      const value = through(entry.value, term.holders, term.fixed);
      return { ...entry, value: namesArguments ? keyword(keyName(entry.key), value) : value };
    });
  }

  private termOf(node: Node): Term | undefined {
    return this.kept(node, () => {
      const term = this.formOf(node);
      const isZero = node.file.language.hasZeroValues && term?.op === "constant" && !term.value && !term.holders;
      return isZero ? ZERO : term;
    });
  }

  private formOf(node: Node): Term | undefined {
    const of = (part: Node): Term => this.of(part);
    const [first, second] = node.parts;
    if (is.table(node)) return undefined;
    const known = node.file.language.truthOf?.(node);
    if (known !== undefined) return constant(known);
    if (is.string(node)) return this.text(node);
    if (is.number(node)) return constant(Number(node.text.replaceAll("_", "")), canonical(node));
    if (/^(simple|hash_key)_symbol$/.test(node.type))
      return constant(`:${this.renames.former(node.text.replace(/^:/, ""))}`);
    if (is.boolean(node)) return constant(/^true$/i.test(node.text));
    if (is.nothing(node)) return constant(node.text === "undefined" ? undefined : null);
    if (is.collection(node) || node.type === "literal_value") return this.collected(node);
    if (is.function(node)) return this.thunk(node) && relation("function", [of(this.thunk(node) ?? node)]);
    if (/^await/.test(node.type)) return first && awaited(of(first));
    if (node.type === "keyword_argument" && first && second)
      return keyword(this.renames.former(first.text), of(second));
    if (node.type === "regex")
      return {
        ...relation("regex", [], node.text),
        value: /^\/[\w :,'-]+\/$/.test(node.text) ? first?.text : undefined,
      };
    if (node.type === "new_expression" && first && isPlainCall(node)) {
      const [type, given] = [of(first), this.given(node)];
      const entries = /^(Set|Map)$/.test(type.hash) ? given[0]?.entries : undefined;
      return entries ? { ...list(entries, type.hash), fixed: undefined } : relation("new", [type, ...given]);
    }
    if (is.call(node)) return this.called(node);
    return is.name(node) || memberOf(node) || is.subscript(node) ? this.reached(node) : operation(node, of);
  }

  private reached(node: Node): Term | undefined {
    if (node.field === "attribute" || (node.field === "name" && /argument|invocation/.test(`${node.parent?.type}`)))
      return undefined;
    if (node.text.endsWith(">") || node.file.language.meaningOf?.(node, () => "", []) !== undefined) return undefined;
    const [binding, other] = this.bindingsOf(node);
    if (binding) return other ? undefined : this.bound(binding);
    if (is.name(node)) {
      const owner = this.frames.findLast(({ scope }) => scope.get("receiver")?.find(is.name)[0]?.text === node.text);
      return owner?.receiver && through(owner.receiver, [], "given");
    }
    const [object, name] = memberOf(node) ?? [node.parts[0]];
    const origin = originOf(object);
    const isModule = origin?.imported && (origin.names.length === 1 || node.file.language.hasDottedModules);
    if (!object || nameOf(node) || (isModule && name && this.of(object).op !== "map")) return undefined;
    const index = name === undefined && node.parts.length === 2 ? node.parts[1] : undefined;
    const key = name === undefined ? index && this.of(index) : constant(this.renames.former(name));
    const missing = node.file.language.hasZeroValues ? ZERO : constant(undefined);
    return key && member(this.of(object), key, node.field === "function" ? undefined : missing);
  }

  private called(node: Node): Term | undefined {
    const callee = node.get("function");
    const result = this.resultAt(node);
    if (result || !callee || !isPlainCall(node) || node.file.language.meaningOf?.(node, () => "", []) !== undefined)
      return result;
    const given = (): Term[] => this.given(node, (one) => !isMessage(one));
    const object = lastName(node) === "get" ? memberOf(callee)?.[0] : undefined;
    const [key, missing = constant(null)] = object && this.of(object).fixed === "given" ? given() : [];
    if (object && key) return member(this.of(object), key, missing);
    const known = this.bindingsOf(callee).length === 0 ? wellKnown(node, given, (part) => this.of(part)) : undefined;
    return known ?? this.applied(this.of(callee), given());
  }

  private text(node: Node): Term | undefined {
    if (node.type === "concatenated_string") return joined(node.parts.map((part) => this.of(part)));
    const prefix = /^([a-z]*)["'`]/i.exec(node.text)?.[1];
    if (prefix === undefined) return undefined;
    const isRaw = /r/i.test(prefix) || node.type.startsWith("raw") || node.file.language.rawStrings?.test(node.text);
    const holes = holesOf(node).map((hole) =>
      hole.parts.length === 1 && hole.children.length < 4 ? this.of(hole.parts[0] ?? hole) : this.of(hole),
    );
    const whole = joined(
      piecesOf(node).flatMap((piece, index) => [
        constant(this.renames.former(isRaw ? piece : piece.replace(/\\(.)/g, (all, letter) => ESCAPES[letter] ?? all))),
        ...holes.slice(index, index + 1),
      ]),
    );
    return /b/i.test(prefix) ? relation("bytes", [whole]) : whole;
  }

  private collected(node: Node): Term | undefined {
    const body = node.get("body") ?? node;
    const type = node.get("type")
      ? this.renames.former(
          canonical(node.get("type") ?? node, (part) =>
            part.type === "qualified_type" ? part.parts.at(-1)?.text : undefined,
          ),
        )
      : node.type.replace("expression_list", "tuple");
    const table = (node.parent?.parent?.type === "keyed_element" ? node.parent.parent : node.parent)?.parent?.parent;
    const cells = table && node.file.language.cellsOf?.(node, table);
    const entry = (key: Term, value: Node, shown: Node): Entry => {
      const isError = /^[\w.]*(Err[A-Z]|Error\b|Exception\b|errors\.New\(|Errorf\()/.test(value.text);
      return { key, node: shown, value: isError ? { ...this.of(value), isError } : this.of(value) };
    };
    const named = (text: string): Term => constant(this.renames.former(text));
    if (cells)
      return collection(
        "map",
        type,
        cells.map(([field, cell]) => entry(named(field), bare(cell), cell)),
      );
    const isKeyed = (part: Node): boolean => is.pair(part) || part.type === "shorthand_property_identifier";
    const isMap = /^(object|dictionary|hash)$/.test(node.type) || body.parts.some(isKeyed);
    const entries: Entry[] = [];
    for (const part of body.parts) {
      const [key = part, value = part] = is.pair(part) ? part.parts.map(bare) : [];
      const isField =
        /^(shorthand_)?(property|field)_identifier$/.test(key.type) || (part.type === "keyed_element" && is.name(key));
      const more = isSpread(part)
        ? this.spread(part)
        : isMap !== isKeyed(part)
          ? undefined
          : [entry(isField ? named(key.text) : this.of(key), bare(value), part)];
      if (!more) return undefined;
      entries.push(...more);
    }
    return isMap
      ? collection("map", type, [...new Map(entries.map((one) => [one.key.hash, one])).values()])
      : list(entries, type);
  }
}
