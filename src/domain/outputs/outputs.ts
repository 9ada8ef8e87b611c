import { z } from "zod";
import { PluginFinding } from "../plugins.ts";
import { AnswerOutput } from "./answer.ts";
import { Architecture } from "./architecture.ts";
import { Document } from "./documents.ts";
import { ExtraFile } from "./draft.ts";
import { Bug, KeptFinding } from "./finding.ts";
import { HistoryCustoms } from "./history.ts";
import { Location, Plan, Requirement, Task, Text } from "./plan.ts";
import { Proof, ProofFinding } from "./proof.ts";
import { QualityResult, StepNotRun } from "./quality.ts";
import { ProvenRecipe } from "./recipe.ts";

const Strings = z.array(z.string());

export const Fact = z.object({ text: Text, ...Location.shape });
export type Fact = z.infer<typeof Fact>;

const Baseline = z.object({
  runner: z.string(),
  setup: z.string().nullable(),
  test: z.string(),
  passed: z.number(),
  failing: Strings,
  /** Those of `failing` that are other parts of the test script, such as a linter. */
  failedSteps: Strings.optional(),
  /** Absent where the manifests alone say how to test. */
  proven: ProvenRecipe.optional(),
  /** The SHA-256 of each archive of set-up that gate 0 saved, by what it was made for. */
  saved: z.record(z.string(), z.string().regex(/^[\da-f]{64}$/)).optional(),
});

/** What an earlier run cost from the approval of its plan on, and the sizes of its tasks. */
export const PastRun = z.object({
  run: z.string(),
  sizes: z.array(Task.shape.size),
  dollars: z.number(),
  minutes: z.number(),
});
export type PastRun = z.infer<typeof PastRun>;

const SpecRef = z.object({
  format: z.enum(["design-interrogator", "spec-kit", "kiro", "openspec", "bmad", "boss", "markdown"]),
  path: z.string(),
  name: z.string(),
});

/** The spec that a run is measured against. */
export const SpecUse = z.object({
  ref: SpecRef,
  commit: z.string(),
  hash: z.string(),
  /** Every id that it has. */
  listed: Strings,
  /** A few words for each part in prose that the run does not cover. */
  leftOut: Strings,
  notes: Strings,
});
export type SpecUse = z.infer<typeof SpecUse>;

export const Scan = z.object({
  kind: z.literal("scan"),
  stack: z.array(Fact),
  modules: z.array(Fact),
  patterns: z.array(Fact),
  requirements: z.array(Requirement),
  baseline: Baseline,
  /** The decisions of earlier runs that were merged. */
  precedents: Strings,
  spec: SpecUse.optional(),
  /** Present when the base has no tests, and the first task sets them up. */
  starter: z.string().optional(),
  history: HistoryCustoms.optional(),
  pastRuns: z.array(PastRun).optional(),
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
  commits: z.array(
    z.object({
      phase: z.enum(["setup", "dependencies", "red", "green", "rework"]),
      sha: z.string(),
      /** It is evidence, which the board keeps and the work branch does not. */
      onBoard: z.literal(true).optional(),
    }),
  ),
  /** Every file that those commits changed, and the `name@version` of each package they added. */
  files: Strings,
  dependencies: Strings,
  /** Those of the files that the harness generated. */
  generated: Strings.optional(),
  /** Lines added and removed. */
  lines: z.number(),
  /** Its concerns about correctness or scope, which QA must settle. */
  doubts: Strings,
  summary: z.string(),
  rootCause: z.string().optional(),
  evidence: z.array(Evidence),
  proof: Proof,
  /** Why the developer unlocked its tests, each time it did. */
  reopened: Strings,
  extraFiles: z.array(ExtraFile).optional(),
});

/** What once sent the work back, and was then dropped with nothing to show that it had been mended. */
const Withdrawn = Strings;

