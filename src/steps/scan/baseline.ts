import { Problem } from "../../domain/errors/problem.ts";
import type { Scan } from "../../domain/outputs/outputs.ts";
import { latest } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { configuredChecks, passedIds, runChecks, testbedFor } from "../../expert/testbed.ts";
import { failures } from "../../testing/report.ts";
import { starterKit } from "../../testing/starters.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { starterFor } from "../shared/starter.ts";

const START_AGAIN =
  "Mend that on the base branch, or set the commands in .github/dev-genius.yml, and start again. Nothing was spent.";

/** Runs the base's tests and checks. Without them nothing can be proven, so this comes before any model call. */
export async function runBaseline(context: StepContext, fix = START_AGAIN): Promise<Scan["baseline"]> {
  const starter = await starterFor(context);
  const kit = starter && starterKit(starter);
  if (kit) return { runner: kit.runner, test: kit.test, setup: null, passed: 0, failing: [] };
  return baselineIn((await testbedFor(context)).testbed, context, fix);
}

/** When only the analyst's result was rejected, the base need not run again, unless something failed there. */
export function baselineOfLastAttempt({ state, unit }: StepContext): Scan["baseline"] | undefined {
  const baseline = latest(unit, "scan")?.baseline;
  return unit.rounds.RETRY && state.base.sha === state.firstBase && baseline?.failing.length === 0
    ? baseline
    : undefined;
}

interface Base extends Pick<StepContext, "repository" | "settings"> {
  state: { base: { sha: string } };
}

/** Throws a Problem unless the base is one that a run can start from. */
export async function baselineIn(testbed: Testbed, context: Base, fix: string): Promise<Scan["baseline"]> {
  const { sha } = context.state.base;
  const run = await testbed.runTests(sha);
  const passed = passedIds(run).size;
  const failing = failures(run);
  if (run.cause === "missing-runner") {
    const remedy =
      "Put it on PATH, in the step workflow if this is the Action, or name its folder in sandbox.mounts. Then retry.";
    throw new Problem("sandbox", `The repository's tests cannot be run here: ${run.trouble}`, remedy);
  }
  if (run.trouble || passed === 0) {
    const cause = run.trouble ?? (failing.length > 0 ? "No test passes." : "No test was found.");
    const detail = [...failing.slice(0, 5).map(({ id, message }) => `${id}\n${message}`), run.output].join("\n").trim();
    throw new Problem(
      "tests",
      `The repository's tests cannot be run with \`${testbed.project.test}\`. ${cause} ${await missingParts(context)}`.trim(),
      fix,
      detail.slice(-3_000),
    );
  }
  const [step] = run.failedSteps;
  if (step) {
    throw new Problem(
      "tests",
      `\`${step}\`, a part of the test script, fails before any change.`,
      fix,
      run.output.slice(-3_000),
    );
  }
  const broken = (await runChecks(testbed, sha, configuredChecks(context.settings))).find((check) => !check.passed);
  if (broken) {
    throw new Problem(
      "tests",
      `The ${broken.name} command \`${broken.command}\` fails before any change.`,
      fix,
      broken.output,
    );
  }
  return { ...testbed.project, passed, failing: failing.map(({ id }) => id).sort() };
}

/** Says so if checkouts lack something that the tests may need, since the failures would not. */
export async function missingParts({ repository, state }: Base): Promise<string> {
  const parts = [
    (await repository.read(state.base.sha, ".gitmodules")) && "submodules",
    (await repository.read(state.base.sha, ".gitattributes"))?.includes("filter=lfs") && "Git LFS files",
  ].filter(Boolean);
  return parts.length > 0 ? `Dev-Genius does not fetch ${parts.join(" or ")}, so tests that need them fail here.` : "";
}
