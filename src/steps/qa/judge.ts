import type { Bug } from "../../domain/outputs/finding.ts";
import type { Evidence } from "../../domain/outputs/outputs.ts";
import type { Criterion } from "../../domain/outputs/plan.ts";
import type { QualityResult } from "../../domain/outputs/quality.ts";
import { citationFaults, type LineCounts, locationsIn } from "../../expert/judging/citations.ts";
import { testEvidenceFaults } from "../../expert/judging/evidence.ts";
import { type Judgement, passUnless, sendBack } from "../../expert/step.ts";
import { type CheckResult, passedIds } from "../../expert/testbed.ts";
import { type State, staysWithoutTests } from "../../pipeline/state.ts";
import { qualityTally } from "../../report/sections/quality.ts";
import { failures } from "../../testing/report.ts";
import type { TestRun } from "../../testing/testbed.ts";
import { cutAtLine, gist } from "../../text/shorten.ts";
import { count } from "../../text/wording.ts";

const SHOWN_FAILURES = 20;

/** One fresh run of the whole suite and of the criteria's commands. */
export interface SuiteRun {
  suite: TestRun;
  checks: CheckResult[];
  alreadyFailing: string[];
  hasNoTests?: boolean;
  /** Tests that failed with QA's added, and then without them too. */
  unsteady?: string[];
}

/** What a person has accepted of every run of the suite. */
export function excusedIn(state: State): Pick<SuiteRun, "alreadyFailing" | "hasNoTests"> {
  return { alreadyFailing: state.scan?.baseline.failing ?? [], hasNoTests: staysWithoutTests(state) };
}

/** What a run of the suite found wrong, leaving out the failures in `exceptFiles`. */
export function suiteFaults(
  { suite, checks, alreadyFailing, hasNoTests }: SuiteRun,
  exceptFiles: string[] = [],
): string[] {
  const isBroken = suite.trouble && !(hasNoTests && suite.cause === "no-tests");
  const known = new Set(alreadyFailing);
  const failed = failures(suite).filter(({ id, file }) => !known.has(id) && !exceptFiles.includes(file));
  return [
    ...(isBroken ? [`The test suite did not run properly: ${suite.trouble}\n${suite.output.slice(-2_000)}`] : []),
    ...suite.failedSteps
      .filter((step) => !known.has(step))
      .map((step) => `${step}, a part of the test script, fails.\n${suite.output.slice(0, 3_000)}`),
    ...failed
      .slice(0, SHOWN_FAILURES)
      .map(({ id, message }) => `${id} fails in the whole suite.\n${gist(message, 800)}`),
    ...checks
      .filter(({ passed }) => !passed)
      .map(({ name, command, output }) => `The command for ${name} fails: ${command}\n${output}`),
  ];
}

export interface Report {
  criteria: Criterion[];
  evidence: Evidence[];
  bugs: Bug[];
  violations: string[];
  files: { path: string; content: string }[];
  lines: LineCounts;
  /** The developer's concerns about correctness or scope, and QA's word on each by its number. */
  doubts: string[];
  settled: { doubt: number; justified: boolean; why: string }[];
  /** By criterion: the files in which an inspection may point. What was missing cannot be shown in an untouched one. */
  mustCite: Map<string, Set<string>>;
}

export const madeFlaky = (unsteady: string[]): Judgement => sendBack("BUG", "The change makes a test flaky", unsteady);

