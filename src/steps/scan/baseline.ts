import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { rememberRecipe } from "../../blackboard/memory.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { Scan } from "../../domain/outputs/outputs.ts";
import type { ProvenRecipe } from "../../domain/outputs/recipe.ts";
import { latest } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { installCacheOf, passedIds, runChecks, testbedFor } from "../../expert/testbed.ts";
import { documentOf } from "../../pipeline/documents.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import { viewOf } from "../../testing/ecosystems/index.ts";
import type { TestbedOptions } from "../../testing/open-testbed.ts";
import { describeRecipe } from "../../testing/recipe/describe.ts";
import {
  findRecipe,
  isAnalysts,
  isTrusted,
  type Outcome,
  provenFrom,
  Replayer,
  recipeFor,
  type Search,
} from "../../testing/recipe/find.ts";
import { describeSliver } from "../../testing/recipe/sliver.ts";
import { faultsOf } from "../../testing/report.ts";
import { type Starter, starterFor } from "../../testing/starters.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { mismatchesOn } from "../../testing/toolchains/probe.ts";
import { dollars, sentences } from "../../text/wording.ts";
import { mayRepair, repair } from "./repair.ts";

/** `caveats` are what a person should know of the recipe before they approve a plan. */
export interface Baseline {
  baseline: Scan["baseline"];
  caveats: string[];
  starter?: string;
}

/** The set-up is for the analyst to repair, and this job has no model. */
export class NeedsRepair extends Error {}

const NOTHING_SPENT = "Nothing was spent.";

/**
 * Finds the recipe, and runs the base's tests and checks. Without them nothing can be proven, so this comes before any
 * model sees the request. Once a run has its scan, a base that fails is for people to mend, and not for the analyst.
 */
export async function runBaseline(context: StepContext, remembered?: ProvenRecipe): Promise<Baseline> {
  const { state } = context;
  // Only the first scan's tree and HOME are sure to hold nothing of a change or an agent. A repair has a HOME of its own.
  const saved = !state.scan && state.head === state.base.sha ? new Map<string, string>() : undefined;
  const found = await findBaseline(context, remembered, saved && { cache: installCacheOf(context, saved) });
  return saved?.size ? { ...found, baseline: { ...found.baseline, saved: Object.fromEntries(saved) } } : found;
}

async function findBaseline(
  context: StepContext,
  remembered?: ProvenRecipe,
  saving?: Pick<TestbedOptions, "cache">,
): Promise<Baseline> {
  const { repository, state, settings, budget } = context;
  const mend = (spent: string): string =>
    state.scan ? `Do that on ${state.base.branch}, then sync again.` : `Then start again. ${spent}`.trim();
  const beforeFirstTests = async (name?: string): Promise<Baseline | undefined> => {
    // A team that names a test command knows of some tests.
    const starter = !settings.commands.test && (await starterFor(await viewOf(repository, state.base.sha), name));
    if (!starter) return undefined;
    const { testbed, base } = await testbedFor(context, { starter, ...saving });
    return baselineWith(
      starter,
      testbed,
      { ...context, state: { base: { sha: base } } },
      mend(name ? "" : NOTHING_SPENT),
    );
  };
  const chosen = documentOf(state, "design")?.starter ?? state.scan?.starter;
  const begun = chosen && (await beforeFirstTests(chosen));
  if (begun) return begun;
  const search: Search = {
    repository,
    base: state.base.sha,
    commands: settings.commands,
    remembered: [state.scan?.baseline.proven, remembered],
    adapt: (recipes) => recipes.map((recipe) => recipeFor(context, recipe)),
    async open(options) {
      if (!isAnalysts(options.recipe)) return (await testbedFor(context, { ...options, ...saving })).testbed;
      // It must not lean on what an earlier try left in HOME.
      const shell = await context.openShell({ home: await mkdtemp(join(context.scratch, "home-")) });
      return (await testbedFor(context, { recipe: options.recipe, shell })).testbed;
    },
  };
  const replayer = new Replayer(search);
  let outcome = await findRecipe(search, replayer);
  // Only now, since some tests, such as doctests, show themselves only by running.
  const bare = !state.scan && !isTrusted(outcome.best) && (await beforeFirstTests());
  if (bare) return bare;
  const isRepairable = !state.scan && (await mayRepair(context, outcome.best));
  if (isRepairable && context.codeAlone) throw new NeedsRepair();
  const { found, reason } = isRepairable ? await repair(context, outcome.best, replayer) : {};
  if (found) {
    outcome = { best: found, key: outcome.key };
    await rememberRecipe(context.remote, provenFrom(found, outcome));
  }
  const tried = sentences(
    `The analyst found no other way, for ${dollars(budget.spent)}.`,
    reason && `It says: ${reason}`,
  );
  return baselineIn(outcome, context, mend(budget.spent > 0 ? tried : NOTHING_SPENT));
}

