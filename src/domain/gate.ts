import { z } from "zod";

export const GATES = [
  "0-codebase",
  "1-plan",
  "2-architecture",
  "3-docs",
  "4-tdd",
  "5-verify",
  "6-review",
  "7-rescan",
  "8-finish",
] as const;
export const Gate = z.enum(GATES);
export type Gate = z.infer<typeof Gate>;

/** Those who can take a task in the developer's place. */
export const SPECIALISTS = ["frontend-developer", "backend-developer", "devops"] as const;

export const EXPERTS = [
  "codebase-analyst",
  "planner",
  "architect",
  "doc-validator",
  "developer",
  "qa-tester",
  "analyst",
  "pm",
  "ui-designer",
  "tech-lead",
  "scrum-master",
  ...SPECIALISTS,
] as const;
export type Expert = (typeof EXPERTS)[number];

/** Why a gate said no. The flow maps each signal to the step that must mend it. */
export const Signal = z.enum([
  "RETRY",
  "PLAN_CONFLICT",
  "ARCH_CONFLICT",
  "BLOCKER",
  "SCOPE_EXPANSION",
  "BUG",
  "FINDING",
  "TEST_FINDING",
  "DISPUTED",
  "GAP",
  "GOAL_UNMET",
  "REVISION_NEEDED",
  "STAGE_RETRY",
  "PLUGIN_FAULT",
]);
export type Signal = z.infer<typeof Signal>;

const verdictFields = {
  /** The commit or content hash that was judged. The verdict says nothing about any other. */
  subject: z.string(),
  summary: z.string(),
};

export const Verdict = z.discriminatedUnion("passed", [
  z.object({ passed: z.literal(true), ...verdictFields }),
  z.object({
    passed: z.literal(false),
    ...verdictFields,
    signal: Signal,
    reasons: z.array(z.string()).min(1),
    /** Those of the reasons that a person may waive. */
    findings: z.array(z.object({ id: z.string(), title: z.string() })).optional(),
    /** Present when a person may waive every reason: the id of each. */
    waivable: z.array(z.string()).optional(),
    /** Present when all that is wrong is these unproven requirements, on which a person decides. */
    gaps: z.array(z.string()).optional(),
    /** The tasks at fault, when the gate judged more than one. */
    tasks: z.array(z.string()).optional(),
    /** The steps whose documents are at fault. */
    documents: z.array(z.string()).optional(),
  }),
]);
export type Verdict = z.infer<typeof Verdict>;
export type Rejection = Extract<Verdict, { passed: false }>;

export function statusContext(gate: Gate): string {
  return `dg/${gate}`;
}

export function gateNumber(gate: Gate): number {
  return GATES.indexOf(gate);
}
