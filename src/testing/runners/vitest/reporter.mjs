import { appendFileSync, writeFileSync } from "node:fs";

const describe = (errors) =>
  errors
    .map((error) => error.stack || error.message)
    .join("\n")
    .slice(0, 4000);
const ran = (task) => task.tasks?.some(ran) ?? ["pass", "fail"].includes(task.result?.state);

function collect(suite, names, entry, blocked) {
  const errors = suite.result?.errors ?? [];
  if (errors.length > 0) entry.errors.push(describe(errors));
  // The tests behind a failed beforeAll are marked as skipped.
  const cause = blocked ?? (errors.length > 0 && !ran(suite) ? describe(errors) : undefined);
  for (const task of suite.tasks) {
    const own = [...names, task.name];
    if (task.tasks) collect(task, own, entry, cause);
    else if (task.result?.state === "fail") {
      const failures = task.result.errors ?? [];
      const snapshot = failures.every((error) => /^Snapshot .*mismatched|^Obsolete snapshots/s.test(error.message));
      entry.tests.push({ names: own, status: "failed", message: describe(failures), snapshot });
    } else if (cause && task.mode !== "todo") entry.tests.push({ names: own, status: "failed", message: cause });
    else entry.tests.push({ names: own, status: task.result?.state === "pass" ? "passed" : "skipped" });
  }
}

const pulse = () => appendFileSync(`${process.env.DG_RUN_FOLDER}/pulse`, ".");

export default class Reporter {
  onInit = pulse;
  onTaskUpdate = pulse;
  onTestCaseResult = pulse;

  // Vitest 3 and later.
  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map((module) => module.task),
      errors,
    );
  }

  onFinished(files = [], errors = []) {
    const entries = files.map((file) => {
      const stray = errors.filter((error) => error.VITEST_TEST_PATH === file.filepath);
      const entry = { file: file.filepath, tests: [], errors: stray.map((error) => describe([error])) };
      collect(file, [], entry);
      return entry;
    });
    writeFileSync(process.env.DG_REPORT, JSON.stringify(entries));
  }
}
