import { join } from "node:path";
import { filesOf } from "../domain/outputs/plan.ts";
import type { Settings } from "../settings/schema.ts";
import { openTestbed, type TestbedOptions } from "../testing/open-testbed.ts";
import { starterKit, withStarter } from "../testing/starters.ts";
import type { Testbed, TestRun } from "../testing/testbed.ts";
import type { Shell, ShellResult } from "../workspace/sandbox/shell.ts";
import type { StepContext } from "./step.ts";

/** `base` is what the tests start from: the base, with their set-up if the run has to add that. */
export async function testbedFor(
  context: StepContext,
  more: Partial<TestbedOptions> = {},
): Promise<{ testbed: Testbed; base: string; shell: Shell; seconds: number }> {
  const { repository, state, settings } = context;
  const shell = more.shell ?? (await context.openShell());
  const seconds = settings.limits.commandMinutes * 60;
  const starter = state.scan?.starter;
  const started = async (commit: string): Promise<string> =>
    starter ? withStarter(repository, commit, starter) : commit;
  const base = await started(state.base.sha);
  const testbed = await openTestbed({
    repository,
    shell,
    scratch: join(context.scratch, "testbed"),
    base,
    from: state.base,
    head: await started(state.head),
    commands: { ...(starter && { test: starterKit(starter).test }), ...settings.commands },
    recipe: state.scan?.baseline.proven?.recipe,
    ownVariables: Object.keys(settings.sandbox.env),
    seconds,
    approvedHarness: state.plan?.harnessChanges.map(({ file }) => file),
    plannedFiles: state.plan?.tasks.flatMap(filesOf),
    registryToken: context.registryToken,
    onProgress: (text) => context.report({ kind: "note", text }),
    ...more,
  });
  return { testbed, base, shell: testbed.shell, seconds };
}

export interface Check {
  name: string;
  command: string;
}

export interface CheckResult extends Check {
  passed: boolean;
  output: string;
}

export function configuredChecks({ commands }: Settings): Check[] {
  return (["lint", "types", "build"] as const).flatMap((name) =>
    commands[name] ? [{ name, command: commands[name] }] : [],
  );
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
