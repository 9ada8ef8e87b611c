import { closest } from "fastest-levenshtein";
import type { Evidence } from "../../domain/outputs/outputs.ts";
import { type Criterion, criteriaOf } from "../../domain/outputs/plan.ts";
import { acceptedEvidence, type State } from "../../pipeline/state.ts";
import { planOf } from "../lookups.ts";

export function testsFor(criterion: Criterion, evidence: Evidence[]): string[] {
  return [...new Set(evidence.filter((item) => item.criterion === criterion.id).flatMap(({ tests }) => tests))];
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
