import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { rememberRecipe } from "../../blackboard/memory.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { Scan } from "../../domain/outputs/outputs.ts";
import type { ProvenRecipe } from "../../domain/outputs/recipe.ts";
import { latest } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { configuredChecks, passedIds, runChecks, testbedFor } from "../../expert/testbed.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import {
  findRecipe,
  isAnalysts,
  isTrusted,
  type Outcome,
  provenFrom,
  type Search,
  Trials,
} from "../../testing/recipe/find.ts";
import { describeSliver } from "../../testing/recipe/sliver.ts";
import { failures } from "../../testing/report.ts";
import { starterKit } from "../../testing/starters.ts";
import { dollars, sentences } from "../../text/wording.ts";
import { starterFor } from "../shared/starter.ts";
import { mayRepair, repair } from "./repair.ts";

/** `caveats` are what a person should know of the recipe before they approve a plan. */
export interface Baseline {
  baseline: Scan["baseline"];
  caveats: string[];
}

/**
 * Finds the recipe, and runs the base's tests and checks. Without them nothing can be proven, so this comes before any
 * model sees the request. Once a run has its scan, a base that fails is for people to mend, and not for the analyst.
 */
export async function runBaseline(context: StepContext, remembered?: ProvenRecipe): Promise<Baseline> {
  const { repository, state, settings, budget } = context;
  const starter = await starterFor(context);
  const kit = starter && starterKit(starter);
  if (kit)
    return { baseline: { runner: kit.runner, test: kit.test, setup: null, passed: 0, failing: [] }, caveats: [] };
  const search: Search = {
    repository,
    base: state.base.sha,
    commands: settings.commands,
    remembered: [state.scan?.baseline.proven, remembered],
    async open(options) {
      if (!isAnalysts(options.recipe)) return (await testbedFor(context, options)).testbed;
      // It must not lean on what an earlier try left in HOME.
      const shell = await context.openShell({ home: await mkdtemp(join(context.scratch, "home-")) });
      return (await testbedFor(context, { recipe: options.recipe, shell })).testbed;
    },
  };
  const trials = new Trials(search);
  let outcome = await findRecipe(search, trials);
  const isRepairable = !state.scan && (await mayRepair(context, outcome.best));
  const { found, reason } = isRepairable ? await repair(context, outcome.best, trials) : {};
  if (found) {
    outcome = { best: found, key: outcome.key };
    await rememberRecipe(context.remote, provenFrom(found, outcome));
  }
  const tried = sentences(
    `The analyst found no other way, for ${dollars(budget.spent)}.`,
    reason && `It says: ${reason}`,
  );
  const spent = budget.spent > 0 ? tried : "Nothing was spent.";
  const then = state.scan ? `Do that on ${state.base.branch}, then sync again.` : `Then start again. ${spent}`;
  return baselineIn(outcome, context, then);
}

/** When only the analyst's result was rejected, the base need not run again, unless something failed there. */
export function baselineOfLastAttempt({ state, unit }: StepContext): Baseline | undefined {
  const baseline = latest(unit, "scan")?.baseline;
  return unit.rounds.RETRY && state.base.sha === state.firstBase && baseline?.failing.length === 0
    ? { baseline, caveats: [] }
    : undefined;
}

interface Base extends Pick<StepContext, "settings"> {
  state: { base: { sha: string } };
}

/** Throws a Problem unless the base is one that a run can start from. `then` says how to go on after mending it. */
export async function baselineIn(outcome: Outcome, context: Base, then: string): Promise<Baseline> {
  const { best, setback } = outcome;
  if (!isTrusted(best)) {
    const { kind, message, fix, detail } = best.problem as Problem;
    throw new Problem(kind, sentences(message, ...(best.testbed?.missingParts ?? [])), `${fix} ${then}`, detail);
  }
  const { testbed, run, sliver, recipe } = best;
  const checks = await runChecks(testbed, context.state.base.sha, configuredChecks(context.settings));
  const broken = checks.find((check) => !check.passed);
  if (broken) {
    const message = `The ${broken.name} command \`${broken.command}\` fails before any change.`;
    const fix = `Mend that, or change commands.${broken.name} in ${SETTINGS_PATH}. ${then}`;
    throw new Problem("tests", message, fix, broken.output);
  }
  const failing = failures(run).map(({ id }) => id);
  const caveats = [
    sliver && `The tests run with \`${testbed.project.test}\`. ${describeSliver(sliver)}`,
    setback && `The tests run with \`${testbed.project.test}\` alone. ${setback.message}`,
    isAnalysts(recipe) && `No file says how to run the tests, so the analyst found a way: \`${testbed.project.test}\`.`,
    ...testbed.missingParts,
  ];
  const proven = provenFrom(best, outcome);
  return {
    baseline: { ...testbed.project, passed: passedIds(run).size, failing: failing.sort(), proven },
    caveats: caveats.filter((text): text is string => Boolean(text)),
  };
}
