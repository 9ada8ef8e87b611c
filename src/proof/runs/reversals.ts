import type { TestResult, TestRun } from "../../testing/testbed.ts";
import { idsWith, type TestChange } from "../change.ts";
import { bodyFor } from "../expectations/bodies.ts";
import { novelty } from "../expectations/lost.ts";
import { following } from "../expectations/old-run.ts";

export interface Runs {
  change: TestChange;
  base: TestRun;
  green: TestRun;
  red: TestRun;
  old: TestRun;
  /** Only tests changed, so the base run is the old run too. */
  oldIsKnown?: boolean;
  /** The red run never ended, so its files count as not loading. */
  redHung?: boolean;
}

type Reversals = Record<"green" | "red" | "old", TestResult[]>;

/** Further runs of new tests that fail, and of red ones. `control` has the red tests on the head. */
export type Repeats = Record<"green" | "red" | "control", TestRun[]>;

/** The results that would decide the verdict, if they hold when run again. */
export function reversals({ change, base, green, red, old }: Runs): Reversals {
  const [passedBefore, failedBefore] = [idsWith(base, "passed"), idsWith(base, "failed")];
  const unloadedBefore = new Set(base.unloaded.map(({ file }) => file));
  const isNew = novelty(change, base);
  // The red run has the last word on a test that both ran.
  const onOldSource = new Map([...base.tests, ...red.tests].map((test) => [test.id, test]));
  const unloaded = new Set(red.unloaded.map(({ file }) => file));
  // A program of tests keeps its name when it gains one. Where tests are told apart, only the new ones count.
  const toldApart = new Set(
    green.tests
      .filter((test) => unloaded.has(test.file) && (isNew(test) || bodyFor(change.after, test)))
      .map(({ file }) => file),
  );
  const hasGrown = ({ broad, file }: TestResult): boolean =>
    broad === true && change.files.has(file) && !toldApart.has(file);
  const onlyFollows = following(change);
  const wasRed = (test: TestResult): boolean => {
    if (unloaded.has(test.file))
      return (
        ((isNew(test) && (failedBefore.has(test.id) || !onlyFollows(test))) ||
          hasGrown(test) ||
          unloadedBefore.has(test.file)) &&
        !bodyFor(change.after, test)?.onlySnapshots
      );
    const earlier = onOldSource.get(test.id);
    return earlier
      ? earlier.status === "failed" &&
          !earlier.snapshot &&
          (failedBefore.has(test.id) || unloadedBefore.has(test.file) || !onlyFollows(test, earlier))
      : unloadedBefore.has(test.file) && !change.files.has(test.file) && !change.shared;
  };
  const known = new Set(base.tests.map(({ id }) => id));
  const present = new Set(green.tests.map(({ id }) => id));
  const renamed = new Set(
    base.tests
      .filter(({ id }) => failedBefore.has(id) && !present.has(id))
      .flatMap((test) => bodyFor(change.before, test)?.signature ?? []),
  );
  const wasBroken = (test: TestResult): boolean =>
    failedBefore.has(test.id) ||
    (unloadedBefore.has(test.file) && !isNew(test)) ||
    (!known.has(test.id) && renamed.has(bodyFor(change.after, test)?.signature ?? ""));
  return {
    green: green.tests.filter((test) => test.status === "failed" && !wasBroken(test)),
    red: green.tests.filter((test) => test.status === "passed" && wasRed(test)),
    old: old.tests.filter((test) => test.status === "failed" && passedBefore.has(test.id)),
  };
}

/** The tests that both passed and failed on the same code. */
export function flakyTests(reversed: Omit<Reversals, "old">, repeats: Repeats): TestResult[] {
  const seen = (tests: TestResult[], runs: TestRun[], status: "passed" | "failed"): TestResult[] => {
    const ids = new Set(runs.flatMap((run) => [...idsWith(run, status)]));
    return tests.filter(({ id }) => ids.has(id));
  };
  return [
    ...seen(reversed.green, repeats.green, "passed"),
    ...seen(reversed.red, repeats.red, "passed"),
    ...seen(reversed.red, repeats.control, "failed"),
  ];
}
