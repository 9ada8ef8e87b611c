import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { commandChecksFor } from "../../expert/checks.ts";
import { authoredFiles, latest } from "../../expert/lookups.ts";
import type { StepContext, StepResult } from "../../expert/step.ts";
import { passedIds, testbedFor } from "../../expert/testbed.ts";
import { Tidier } from "../../quality/tidy.ts";
import { qualityTally } from "../../report/sections/quality.ts";
import { count } from "../../text/wording.ts";
import { commitMessage } from "../shared/commits.ts";
import { QualityChecks } from "./quality.ts";
import { SuiteRuns } from "./suite-runs.ts";

/** Gate 5 where no criterion has changed: the suite, the tests and commands that show the criteria, and the checks. */
export async function verifyByCode(context: StepContext): Promise<StepResult> {
  const { repository, state, unit } = context;
  const { testbed } = await testbedFor(context);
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
