import { digest } from "../../../syntax/canonical.ts";
import type { Node } from "../../../syntax/node.ts";
import type { Meaning } from "../meaning.ts";

// Values and statements about them, each in one form however it was written.

/** A meaning whose make-up is known. */
export interface Term extends Meaning {
  op?: string;
  args?: Term[];
  value?: string | number | boolean | null;
  /** What a list or a map holds. */
  entries?: Entry[];
  /** Which kind of list or map it is. */
  type?: string;
  /** It cannot have changed since it was written out, or since a row or a caller gave it. A variable can. */
  fixed?: "written" | "given";
  /** The variables through which it was reached. */
  holders?: Meaning[];
  /** It names an error, so it is not nothing. */
  isError?: boolean;
  /** It stands for `0`, `""`, `false` and `nil` alike. */
  isZero?: boolean;
}

export interface Entry {
  key: Term;
  value: Term;
  node: Node;
}

export function relation(op: string, args: Term[], hash = `${op}(${args.map((one) => one.hash)})`): Term {
  return { hash: hash.length > 2000 ? digest(hash) : hash, keeps: [], hazards: [], words: [], uses: args, op, args };
}

export function constant(value: Term["value"], hash = `${JSON.stringify(value)}`): Term {
  return { ...relation("constant", [], hash), value, fixed: "written" };
}

export const ZERO: Term = { ...constant(0, "zero"), isZero: true };
export const isConstant = (term: Term | undefined): boolean => term?.op === "constant";
export const isLiteral = (term: Term): boolean => isConstant(term) || term.entries !== undefined;
export const keyName = (key: Term): string => (isConstant(key) ? `${key.value}` : key.hash);

/** The same value, reached through more variables. */
export function through(term: Term, holders: Meaning[] | undefined, fixed: Term["fixed"]): Term {
  const all = [...(term.holders ?? []), ...(holders ?? [])];
  return { ...term, uses: [term, ...all], holders: all, fixed: term.fixed && fixed, isState: false };
}

export function collection(op: "list" | "map", type: string, entries: Entry[]): Term {
  const texts = entries.map(({ key, value }) => (op === "map" ? `${key.hash}:${value.hash}` : value.hash));
  const parts = entries.flatMap(({ key, value }) => [key, value]);
  return { ...relation(op, parts, `${type}[${op === "map" ? texts.sort() : texts}]`), entries, type, fixed: "written" };
}

export const list = (items: Omit<Entry, "key">[], type = ""): Term =>
  collection(
    "list",
    type,
    items.map((item, index) => ({ ...item, key: constant(index) })),
  );

/** `missing` is what a row has for a field that it leaves out. */
export function member(object: Term, key: Term, missing?: Term): Term {
  if (!key.fixed || !isConstant(key)) return relation("member", [object, key], `${object.hash}[${key.hash}]`);
  const mayLack =
    object.fixed === "given" && (object.op === "map" || (object.op === "list" && typeof key.value === "number"));
  const cell =
    object.entries?.find((one) => keyName(one.key) === keyName(key))?.value ?? (mayLack ? missing : undefined);
  return cell
    ? through(cell, object.holders, object.fixed)
    : relation("member", [object], `${object.hash}.${key.value}`);
}

export const keyword = (name: string, term: Term): Term => ({
  ...relation("keyword", [term], `${name}=${term.hash}`),
  value: name,
});
export const lengthOf = (term: Term): Term => member(term, constant("length"));
export const awaited = (term: Term): Term => (term.op === "promise" && term.args?.[0]) || relation("await", [term]);

/** Texts put end to end, by a template or by `+`. */
export function joined(parts: Term[]): Term {
  const pieces: Term[] = [];
  for (const part of parts.flatMap((one) => (one.op === "text" ? (one.args ?? []) : [one]))) {
    const last = pieces.at(-1);
    const isText = isConstant(part) && !part.isZero && /string|number/.test(typeof part.value);
    if (!isText) pieces.push(part);
    else if (last && isConstant(last) && typeof last.value === "string")
      pieces[pieces.length - 1] = constant(`${last.value}${part.value}`);
    else if (part.value !== "") pieces.push(constant(`${part.value}`));
  }
  const [first = constant(""), second] = pieces;
  const whole = !second && isConstant(first) ? first : relation("text", pieces);
  return { ...whole, uses: parts, fixed: parts.every(({ fixed }) => fixed) ? whole.fixed : undefined };
}

/** Undefined unless it is known before the test runs. */
export function truthOf(term: Term): boolean | undefined {
  if (term.isError) return true;
  if (!term.fixed) return undefined;
  return isConstant(term) ? Boolean(term.value) : term.entries?.length ? true : undefined;
}

const OPPOSITE: Record<string, string> = { less: "atMost", atMost: "less" };

export function not(term: Term): Term {
  const [known, { op = "", args = [] }] = [truthOf(term), term];
  if (known !== undefined) return constant(!known);
  if (op === "not" && args[0]) return through(args[0], term.holders, undefined);
  if (op === "and" || op === "or") return logical(op === "and" ? "or" : "and", args.map(not));
  return OPPOSITE[op] ? relation(OPPOSITE[op], args.toReversed()) : relation("not", [term]);
}

export function logical(op: "and" | "or", operands: Term[]): Term {
  // A later text or number may be a default, as in `name || "none"`.
  const known = (term: Term, index: number): boolean | undefined =>
    index === 0 || term.isZero || !/string|number/.test(typeof term.value) ? truthOf(term) : undefined;
  const decisive = operands.find((term, index) => known(term, index) === (op === "or"));
  const open = operands.filter((term, index) => known(term, index) === undefined);
  const [only = operands.at(-1) as Term, more] = open;
  return decisive ?? (more ? relation(op, open) : only);
}

const isCondition = ({ op }: Term): boolean =>
  /^(not|equal|less|atMost|contains|instance|matches|isError)$/.test(`${op}`);

/** `strictness` is what sets it apart from a looser comparison. Where types are `declared`, only a boolean meets one. */
export function equal(a: Term, b: Term, strictness: string[], declared = false): Term {
  const [subject, wanted] = isConstant(a) && !isConstant(b) ? [b, a] : [a, b];
  if (isConstant(wanted) && wanted.fixed && truthOf(subject) !== undefined && (isConstant(subject) || !wanted.value))
    return constant(
      subject.isZero || wanted.isZero ? !truthOf(subject) && !wanted.value : subject.hash === wanted.hash,
    );
  if (subject.op === "difference" && wanted.isZero)
    return equal(...(subject.args as [Term, Term]), strictness, declared);
  const isSwitch = wanted.isZero || (typeof wanted.value === "boolean" && (declared || isCondition(subject)));
  if (isSwitch && !isConstant(subject)) return wanted.value ? subject : not(subject);
  const operands = [subject, wanted];
  // Only an object can be equal and not the same, and nothing else is loosely equal to nothing.
  const keeps = isConstant(wanted)
    ? strictness.filter((one) => one === "strict" && (wanted.value ?? null) !== null)
    : strictness;
  return { ...relation("equal", operands, `equal(${operands.map(({ hash }) => hash).sort()})`), keeps };
}

/** The statements that one makes together. */
export const conjuncts = (term: Term): Term[] => (term.op === "and" ? (term.args ?? []).flatMap(conjuncts) : [term]);
