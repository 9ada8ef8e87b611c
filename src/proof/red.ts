import { NO_TESTS, OUTSIDE_TESTS } from "../testing/report.ts";
import type { Testbed, TestResult, TestRun } from "../testing/testbed.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { filesOn, idsWith, NOT_RUN, readTestChange, runFiles } from "./change.ts";

/** Runs the tests that `head` adds or edits, on `head` as it stands. `failing` did not already fail on `base`. */
export async function redRun(
  testbed: Testbed,
  repository: Repository,
  o: { base: string; head: string },
): Promise<{ run: TestRun; failing: TestResult[] }> {
  const change = await readTestChange(testbed, repository, o);
  const [files, shared] = [filesOn(change, "after"), change.shared];
  if (!shared && files.length === 0) return { run: { ...NOT_RUN, ...NO_TESTS }, failing: [] };
  const run = await testbed.runTests(o.head, shared ? undefined : files);
  const failed = run.tests.filter((test) => test.status === "failed" && !test.snapshot);
  const existing = await repository.files(o.base);
  const present = await repository.files(o.head);
  // A result that names no file of the tree may have been there before too.
  const older = failed.map(({ file }) => file).filter((file) => existing.has(file) || !present.has(file));
  const already = idsWith(await runFiles(testbed, o.base, older), "failed");
  return { run, failing: failed.filter(({ id }) => !already.has(id) && !id.endsWith(OUTSIDE_TESTS)) };
}
