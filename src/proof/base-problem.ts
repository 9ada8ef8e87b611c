import type { Problem } from "../domain/errors/problem.ts";
import type { Recipe } from "../domain/outputs/recipe.ts";
import { kindOf, type Sliver } from "../testing/recipe/sliver.ts";
import { failures } from "../testing/report.ts";
import type { TestRun } from "../testing/testbed.ts";
import { isUnder } from "../testing/view.ts";
import { idsWith, isBroken } from "./change.ts";

// When a base that cannot be trusted is an error of set-up, and when the change may be what mends it.

export interface Distrusted {
  problem: Problem;
  run: TestRun;
  sliver?: Sliver;
  bringsFirstTests: boolean;
}

const passes = (run: TestRun): number => idsWith(run, "passed").size;
const partlyWorks = ({ run, bringsFirstTests }: Distrusted): boolean =>
  !bringsFirstTests && !run.trouble && passes(run) > 0;

function mostlyFails(base: Distrusted): boolean {
  const { run, sliver } = base;
  return partlyWorks(base) && !sliver && !run.evidence && failures(run).length > passes(run);
}

/** A change may mend a base whose tests do not run or mostly fail, or give it its first. Any other fault is the recipe's. */
export function mayBeMended(base: Distrusted): boolean {
  return mostlyFails(base) || (!partlyWorks(base) && base.problem.kind === "tests");
}

/** Where there is no test to find, a runner that finds none has worked. */
export function hasSameTrouble({ run }: Distrusted, green: TestRun, headHasTests: boolean): boolean {
  return (
    Boolean(run.trouble) && run.cause !== "hang" && green.trouble === run.trouble && (isBroken(run) || headHasTests)
  );
}

/** Tests that fail with and without the change say nothing of it. */
export function failsAsBefore(base: Distrusted, green: TestRun): boolean {
  const [before, after] = [failures(base.run).length, failures(green).length];
  const isNoBetter = passes(green) === 0 || (mostlyFails(base) && after >= before);
  return !base.bringsFirstTests && !base.run.trouble && before > 0 && isNoBetter;
}

/** Whether a file is code that only the tests which a recipe leaves out could judge. */
export function isOutOfReach(path: string, { leftOut }: Recipe, run: TestRun): boolean {
  const dirs = leftOut.flatMap(({ reason, dir = "." }) => (reason === "fails" && isUnder(path, dir) ? dir : []));
  const kind = kindOf(path);
  return Boolean(kind) && dirs.some((dir) => dir !== "." || !run.tests.some(({ file }) => kindOf(file) === kind));
}
