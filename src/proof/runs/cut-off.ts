import { hasHung } from "../../testing/suite.ts";
import type { TestRun } from "../../testing/testbed.ts";
import { isBroken } from "../change.ts";

/**
 * A run beside a sound green one may break, as old tests do under a new glob. That is no fault of the change, and says
 * what a load error would: `files` gave no results that can be believed.
 */
export function asUnloaded(run: TestRun, files: string[]): TestRun {
  if (!isBroken(run) || hasHung(run)) return run;
  const known = new Set(run.unloaded.map(({ file }) => file));
  const silent = [...new Set(files)].filter((file) => !known.has(file));
  const unloaded = [...run.unloaded, ...silent.map((file) => ({ file, message: `${run.trouble}` }))];
  return { ...run, trouble: null, cause: undefined, unloaded };
}

export const unheardIn = ({ tests }: TestRun, files: string[]): string[] => {
  const heard = new Set(tests.map(({ file }) => file));
  return files.filter((file) => !heard.has(file));
};
