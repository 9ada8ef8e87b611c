import { Problem } from "../domain/errors/problem.ts";
import type { Proof } from "../domain/outputs/proof.ts";
import type { Settings } from "../settings/schema.ts";
import { dependenciesDiffer } from "../testing/install/trees.ts";
import { openTestbed, type TestbedOptions } from "../testing/open-testbed.ts";
import { SET_COMMAND } from "../testing/recipe/detect.ts";
import { RUNNERS } from "../testing/runners/index.ts";
import type { TestRun } from "../testing/testbed.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { idsWith } from "./change.ts";
import { type ProveOptions, prove } from "./prove.ts";

interface VerifyOptions
  extends Pick<
      TestbedOptions,
      "repository" | "scratch" | "base" | "head" | "checkout" | "baseCache" | "registryToken" | "onProgress"
    >,
    Pick<ProveOptions, "kind"> {
  settings: Settings;
  /** Each set-up gets a shell that has run none of the change's code. */
  openShell(): Promise<Shell>;
}

/** No single test takes much longer than the whole suite did. */
function patience(suiteSeconds: number | undefined): number {
  return suiteSeconds === undefined ? 60 : Math.ceil(Math.max(20, 3 * suiteSeconds));
}

/** A base whose tests cannot be started is a fault of the set-up, and says nothing about the change. */
function checkStarted({ trouble, cause, output }: TestRun, test: string): void {
  if (trouble && cause === "unknown-runner") {
    const known = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(RUNNERS.map(({ name }) => name));
    const fix = `Have "${test}" run ${known}, or write a JUnit XML file inside the project; or ${SET_COMMAND}.`;
    throw new Problem("tests", trouble, fix, output.slice(-1500));
  }
  if (trouble && cause === "missing-runner") throw new Problem("tests", trouble, `Install it, or ${SET_COMMAND}.`);
}

/** Judges any change, from its merge base, with no plan behind it. */
export async function verify(o: VerifyOptions): Promise<Proof> {
  const { repository, base, head, kind, settings } = o;
  const open = async (more: Partial<TestbedOptions>) =>
    openTestbed({
      ...o,
      shell: await o.openShell(),
      commands: settings.commands,
      seconds: settings.limits.commandMinutes * 60,
      patience: (suiteSeconds) => settings.proof.quietSeconds ?? patience(suiteSeconds),
      ...more,
    });
  const testbed = await open({});
  // A base that has no project of its own yet has no dependencies of its own either.
  const baseTestbed = (await dependenciesDiffer(repository, base, head))
    ? await open({ head: base }).catch(() => testbed)
    : testbed;
  checkStarted(await baseTestbed.runTests(base), testbed.project.test);
  const how = { base, head, kind, scope: "all", limits: settings.proof, baseTestbed } as const;
  const { proof, green } = await prove(testbed, repository, how);

  // Tests that need the new harness fail under the old one. They get a second hearing, in which each must still run.
  const approvedHarness = proof.findings.flatMap(({ code, file }) => (code === "harness-changed" && file) || []);
  if (approvedHarness.length === 0 || proof.verdict === "needs-approval") return proof;
  o.onProgress?.("Trying again with the change's own test settings");
  const second = await prove(await open({ approvedHarness }), repository, how);
  const passing = idsWith(second.green, "passed");
  const hidesNothing = [...idsWith(green, "failed")].every(
    (id) => passing.has(id) || proof.alreadyFailing.includes(id),
  );
  return hidesNothing && second.proof.verdict !== "failed" ? second.proof : proof;
}
