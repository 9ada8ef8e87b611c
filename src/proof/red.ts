import { NO_TESTS, OUTSIDE_TESTS } from "../testing/report.ts";
import { hasHung } from "../testing/suite.ts";
import type { Testbed, TestResult, TestRun } from "../testing/testbed.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { filesOn, idsWith, NOT_RUN, readTestChange, runFiles } from "./change.ts";

/** A run that takes longer is held against the time that the same files took before. */
const USUAL_SECONDS = 60;

/** Far more than a run like this one needs. */
export const endless = (...runs: TestRun[]): number =>
  Math.ceil(5 + 3 * Math.max(...runs.map(({ seconds }) => seconds)));

/** Runs the tests that `head` adds or edits, on `head` as it stands. `failing` did not already fail on `base`, nor did they hang there. */
export async function redRun(
  testbed: Testbed,
  repository: Repository,
  o: { base: string; head: string },
): Promise<{ run: TestRun; failing: TestResult[]; hangs?: boolean }> {
  const change = await readTestChange(testbed, repository, o);
  const [files, shared] = [filesOn(change, "after"), change.shared];
  if (!shared && files.length === 0) return { run: { ...NOT_RUN, ...NO_TESTS }, failing: [] };
  const wanted = shared ? undefined : files;
  let run = await testbed.runTests(o.head, wanted, 1, shared, USUAL_SECONDS);
  if (hasHung(run)) {
    const old = filesOn(change, "before");
    const before = await testbed.runTests(o.base, shared || old.length === 0 ? undefined : old);
    if (endless(before) > USUAL_SECONDS) run = await testbed.runTests(o.head, wanted, 0, shared, endless(before));
    if (hasHung(run)) return { run, failing: [], hangs: !hasHung(before) };
  }
  const failed = run.tests.filter((test) => test.status === "failed" && !test.snapshot);
  const existing = await repository.files(o.base);
  const present = await repository.files(o.head);
  // A result that names no file of the tree may have been there before too.
  const older = failed.map(({ file }) => file).filter((file) => existing.has(file) || !present.has(file));
  const already = idsWith(await runFiles(testbed, o.base, older), "failed");
  return { run, failing: failed.filter(({ id }) => !already.has(id) && !id.endsWith(OUTSIDE_TESTS)) };
}
