import { z } from "zod";
import { Architecture } from "./architecture.ts";
import { Bug, Finding } from "./finding.ts";
import { Location, Plan, Requirement, Text } from "./plan.ts";
import { Proof } from "./proof.ts";

const Strings = z.array(z.string());

export const Fact = z.object({ text: Text, ...Location.shape });
export type Fact = z.infer<typeof Fact>;

export const Scan = z.object({
  kind: z.literal("scan"),
  stack: z.array(Fact),
  modules: z.array(Fact),
  patterns: z.array(Fact),
  requirements: z.array(Requirement),
  baseline: z.object({
    runner: z.string(),
    setup: z.string().nullable(),
    test: z.string(),
    passed: z.number(),
    failing: Strings,
  }),
});
export type Scan = z.infer<typeof Scan>;

const Citation = z.object({
  source: Text.describe('"request", "plan", "architecture" or the path of a file'),
  quote: Text.describe("Exact words from that source"),
});

export const Contradiction = z.object({
  first: Citation,
  second: Citation,
  why: Text.describe("Why both cannot hold"),
  owner: z.enum(["plan", "architecture"]).describe("The one that must change"),
});
export type Contradiction = z.infer<typeof Contradiction>;

/** What shows that one acceptance criterion holds. */
export const Evidence = z.object({
  criterion: Text,
  tests: Strings.default([]).describe("For check=test: test ids exactly as the test tools print them"),
  location: Location.optional().describe("For check=inspection: the line that shows it"),
});
export type Evidence = z.infer<typeof Evidence>;

const Work = z.object({
  kind: z.literal("work"),
  task: z.string(),
  /** The commit before the task's first. */
  from: z.string(),
  commits: z.array(z.object({ phase: z.enum(["dependencies", "red", "green", "rework"]), sha: z.string() })),
  /** Every file that those commits changed, and the `name@version` of each package they added. */
  files: Strings,
  dependencies: Strings,
  summary: z.string(),
  rootCause: z.string().optional(),
  evidence: z.array(Evidence),
  proof: Proof,
  /** Why the developer unlocked its tests, each time it did. */
  reopened: Strings,
});

const Verification = z.object({
  kind: z.literal("verification"),
  evidence: z.array(Evidence),
  bugs: z.array(Bug),
  checks: z.array(z.object({ name: z.string(), command: z.string(), passed: z.boolean() })),
  passed: z.number(),
  /** QA's tests. They reach the work branch only once they pass, so the next round starts from this copy. */
  files: z.array(z.object({ path: z.string(), content: z.string() })),
});

export const CoverageRow = z.object({
  requirement: z.string(),
  status: z.enum(["proven", "attested", "missing"]),
  reason: z.string().optional(),
  criteria: z.array(
    z.object({
      id: z.string(),
      met: z.boolean(),
      tests: z.array(z.object({ id: z.string(), red: z.boolean() })),
      command: z.object({ text: z.string(), red: z.boolean() }).optional(),
      location: Location.optional(),
    }),
  ),
});
export type CoverageRow = z.infer<typeof CoverageRow>;

/** What a step leaves in the log for later steps and reports. */
export const Output = z.discriminatedUnion("kind", [
  Scan,
  z.object({ kind: z.literal("plan"), plan: Plan }),
  z.object({ kind: z.literal("architecture"), architecture: Architecture }),
  z.object({ kind: z.literal("docs"), contradictions: z.array(Contradiction) }),
  Work,
  /** A developer's unfinished change, so that the next attempt need not start from nothing. */
  z.object({ kind: z.literal("draft"), diff: z.string() }),
  Verification,
  z.object({ kind: z.literal("review"), findings: z.array(Finding), dropped: z.number() }),
  z.object({
    kind: z.literal("rescan"),
    modules: z.array(Fact),
    gaps: z.array(z.object({ requirement: z.string(), gap: z.string() })),
    trace: z.array(z.object({ file: z.string(), tasks: Strings })),
  }),
  z.object({ kind: z.literal("coverage"), rows: z.array(CoverageRow), proof: Proof }),
]);
export type Output = z.infer<typeof Output>;
export type OutputOf<Kind extends Output["kind"]> = Extract<Output, { kind: Kind }>;
