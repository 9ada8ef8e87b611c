import { isDeepStrictEqual } from "node:util";
import { Problem } from "../../domain/errors/problem.ts";
import { distinct } from "../../domain/lists.ts";
import type { ProvenRecipe, Recipe } from "../../domain/outputs/recipe.ts";
import type { Settings } from "../../settings/schema.ts";
import { digest } from "../../syntax/canonical.ts";
import { viewOf } from "../ecosystems/index.ts";
import type { TestbedOptions } from "../open-testbed.ts";
import { faultsOf } from "../report.ts";
import type { Testbed, TestRun } from "../testbed.ts";
import { hasTests, isUnder, type View } from "../view.ts";
import { isFlawless, lacksNoPackage, mayRunMore, ranked } from "./rank.ts";
import { forOwnMachine, readRecipes } from "./read.ts";
import { type Base, missesBrokenTest, type Replay, replay } from "./replay.ts";
import { stepsOf } from "./steps.ts";

export interface Search extends Base {
  commands: Settings["commands"];
  /** Each testbed needs a shell that has run no change. */
  open(options: Required<Pick<TestbedOptions, "recipe" | "installs">>): Promise<Testbed>;
  /** What was proven before, the latest first. */
  remembered?: (ProvenRecipe | undefined)[];
  /** Changes the recipes that the files give, or their order. */
  adapt?(recipes: Recipe[]): Recipe[];
}

export type Tried = Partial<Replay> & { recipe: Recipe };
export type Trusted = Replay & { recipe: Recipe; run: TestRun };

export interface Outcome {
  /** The best recipe, or else the one whose `problem` says most. */
  best: Tried;
  /** Stands for what the base's files say. */
  key: string;
  /** What kept a better recipe from being used, where that may pass: a missing server, or one project's failure. */
  setback?: Problem;
}

/** Each is tried alone if they fail together. */
const MOST_PARTS = 6;

/** Such a tool only measures the tests, which another recipe runs without it. */
const lacksOnlyMeter = (run?: TestRun): boolean => /^"(coverage|c8|nyc)" is not installed/.test(`${run?.trouble}`);

export const isTrusted = (tried: Tried): tried is Trusted => !tried.problem && Boolean(tried.run);

export const isAnalysts = ({ test }: Recipe): boolean => test.some(({ source }) => source.kind === "analyst");

/** What of a recipe a run may use. The analyst's commands are an agent's, which `--no-sandbox` allows. */
export const recipeFor = ({ isExposed }: { isExposed?: boolean }, recipe: Recipe): Recipe =>
  isExposed && !isAnalysts(recipe) ? forOwnMachine(recipe) : recipe;

/** After a setback it has no key, so the next search starts afresh. */
export function provenFrom({ recipe, run }: Trusted, { key, setback }: Outcome): ProvenRecipe {
  return { recipe, key: setback ? "" : key, failing: faultsOf(run).length };
}

/** `recipe` with only these of its tests. */
function narrowed(recipe: Recipe, kept: Recipe["test"]): Recipe {
  const dropped = recipe.test.filter((command) => !kept.includes(command));
  const leftOut = [...recipe.leftOut, ...dropped.map((command) => ({ ...command, reason: "fails" as const }))];
  return { ...recipe, test: kept, leftOut };
}

/** Replays recipes of one base, each at most once. */
export class Replayer {
  private readonly installs: NonNullable<TestbedOptions["installs"]> = new Map();
  private readonly byEffect = new Map<string, Tried>();

  constructor(private readonly o: Search) {}

  async replay(recipe: Recipe): Promise<Tried> {
    let testbed: Testbed | undefined;
    try {
      testbed = await this.o.open({ recipe, installs: this.installs });
      const effect = await testbed.effect();
      const tried = this.byEffect.get(effect) ?? { ...(await replay(testbed, this.o)), recipe };
      this.byEffect.set(effect, tried);
      return tried;
    } catch (error) {
      if (error instanceof Problem && error.kind !== "usage") return { recipe, testbed, problem: error };
      throw error;
    }
  }

  /** Whether it is still trusted once a broken test has been tried. */
  async confirm(tried: Trusted): Promise<boolean> {
    // A proof's own red run shows that results for each test can fail.
    if (this.o.isForProof && !tried.run.evidence) return true;
    tried.problem = await missesBrokenTest(tried.testbed, tried.run, this.o);
    return !tried.problem;
  }

  /** Its run, if that can be trusted and is confirmed. */
  async prove(recipe: Recipe): Promise<Trusted | undefined> {
    const tried = await this.replay(recipe);
    return isTrusted(tried) && (await this.confirm(tried)) ? tried : undefined;
  }
}

