import { z } from "zod";
import { CheckName } from "../flow.ts";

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
});
export type QualityResult = z.infer<typeof QualityResult>;
