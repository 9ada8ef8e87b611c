import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { commandChecksFor } from "../../expert/checks.ts";
import { authoredFiles, latest } from "../../expert/lookups.ts";
import type { StepContext, StepResult } from "../../expert/step.ts";
import { passedIds, testbedFor } from "../../expert/testbed.ts";
import type { State } from "../../pipeline/state.ts";
import { Tidier } from "../../quality/tidy.ts";
import { qualityTally } from "../../report/sections/quality.ts";
import { faultsOf } from "../../testing/report.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { count } from "../../text/wording.ts";
import { commitMessage } from "../shared/commits.ts";
import { QualityChecks } from "./quality.ts";
import { SuiteRuns } from "./suite-runs.ts";

/** On a person's pull request the change is what the run has added, and what failed before that is not held against it. */
async function sincePersonsHead(state: State, testbed: Testbed): Promise<State> {
  const { adopted, base, scan } = state;
  if (!adopted || !scan) return state;
  const failing = faultsOf(await testbed.runTests(adopted.head));
  return { ...state, base: { ...base, sha: adopted.head }, scan: { ...scan, baseline: { ...scan.baseline, failing } } };
}

/** Gate 5 where no criterion has changed: the suite, the tests and commands that show the criteria, and the checks. */
export async function verifyByCode(given: StepContext): Promise<StepResult> {
  const { testbed } = await testbedFor(given);
  const context = { ...given, state: await sincePersonsHead(given.state, testbed) };
  const { repository, state, unit } = context;
  const commands = commandChecksFor(context, testbed);
  const tidier = new Tidier(commands, authoredFiles(state));
  const quality = new QualityChecks(context, testbed, commands);
  const runs = new SuiteRuns(context, testbed, quality, tidier);
  const broken = await runs.withoutQa(await repository.treeOf(state.head));
  const earlier = latest(unit, "verification");
  const output: OutputOf<"verification"> = {
    kind: "verification",
    evidence: [],
    bugs: [],
    files: [],
    withdrawn: [],
    checks: runs.bareRun?.checks.map(({ name, command, passed }) => ({ name, command, passed })) ?? [],
    passed: runs.bareRun ? passedIds(runs.bareRun.suite).size : 0,
    quality: quality.results,
    stepsNotRun: quality.stepsNotRun,
    exposed: [...(earlier?.exposed ?? []), ...quality.exposed],
    flaky: runs.flaky,
    generated: tidier.generated(earlier?.generated),
  };
  if (broken) return { ending: broken, output };
  const isStale = runs.bare !== (await repository.treeOf(state.head));
  const message = commitMessage(state, "Update generated files");
  const summary = [`By code: ${count(output.passed, "test")} passing`, qualityTally(quality.results)];
  return {
    output,
    head: isStale ? await repository.commit(runs.bare, state.head, message) : undefined,
    ending: { kind: "pass", summary: summary.filter(Boolean).join("; ") },
  };
}