/** When only the analyst's result was rejected, the base need not run again, unless something failed there. */
export function baselineOfLastAttempt({ state, unit }: StepContext): Baseline | undefined {
  const { baseline, starter } = latest(unit, "scan") ?? {};
  return unit.rounds.RETRY && state.base.sha === state.firstBase && baseline?.failing.length === 0
    ? { baseline, starter, caveats: [] }
    : undefined;
}

interface Base extends Pick<StepContext, "settings" | "hostEnv"> {
  state: { base: { sha: string } };
}

async function assertChecksPass(testbed: Testbed, context: Base, then: string): Promise<void> {
  const configured = testbed.recipe.checks.flatMap(({ kind, text, source }) =>
    source.kind === "settings" ? { name: kind, command: text } : [],
  );
  const checks = await runChecks(testbed, context.state.base.sha, configured);
  const broken = checks.find((check) => !check.passed);
  if (broken) {
    const message = `The ${broken.name} command \`${broken.command}\` fails before any change.`;
    const fix = `Mend that, or change commands.${broken.name} in ${SETTINGS_PATH}. ${then}`;
    throw new Problem("tests", message, fix, broken.output);
  }
}

/** With no test to run, this shows that set-up and the toolchain work. `context` has the base as the starter leaves it. */
export async function baselineWith(starter: Starter, testbed: Testbed, context: Base, then: string): Promise<Baseline> {
  const { name, runner, test, ecosystem } = starter;
  const { exitCode, output } = await testbed.runCommand(context.state.base.sha, ecosystem.version);
  if (exitCode !== 0) {
    const message = `There are no tests yet, and ${runner} cannot be set up, since \`${ecosystem.version}\` fails.`;
    throw new Problem(
      "sandbox",
      message,
      `Install ${ecosystem.name} and put it on PATH. ${then}`,
      output.slice(-3_000),
    );
  }
  await assertChecksPass(testbed, context, then);
  return {
    baseline: { runner, test, setup: testbed.project.setup, passed: 0, failing: [] },
    starter: name,
    caveats: [],
  };
}

/** Throws a Problem unless the base is one that a run can start from. `then` says how to go on after mending it. */
export async function baselineIn(outcome: Outcome, context: Base, then: string): Promise<Baseline> {
  const { best, setback } = outcome;
  if (!isTrusted(best)) {
    const { kind, message, fix, detail } = best.problem as Problem;
    const mismatches = await mismatchesOn(best.recipe, context.hostEnv);
    throw new Problem(
      kind,
      sentences(
        message,
        ...mismatches,
        ...(best.testbed?.missingParts ?? []),
        ...((await best.testbed?.detours()) ?? []),
      ),
      `${fix} ${then}`,
      detail,
    );
  }
  const { testbed, run, sliver, recipe } = best;
  await assertChecksPass(testbed, context, then);
  const failing = faultsOf(run);
  const found = describeRecipe(recipe, [], "analyst").map(({ label, text }) => `${label} \`${text}\``);
  const caveats = [
    sliver && `The tests run with \`${testbed.project.test}\`. ${describeSliver(sliver)}`,
    setback && `The tests run with \`${testbed.project.test}\` alone. ${setback.message}`,
    isAnalysts(recipe) && `No file says how to run the tests, so the analyst found a way: ${found.join("; ")}.`,
    ...testbed.missingParts,
    ...(await testbed.detours()),
  ];
  const proven = provenFrom(best, outcome);
  return {
    baseline: {
      ...testbed.project,
      passed: passedIds(run).size,
      failing: failing.sort(),
      ...(run.failedSteps.length > 0 && { failedSteps: run.failedSteps }),
      proven,
    },
    caveats: caveats.filter((text): text is string => Boolean(text)),
  };
}
