import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { type EventOf, type Outcome, stopFor } from "../domain/events.ts";
import type { StepDef } from "../domain/flow.ts";
import type { PluginResult } from "../domain/plugins.ts";
import { asProblem, Problem } from "../domain/problem.ts";
import { isTransient, statusOf } from "../github/client.ts";
import { expertOf, stepOf } from "../pipeline/flows.ts";
import { hashOf } from "../pipeline/hash.ts";
import type { State, Unit } from "../pipeline/state.ts";
import { STEPS } from "../steps/index.ts";
import { withHooks } from "../steps/plugin/hooks.ts";
import { masked } from "../steps/shared/checks.ts";
import { reject, type StepContext, type StepResult } from "../steps/step.ts";
import { removeCheckouts } from "../workspace/remove.ts";
import { openPlainShell, openSandbox } from "../workspace/sandbox.ts";
import type { Host, Worker } from "./host.ts";

interface Attempt {
  host: Host;
  worker: Worker;
  state: State;
  unit: Unit;
  boardCommit: string;
  /** Settles once the run's commits are in the repository. */
  fetching: Promise<void>;
  dollars: number;
  superseded: AbortSignal;
}

export interface Performance {
  result: Pick<EventOf<"step.finished">, "outcome" | "output" | "remarks" | "blocked" | "head">;
  dollars: number;
  events: PluginResult[];
}

/** Runs a claimed step. Whatever goes wrong comes back as an outcome, together with what was spent. */
export async function attemptStep({
  host,
  worker,
  state,
  unit,
  boardCommit,
  fetching,
  dollars,
  superseded,
}: Attempt): Promise<Performance> {
  const def = stepOf(state, unit);
  const signal = AbortSignal.any([superseded, worker.interrupted ?? [], worker.deadline ?? []].flat());
  const purse = { slice: dollars, spent: 0 };
  const scratch = await mkdtemp(join(worker.scratch, "step-"));
  const events: PluginResult[] = [];
  let result: StepResult;
  try {
    const step = STEPS[def.uses ?? def.name];
    if (!step) throw new Error(`No code runs the step ${def.name}`);
    const settings = await host.settings();
    await fetching;
    const openShell = worker.sandboxed ? openSandbox : openPlainShell;
    const context: StepContext = {
      state,
      unit,
      expert: expertOf(state, unit),
      settings,
      teamFiles: await host.teamFiles(),
      remote: host.remote,
      repository: host.remote.repository,
      boardCommit,
      scratch,
      purse,
      events,
      model: worker.model,
      registryToken: worker.registryToken,
      secrets: host.secrets,
      hostEnv: worker.hostEnv,
      openShell: (config) =>
        openShell({ ...settings.sandbox, home: join(scratch, "home"), hostEnv: worker.hostEnv, signal, ...config }),
      confirmOrder: worker.confirmOrder,
      report: (activity) => worker.report({ ...activity, unit }),
      signal,
    };
    result = await withHooks(context, async () => screen(host, state, await step.run(context)));
    // Questions, remarks and reasons quote experts and the output of tests.
    result = { ...result, ...(await masked(context, { ending: result.ending, remarks: result.remarks })) };
    // Only after the screen, since signing sends the commits to GitHub.
    if (state.signed && host.signer) result = await host.signer.signResult(state, result, baseOf(state, result));
  } catch (error) {
    const transient = statusOf(error) !== undefined && isTransient(error);
    result = { ending: transient ? { kind: "continue" } : { kind: "stop", ...stopFor(asProblem(error)) } };
  } finally {
    await removeCheckouts(scratch).catch(() => null);
  }
  if (signal.aborted && result.ending.kind !== "pass") {
    // An interrupted test run looks like a failed one, so no rejection from here can be believed.
    const interrupted = new Problem("error", "The step was interrupted.", "Retry to run it again.");
    const ending: Outcome = worker.interrupted?.aborted
      ? { kind: "stop", ...stopFor(interrupted) }
      : { kind: "continue" };
    result = { output: result.output, ending };
  }
  const { ending, head, ...rest } = result;
  // A sync reports the head even when it is a person's, so that the board's copy of the work takes it in.
  const moved = ending.kind === "pass" && (head !== state.head || def.when === "sync") ? head : undefined;
  const outcome = outcomeOf(ending, subjectOf(def, state, result, moved));
  return { result: { ...rest, outcome, head: moved }, dollars: purse.spent, events };
}

function baseOf(state: State, { output }: StepResult): string {
  return output?.kind === "sync" ? output.base : state.base.sha;
}

/** The rules that hold for every step's commits, whatever its own gate checks. */
async function screen({ remote, secrets }: Host, state: State, result: StepResult): Promise<StepResult> {
  if (!result.head) return result;
  const { repository } = remote;
  const range = [result.head, `^${state.head}`, `^${baseOf(state, result)}`];
  const listed = await repository.git(["rev-list", "--objects", "--no-object-names", ...range]);
  if (secrets.foundIn(await repository.git.bytes(["cat-file", "--batch"], { input: listed }))) {
    return reject("The change holds a secret", ["The change holds a secret of this job, so it was not pushed."]);
  }
  if (await repository.git(["rev-list", "--no-merges", ...range, "--", ".github"])) {
    return reject("The change writes under .github/", ["No change may touch .github/."]);
  }
  return result;
}

function subjectOf(def: StepDef, state: State, { output }: StepResult, head: string | undefined): string {
  if (def.subject === "document") return hashOf(output ?? state.request);
  if (def.subject === "base") return state.base.sha;
  if (def.subject === "plan") return hashOf([state.request, output?.kind === "plan" ? output.plan : state.plan]);
  return head ?? state.head;
}

function outcomeOf(ending: StepResult["ending"], subject: string): Outcome {
  if (ending.kind === "pass") return { kind: "verdict", verdict: { passed: true, subject, summary: ending.summary } };
  if (ending.kind !== "reject") return ending;
  const { kind, ...rejection } = ending;
  return { kind: "verdict", verdict: { passed: false, subject, ...rejection } };
}