const Verification = z.object({
  kind: z.literal("verification"),
  evidence: z.array(Evidence),
  bugs: z.array(Bug),
  /** The criteria's commands. */
  checks: z.array(z.object({ name: z.string(), command: z.string(), passed: z.boolean() })),
  quality: z.array(QualityResult).optional(),
  stepsNotRun: z.array(StepNotRun).optional(),
  /** What the harness generated anew, since a merge had left it stale. */
  generated: Strings.optional(),
  /** Secrets that any round found on the work branch, where a person may push one. History is never rewritten. */
  exposed: z.array(z.object({ id: z.string(), text: z.string() })).optional(),
  /** A note for each old test that any round found to be flaky. */
  flaky: z.array(ProofFinding).optional(),
  passed: z.number(),
  withdrawn: Withdrawn,
  /** QA's own files on the work branch or, until it passes, as it left them. */
  files: z.array(z.object({ path: z.string(), mode: z.string(), sha: z.string() })),
  /** The tests that joined the pull request, and what each adds. `evidence` cites no other test of QA's. */
  joined: z.array(z.object({ test: z.string(), why: z.string() })).optional(),
  /** Gate 4's surviving mutants that a test of the pull request notices, although it may never have gone red. */
  caught: z.array(ProofFinding.pick({ file: true, line: true, after: true })).optional(),
  /** All that QA wrote and cited when it passed. */
  written: z
    .object({
      files: z.array(
        z.object({ path: z.string(), mode: z.string(), content: z.string(), encoding: z.enum(["utf8", "base64"]) }),
      ),
      evidence: z.array(Evidence),
    })
    .optional(),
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
  z.object({ kind: z.literal("document"), document: Document }),
  z.object({
    kind: z.literal("plan"),
    plan: Plan,
    title: z.string().optional(),
    /** The planner's replies to feedback, in a log of format 1. */
    responses: z.array(z.object({ item: Text, reply: Text, tasks: Strings })).optional(),
  }),
  z.object({ kind: z.literal("architecture"), architecture: Architecture }),
  z.object({ kind: z.literal("docs"), contradictions: z.array(Contradiction) }),
  Work,
  Verification,
  AnswerOutput,
  z.object({
    kind: z.literal("review"),
    findings: z.array(KeptFinding),
    /** The Critical and High findings of earlier rounds that were mended or withdrawn. */
    closed: z.array(KeptFinding).optional(),
    /** What earlier reviews of a pull request reported, and is still open. */
    standing: z.array(KeptFinding).optional(),
    /** Hashes of the diff that it read, by which the next review of a pull request knows what is new. */
    read: z.array(z.object({ path: z.string(), marks: Strings })).optional(),
    /** Present if it read only what was new: the head that was reviewed last, and how many files have changed. */
    since: z.object({ head: z.string(), files: z.number() }).optional(),
    dropped: z.number(),
    withdrawn: Withdrawn,
  }),
  z.object({
    kind: z.literal("rescan"),
    modules: z.array(Fact),
    gaps: z.array(z.object({ requirement: z.string(), gap: z.string() })),
    trace: z.array(z.object({ file: z.string(), tasks: Strings })),
  }),
  z.object({
    kind: z.literal("sync"),
    /** The base that the head now stands on, and what the tests do there if that is another than before. */
    base: z.string(),
    baseline: Baseline.optional(),
    /** Given if the base was rewritten: the commit from which its history now matters. */
    root: z.string().optional(),
    /** True if the commits that tasks began from no longer mark where their changes start. */
    rebased: z.boolean(),
    /** Files that people changed, and files whose conflicts the developer resolved. */
    theirs: Strings,
    resolved: Strings,
  }),
  z.object({ kind: z.literal("plugin"), findings: z.array(PluginFinding) }),
  z.object({ kind: z.literal("coverage"), head: z.string(), rows: z.array(CoverageRow), proof: Proof }),
]);
export type Output = z.infer<typeof Output>;
export type OutputOf<Kind extends Output["kind"]> = Extract<Output, { kind: Kind }>;
