import { closest } from "fastest-levenshtein";
import type { Evidence } from "../../domain/outputs/outputs.ts";
import { type Criterion, criteriaOf } from "../../domain/outputs/plan.ts";
import { acceptedEvidence, type State } from "../../pipeline/state.ts";
import { planOf } from "../lookups.ts";

export function testsFor(criterion: Criterion, evidence: Evidence[]): string[] {
  return [...new Set(evidence.filter((item) => item.criterion === criterion.id).flatMap(({ tests }) => tests))];
}

/**
 * The evidence with ids in the place of bare names, so that a test can be cited before it has run. Of several tests of
 * one name, those that `wentRed` are meant. What fits no test, or more than one, stays as it is.
 */
export function withTestIds<Item extends Evidence>(evidence: Item[], ids: string[], wentRed: string[]): Item[] {
  // Go writes a subtest's spaces as underscores, and a path of names with slashes.
  const plain = (text: string): string => ` > ${text.replace(/::|\//g, " > ").replaceAll("_", " ")} > `;
  const resolve = (cited: string): string[] => {
    if (ids.includes(cited)) return [cited];
    const name = plain(cited);
    const placeOf = (id: string): string | undefined => {
      // The cases of test_name[3] go by its name.
      const path = [plain(id), plain(id.replace(/(?<=\w)\[.*\]$/, ""))].find((one) => one.includes(name));
      return path?.slice(0, path.lastIndexOf(name));
    };
    const named = ids.filter((id) => placeOf(id) !== undefined);
    if (named.length === 0 && /^\w+(\.\w+)+$/.test(cited)) {
      const spaced = cited.replaceAll(".", " > ");
      return resolve(spaced).map((id) => (id === spaced ? cited : id));
    }
    const red = named.filter((id) => wentRed.includes(id));
    const meant = red.length > 0 ? red : named;
    return new Set(meant.map(placeOf)).size === 1 && placeOf(`${meant[0]}`) ? meant : [cited];
  };
  return evidence.map((item) => ({ ...item, tests: [...new Set(item.tests.flatMap(resolve))] }));
}

/** The criteria that have tests cited for them, of which `holds` is true. A person has decided on the deferred ones. */
export function criteriaShownBy(state: State, holds: (tests: string[]) => boolean): Criterion[] {
  const [plan, evidence] = [planOf(state), acceptedEvidence(state)];
  return plan.tasks
    .flatMap((task) => criteriaOf(plan, task))
    .filter((criterion) => {
      const tests = testsFor(criterion, evidence);
      return tests.length > 0 && !state.deferrals.has(criterion.requirement) && holds(tests);
    });
}

/** Each criterion that a test checks must cite tests, and every one of them must have passed. */
export function testEvidenceFaults(criteria: Criterion[], evidence: Evidence[], passed: Set<string>): string[] {
  return criteria
    .filter(({ check }) => check === "test")
    .flatMap((criterion) => {
      const tests = testsFor(criterion, evidence);
      if (tests.length === 0) return [`${criterion.id} has no test in the evidence.`];
      return tests
        .filter((id) => !passed.has(id))
        .map((id) => {
          const hint = passed.size > 0 ? ` The nearest id that did is "${closest(id, [...passed])}".` : "";
          return `${criterion.id} cites "${id}", and no test with that id passed.${hint}`;
        });
    });
}
