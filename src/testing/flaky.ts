import type { ProofFinding } from "../domain/outputs/proof.ts";
import { type Failure, failures, OUTSIDE_TESTS } from "./report.ts";
import { hasHung } from "./suite.ts";
import type { Testbed, TestResult, TestRun } from "./testbed.ts";

/** The runs of each side that show a test to be broken, and those after which a single failure is put down to chance. */
const [FEW, MANY] = [4, 10];
/** A suite that takes longer is repeated whole only for what its failing files alone do not settle. */
const QUICK_SECONDS = 15;
const PATIENCE_SECONDS = 300;

type Named = Pick<Failure, "id" | "file">;
type Outcome = "passed" | "failed";
type Tally = Record<Outcome, number>;

/** How often one test has passed and failed, with the change and without it. */
interface Suspect extends Failure {
  head: Tally;
  base: Tally;
}

interface Side {
  testbed: Pick<Testbed, "runTests">;
  tree: string;
  /** What its first run covered, if not the whole suite. */
  files?: string[];
  /** The runs made so far. The first is the one that is judged. */
  runs: TestRun[];
}

export interface Settled {
  /** The head's run, in which the flaky tests pass and the other suspects fail. */
  run: TestRun;
  /** A note for each flaky test. */
  flaky: ProofFinding[];
  /** The suspects that also failed without the change. */
  failedOnBase: Failure[];
}

const isOfFile = ({ id, file }: Named): boolean => id === file || id.endsWith(OUTSIDE_TESTS);

export function outcomeIn(run: TestRun, failure: Named): Outcome | undefined {
  if (failures(run).some(({ id }) => id === failure.id)) return "failed";
  const isIt = ({ id, file, status }: TestResult): boolean =>
    isOfFile(failure) ? file === failure.file : id === failure.id && status === "passed";
  return run.tests.some(isIt) ? "passed" : undefined;
}

const total = ({ passed, failed }: Tally): number => passed + failed;

function tallyOf(runs: TestRun[], failure: Failure): Tally {
  const times = (outcome: Outcome): number => runs.filter((run) => outcomeIn(run, failure) === outcome).length;
  return { passed: times("passed"), failed: times("failed") };
}

/** It is old, it can pass with the change, and nothing shows that it fails more for the change. */
function isFlaky({ head, base }: Suspect): boolean {
  return head.passed > 0 && (base.failed > 0 || (base.passed > 0 && head.failed === 1));
}

/** How many runs of each side would decide the matter. A test that the base does not have needs none. */
function runsOwed({ head, base }: Suspect, isLate: boolean): Record<"head" | "base", number> {
  const [many, isSteady] = [isLate ? FEW : MANY, base.failed === 0];
  if (total(base) === 0) return { head: 0, base: 0 };
  if (head.passed === 0) return isSteady ? { head: FEW, base: FEW } : { head: many, base: 0 };
  if (!isSteady) return { head: 0, base: 0 };
  if (head.failed > 1) return { head: 0, base: 2 * many };
  return isLate ? { head: 0, base: 0 } : { head: many, base: many };
}

/** Runs the sides in turn, for as long as any suspect is undecided. `only` narrows them to some files. */
async function repeat(
  suspects: Failure[],
  sides: Record<"head" | "base", Side>,
  only?: string[],
): Promise<{ suspects: Suspect[]; repeats: TestRun[] }> {
  const runs = { head: [...sides.head.runs], base: [...sides.base.runs] };
  const tallied = (): Suspect[] =>
    suspects.map((failure) => ({ ...failure, head: tallyOf(runs.head, failure), base: tallyOf(runs.base, failure) }));
  let seconds = 0;
  const isOwed = (name: "head" | "base"): boolean =>
    runs[name].length === 0 ||
    (!runs[name].some(hasHung) &&
      tallied().some((suspect) => runs[name].length < runsOwed(suspect, seconds > PATIENCE_SECONDS)[name]));
  while (isOwed("base") || isOwed("head"))
    for (const name of ["base", "head"] as const) {
      if (!isOwed(name)) continue;
      const { testbed, tree, files } = sides[name];
      const run = await testbed.runTests(tree, only ?? files, runs[name].length + 2);
      runs[name].push(run);
      seconds += run.seconds;
    }
  return { suspects: tallied(), repeats: runs.head.slice(sides.head.runs.length) };
}

function record({ head, base }: Suspect): string {
  return `It failed in ${head.failed} of ${total(head)} runs with the change, and ${base.failed} of ${total(base)} runs without it.`;
}

function amended(run: TestRun, suspects: Suspect[], repeats: TestRun[]): TestRun {
  const tests = new Map(run.tests.map((test) => [test.id, test]));
  const flaky = new Set(suspects.filter(isFlaky).map(({ id }) => id));
  // A crash hides the tests after it, which must still be judged.
  for (const test of flaky.size > 0 ? repeats.flatMap((again) => again.tests) : [])
    if (!tests.has(test.id) && !isOfFile(test)) tests.set(test.id, test);
  for (const suspect of suspects) {
    const { id, file, head, base } = suspect;
    const message = head.passed + base.failed > 0 ? `${record(suspect)}\n${suspect.message}` : suspect.message;
    if (flaky.has(id) && isOfFile(suspect)) tests.delete(id);
    else if (flaky.has(id)) tests.set(id, { id, file, status: "passed" });
    else if (total(base) > 0 && !run.unloaded.some((entry) => entry.file === id))
      tests.set(id, { ...tests.get(id), id, file, status: "failed", message });
  }
  return { ...run, tests: [...tests.values()], unloaded: run.unloaded.filter(({ file }) => !flaky.has(file)) };
}

/** Repeats failures of old tests on both sides, to tell what the change did from what chance did. */
export async function settle(
  failed: Failure[],
  head: Side & { runs: [TestRun, ...TestRun[]] },
  base: Side,
): Promise<Settled> {
  const [run] = head.runs;
  if (failed.length === 0 || run.trouble) return { run, flaky: [], failedOnBase: [] };
  const files = [...new Set(failed.map(({ file }) => file))];
  const alone = run.seconds > QUICK_SECONDS ? (await repeat(failed, { head, base }, files)).suspects : [];
  // To pass alone clears no test, since another file may be what breaks it.
  const guilty = alone.filter((suspect) => !isFlaky(suspect) && suspect.base.failed === 0);
  const open = failed.filter(({ id }) => !guilty.some((suspect) => suspect.id === id));
  const whole = open.length > 0 ? await repeat(open, { head, base }) : { suspects: [], repeats: [] };
  const suspects = [...guilty, ...whole.suspects];
  return {
    run: amended(run, suspects, whole.repeats),
    flaky: suspects.filter(isFlaky).map((suspect) => flakyNote(suspect, record(suspect))),
    failedOnBase: suspects.filter((suspect) => suspect.base.failed > 0),
  };
}

export function flakyNote({ id, file }: Named, evidence: string): ProofFinding {
  const message = `${id} is flaky, so it proves nothing. ${evidence}`;
  return { code: "flaky", level: "note", message, fix: "Make the test deterministic.", file, test: id };
}
