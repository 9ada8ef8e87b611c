import { posix } from "node:path";
import { changedStatements } from "../proof/coverage.ts";
import type { Executed } from "../proof/lab.ts";
import { readSource } from "../proof/source.ts";
import { count } from "../report/summary.ts";
import type { Change, Repository } from "../workspace/repository.ts";
import { type Checked, notRun, ran, some } from "./result.ts";

/** By file, the changed lines that a test could run. */
export async function linesToCover(repository: Repository, source: Change[]): Promise<Map<string, number[]>> {
  const { edits } = await readSource(repository, source);
  const lines = edits.map((edit) => [edit.path, changedStatements(edit)] as const);
  return new Map(lines.filter(([, numbers]) => numbers.length > 0));
}

export function checkCoverage(wanted: Map<string, number[]>, executed: Executed | undefined, limit: number): Checked {
  if (wanted.size === 0) return notRun("coverage", "No statement inside a function was changed.");
  // Runners say nothing of a file that no test loads. One of a kind that they did measure is therefore untested.
  const kinds = new Set([...(executed?.keys() ?? [])].map(posix.extname));
  const files = [...wanted]
    .filter(([path]) => kinds.has(posix.extname(path)))
    .map(([path, lines]) => ({ path, lines, missed: lines.filter((line) => !executed?.get(path)?.has(line)) }));
  const unmeasured = [...wanted.keys()].filter((path) => !kinds.has(posix.extname(path)));
  if (files.length === 0) return notRun("coverage", `The test runner measured none of ${some(unmeasured)}.`);

  const changed = files.reduce((sum, { lines }) => sum + lines.length, 0);
  const covered = changed - files.reduce((sum, { missed }) => sum + missed.length, 0);
  // Rounded down, so that a figure under the limit never reads as the limit.
  const value = Math.floor((covered * 1000) / changed) / 10;
  const measured = `The tests run ${covered} of ${count(changed, "changed line")}: ${value}%, and ${limit}% is needed.`;
  const gaps = files.filter(({ missed }) => missed.length > 0);
  const places = gaps.slice(0, 30).map(({ path, missed }) => `${path}: ${some(missed, 40)}`);
  const fault = {
    text: [measured, "Add tests that reach these lines, or remove what nothing needs:", ...places].join("\n"),
    identity: ["coverage"],
    files: gaps.map(({ path }) => path),
  };
  const summary = unmeasured.length > 0 ? `${measured} Not measured: ${some(unmeasured)}.` : measured;
  return ran("coverage", summary, covered * 100 < limit * changed ? [fault] : [], { value, limit });
}
