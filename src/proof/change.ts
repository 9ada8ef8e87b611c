import type { Change, Repository } from "../workspace/repository.ts";
import { readTestFile, type TestFile } from "./bodies.ts";
import type { Lab, TestRun } from "./lab.ts";
import { hasTestName } from "./project.ts";

export const NOT_RUN: TestRun = { tests: [], unloaded: [], trouble: null, failedSteps: [], output: "" };

/** What a change does on the tests' side. */
export interface TestChange {
  changes: Change[];
  /** The changed test files as each tree has them, by path. */
  before: Map<string, TestFile>;
  after: Map<string, TestFile>;
  /** A helper, fixture or snapshot changed, which any test may use. */
  shared: boolean;
}

export async function readTestChange(
  lab: Lab,
  repository: Repository,
  { base, head }: { base: string; head: string },
): Promise<TestChange> {
  const changes = (await repository.changes(base, head)).filter(({ path }) => lab.sideOf(path) === "tests");
  const change: TestChange = { changes, before: new Map(), after: new Map(), shared: false };
  for (const { path } of changes) {
    let isTest = hasTestName(path);
    for (const [tree, files] of [[base, change.before] as const, [head, change.after] as const]) {
      const text = /\.[cm]?[jt]sx?$/.test(path) ? await repository.read(tree, path) : null;
      if (text === null) continue;
      const file = readTestFile(path, text);
      files.set(path, file);
      isTest ||= file.standsAlone;
    }
    change.shared ||= !isTest;
  }
  return change;
}

/** Like `lab.runTests`, but an empty list of files runs nothing. */
export async function runFiles(lab: Lab, tree: string, files: Iterable<string>, attempt?: number): Promise<TestRun> {
  const list = [...new Set(files)];
  return list.length === 0 ? NOT_RUN : lab.runTests(tree, list, attempt);
}

export function filesOf(run: TestRun): string[] {
  return [...run.tests, ...run.unloaded].map(({ file }) => file);
}

export function idsWith(run: TestRun, status: "passed" | "failed"): Set<string> {
  return new Set(run.tests.filter((test) => test.status === status).map(({ id }) => id));
}
