import { z } from "zod";
import type { Expert } from "../domain/gate.ts";

export const TIERS = ["cheap", "standard", "capable"] as const;
export type Tier = (typeof TIERS)[number];

export const ProviderName = z.enum([
  "anthropic",
  "bedrock",
  "vertex",
  "foundry",
  "openai",
  "openai-responses",
  "openai-chat",
]);
export type ProviderName = z.infer<typeof ProviderName>;

export const Effort = z.enum(["low", "medium", "high", "xhigh", "max"]);
export type Effort = z.infer<typeof Effort>;

type Usual = [tier: Tier, effort: Effort, work: string];

/** What each expert gets for a change of the usual size and risk. */
export const USUAL = {
  "codebase-analyst": ["standard", "low", "Scans the codebase, at gates 0 and 7."],
  planner: ["capable", "medium", "Splits the request into tasks, at gate 1."],
  architect: ["standard", "medium", "Answers for the design of each task, at gate 2."],
  "doc-validator": ["cheap", "medium", "Looks for contradictions between spec, plan and code, at gate 3."],
  developer: ["standard", "medium", "Writes tests and then code, at gate 4."],
  "qa-tester": ["standard", "medium", "Tests the acceptance criteria, at gate 5."],
  analyst: ["standard", "medium", "Reviews the change, at gate 6."],
  pm: ["capable", "medium", "Clarifies an idea, and writes its brief and its PRD."],
  "ui-designer": ["standard", "medium", "Specifies a new product's screens."],
  "tech-lead": ["capable", "medium", "Reviews a new product's documents together."],
  "scrum-master": ["standard", "medium", "Cuts a new product's design into tasks, at gate 1."],
  "frontend-developer": ["standard", "medium", "Builds a new product's screens, at gate 4."],
  "backend-developer": ["standard", "medium", "Builds the rest of a new product, at gate 4."],
  devops: ["standard", "low", "Writes a new product's deployment files, at gate 4."],
} satisfies Record<Expert, Usual>;

const Chosen = z.strictObject({
  tier: z.enum(TIERS).optional().describe("The tier of its model, whatever the change; each retry goes one up."),
  effort: Effort.optional().describe("How hard its model thinks, whatever the change."),
});

export const Experts = z.strictObject(
  Object.fromEntries(Object.entries(USUAL).map(([name, [, , work]]) => [name, Chosen.prefault({}).describe(work)])),
);
