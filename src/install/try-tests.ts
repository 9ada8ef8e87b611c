import { join } from "node:path";
import { Problem } from "../domain/errors/problem.ts";
import { SETTINGS_PATH, type Settings } from "../settings/schema.ts";
import { baselineIn, baselineWith } from "../steps/scan/baseline.ts";
import { viewOf } from "../testing/ecosystems/index.ts";
import { openTestbed, type TestbedOptions } from "../testing/open-testbed.ts";
import { describeRecipe, type RecipeLine } from "../testing/recipe/describe.ts";
import { findRecipe, isTrusted } from "../testing/recipe/find.ts";
import { forOwnMachine } from "../testing/recipe/read.ts";
import { describeSliver } from "../testing/recipe/sliver.ts";
import { onOneLine } from "../testing/script.ts";
import { started, starterFor } from "../testing/starters.ts";
import type { Testbed } from "../testing/testbed.ts";
import { count, sentences } from "../text/wording.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { HostEnv } from "../workspace/sandbox/environment.ts";
import { openPlainShell, openSandbox } from "../workspace/sandbox/sandbox.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { attempt, type Finding, failed, notChecked, ok } from "./finding.ts";

export interface TestSetup {
  repository: Repository;
  /** The commit that is checked out, if there is one yet. */
  from?: { sha: string };
  settings: Settings;
  scratch: string;
  hostEnv: HostEnv;
  registryToken: string | undefined;
  signal: AbortSignal;
  onProgress(text: string): void;
}

const THEN = "Then commit, and run dg doctor.";
const UNITS: Record<"test" | "file" | "command", [string, string]> = {
  test: ["test passes", "tests pass"],
  file: ["test or test file passes, judged by its exit code,", "tests or test files pass, some judged by exit code,"],
  command: ["command passes, judged by its exit code,", "tests or commands pass, some judged by exit code,"],
};

/** The sandbox if this machine has one. The code is the person's own, so it can do without. */
export async function openTestShell(setup: TestSetup): Promise<{ shell: Shell; noSandbox?: Problem }> {
  const { settings, scratch, hostEnv, signal } = setup;
  const config = { ...settings.sandbox, home: join(scratch, "home"), hostEnv, signal };
  try {
    return { shell: await openSandbox(config) };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { shell: await openPlainShell(config), noSandbox: error };
  }
}

/** Does what gate 0 does first: finds the recipe, and runs its tests and the configured checks in a fresh checkout. */
export async function tryTests(
  setup: TestSetup,
  shell: Shell,
  tree: string,
): Promise<Finding & { recipe: RecipeLine[] }> {
  const { commands, limits, sandbox } = setup.settings;
  const where = { ...setup, commands, base: tree, head: tree, ownVariables: Object.keys(sandbox.env) };
  let recipe: RecipeLine[] = [];
  // Only the person's own code runs, so a broken test does not cost the next set-up its network.
  const open = (options: Partial<TestbedOptions>): Promise<Testbed> =>
    openTestbed({ ...where, ...options, shell: { ...shell }, seconds: limits.commandMinutes * 60 });
  const finding = await attempt(async () => {
    const outcome = await findRecipe({
      ...where,
      adapt: (recipes) => (shell.sandboxed ? recipes : recipes.map(forOwnMachine)),
      open,
    });
    const starter =
      !commands.test && !isTrusted(outcome.best) && (await starterFor(await viewOf(setup.repository, tree)));
    if (starter) {
      const trees = await started(where, starter);
      await baselineWith(starter, await open(trees), { ...setup, state: { base: { sha: trees.base } } }, THEN);
      const adding = starter.dependencies.map(({ name }) => ` and add ${name}`).join("");
      return ok(`There are none yet. Once you approve a plan, its first task will set up ${starter.runner}${adding}.`);
    }
    const { testbed, run, sliver } = outcome.best;
    recipe = describeRecipe(testbed?.recipe ?? outcome.best.recipe, testbed?.recipe.installs);
    const { baseline } = await baselineIn(outcome, { ...setup, state: { base: { sha: tree } } }, THEN);
    const steps = run?.failedSteps ?? [];
    const failing = baseline.failing.filter((id) => !steps.includes(id));
    const unit = run?.evidence ? UNITS[run.evidence] : UNITS.test;
    const text = sentences(
      `${onOneLine(baseline.test)}: ${count(baseline.passed, ...unit)} in a fresh checkout, ${shell.sandboxed ? "in the sandbox" : "with no sandbox"}.`,
      failing.length > 0 && `${failing.length} already fail, and a run will ask you to accept that.`,
      ...steps.map(
        (step) =>
          `\`${onOneLine(step)}\`, a part of the test script, already fails. No change will be blamed for it, once you accept that.`,
      ),
      ...((await testbed?.detours()) ?? []),
    );
    const { setback } = outcome;
    if (sliver)
      return failed(
        `${text} ${describeSliver(sliver)}`,
        `Add tests, or set commands.test in ${SETTINGS_PATH}. ${THEN}`,
      );
    return setback ? { ...notChecked(`${text}\n${setback.message}`, setback.fix), detail: setback.detail } : ok(text);
  });
  // An interrupted test run looks like a failed one.
  setup.signal.throwIfAborted();
  return { ...finding, recipe };
}