/** Gate 5, on the results of the suite at the head with QA's tests added. The head passed the same run without them. */
export function judgeVerification(
  report: Report,
  suiteRun: SuiteRun,
  quality: { results: QualityResult[]; faults: string[] } = { results: [], faults: [] },
): Judgement {
  const { criteria, evidence, bugs, files, doubts, settled } = report;
  const justified = settled.filter((word) => word.justified && doubts[word.doubt - 1]);
  const violations = [
    ...report.violations.map((violation) => `Against the task's intent or non-goals: ${violation}`),
    ...justified.map(({ doubt, why }) => `Your doubt was justified (${doubts[doubt - 1]}): ${why}`),
  ];
  if (suiteRun.unsteady?.length) return madeFlaky(suiteRun.unsteady);
  const blocking = bugs.filter(isBlocking);
  const failing = new Map(failures(suiteRun.suite).map((failure) => [failure.id, failure]));
  const unshown = blocking.filter(({ test }) => !failing.has(test ?? ""));
  if (unshown.length > 0) {
    const reasons = unshown.map(
      ({ title }) => `The bug "${title}" needs the id of a test that fails in the whole suite.`,
    );
    return sendBack("RETRY", "A reported bug has no failing test", reasons);
  }
  if (blocking.length + violations.length > 0) {
    const shown = new Set(blocking.map(({ test }) => failing.get(`${test}`)?.file));
    const tests = files
      .filter(({ path }) => shown.has(path))
      .map(({ path, content }) => `\nQA's tests (${path}, not in your checkout):\n${cutAtLine(content, 6_000)}`);
    // People are shown the first line of each reason, so the tests ride on the last bug.
    const reasons = blocking.map((bug, index) => {
      const printed = gist(failing.get(`${bug.test}`)?.message ?? "", 800);
      return `${describeBug(bug)}\nThe test printed: ${printed}${index === blocking.length - 1 ? tests.join("") : ""}`;
    });
    return sendBack("BUG", `QA found ${count(reasons.length + violations.length, "fault")}`, [
      ...reasons,
      ...violations,
    ]);
  }

  const inspected = criteria.filter(({ check }) => check === "inspection");
  const locations = inspected.map(({ id }) => ({
    id,
    location: evidence.find((item) => item.criterion === id && item.location)?.location,
  }));
  const faults = [
    ...[...suiteFaults(suiteRun), ...quality.faults].map(
      (fault) => `With your tests added: ${fault}\nMend your tests, or report a P0 or P1 bug.`,
    ),
    ...testEvidenceFaults(criteria, evidence, passedIds(suiteRun.suite)),
    ...locations.filter(({ location }) => !location).map(({ id }) => `${id} needs the location where it holds.`),
    ...locations
      .filter(({ id, location }) => location && report.mustCite.get(id)?.has(location.file) === false)
      .map(({ id }) => `${id} must point at a file that the change touches.`),
    ...doubts.flatMap((_, index) =>
      settled.some(({ doubt }) => doubt === index + 1) ? [] : `Doubt ${index + 1} is not settled.`,
    ),
    ...citationFaults(locationsIn(locations), report.lines),
  ];
  const met = `${count(criteria.length, "criterion", "criteria")} met`;
  return passUnless(
    faults,
    [met, `${count(passedIds(suiteRun.suite).size, "test")} passing`, qualityTally(quality.results)]
      .filter(Boolean)
      .join("; "),
    "QA's evidence does not hold",
  );
}

/** By criterion, where its evidence must lie, unless its requirement was met before. A task may put a file back as the base has it. */
export function filesToCite(
  criteria: { id: string; requirement: string }[],
  requirements: { id: string; status: string }[],
  inChange: string[],
  work: { files: string[] }[],
): Map<string, Set<string>> {
  const touched = new Set([...inChange, ...work.flatMap(({ files }) => files)]);
  const present = requirements.filter(({ status }) => status === "present").map(({ id }) => id);
  return new Map(criteria.filter(({ requirement }) => !present.includes(requirement)).map(({ id }) => [id, touched]));
}

/** Bugs that sent the work back, and whose tests neither pass now nor are reported again. */
export function withdrawnBugs(
  earlier: { bugs: Bug[]; withdrawn: string[] } | undefined,
  bugs: Bug[],
  { suite }: SuiteRun,
): string[] {
  const accounted = new Set([...passedIds(suite), ...bugs.map(({ test }) => test)]);
  const gone = earlier?.bugs.filter((bug) => isBlocking(bug) && !accounted.has(bug.test)) ?? [];
  return [
    ...(earlier?.withdrawn ?? []),
    ...gone.map(({ priority, title, expected }) => `${priority} ${title}. Expected: ${expected}`),
  ];
}

function isBlocking({ priority }: Bug): boolean {
  return priority === "P0" || priority === "P1";
}

function describeBug({ priority, title, steps, expected, actual }: Bug): string {
  return `${priority} ${title}\nSteps: ${steps}\nExpected: ${expected}\nActual: ${actual}`;
}
