import { groupedBy } from "../../domain/lists.ts";
import type { Recipe } from "../../domain/outputs/recipe.ts";
import { faultsOf } from "../report.ts";
import type { TestResult, TestRun } from "../testbed.ts";
import type { Replay } from "./replay.ts";

// Which of several trusted recipes is best.

type Ran = Pick<Replay, "sliver" | "isPartial"> & { recipe: Recipe; run: TestRun };

const having = ({ tests }: TestRun, wanted: TestResult["status"]): TestResult[] =>
  tests.filter(({ status }) => status === wanted);
const grainOf = ({ run }: Ran): number => [undefined, "file", "command"].indexOf(run.evidence);

/** Lower is better, and the first place counts most. */
const flawsOf = (one: Ran): number[] => [Number(Boolean(one.sliver)), grainOf(one), faultsOf(one.run).length];

export const isFlawless = (one: Ran): boolean => !flawsOf(one).some(Boolean);

const WANTS =
  /cannot (find|open|load)|not ?found|no (module|such)|not installed|(Import|Load|Attribute)Error|ENOENT|missing|requires|version|connect/i;

/** Its only flaws are failed tests, none of which complains of something that an install could bring. */
export const lacksNoPackage = ({ sliver, run }: Ran): boolean =>
  !sliver &&
  !run.evidence &&
  run.unloaded.length + run.failedSteps.length === 0 &&
  having(run, "failed").every(({ message = "" }) => !WANTS.test(`${message.split("\n")[0]}`));

/** Whether `run` skips or omits tests that pass in `other`. Titles may vary, so each file's tests are counted too. */
function loses(run: TestRun, other: TestRun): boolean {
  const skipped = new Set(having(run, "skipped").map(({ id }) => id));
  const ran = groupedBy([...having(run, "passed"), ...having(run, "failed")], ({ file }) => file);
  // What a script reports may be filed elsewhere by another runner.
  return [...groupedBy(having(other, "passed"), ({ file }) => file)].some(
    ([file, tests]) =>
      tests.some(({ id }) => skipped.has(id)) ||
      (ran.get(file)?.length ?? (tests[0]?.broad ? tests.length : 0)) < tests.length,
  );
}

function addsSteps(recipe: Recipe, other: Recipe): boolean {
  const known = new Set([...other.setup, ...other.prepare].map(({ text }) => text));
  return [...recipe.setup, ...recipe.prepare.filter(({ isBuild }) => !isBuild)].some(({ text }) => !known.has(text));
}

function beats(later: Ran, earlier: Ran): boolean {
  const passesMore = having(later.run, "passed").length > having(earlier.run, "passed").length;
  if ((earlier.isPartial || earlier.sliver) && !later.sliver && passesMore) return true;
  if (loses(later.run, earlier.run)) return false;
  if (passesMore && grainOf(later) <= grainOf(earlier) && addsSteps(later.recipe, earlier.recipe)) return true;
  const theirs = flawsOf(earlier);
  return flawsOf(later).reduce((order, flaw, at) => order || flaw - (theirs[at] ?? 0), 0) < 0;
}

/** Best first. `all` are in the order of their sources. */
export function ranked<One extends Ran>(all: One[]): One[] {
  if (all.length === 0) return [];
  const best = all.reduce((earlier, later) => (beats(later, earlier) ? later : earlier));
  return [best, ...ranked(all.filter((one) => one !== best))];
}

const SKIPS = /skip|xfail|expectedFailure|\.todo\b|\bx(it|test|describe)\b/i;
const FOR_GOOD =
  /^\s*((it|test|describe|suite|context)\.(skip|todo)\s*\(|x(it|test|describe)\s*\(|@[\w.]*\bskip\b)|xfail|expectedFailure|sys\.(version|platform)|process\.(version|platform)|os\.name|GOOS|Short\(\)/m;

/** Whether no set-up could make a file's skipped tests run: they are turned off, or are for another system. */
export function skipsForGood(text: string): boolean {
  const lines = text.split("\n");
  const skips = lines.flatMap((line, at) =>
    SKIPS.test(line) ? lines.slice(Math.max(0, at - 1), at + 1).join("\n") : [],
  );
  return skips.length > 0 && skips.every((skip) => FOR_GOOD.test(skip));
}

/** Whether a recipe is worth a replay beside a flawless run. `sound` are those that have given a trusted one. */
export function mayRunMore(
  recipe: Recipe,
  { run, isPartial }: Ran,
  sound: Recipe[],
  texts?: Map<string, string>,
): boolean {
  const commandsOf = ({ test }: Recipe): string => JSON.stringify(test.map(({ dir, text }) => [dir, text]));
  if (isPartial && sound.every((one) => commandsOf(one) !== commandsOf(recipe))) return true;
  const mayBeMended = having(run, "skipped").some(({ file }) => !skipsForGood(texts?.get(file) ?? ""));
  return mayBeMended && sound.every((one) => addsSteps(recipe, one));
}
