import { Problem } from "../domain/problem.ts";
import type { Proof } from "../domain/proof.ts";
import type { Settings } from "../settings/schema.ts";
import type { Shell } from "../workspace/shell.ts";
import { idsWith } from "./change.ts";
import type { TestRun } from "./lab.ts";
import { type LabOptions, openLab } from "./open-lab.ts";
import { SET_COMMAND } from "./projects/detect.ts";
import { type ProveOptions, prove } from "./prove.ts";
import { UNKNOWN_RUNNER } from "./runners/junit.ts";
import { dependenciesDiffer } from "./trees.ts";

interface VerifyOptions
  extends Pick<
      LabOptions,
      "repository" | "scratch" | "base" | "head" | "checkout" | "baseCache" | "registryToken" | "onProgress"
    >,
    Pick<ProveOptions, "kind"> {
  settings: Settings;
  /** Each set-up gets a shell that has run none of the change's code. */
  openShell(): Promise<Shell>;
}

const RUNNERS = "node:test, vitest, jest, mocha, pytest, unittest, go test, cargo test or Maven";

/** No single test takes much longer than the whole suite did. */
function patience(suiteSeconds: number | undefined): number {
  return suiteSeconds === undefined ? 60 : Math.ceil(Math.max(20, 3 * suiteSeconds));
}

/** A base whose tests cannot be started is a fault of the set-up, and says nothing about the change. */
function checkStarted({ trouble, cause, output }: TestRun, test: string): void {
  if (trouble === UNKNOWN_RUNNER) {
    const fix = `Have "${test}" run ${RUNNERS}, or write a JUnit XML file inside the project; or ${SET_COMMAND}.`;
    throw new Problem("tests", trouble, fix, output.slice(-1500));
  }
  if (trouble && cause === "missing-runner") throw new Problem("tests", trouble, `Install it, or ${SET_COMMAND}.`);
}

/** Judges any change, from its merge base, with no plan behind it. */
export async function verify(o: VerifyOptions): Promise<Proof> {
  const { repository, base, head, kind, settings } = o;
  const open = async (more: Partial<LabOptions>) =>
    openLab({
      ...o,
      shell: await o.openShell(),
      commands: settings.commands,
      seconds: settings.limits.commandMinutes * 60,
      patience: (suiteSeconds) => settings.proof.quietSeconds ?? patience(suiteSeconds),
      ...more,
    });
  const lab = await open({});
  // A base that has no project of its own yet has no dependencies of its own either.
  const baseLab = (await dependenciesDiffer(repository, base, head))
    ? await open({ head: base }).catch(() => lab)
    : lab;
  checkStarted(await baseLab.runTests(base), lab.project.test);
  const how = { base, head, kind, scope: "all", limits: settings.proof, baseLab } as const;
  const { proof, green } = await prove(lab, repository, how);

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
