import { memoized } from "../../../domain/memoized.ts";
import type { Renames } from "../renames.ts";
import { constant, isConstant, isLiteral, keyName, type Term } from "./terms.ts";

// When one statement about a value says as much as another.

const COMPLAINTS = /error|warning|problem|violation|issue|failure|invalid|missing|diagnostic|validat|lint/i;
const BUILT_IN: Record<string, RegExp> = {
  number: /^(int|float)$/,
  string: /^str$/,
  boolean: /^bool$/,
  list: /^(list|tuple|set|Array)$/,
  map: /^(dict|Object)$/,
};

/** What is compared, and the literal that it is compared with. */
function sidesOf({ op, args = [] }: Term): [subject: Term, literal: Term] | undefined {
  const [a, b] = args;
  if ((op !== "equal" && op !== "members") || !a || !b || isLiteral(a) === isLiteral(b)) return undefined;
  return isLiteral(b) ? [a, b] : [b, a];
}

/** The values that a statement fixes, by what has them. */
const fixedBy = memoized((statement: Term): Map<string, Term> => {
  const known = new Map<string, Term>();
  function note(hash: string, value: Term): void {
    known.set(hash, value);
    const size = value.entries?.length ?? (typeof value.value === "string" ? value.value.length : undefined);
    if (size !== undefined) known.set(`${hash}.length`, constant(size));
    if (isLiteral(value)) known.set(`typeof(${hash})`, constant(value.entries ? "object" : typeof value.value));
    for (const entry of value.entries ?? []) note(`${hash}.${keyName(entry.key)}`, entry.value);
  }
  const [subject, literal] = (statement.op === "equal" && sidesOf(statement)) || [];
  if (subject && literal) note(subject.hash, literal);
  return known;
});

function truthGiven(term: Term, known: Map<string, Term>): boolean | undefined {
  const { op, args = [] } = term;
  const own = known.get(term.hash);
  if (own) return isConstant(own) ? Boolean(own.value) : own.entries?.length ? true : undefined;
  if (op === "or") return args.some((one) => truthGiven(one, known)) || undefined;
  if (op === "not") {
    const inner = args[0] && truthGiven(args[0], known);
    return inner === undefined ? undefined : !inner;
  }
  const [a, b] = args.map((one) => known.get(one.hash) ?? one);
  if (!a || !b || !args.some(({ hash }) => known.has(hash))) return undefined;
  if ((op === "equal" || op === "near") && a.hash === b.hash) return true;
  if (op === "instance") return BUILT_IN[a.entries ? `${a.op}` : typeof a.value]?.test(b.hash) || undefined;
  if (op === "contains" && a.entries)
    return a.entries.some(({ key, value }) => (a.op === "map" ? key : value).hash === b.hash) || undefined;
  if (!isLiteral(a) || !isLiteral(b)) return undefined;
  const [x, y] = [a.value, b.value];
  if (op === "equal") return isConstant(a) || isConstant(b) ? x !== undefined && x === y : undefined;
  if (typeof x === "number" && typeof y === "number") return { less: x < y, atMost: x <= y, near: x === y }[`${op}`];
  if (typeof x !== "string" || typeof y !== "string") return undefined;
  return { contains: x.includes(y), starts: x.startsWith(y), ends: x.endsWith(y) }[`${op}`];
}

/** A bound on the same value that leaves it no more room. */
function isTighter(now: Term, old: Term): boolean {
  if (![now, old].every(({ op }) => op === "less" || op === "atMost")) return false;
  return [0, 1].some((side) => {
    const [bound, limit] = [now.args?.[1 - side]?.value, old.args?.[1 - side]?.value];
    if (now.args?.[side]?.hash !== old.args?.[side]?.hash || typeof bound !== "number" || typeof limit !== "number")
      return false;
    return bound === limit ? now.op === "less" : bound < limit === (side === 0);
  });
}

/** The old one only asks that there be a value, and the new one says something that only a value can meet. */
function isMoreThanPresent(now: Term, old: Term): boolean {
  const isNothing = (term: Term): boolean => isConstant(term) && (term.value ?? null) === null;
  const [subject, nothing] = (old.op === "not" && old.args?.[0] && sidesOf(old.args[0])) || [];
  if (!subject || !nothing || !isNothing(nothing)) return false;
  const isAbout = ({ hash }: Term): boolean => hash === subject.hash || hash.startsWith(`${subject.hash}.`);
  const operands = /^(equal|less|atMost|contains|instance|matches)$/.test(`${now.op}`) ? (now.args ?? []) : [now];
  return operands.some(isAbout) && !operands.some(isNothing);
}

/** The values that a statement is about, less their fields. It says nothing of one that shares none with it. */
export function subjectsOf(term: Term): string[] {
  if (isLiteral(term)) return [];
  return term.args && !/^(call|new)$/.test(`${term.op}`)
    ? term.args.flatMap(subjectsOf)
    : term.hash.split(/\.[^()]*$/, 1);
}

export function implies(now: Term, old: Term): boolean {
  return truthGiven(old, fixedBy(now)) === true || isTighter(now, old) || isMoreThanPresent(now, old);
}

/** The keys that a map gains and the items that a list does. Undefined if any other is changed, dropped or moved. */
function gained(old: Term, now: Term): Term[] | undefined {
  if (old.hash === now.hash) return [];
  // To expect nothing is to expect that nothing is there.
  if (!old.entries?.length || !now.entries || old.op !== now.op || old.type !== now.type) return undefined;
  const [left, added] = [[...old.entries], [] as Term[]];
  for (const { key, value } of now.entries) {
    const index = old.op === "map" ? left.findIndex((one) => one.key.hash === key.hash) : 0;
    const inner = left[index] && gained(left[index].value, value);
    if (inner) left.splice(index, 1);
    added.push(...(inner ?? [old.op === "map" ? key : value]));
  }
  return left.length === 0 ? added : undefined;
}

/** A list or a map that is compared whole has gained entries, which come from the source and not from the test's input. */
export function hasGrown(now: Term, old: Term, { gains }: Renames): boolean {
  const [[subject, was] = [], [same, is] = []] = [sidesOf(old), sidesOf(now)];
  if (!subject || !was || !is || now.op !== old.op || subject.hash !== same?.hash) return false;
  const hasInput = /["[]|\b\d/.test(subject.hash);
  const isNew = (term: Term): boolean =>
    term.entries
      ? term.entries.some(({ value }) => isNew(value))
      : !subject.hash.includes(term.hash) &&
        gains(isConstant(term) ? `${term.value}` : term.hash.replace(/^import\./, ""));
  const isComplaint = (term: Term): boolean => hasInput && COMPLAINTS.test(subject.hash + term.hash);
  return gained(was, is)?.every((term) => isNew(term) && !isComplaint(term)) ?? false;
}
