import { posix } from "node:path";
import type { SuiteStep } from "./recipe/steps.ts";
import { quote, unquote } from "./script.ts";
import type { TestRun } from "./testbed.ts";
import { isUnder } from "./view.ts";

// A script such as `tape a.js b.js` runs no file that it does not name.

/** The step with `file` in the place of the test files that it names, if one of those is of its kind. */
function stepFor(file: string, step: SuiteStep, testFiles: string[]): SuiteStep | undefined {
  const { call, dir } = step;
  if (!call || !isUnder(file, dir)) return undefined;
  const [own, known] = [posix.relative(dir, file), testFiles.map((path) => posix.relative(dir, path))];
  const isAlike = (path: string): boolean => posix.extname(path) === posix.extname(file);
  if (call.runner.split?.(call.words, known)?.some(isAlike))
    return { ...step, call: { ...call, runner: { ...call.runner, split: () => [own] } } };
  const isNamed = (word: string): boolean => known.includes(posix.normalize(unquote(word)));
  const first = call.words.findIndex((word) => isNamed(word) && isAlike(unquote(word)));
  const words = call.words.flatMap((word, at) => (at === first ? quote(own) : isNamed(word) ? [] : word));
  return first < 0 ? undefined : { ...step, call: { ...call, words } };
}

export function stepsFor(unlisted: string[], suite: SuiteStep[], testFiles: string[]): SuiteStep[] {
  return unlisted.flatMap((file) => suite.flatMap((step) => stepFor(file, step, testFiles) ?? []).slice(0, 1));
}

/** `run` with the results of the unlisted files. Those alone cover too little, so a step that fails with them says nothing. */
export function withUnlisted(run: TestRun, own: TestRun): TestRun {
  const { trouble, cause } = run.trouble && run.cause !== "no-tests" ? run : own.cause === "no-tests" ? run : own;
  return {
    ...run,
    trouble,
    cause,
    tests: [...run.tests, ...own.tests.map((test) => ({ ...test, isUnlisted: true }))],
    unloaded: [...run.unloaded, ...own.unloaded],
    output: `${run.output}${own.output}`,
  };
}
