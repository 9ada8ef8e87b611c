import type { Node } from "../../../syntax/node.ts";
import { is } from "../../../syntax/shapes.ts";
import { closure, type Meaning } from "../meaning.ts";
import { isAssertion } from "../statements.ts";
import { isConstant, type Term } from "./terms.ts";
import type { Unfolded } from "./unfold.ts";

// Once the old test has passed on the new source, its edit hides no breakage. Only a sign that less is checked counts.

const CHECKING = /check|verif|assert|expect|must|ensure|valid|compar|test|run|should/i;
/** What a check keeps of its set-up and its helpers' statements. All else is a row or a strictness. */
const DIGEST = /^[\w-]{22}$/;

const squeezed = (hash: string): string => hash.replace(/\s|\\[nrt]/g, "");

/** What tells a term from another of the same operands. */
function labelOf({ op, hash, args, value }: Term): string {
  if (op === "member" && args?.length === 1) return hash.slice(hash.lastIndexOf("."));
  return op === "keyword" ? `${value}=` : `${op}`;
}

/** What is filled into a template or a format. */
function fillings({ op, args = [] }: Term): Term[] | undefined {
  const [callee, ...given] = args;
  if (op === "text") return args.filter((one) => !isConstant(one));
  return op === "call" && callee && labelOf(callee) === ".format" && isConstant(callee.args?.[0]) ? given : undefined;
}

/** The values and names that go into an input, less the names of its fields and of the grammar. */
function ingredients(term: Term): string[] {
  const { hash, entries, args } = term;
  if (entries) return entries.flatMap(({ value }) => ingredients(value));
  if (args?.length) return [...args.flatMap(ingredients), labelOf(term)];
  return hash.match(/"(?:\\.|[^"\\])*"|-?\b\d[\d.]*|\b\w+\b(?!\()/g)?.map(squeezed) ?? [];
}

/** An input may be made another way, and gain fields, while all that went into it still does. */
function isSameCase(old: Term, now: Term): boolean {
  if (isConstant(old) || isConstant(now) || old.entries?.length === 0) return squeezed(old.hash) === squeezed(now.hash);
  if (old.op === "list" && old.entries?.length !== now.entries?.length) return false;
  const kept = new Set(ingredients(now));
  return ingredients(old).every((one) => kept.has(one)) || (!old.op && isOnSameRecords(old, now));
}

/** For code whose make-up is not known: it differs only in the fields of the records that it starts from. */
function isOnSameRecords(old: Term, now: Term): boolean {
  const [had = [], has = []] = [old, now].map((term) =>
    (closure([term]) as Term[]).filter(({ op }) => op === "map").sort((a, b) => b.hash.length - a.hash.length),
  );
  const without = (records: Term[], { hash }: Term): string =>
    records.reduce((text, record) => text.replaceAll(record.hash, "{}"), hash);
  return (
    without(had, old) === without(has, now) && had.every((record) => has.some((other) => isSameCase(record, other)))
  );
}

/** A `with` block that only holds a library's resource. */
const isHarmless = (guard: Term): boolean =>
  /^with_statement/.test(`${guard.op}`) &&
  !/suppress|raises|patch|mock|fail|skip|assert|helper/i.test(guard.hash) &&
  closure([guard]).every(({ site }) => !site || !(is.function(site) || is.class(site)));

/** The same statement about the same calls' results, with the same expected values. */
function isAlike(old: Term, now: Term): boolean {
  if (squeezed(old.hash) === squeezed(now.hash)) return true;
  const [was = [], has = []] = [old.args, now.args];
  if (!old.op && !now.op) return isOnSameRecords(old, now);
  const filled = old.op === now.op ? undefined : fillings(old);
  if (filled && fillings(now)) return filled.every((one) => isSameCase(one, now) || isConstant(one));
  if (labelOf(old) !== labelOf(now) || old.type !== now.type || was.length !== has.length || was.length === 0)
    return false;
  const fits = (one: Term, other: Term, at: number): boolean => {
    const isInput = /^(call|new)$/.test(`${old.op}`) && at > 0;
    return isInput || (old.op === "member" && one.entries) ? isSameCase(one, other) : isAlike(one, other);
  };
  const orders = old.op === "equal" ? [has, has.toReversed()] : [has];
  return orders.some((order) => was.every((one, at) => fits(one, order[at] as Term, at)));
}

const helpersOf = ({ term }: Unfolded): Meaning[] => closure([term]).filter(({ site }) => site && is.function(site));
const countIn = (helpers: Meaning[], wanted: (node: Node) => boolean): number =>
  helpers.flatMap(({ site }) => site?.find(wanted) ?? []).length;
const givesConstant = (node: Node): boolean => node.type === "return_statement" && !node.some(is.name);
const fails = (node: Node): boolean => isAssertion(node) || /^(raise|throw)_statement$/.test(node.type);

/** A step that only prepares a test's assertions may go. */
export const onlyPrepares = ({ asserts, term, node }: Unfolded): boolean =>
  !asserts && !CHECKING.test(`${node.text.split("(")[0]}`) && !/\btest(ing)?\b/i.test(term.hash);

export function checksAsMuch(now: Unfolded, old: Unfolded): boolean {
  if ((old.asserts && !now.asserts) || !isAlike(old.term, now.term)) return false;
  const [had, has] = [helpersOf(old), helpersOf(now)];
  const [exitsBefore = [], exits = []] = [had, has].map((all) => all.flatMap(({ hazards }) => hazards));
  const asserting = (closure([old.term]) as Term[]).filter(({ op, site }) =>
    site && is.function(site) ? site.some(fails) : op,
  );
  const kept = [...[...old.keeps].filter((part) => !DIGEST.test(part)), ...asserting.flatMap(({ keeps }) => keeps)];
  const known = new Set([
    ...old.hazards,
    ...(exits.length <= exitsBefore.length ? exits : []),
    ...[...now.guards].flatMap(([hazard, guard]) =>
      isHarmless(guard) || [...old.guards.values()].some((one) => isAlike(one, guard)) ? hazard : [],
    ),
  ]);
  return (
    kept.every(now.offers) &&
    [...now.hazards].every((hazard) => known.has(hazard)) &&
    countIn(has, givesConstant) <= countIn(had, givesConstant)
  );
}
