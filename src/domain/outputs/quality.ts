import { z } from "zod";
import { CheckName } from "../flow.ts";
import { Pictured } from "./pages.ts";
import { Recipe } from "./recipe.ts";

/** What one quality check of gate 5 came to. */
export const QualityResult = z.object({
  check: CheckName,
  /** `waived` is a failure of which a person has accepted every finding. */
  status: z.enum(["passed", "failed", "waived", "not-run"]),
  /** What was seen, or why nothing was. */
  summary: z.string(),
  /** The worst figure measured: a percentage, a score, milliseconds or a count. */
  figure: z.object({ value: z.number(), limit: z.number() }).optional(),
  /** The lines at fault, where the check knows them. */
  places: z.array(z.object({ file: z.string(), line: z.number(), message: z.string() })).optional(),
  pictures: z.array(Pictured).optional(),
});
export type QualityResult = z.infer<typeof QualityResult>;

const LeftOut = Recipe.shape.leftOut.element;

/** A step of CI that says nothing here. `missing` lacks its program, and `base` fails without the change too. */
export const StepNotRun = LeftOut.extend({ reason: z.enum([...LeftOut.shape.reason.options, "missing", "base"]) });
export type StepNotRun = z.infer<typeof StepNotRun>;

export const WHY_NOT_RUN: Record<StepNotRun["reason"], string> = {
  publishes: "it publishes or deploys",
  secret: "it needs a secret",
  action: "it is an action",
  expression: "its expression has no value here",
  machine: "it changes the machine",
  fails: "it gives no run that can be trusted",
  network: "it needs the network",
  optional: "CI lets it fail",
  prepares: "it prepares for other steps",
  tests: "other tests were chosen",
  variant: "another job's form of it is run",
  unwritten: "no step that runs here writes what it compares",
  sandbox: "it runs only in the sandbox",
  missing: "its program is not installed",
  base: "it fails without the change too",
};
