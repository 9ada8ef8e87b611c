import { z } from "zod";
import { CheckName } from "../domain/flow.ts";

export const SEVERITIES = ["low", "moderate", "high", "critical"] as const;

const Score = z.number().min(0).max(100);

export const Quality = z.strictObject({
  skip: z.array(CheckName).default([]).describe("The checks to leave out, which are then reported as not run."),
  coverage: Score.default(70).describe("The lowest percentage of changed lines that the tests must run."),
  severity: z.enum(SEVERITIES).default("high").describe("The lowest severity of advisory that refuses a new package."),
  lighthouse: Score.default(80).describe("The lowest Lighthouse performance score that a page may have."),
  latencyMs: z.number().positive().default(500).describe("The milliseconds that each API path's P99 must stay under."),
  startSeconds: z.number().positive().default(60).describe("The seconds that the product has to become healthy."),
});
export type Quality = z.infer<typeof Quality>;
