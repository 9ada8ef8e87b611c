import { groupedBy } from "../../domain/lists.ts";
import { memoized } from "../../domain/memoized.ts";
import type { Body, TestFile } from "./bodies.ts";
import type { Check } from "./checks.ts";
import { checksAsMuch, onlyPrepares } from "./unfolding/as-much.ts";
import { hasGrown, implies, subjectsOf } from "./unfolding/implied.ts";
import type { Unfolded } from "./unfolding/unfold.ts";

const isSubset = (some: Set<string>, all: Set<string>): boolean => [...some].every((one) => all.has(one));

/**
 * Tells whether the tests of one tree make the checks of a test of the other. They are compared as they are written,
 * and unfolded only where that finds a loss.
 */
export class Standing {
  private readonly written: Map<string, (readonly [Check, Body])[]>;
  private unfolded?: { all: Unfolded[]; byClaim: Map<string, Unfolded[]>; near(old: Unfolded): Unfolded[] };
  /** The tests that the other tree does not have as they are. */
  readonly changed: Body[];

  /** A test that `lacksRows` skips some of its table. */
  constructor(bodies: Body[], others: Map<string, TestFile>, lacksRows = (_body: Body): boolean => false) {
    const checks = bodies.flatMap((body) => body.checks.map((check) => [check, body] as const));
    this.written = groupedBy(checks, ([{ claim }]) => claim);
    const signatures = new Set([...others.values()].flatMap((file) => file.bodies.map(({ signature }) => signature)));
    const isChanged = ({ signature, declared: { node } }: Body): boolean =>
      !signatures.has(signature) || others.get(node.file.path)?.source.text !== node.file.text;
    this.changed = bodies.filter((body) => isChanged(body) && !lacksRows(body));
  }

  /** The tests that make a check as it is written. They may share its rows between them. */
  heirs({ claim, keeps, hazards }: Check): Body[] {
    const found = (this.written.get(claim) ?? []).filter(([check]) => isSubset(check.hazards, hazards));
    const isKept = (part: string): boolean => found.some(([check]) => check.keeps.has(part));
    return [...keeps].every(isKept) ? [...new Set(found.map(([, body]) => body))] : [];
  }

  /** The checks of a test that nothing here makes. */
  readonly missing = memoized((body: Body): (Check | Unfolded)[] => {
    const lost = body.checks.filter((check) => this.heirs(check).length === 0);
    if (lost.length === 0 || !body.unfolded) return lost;
    const kept = body.checks.filter((check) => !lost.includes(check));
    return body.unfolded.filter(
      (check) => check.isOwed && !kept.some(({ node }) => node.holds(check.top)) && !this.holder(check, body),
    );
  });

  /** Whether there is a sign that less is checked than a test did. Each new check stands for one old one. */
  checksLess(body: Body): boolean {
    const claims = new Set(body.unfolded?.map(({ claim }) => claim));
    const taken = new Set<Unfolded>();
    const hasAssertions = body.unfolded?.some(({ asserts }) => asserts);
    return this.missing(body).some((old) => {
      if (!("term" in old)) return true;
      if (hasAssertions && onlyPrepares(old)) return false;
      const isFree = (now: Unfolded): boolean => now.claim === old.claim || !(claims.has(now.claim) || taken.has(now));
      const heir = this.index().all.find((now) => isFree(now) && checksAsMuch(now, old));
      if (heir) taken.add(heir);
      return !heir;
    });
  }

  /** Whether each check of a test is made with no preparation that its own file lacked. */
  standsAsItWas(body: Body, file: TestFile): boolean {
    const isPlain = (holder: Unfolded): boolean => isPreparedAs(file, holder);
    return (
      body.unfolded?.every((check) => !check.isOwed || !check.asserts || this.holder(check, body, isPlain)) ?? false
    );
  }

  /** Whether a check of a test stands only in one whose list or map has grown. */
  readonly grows = memoized((body: Body): boolean => {
    const { byClaim, near } = this.index();
    const isGrown = (old: Unfolded): boolean =>
      !byClaim.has(old.claim) && near(old).some((now) => hasGrown(now.term, old.term, body.renames));
    return body.unfolded?.some(isGrown) ?? false;
  });

  private index(): NonNullable<Standing["unfolded"]> {
    if (this.unfolded) return this.unfolded;
    const all = this.changed.flatMap((body) => body.unfolded ?? []);
    const subjects = all.flatMap((check) => subjectsOf(check.term).map((subject) => ({ subject, check })));
    const bySubject = groupedBy(subjects, ({ subject }) => subject);
    const near = ({ term }: Unfolded): Unfolded[] =>
      subjectsOf(term).flatMap((subject) => bySubject.get(subject)?.map(({ check }) => check) ?? []);
    this.unfolded = { all, byClaim: groupedBy(all, ({ claim }) => claim), near };
    return this.unfolded;
  }

  private holder(old: Unfolded, { renames }: Body, suits = (_holder: Unfolded): boolean => true): boolean {
    const { all, byClaim, near } = this.index();
    const fits = (now: Unfolded): boolean =>
      (now.asserts || !old.asserts) &&
      isSubset(now.hazards, old.hazards) &&
      [...old.keeps].every(now.offers) &&
      suits(now);
    const saysMore = ({ term }: Unfolded): boolean => implies(term, old.term) || hasGrown(term, old.term, renames);
    // A call that was only made is still made where its result is checked.
    const makes = ({ term }: Unfolded): boolean => term.hash.includes(old.term.hash);
    return (
      Boolean(byClaim.get(old.claim)?.some(fits)) ||
      (old.asserts ? near(old).filter(saysMore) : all.filter(makes)).some(fits)
    );
  }
}

const preparationsIn = memoized(
  ({ bodies }: TestFile) => new Set(bodies.flatMap((body) => body.unfolded?.flatMap((check) => check.setUp()) ?? [])),
);

/** Whether nothing is done before a check that an earlier version of a file did not do. */
export const isPreparedAs = (file: TestFile, check: Unfolded): boolean =>
  check.setUp().every((part) => preparationsIn(file).has(part));
