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

function expert(tier: Tier, effort: Effort, description: string) {
  return z
    .strictObject({
      tier: z.enum(TIERS).default(tier).describe("The tier of its model; each retry goes one up."),
      effort: Effort.default(effort).describe("How hard its model thinks."),
    })
    .prefault({})
    .describe(description);
}

export const Experts = z.strictObject({
  "codebase-analyst": expert("standard", "low", "Scans the codebase, at gates 0 and 7."),
  planner: expert("capable", "medium", "Splits the request into tasks, at gate 1."),
  architect: expert("standard", "medium", "Answers for the design of each task, at gate 2."),
  "doc-validator": expert("cheap", "medium", "Looks for contradictions between spec, plan and code, at gate 3."),
  developer: expert("standard", "medium", "Writes tests and then code, at gate 4."),
  "qa-tester": expert("standard", "medium", "Tests the acceptance criteria, at gate 5."),
  analyst: expert("standard", "medium", "Reviews the change, at gate 6."),
  pm: expert("capable", "medium", "Clarifies an idea, and writes its brief and its PRD."),
  "ui-designer": expert("standard", "medium", "Specifies a new product's screens."),
  "tech-lead": expert("capable", "medium", "Reviews a new product's documents together."),
  "scrum-master": expert("standard", "medium", "Cuts a new product's design into tasks, at gate 1."),
  "frontend-developer": expert("standard", "medium", "Builds a new product's screens, at gate 4."),
  "backend-developer": expert("standard", "medium", "Builds the rest of a new product, at gate 4."),
  devops: expert("standard", "low", "Writes a new product's deployment files, at gate 4."),
} satisfies Record<Expert, unknown>);
