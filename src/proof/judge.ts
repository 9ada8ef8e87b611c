import type { Proof, ProofFinding } from "../domain/proof.ts";
import { bodyFor } from "./bodies.ts";
import { idsWith, type TestChange } from "./change.ts";
import { changedExpectation, lostTests, novelty } from "./expectations.ts";
import type { TestResult, TestRun } from "./lab.ts";
import { NO_TESTS } from "./report.ts";

export interface Runs {
  change: TestChange;
  base: TestRun;
  green: TestRun;
  red: TestRun;
  old: TestRun;
}

interface Evidence extends Runs {
  /** Second runs of the files in which a result flipped. */
  again: Record<"green" | "red" | "old", TestRun>;
  owesRed: boolean;
  harnessChanges: string[];
}

/** The results that would decide the verdict, if they hold when run again. */
export function flips({ change, base, green, red, old }: Runs): Record<"green" | "red" | "old", TestResult[]> {
  const [passedBefore, failedBefore] = [idsWith(base, "passed"), idsWith(base, "failed")];
  const unloadedBefore = new Set(base.unloaded.map(({ file }) => file));
  const isNew = novelty(change, base);
  // The red run has the last word on a test that both ran.
  const onOldSource = new Map([...base.tests, ...red.tests].map((test) => [test.id, test]));
  const unloaded = new Set(red.unloaded.map(({ file }) => file));
  const wasRed = (test: TestResult): boolean => {
    if (unloaded.has(test.file)) return isNew(test) && !bodyFor(change.after, test)?.onlySnapshots;
    const earlier = onOldSource.get(test.id);
    return earlier?.status === "failed" && !earlier.snapshot;
  };
  const wasBroken = (test: TestResult): boolean =>
    failedBefore.has(test.id) || (unloadedBefore.has(test.file) && !isNew(test));
  return {
    green: green.tests.filter((test) => test.status === "failed" && !wasBroken(test)),
    red: green.tests.filter((test) => test.status === "passed" && wasRed(test)),
    old: old.tests.filter((test) => test.status === "failed" && passedBefore.has(test.id)),
  };
}

function brief(message = ""): string {
  const lines = message.split("\n").filter((line) => line.trim() && !/^\s+at /.test(line));
  return lines.slice(0, 12).join("\n").slice(0, 800);
}

function troubles(evidence: Evidence): ProofFinding[] {
  const fix = "Make the test command finish by itself, with every test reported.";
  const findings: ProofFinding[] = [];
  for (const name of ["base", "green", "red", "old"] as const) {
    const runs = name === "base" ? [evidence.base] : [evidence[name], evidence.again[name]];
    const trouble = runs.map((run) => run.trouble).find((text) => text && text !== NO_TESTS);
    if (trouble)
      findings.push({ code: "untrusted-run", level: "unproven", message: `In the ${name} run: ${trouble}`, fix });
  }
  if (idsWith(evidence.green, "passed").size === 0) {
    const fix = "Add a test where the test command finds it.";
    findings.push({ code: "no-tests", level: "unproven", message: "No test passed on the change.", fix });
  }
  return findings;
}

function failures({ base, green }: Evidence, failed: TestResult[]): ProofFinding[] {
  const brokenBefore = new Set(base.unloaded.map(({ file }) => file));
  const fault = (code: string, message: string, fix: string): ProofFinding => ({ code, level: "failed", message, fix });
  return [
    ...failed.map(({ id, file, message }) => ({
      ...fault("test-failed", `${id} fails: ${brief(message)}`, "Make the test pass."),
      file,
      test: id,
    })),
    ...green.unloaded
      .filter(({ file }) => !brokenBefore.has(file))
      .map(({ file, message }) => ({
        ...fault("does-not-load", `${file} does not load: ${brief(message)}`, "Mend the file or what it imports."),
        file,
      })),
    ...green.failedSteps
      .filter((step) => !base.failedSteps.includes(step))
      .map((step) => fault("step-failed", `"${step}", a part of the test script, fails.`, "Make it pass.")),
  ];
}

function bentExpectations({ change, base, green, old }: Evidence, failed: TestResult[]): ProofFinding[] {
  const hadPasses = new Set(base.tests.filter((test) => test.status === "passed").map(({ file }) => file));
  // What fails in the green run too is a failure, not a changed expectation.
  const failing = idsWith(green, "failed");
  const broken = new Set(green.unloaded.map(({ file }) => file));
  const bent = failed.filter(({ id }) => !failing.has(id));
  const named = new Set(bent.map(({ id }) => id));
  return [
    ...bent.map(({ id, file, message }) =>
      changedExpectation(file, `${id}, as it was, fails on the new source: ${brief(message)}`, id),
    ),
    ...old.unloaded
      .filter(({ file }) => hadPasses.has(file) && !broken.has(file))
      .map(({ file, message }) =>
        changedExpectation(file, `${file}, as it was, does not load on the new source: ${brief(message)}`),
      ),
    ...lostTests(change, base, green).filter(({ test }) => !named.has(`${test}`)),
  ];
}

function flakyNote({ id, file }: TestResult): ProofFinding {
  const message = `${id} both passed and failed on the same code, so it proves nothing.`;
  return { code: "flaky", level: "note", message, fix: "Make the test deterministic.", file, test: id };
}

function harnessChanged(file: string): ProofFinding {
  const message = `${file} changes how the tests are run.`;
  const fix = "Undo that, or have a maintainer approve it.";
  return { code: "harness-changed", level: "needs-approval", message, fix, file };
}

const NO_RED: ProofFinding = {
  code: "no-red",
  level: "unproven",
  message: "The source changed, but no test fails without the change and passes with it.",
  fix: "Add a test that needs the change. If behaviour is meant to stay the same, judge it as a refactor.",
};

export function judge(evidence: Evidence): Proof {
  const flipped = flips(evidence);
  const flaky = new Map<string, TestResult>();
  for (const name of ["green", "red", "old"] as const) {
    const passed = idsWith(evidence.again[name], "passed");
    for (const test of flipped[name]) if (passed.has(test.id)) flaky.set(test.id, test);
  }
  const steady = (tests: TestResult[]): TestResult[] => tests.filter(({ id }) => !flaky.has(id));
  const failToPass = steady(flipped.red).map(({ id }) => id);
  const findings = [
    ...failures(evidence, steady(flipped.green)),
    ...troubles(evidence),
    ...(evidence.owesRed && failToPass.length === 0 ? [NO_RED] : []),
    ...bentExpectations(evidence, steady(flipped.old)),
    ...evidence.harnessChanges.map(harnessChanged),
    ...[...flaky.values()].map(flakyNote),
  ];
  const forced = (["failed", "unproven", "needs-approval"] as const).find((level) =>
    findings.some((finding) => finding.level === level),
  );
  const { base, green } = evidence;
  const blamed = new Set(flipped.green.map(({ id }) => id));
  const brokenBefore = new Set(base.unloaded.map(({ file }) => file));
  return {
    verdict: forced ?? (failToPass.length > 0 ? "proven" : "preserved"),
    failToPass,
    alreadyFailing: [
      ...[...idsWith(green, "failed")].filter((id) => !blamed.has(id)),
      ...green.unloaded.map(({ file }) => file).filter((file) => brokenBefore.has(file)),
    ],
    passed: idsWith(green, "passed").size,
    findings,
  };
}
