import { posix } from "node:path";
import { changedStatements } from "../proof/coverage.ts";
import { readSource } from "../proof/source.ts";
import { languageOf } from "../syntax/languages/index.ts";
import { hasTestName } from "../testing/sides.ts";
import type { Executed } from "../testing/testbed.ts";
import { count, some } from "../text/wording.ts";
import { readFiles } from "../workspace/git/blobs.ts";
import type { Change, Repository } from "../workspace/git/repository.ts";
import { type Checked, notRun, ran } from "./result.ts";

const STARTS_A_PROCESS =
  /\b(child_process|execa|subprocess|multiprocessing|os\/exec|playwright|puppeteer|selenium|worker_threads)\b/;

/** By file, the changed lines that a test could run. */
export async function linesToCover(repository: Repository, source: Change[]): Promise<Map<string, number[]>> {
  const { edits } = await readSource(repository, source);
  const lines = edits.map((edit) => [edit.path, changedStatements(edit)] as const);
  return new Map(lines.filter(([, numbers]) => numbers.length > 0));
}

/**
 * The files, of those that were not seen to run, that may have run where no runner looks: in a browser or, if any test
 * starts a process, in that.
 */
export async function outOfSight(
  repository: Repository,
  tree: string,
  unseen: string[],
  isTest: (path: string) => boolean,
): Promise<string[]> {
  if (unseen.length === 0) return [];
  const isWanted = (path: string): boolean => unseen.includes(path) || (isTest(path) && languageOf(path) !== undefined);
  const texts = await readFiles(repository, await repository.files(tree), isWanted);
  if ([...texts].some(([path, text]) => isTest(path) && STARTS_A_PROCESS.test(text))) return unseen;
  return unseen.filter((path) => languageOf(path)?.runsInBrowser?.(path, `${texts.get(path)}`));
}

/** Whether one of these test files starts a process, itself or through a helper that it names. */
export async function startsProcess(
  repository: Repository,
  tree: string,
  tests: string[],
  isTest: (path: string) => boolean,
): Promise<boolean> {
  const isHelper = (path: string): boolean => isTest(path) && !hasTestName(path) && languageOf(path) !== undefined;
  const isWanted = (path: string): boolean => tests.includes(path) || isHelper(path);
  const texts = await readFiles(repository, await repository.files(tree), isWanted);
  const isUsed = (path: string): boolean =>
    tests.some((test) => test === path || texts.get(test)?.includes(posix.parse(path).name));
  return [...texts].some(([path, text]) => STARTS_A_PROCESS.test(text) && isUsed(path));
}

export function checkCoverage(
  wanted: Map<string, number[]>,
  executed: Executed | undefined,
  limit: number,
  hidden: string[] = [],
): Checked {
  if (wanted.size === 0) return notRun("coverage", "No statement that owes a test was changed.");
  // Runners say nothing of a file that no test loads. One of a kind that they did measure is therefore untested.
  const kinds = new Set([...(executed?.keys() ?? [])].map(posix.extname));
  const isMeasured = (path: string): boolean => kinds.has(posix.extname(path)) && !hidden.includes(path);
  const files = [...wanted]
    .filter(([path]) => isMeasured(path))
    .map(([path, lines]) => ({ path, lines, missed: lines.filter((line) => !executed?.get(path)?.has(line)) }));
  const unmeasured = [...wanted.keys()].filter((path) => !isMeasured(path));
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
    places: gaps.map(({ path, missed }) => ({
      file: path,
      line: missed[0] ?? 1,
      message: `Changed lines that no test runs: ${some(missed, 40)}.`,
    })),
  };
  const summary = unmeasured.length > 0 ? `${measured} Not measured: ${some(unmeasured)}.` : measured;
  return ran("coverage", summary, covered * 100 < limit * changed ? [fault] : [], { value, limit });
}
