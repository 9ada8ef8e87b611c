import { join } from "node:path";
import { Problem } from "../domain/errors/problem.ts";
import { SETTINGS_PATH, type Settings } from "../settings/schema.ts";
import { baselineIn } from "../steps/scan/baseline.ts";
import { openTestbed } from "../testing/open-testbed.ts";
import { count } from "../text/wording.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { HostEnv } from "../workspace/sandbox/environment.ts";
import { openPlainShell, openSandbox } from "../workspace/sandbox/sandbox.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { attempt, type Finding, ok } from "./finding.ts";

export interface TestSetup {
  repository: Repository;
  settings: Settings;
  scratch: string;
  hostEnv: HostEnv;
  registryToken: string | undefined;
  signal: AbortSignal;
  onProgress(text: string): void;
}

const FIX = `Mend that and commit it, or set the commands in ${SETTINGS_PATH}. Then run dg doctor.`;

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

/** Does what gate 0 does first: set-up, tests and configured checks, in a fresh checkout of the tree. */
export async function tryTests(setup: TestSetup, shell: Shell, tree: string): Promise<Finding> {
  const { commands, limits } = setup.settings;
  const finding = await attempt(async () => {
    const testbed = await openTestbed({
      ...setup,
      shell,
      commands,
      base: tree,
      head: tree,
      seconds: limits.commandMinutes * 60,
    });
    const { test, passed, failing } = await baselineIn(testbed, { ...setup, state: { base: { sha: tree } } }, FIX);
    const others = failing.length > 0 ? ` ${failing.length} already fail, and a run will ask you to accept that.` : "";
    const where = shell.sandboxed ? "in the sandbox" : "with no sandbox";
    return ok(`${test}: ${count(passed, "test passes", "tests pass")} in a fresh checkout, ${where}.${others}`);
  });
  // An interrupted test run looks like a failed one.
  setup.signal.throwIfAborted();
  return finding;
}
