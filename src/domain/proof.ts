import { z } from "zod";

export const ProofFinding = z.object({
  /**
   * `changed-expectation` and `harness-changed` are the ones an approved plan can allow.
   * Any other code is a fault in the change.
   */
  code: z.string(),
  /** The verdict that this finding forces. A `note` forces none. */
  level: z.enum(["failed", "unproven", "needs-approval", "note"]),
  message: z.string(),
  fix: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  test: z.string().optional(),
});
export type ProofFinding = z.infer<typeof ProofFinding>;

/** Test ids read `file > suite > name`, with ` #2` after a repeated one. */
export const Proof = z.object({
  verdict: z.enum(["failed", "unproven", "needs-approval", "proven", "preserved"]),
  failToPass: z.array(z.string()),
  alreadyFailing: z.array(z.string()),
  /** How many tests passed in the green run. */
  passed: z.number(),
  findings: z.array(ProofFinding),
});
export type Proof = z.infer<typeof Proof>;
