import { z } from "zod";

export const ProofFinding = z.object({
  /**
   * `changed-expectation` and `harness-changed` are the ones an approved plan can allow.
   * Any other code is a fault in the change, unless a person waives it.
   */
  code: z.string(),
  /** The verdict that this finding forces. A `note` forces none. */
  level: z.enum(["failed", "unproven", "needs-approval", "note"]),
  message: z.string(),
  fix: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  test: z.string().optional(),
  /** Set where one finding stands for several tests. `test` is the first of them. */
  tests: z.array(z.string()).optional(),
  /** The code as it was and as it is, to be shown side by side. For a mutant, as it is and as it was broken. */
  before: z.string().optional(),
  after: z.string().optional(),
});
export type ProofFinding = z.infer<typeof ProofFinding>;

export const testsOf = ({ test, tests }: ProofFinding): string[] => tests ?? (test === undefined ? [] : [test]);

/** The checks that were not made for a changed file, because its code could not be read. */
export const Unchecked = z.object({
  file: z.string(),
  checks: z.array(z.enum(["mutants", "expectations", "hollow-tests", "shortcuts"])),
});
export type Unchecked = z.infer<typeof Unchecked>;

/** Test ids read `file > suite > name`, with ` #2` after a repeated one. */
export const Proof = z.object({
  verdict: z.enum(["failed", "unproven", "needs-approval", "proven", "preserved"]),
  failToPass: z.array(z.string()),
  alreadyFailing: z.array(z.string()),
  /** How many tests passed in the green run. */
  passed: z.number(),
  findings: z.array(ProofFinding),
  /** Set when some tests were judged only by an exit code: that of each file, or of a whole command. */
  evidence: z.enum(["file", "command"]).optional(),
  /** Absent when there are none. */
  unchecked: z.array(Unchecked).optional(),
  /** Absent when none ran. The others that were tried did not load, hung, or crashed in a new way. */
  mutants: z.object({ possible: z.number(), tried: z.number(), killed: z.number(), survived: z.number() }).optional(),
  /** The changed statements that the red tests' files run. Absent when it was not measured. */
  coverage: z.object({ changed: z.number(), covered: z.number() }).optional(),
});
export type Proof = z.infer<typeof Proof>;
