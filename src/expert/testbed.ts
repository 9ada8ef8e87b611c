import { join } from "node:path";
import { readRun } from "../blackboard/runs.ts";
import { filesOf } from "../domain/outputs/plan.ts";
import { hashOf } from "../pipeline/hash.ts";
import { staysWithoutTests } from "../pipeline/state.ts";
import { viewOf } from "../testing/ecosystems/index.ts";
import type { InstallCache } from "../testing/install/saved.ts";
import { openTestbed, type TestbedOptions } from "../testing/open-testbed.ts";
import { recipeFor } from "../testing/recipe/find.ts";
import type { RunStore } from "../testing/recorded-runs.ts";
import { type Starter, started, starterFor } from "../testing/starters.ts";
import type { Testbed, TestRun } from "../testing/testbed.ts";
import type { Shell, ShellResult } from "../workspace/sandbox/shell.ts";
import { openOnBench } from "./bench.ts";
import type { StepContext } from "./step.ts";

/** How the run sets the tests up, while its base has none. */
export async function starterOf({
  repository,
  state,
}: Pick<StepContext, "repository" | "state">): Promise<Starter | undefined> {
  const name = state.scan?.starter;
  return name ? starterFor(await viewOf(repository, state.base.sha), name) : undefined;
}

/** The steps, and the benches, in whose HOME an expert has worked. */
const handedOver = new WeakSet<object>();
const homeOf = ({ bench, runs }: StepContext): object => bench ?? runs;

/** Judged runs share HOME with the expert's commands. What it leaves there must not make a later gate's result. */
export function stopRecordingRuns(context: StepContext): void {
  handedOver.add(homeOf(context));
}

/** The settings give the tests variables and ports, and may change during a run. */
function runsOnBoard(context: StepContext): RunStore {
  const { repository, boardCommit, runs, settings } = context;
  const named = (key: string): string => hashOf([key, settings.sandbox]);
  return {
    get: async (key) => runs.get(named(key)) ?? readRun(repository, boardCommit, named(key)),
    async put(key, text) {
      if (!handedOver.has(homeOf(context))) runs.set(named(key), text);
    },
  };
}

/**
 * For the step's usual HOME. `saved` is gate 0's, and gets the archives that it makes. Whoever can read the store could
 * read a private registry's packages, so with a token there is none.
 */
export function installCacheOf(context: StepContext, saved?: Map<string, string>): InstallCache | undefined {
  const { installStore: store, registryToken, scratch, settings, state } = context;
  if (!store || registryToken) return undefined;
  return {
    store,
    home: join(scratch, "home"),
    known: store.own ?? saved ?? new Map(Object.entries(state.scan?.baseline.saved ?? {})),
    settings: settings.sandbox,
    isUntouched: saved !== undefined,
  };
}

/** `base` is what the tests start from: the base, with their set-up if the run has to add that. */
export async function testbedFor(
  context: StepContext,
  { starter, ...more }: Partial<TestbedOptions> & { starter?: Starter } = {},
): Promise<{ testbed: Testbed; base: string; shell: Shell; seconds: number }> {
  const { repository, state, settings } = context;
  const seconds = settings.limits.commandMinutes * 60;
  const plain = { repository, base: state.base.sha, head: state.head, commands: settings.commands };
  const trees = await started(plain, starter ?? (await starterOf(context)));
  const recipe = more.recipe ?? state.scan?.baseline.proven?.recipe;
  const options = {
    ...trees,
    from: state.base,
    ownVariables: Object.keys(settings.sandbox.env),
    seconds,
    approvedHarness: state.plan?.harnessChanges.map(({ file }) => file),
    plannedFiles: state.plan?.tasks.flatMap(filesOf),
    recorded: runsOnBoard(context),
    registryToken: context.registryToken,
    onProgress: (text: string) => context.report({ kind: "note", text }),
    ...more,
    recipe: recipe && recipeFor(context, recipe),
  };
  const testbed = await (context.bench && Object.keys(more).length === 0
    ? openOnBench(context.bench, options, context.openShell)
    : openTestbed({
        scratch: join(context.scratch, "testbed"),
        cache: more.shell ? undefined : installCacheOf(context),
        ...options,
        shell: more.shell ?? (await context.openShell()),
      }));
  return { testbed, base: (staysWithoutTests(state) ? plain : trees).base, shell: testbed.shell, seconds };
}

export interface Check {
  name: string;
  command: string;
}

export interface CheckResult extends Check {
  passed: boolean;
  output: string;
}

export async function runChecks(testbed: Testbed, treeish: string, checks: Check[]): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const check of checks) {
    const result = await testbed.runCommand(treeish, check.command);
    results.push({ ...check, passed: result.exitCode === 0, output: tailOf(result) });
  }
  return results;
}

function tailOf({ output, timedOut }: ShellResult): string {
  return `${output.slice(-3_000)}${timedOut ? "\n(timed out)" : ""}`;
}

export function passedIds(run: TestRun): Set<string> {
  return new Set(run.trouble ? [] : run.tests.filter(({ status }) => status === "passed").map(({ id }) => id));
}
