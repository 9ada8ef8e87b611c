import { z } from "zod";
import type { Expert } from "../domain/gate.ts";
import { Product } from "../domain/product.ts";

export const SETTINGS_PATH = ".github/dev-genius.yml";

export const TIERS = ["cheap", "standard", "capable"] as const;
export type Tier = (typeof TIERS)[number];

const Dollars = z.number().nonnegative();
const priceFields = { input: Dollars, output: Dollars, cacheWrite: Dollars, cacheRead: Dollars };

/** Dollars for a million tokens. `long` replaces them for a whole request whose prompt is over its size. */
const Price = z.strictObject({
  ...priceFields,
  long: z.strictObject({ over: z.number().int().positive(), ...priceFields }).optional(),
});
export type Price = z.infer<typeof Price>;

export const KNOWN_PRICES: Record<string, Price> = {
  "claude-haiku-5-5": {
    input: 0.1,
    output: 0.5,
    cacheWrite: 0.125,
    cacheRead: 0.01,
    long: { over: 100_000, input: 0.5, output: 2.5, cacheWrite: 0.625, cacheRead: 0.05 },
  },
  "claude-sonnet-5-6": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  "claude-opus-5-6": { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 },
  "claude-fable-5-2": { input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 },
};

export const Effort = z.enum(["low", "medium", "high", "xhigh", "max"]);
export type Effort = z.infer<typeof Effort>;

const Line = z.string().trim().min(1);

function expert(tier: Tier, effort: Effort) {
  return z.strictObject({ tier: z.enum(TIERS).default(tier), effort: Effort.default(effort) }).prefault({});
}

const experts = {
  "codebase-analyst": expert("standard", "low"),
  planner: expert("capable", "medium"),
  architect: expert("standard", "medium"),
  "doc-validator": expert("cheap", "medium"),
  developer: expert("standard", "medium"),
  "qa-tester": expert("standard", "medium"),
  analyst: expert("standard", "medium"),
} satisfies Record<Expert, unknown>;

export const Settings = z.strictObject({
  commands: z
    .strictObject({
      setup: Line.optional(),
      test: Line.optional(),
      lint: Line.optional(),
      types: Line.optional(),
      build: Line.optional(),
    })
    .prefault({}),
  budget: z
    .strictObject({
      dollars: z.number().positive().default(10),
      stepDollars: z.number().positive().default(3),
      runnerMinutes: z.number().int().positive().default(300),
    })
    .prefault({}),
  limits: z
    .strictObject({
      turns: z.number().int().positive().default(60),
      stepMinutes: z.number().positive().max(300).default(30),
      commandMinutes: z.number().positive().max(120).default(10),
    })
    .prefault({}),
  proof: z
    .strictObject({
      mutants: z.number().int().positive().max(500).default(20),
      mutantMinutes: z.number().positive().max(60).default(3),
      quietSeconds: z.number().positive().optional(),
    })
    .prefault({}),
  models: z
    .strictObject({
      cheap: Line.default("claude-haiku-5-5"),
      standard: Line.default("claude-sonnet-5-6"),
      capable: Line.default("claude-opus-5-6"),
    })
    .prefault({}),
  prices: z.record(z.string(), Price).default({}),
  experts: z.strictObject(experts).prefault({}),
  sandbox: z
    .strictObject({
      env: z.record(z.string().regex(/^[A-Za-z_][A-Za-z0-9_]*$/), z.string()).default({}),
      ports: z.array(z.number().int().min(1).max(65_535)).default([]),
      mounts: z.array(z.string().startsWith("/", "an absolute path")).default([]),
    })
    .prefault({}),
  product: Product.optional().describe("How to build, start and probe the product."),
  spec: Line.optional(),
  batchSize: z.number().int().min(1).max(3).default(3),
  language: Line.optional(),
});
export type Settings = z.infer<typeof Settings>;
