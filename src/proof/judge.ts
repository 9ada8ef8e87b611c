import { distinct } from "../domain/lists.ts";
import type { Proof, ProofFinding } from "../domain/outputs/proof.ts";
import { isExitCode } from "../testing/report.ts";
import { onOneLine } from "../testing/script.ts";
import { hasHung } from "../testing/suite.ts";
import type { TestResult } from "../testing/testbed.ts";
import { idsWith, isBroken } from "./change.ts";
import { bodyFor } from "./expectations/bodies.ts";
import { novelty } from "./expectations/lost.ts";
import { bentExpectations } from "./expectations/old-run.ts";
import { brief, lineIn } from "./failure.ts";
import { couldNotRun } from "./lacking.ts";
import { type Repeats, type Runs, reversals } from "./runs/reversals.ts";
import type { SourceEdit } from "./source.ts";

interface Evidence extends Runs {
  repeats: Repeats;
  /** A note for each flaky test, by its id. */
  flaky: Map<string | undefined, ProofFinding>;
  edits: SourceEdit[];
  /** The changes of source for which a red is owed. */
  unproven: SourceEdit[];
  harnessChanges: ProofFinding[];
  /** What reading the added code has found. */
  suspicions: ProofFinding[];
}

function troubles(evidence: Evidence): ProofFinding[] {
  const findings: ProofFinding[] = [];
  const hung = evidence.repeats.red.filter(hasHung);
  for (const name of ["base", "green", "red", "old"] as const) {
    const runs = [evidence[name], ...(name === "green" ? evidence.repeats.green : name === "red" ? hung : [])];
    const run = runs.find(isBroken);
    if (!run) continue;
    const fix = hasHung(run)
      ? "Mend the test that hangs or runs away. If it is only slow, raise limits.commandMinutes and proof.quietSeconds, or pass --timeout."
      : "Make the test command finish by itself, with every test reported.";
    const last = brief(run.output.trim().split("\n").slice(-8).join("\n"));
    const message = `In the ${name} run: ${run.trouble}${last && `\n${last}`}`;
    findings.push({ code: "untrusted-run", level: "unproven", message, fix });
  }
  if (idsWith(evidence.green, "passed").size === 0 && findings.length === 0) {
    const fix = "Add a test where the test command finds it.";
    const reason = evidence.green.unloaded[0]?.message;
    const message = `No test passed on the change.${reason ? `\n${brief(reason)}` : ""}`;
    findings.push({ code: "no-tests", level: "unproven", message, fix });
  }
  return findings;
}

/** One compile error takes down every file of a package, and is worth one finding. */
const byMessage = <T extends { message: string }>(errors: T[]): T[] => distinct(errors, ({ message }) => message);

function failures({ change, base, green }: Evidence, failed: TestResult[]): ProofFinding[] {
  const brokenBefore = new Set(base.unloaded.map(({ file }) => file));
  const fault = (code: string, message: string, fix: string): ProofFinding => ({ code, level: "failed", message, fix });
  return [
    ...failed.map((test) => ({
      ...fault("test-failed", `${test.id} fails: ${brief(test.message)}`, "Make the test pass."),
      file: test.file,
      line: bodyFor(change.after, test)?.declared.node.line ?? lineIn(test),
      test: test.id,
    })),
    ...byMessage(green.unloaded.filter(({ file }) => !brokenBefore.has(file))).map(({ file, message }) => ({
      ...fault("does-not-load", `${file} does not load: ${brief(message)}`, "Mend the file or what it imports."),
      file,
    })),
    ...green.failedSteps
      .filter((step) => !base.failedSteps.includes(step))
      .map((step) => fault("step-failed", `"${onOneLine(step)}", a part of the test script, fails.`, "Make it pass.")),
  ];
}