/** The first recipe that gives a flawless run which no other may add to, or else the best one that can be trusted. */
export async function findRecipe(o: Search, replayer = new Replayer(o)): Promise<Outcome> {
  const view = await viewOf(o.repository, o.base);
  const read = await readRecipes(view, o.commands);
  const scripts = read.flatMap(({ test }) => test.flatMap(({ text, dir }) => stepsOf(text, dir, view)));
  const key = digest(JSON.stringify([read, scripts.map(({ text }) => text)]));

  const known = o.remembered?.find((proven) => proven?.key === key);
  const again = known && (await replayer.replay(known.recipe));
  if (again && isTrusted(again) && faultsOf(again.run).length <= known.failing) return { best: again, key };

  const all: Tried[] = again ? [again] : [];
  const chosen = (best: Tried): Outcome => {
    const setback = all.find(({ problem, run }) => problem?.kind === "sandbox" && !lacksOnlyMeter(run))?.problem;
    return { best, key, setback };
  };
  const sound: Recipe[] = [];
  let flawless: Trusted | undefined;
  for (const recipe of distinct(o.adapt?.(read) ?? read)) {
    // A proof does not blame tests that fail already, so it spares them an install that cannot mend them.
    const onlyInstalls =
      o.isForProof && recipe.prepare.length === 0 && !isDeepStrictEqual(recipe, forOwnMachine(recipe));
    const isSame = ({ recipe: other }: Trusted): boolean => isDeepStrictEqual(other.services, recipe.services);
    const enough = flawless ?? (onlyInstalls ? all.filter(isTrusted).filter(isSame).find(lacksNoPackage) : undefined);
    const skipping = new Set(enough?.run.tests.flatMap(({ file, status }) => (status === "skipped" ? file : [])));
    if (enough && !mayRunMore(recipe, enough, sound, await view.read((path) => skipping.has(path)))) continue;
    const tried = await replayer.replay(recipe);
    if (isTrusted(tried)) sound.push(recipe);
    if (all.includes(tried)) continue;
    all.push(tried);
    const [best] = ranked(all.filter(isTrusted));
    if (best === tried && isFlawless(best) && (await replayer.confirm(best))) flawless = best;
    // Another recipe would wait as long.
    if (tried.run?.cause === "hang" && tried.run.tests.length > 0) break;
  }
  for (const tried of ranked(all.filter(isTrusted)))
    if (tried === flawless || (await replayer.confirm(tried))) return chosen(tried);

  // The analyst's repair outlives a change to files that still give nothing better.
  const repaired = o.remembered?.find((proven) => proven && isAnalysts(proven.recipe));
  const old = repaired && (await replayer.prove(repaired.recipe));
  if (old) return { best: old, key };

  const best = mostTelling(all);
  const coarse = await byExitCode(best, view, replayer);
  if (coarse) return chosen(coarse);
  const rest = (await withoutMembers(best, view, replayer)) ?? (await withoutBlockers(all, replayer));
  return rest ? { best: rest, key, setback: best.problem } : { best, key };
}

/** Where a known runner ran and gave no results. */
async function byExitCode({ recipe, run }: Tried, view: View, replayer: Replayer): Promise<Trusted | undefined> {
  const isMute = run?.trouble && run.tests.length === 0 && (!run.cause || run.cause === "no-tests");
  if (!isMute || !hasTests(view, ".", /./)) return undefined;
  return replayer.prove({ ...recipe, byExitCode: true });
}

/** Where one command tests many packages: the tests of those in which any passed. */
async function withoutMembers({ recipe, run }: Tried, view: View, replayer: Replayer): Promise<Trusted | undefined> {
  const passed = run?.tests.filter(({ status }) => status === "passed") ?? [];
  const blockers = recipe.test.flatMap(({ text, dir: top, source }) =>
    stepsOf(text, top, view)
      .filter(({ call, dir }) => call && dir !== top && !passed.some(({ file }) => isUnder(file, dir)))
      .map(({ text, dir }) => ({ text, dir, source, reason: "fails" as const })),
  );
  if (passed.length === 0 || blockers.length === 0 || blockers.some(({ source }) => source.kind === "settings"))
    return undefined;
  return replayer.prove({ ...recipe, leftOut: [...recipe.leftOut, ...blockers] });
}

/** The tests of those projects that can run, so that one does not block the others. */
async function withoutBlockers(all: Tried[], replayer: Replayer): Promise<Trusted | undefined> {
  for (const { recipe } of distinct(all, ({ recipe }) => JSON.stringify(recipe.test))) {
    if (recipe.test.length < 2 || recipe.test.length > MOST_PARTS) continue;
    const working: Recipe["test"] = [];
    for (const command of recipe.test) {
      const { run } = await replayer.replay(narrowed(recipe, [command]));
      if (run && !run.trouble && run.failedSteps.length === 0) working.push(command);
    }
    const rest = working.length > 0 && (await replayer.prove(narrowed(recipe, working)));
    if (rest) return rest;
  }
  return undefined;
}

/** The one that got furthest, and of those the first with its builds, which is nearest to what the repository itself does. */
function mostTelling(all: Tried[]): Tried {
  const reach = ({ run, testbed }: Tried): number =>
    Number(Boolean(testbed) && !lacksOnlyMeter(run)) +
    (run?.tests.filter(({ status }) => status === "passed").length ?? 0);
  const builds = ({ recipe }: Tried): number => Number(recipe.prepare.some(({ isBuild }) => isBuild));
  return all.toSorted((one, other) => reach(other) - reach(one) || builds(other) - builds(one))[0] as Tried;
}
