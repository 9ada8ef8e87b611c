import { z } from "zod";
import { Location, Text } from "./plan.ts";

/** The gravest first. */
export const SEVERITIES = ["Critical", "High", "Medium", "Low"] as const;

export const Finding = z.object({
  ...Location.shape,
  severity: z.enum(SEVERITIES),
  category: z.enum([
    "correctness",
    "silent-failure",
    "test-quality",
    "type-design",
    "security",
    "speed",
    "readability",
    "conventions",
    "unrequested",
  ]),
  confidence: z.number().min(0).max(100),
  impact: Text.describe("What goes wrong, and for which input"),
  fix: Text,
});
export type Finding = z.infer<typeof Finding>;

/** A change, as the commits at its two ends. */
export const Revision = z.object({ base: z.string(), head: z.string() });
export type Revision = z.infer<typeof Revision>;

/** A finding that counts, with the id by which a person can waive it. */
export const KeptFinding = Finding.extend({
  id: z.string(),
  /** The analyst would not place it on a line of the change. */
  outside: z.boolean().optional(),
  /** For a Critical or High one: each revision on which it was open. */
  openOn: z.array(Revision).optional(),
  /** The file whose change mended it. */
  mendedIn: z.string().optional(),
  /** The index of its line among the rows of its file's diff, by which a later review follows it. */
  row: z.number().optional(),
  /** Its fix, as the lines that replace those from `line` to `lastLine`, all in one hunk of the diff. */
  suggestion: z.object({ line: z.number(), lastLine: z.number(), newLines: z.array(z.string()) }).optional(),
});
export type KeptFinding = z.infer<typeof KeptFinding>;

export const Bug = z.object({
  priority: z.enum(["P0", "P1", "P2", "P3"]),
  title: Text,
  steps: Text,
  expected: Text,
  actual: Text,
  test: Text.optional().describe("Id of your test that fails because of it. Needed for P0 and P1"),
});
export type Bug = z.infer<typeof Bug>;
