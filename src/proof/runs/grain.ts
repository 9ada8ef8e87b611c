import { isExitCode, WHOLE_COMMAND } from "../../testing/report.ts";
import type { TestResult, TestRun } from "../../testing/testbed.ts";

/**
 * A program that reports its tests gives only an exit code when it dies before the first. Beside a run in which it did
 * report, that is a load error: of its file or, for a whole command, of all the `files` that gave no result.
 */
export function inGrainOf(other: TestRun, run: TestRun, files = other.tests.map(({ file }) => file)): TestRun {
  const known = new Set(other.tests.map(({ id }) => id));
  const reported = new Set(other.tests.map(({ file }) => file));
  const ran = new Set(run.tests.map(({ file }) => file));
  const lostWith = (test: TestResult): string[] => {
    if (test.status !== "failed" || !isExitCode(test) || known.has(test.id)) return [];
    const silent = test.file.endsWith(WHOLE_COMMAND) ? files.filter((file) => !ran.has(file)) : [];
    return [...new Set([test.file, ...silent])].filter((file) => reported.has(file));
  };
  const unloaded = run.tests.flatMap((test) => lostWith(test).map((file) => ({ file, message: test.message ?? "" })));
  if (unloaded.length === 0) return run;
  const tests = run.tests.filter((test) => lostWith(test).length === 0);
  return { ...run, tests, unloaded: [...run.unloaded, ...unloaded] };
}