/** New tests that nothing can fail. One that crashed on the old source has shown otherwise. */
function hollowTests({ change, base, green, red }: Evidence): ProofFinding[] {
  const [known, crashed] = [new Set(base.tests.map(({ id }) => id)), idsWith(red, "failed")];
  const fresh = green.tests.filter((test) => test.status === "passed" && !known.has(test.id) && !crashed.has(test.id));
  const bodies = new Map(
    fresh
      .filter((test) => !isExitCode(test))
      .filter(novelty(change, base))
      .map((test) => [bodyFor(change.after, test), test]),
  );
  return [...bodies].flatMap(([body, { id, file }]) => {
    if (!body?.isHollow) return [];
    const message = `${id} would pass whatever the code did.`;
    const fix = "Assert on what the code returns or does, or remove the test.";
    return [{ code: "hollow-test", level: "unproven", message, fix, file, line: body.declared.node.line, test: id }];
  });
}

function noRed({ unproven: edits, base, green }: Evidence): ProofFinding {
  const known = new Set(base.tests.map(({ id }) => id));
  const skipped = green.tests.find(({ id, status }) => status === "skipped" && !known.has(id));
  const shown = edits.slice(0, 5).map(({ path }) => path);
  const paths = `${shown.join(", ")}${edits.length > 5 ? " and more" : ""}`;
  const [first] = edits;
  return {
    code: "no-red",
    level: "unproven",
    message: `The source changed (${paths}), but no test fails without the change and passes with it.`,
    fix: skipped
      ? `The new test ${skipped.id} was skipped. Give it what it needs to run, or add a test that needs the change.`
      : "Add a test that needs the change. If behaviour is meant to stay the same, judge it as a refactor.",
    file: first?.path,
    line: first?.hunks[0]?.start || undefined,
  };
}

export function verdictOf(findings: ProofFinding[], failToPass: string[]): Proof["verdict"] {
  const forced = (["failed", "unproven", "needs-approval"] as const).find((level) =>
    findings.some((finding) => finding.level === level),
  );
  return forced ?? (failToPass.length > 0 ? "proven" : "preserved");
}

export async function judge(evidence: Evidence): Promise<Proof> {
  const { base, green, flaky, unproven } = evidence;
  const reversed = reversals(evidence);
  const steady = (tests: TestResult[]): TestResult[] => tests.filter(({ id }) => !flaky.has(id));
  const failToPass = steady(reversed.red).map(({ id }) => id);
  const trouble = troubles(evidence);
  const isCutShort = trouble.some(({ code }) => code === "untrusted-run");
  // Without the base's results, a failure cannot be laid at the change's door.
  const ranBefore = new Set(base.tests.flatMap(({ id, file }) => [id, file]));
  const faults = (isBroken(base) ? [] : failures(evidence, steady(reversed.green))).map((fault) => {
    const name = fault.test ?? fault.file;
    return (name && !ranBefore.has(name) && couldNotRun(fault, evidence.edits)) || fault;
  });
  const hasFailure = faults.some(({ code, level }) => level === "failed" && code !== "step-failed");
  const bent = hasHung(base) ? [] : await bentExpectations(evidence, reversed.old, hasFailure);
  const { onlyRenames, onlyRemoves } = evidence.change.renames;
  // What shows a removal is the old tests, which no longer pass.
  const isRemoval = onlyRemoves && bent.length > 0 && reversed.old.length + evidence.old.unloaded.length > 0;
  const owesRed = unproven.length > 0 && !onlyRenames && !isRemoval;
  const findings = [
    ...faults,
    ...trouble,
    ...(owesRed && failToPass.length === 0 && !isCutShort && !hasFailure ? [noRed(evidence)] : []),
    ...hollowTests(evidence),
    ...bent,
    ...evidence.harnessChanges,
    ...evidence.suspicions,
    ...flaky.values(),
  ];
  const blamed = new Set(reversed.green.map(({ id }) => id));
  const brokenBefore = new Set(base.unloaded.map(({ file }) => file));
  return {
    verdict: verdictOf(findings, failToPass),
    failToPass,
    alreadyFailing: [
      ...[...idsWith(green, "failed")].filter((id) => !blamed.has(id)),
      ...green.unloaded.map(({ file }) => file).filter((file) => brokenBefore.has(file)),
      ...green.failedSteps.filter((step) => base.failedSteps.includes(step)),
    ],
    passed: idsWith(green, "passed").size,
    findings,
    ...(green.evidence && { evidence: green.evidence }),
  };
}
