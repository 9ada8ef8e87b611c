import { groupedBy } from "../../domain/lists.ts";
import type { CoverageRow, Evidence } from "../../domain/outputs/outputs.ts";
import { type Criterion, criteriaOf, owesRed, type Plan, type Requirement } from "../../domain/outputs/plan.ts";
import { citationFaults, type LineCounts } from "../../expert/judging/citations.ts";
import { testsFor } from "../../expert/judging/evidence.ts";

/** What gate 8 saw for itself, on the head and on the base. */
export interface Observations {
  passed: Set<string>;
  failToPass: Set<string>;
  /** By criterion id. */
  commands: Map<string, { passed: boolean; failedOnBase: boolean }>;
  lines: LineCounts;
}

type Met = CoverageRow["criteria"][number];

/** Experts say which test goes with which criterion. Whether it ran, passed and went red comes from `seen` alone. */
export function coverage(plan: Plan, evidence: Evidence[], seen: Observations): CoverageRow[] {
  const { requirements, tasks } = plan;
  const byCriterion = groupedBy(evidence, ({ criterion }) => criterion);
  const byRequirement = new Map<string, Met[]>(requirements.map(({ id }) => [id, []]));
  for (const task of tasks) {
    for (const criterion of criteriaOf(plan, task)) {
      byRequirement
        .get(criterion.requirement)
        ?.push(observe(criterion, owesRed(task), byCriterion.get(criterion.id) ?? [], seen));
    }
  }
  return requirements.map((requirement) => {
    const criteria = byRequirement.get(requirement.id) ?? [];
    return { requirement: requirement.id, ...standing(requirement, criteria), criteria };
  });
}

function observe(criterion: Criterion, canProve: boolean, evidence: Evidence[], seen: Observations): Met {
  const { id, check, command } = criterion;
  if (check === "inspection") {
    const location = evidence.findLast((item) => item.location)?.location;
    return {
      id,
      met: location !== undefined && citationFaults([location], seen.lines).length === 0,
      tests: [],
      location,
    };
  }
  if (check === "command") {
    const result = seen.commands.get(id);
    const met = result?.passed ?? false;
    return {
      id,
      met,
      tests: [],
      command: { text: `${command}`, red: canProve && met && result?.failedOnBase === true },
    };
  }
  const passed = testsFor(criterion, evidence).filter((test) => seen.passed.has(test));
  return {
    id,
    met: passed.length > 0,
    tests: passed.map((test) => ({ id: test, red: canProve && seen.failToPass.has(test) })),
  };
}

function standing({ status }: Requirement, criteria: Met[]): Pick<CoverageRow, "status" | "reason"> {
  if (criteria.length === 0) return { status: "missing", reason: "It has no acceptance criterion." };
  const unmet = criteria.filter(({ met }) => !met).map(({ id }) => id);
  if (unmet.length > 0)
    return { status: "missing", reason: `Nothing that passed on the head shows ${unmet.join(", ")}.` };
  if (criteria.some(({ location }) => location)) return { status: "attested" };
  const wentRed = criteria.some(({ tests, command }) => command?.red || tests.some(({ red }) => red));
  if (wentRed || status === "present") return { status: "proven" };
  return {
    status: "missing",
    reason: `The scan marked it ${status}, yet its tests pass without the change too.`,
  };
}
