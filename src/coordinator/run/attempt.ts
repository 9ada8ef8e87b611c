import { join } from "node:path";
import type { NewRuns } from "../../blackboard/runs.ts";
import { asProblem, Problem } from "../../domain/errors/problem.ts";
import { type Event, type EventOf, type Outcome, type Stop, stopFor } from "../../domain/events.ts";
import type { StepDef } from "../../domain/flow.ts";
import type { Draft } from "../../domain/outputs/draft.ts";
import type { PluginResult } from "../../domain/plugins.ts";
import { oneAtATime } from "../../domain/promises.ts";
import { NOTHING_SPENT, type Tally } from "../../domain/tally.ts";
import type { Bench } from "../../expert/bench.ts";
import type { StepContext, StepResult } from "../../expert/step.ts";
import { isTransient, statusOf } from "../../github/client.ts";
import { expertOf, stepOf } from "../../pipeline/flows/flows.ts";
import { hashOf } from "../../pipeline/hash.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { STEPS } from "../../steps/index.ts";
import { withHooks } from "../../steps/plugin/hooks.ts";
import { promptOf } from "../../steps/templates.ts";
import { removeCheckouts } from "../../workspace/remove.ts";
import { openPlainShell, openSandbox } from "../../workspace/sandbox/sandbox.ts";
import { takeFolder } from "../../workspace/take-folder.ts";
import type { Host, Worker } from "../host.ts";
import { baseOf, screenCommits, screenRuns } from "./screen.ts";

interface Attempt {
  host: Host;
  worker: Worker;
  state: State;
  unit: Unit;
  boardCommit: string;
  /** Settles once the run's commits are in the repository. */
  fetching: Promise<void>;
  dollars: number;
  /** Why it has fewer dollars than the run could spare. */
  shortage?: Stop;
  superseded: AbortSignal;
  saver: Saver;
  /** The run as it stands now, as far as that can be learnt cheaply. */
  look(): Promise<State>;
  bench?: Bench;
}

/** Gives what the step's expert has written so far, once the step has said how. */
export interface Saver {
  save?: () => Promise<Draft | undefined>;
}

export interface Attempted {
  result: Pick<
    EventOf<"step.finished">,
    "outcome" | "output" | "remarks" | "heard" | "revisionsHeard" | "blocked" | "head"
  >;
  /** Its files, for whenever they do not reach the work branch. */
  draft?: Draft;
  runs?: NewRuns;
  dollars: number;
  events: Event[];
}

/** Runs a claimed step. Whatever goes wrong comes back as an outcome, together with what was spent. */
export async function attemptStep(given: Attempt): Promise<Attempted> {
  const { host, worker, state, unit, boardCommit, fetching, dollars, shortage, superseded, saver } = given;
  const def = stepOf(state, unit);
  const signal = AbortSignal.any([superseded, worker.interrupted ?? [], worker.deadline ?? []].flat());
  const budget = { slice: dollars, spent: 0, shortage };
  const scratch = await takeFolder(worker.scratch, "step");
  const events: PluginResult[] = [];
  const runs: NewRuns = new Map();
  let result: StepResult;
  let draft: Draft | undefined;
  const inTurn = oneAtATime();
  const attempt = `${unit.live?.id}`;
  const noteTally = (tally: Tally): void => worker.noteTally?.(attempt, tally);
  try {
    noteTally(NOTHING_SPENT);
    if (worker.unfit) throw worker.unfit;
    // These may not need their expert.
    if (shortage && dollars === 0 && def.when !== "sync" && !def.codeFirst)
      throw new Problem("daily-cap", shortage.message, shortage.fix);
    const step = STEPS[def.uses ?? def.name];
    if (!step) throw new Error(`No code runs the step ${def.name}`);
    const settings = await host.settings();
    await fetching;
    const openShell = worker.sandboxed ? openSandbox : openPlainShell;
    const revisions = [...state.revisions];
    const context: StepContext = {
      state: { ...state, revisions },
      unit,
      expert: worker.codeAlone ? undefined : expertOf(state, unit),
      codeAlone: worker.codeAlone,
      settings,
      teamFiles: await host.teamFiles(),
      promptOf: (...names) => promptOf(context, ...names),
      remote: host.remote,
      repository: host.remote.repository,
      boardCommit,
      scratch,
      bench: given.bench,
      installStore: worker.installStore,
      budget,
      events,
      runs,
      model: worker.model,
      registryToken: worker.registryToken,
      secrets: host.secrets,
      hostEnv: worker.hostEnv,
      isExposed: worker.isOwnMachine && !worker.sandboxed,
      openShell: (config) =>
        openShell({ ...settings.sandbox, home: join(scratch, "home"), hostEnv: worker.hostEnv, signal, ...config }),
      confirmCommand: worker.confirmCommand,
      report(activity) {
        if (activity.kind === "spend")
          noteTally({ dollars: budget.spent + activity.dollars, inFlight: activity.inFlight });
        worker.report({ ...activity, unit });
      },
      saveWith: (save) => Object.assign(saver, { save: () => inTurn(save) }),
      listen: async () => void revisions.push(...(await given.look()).revisions.slice(revisions.length)),
      signal,
    };
    result = await withHooks(context, async () => screenCommits(host, state, await step.run(context)));
    if (result.head && state.adopted && !state.adopted.branch)
      result.heard = { ...result.heard, offer: await context.repository.diff(state.adopted.head, result.head) };
    // Only after the screen, since signing sends the commits to GitHub.
    if (state.signed && host.signer) result = await host.signer.signResult(state, result, baseOf(state, result));
  } catch (error) {
    const transient = statusOf(error) !== undefined && isTransient(error);
    result = { ending: transient ? { kind: "continue" } : { kind: "stop", ...stopFor(asProblem(error)) } };
  } finally {
    const { save } = saver;
    saver.save = undefined;
    draft = await save?.().catch((error) => {
      worker.report({ kind: "note", text: `Could not save the unfinished work: ${error.message}`, unit });
      return undefined;
    });
    // A cancelled job has ten seconds to record its result. The job's own folder, which holds this one, goes after that.
    if (!worker.interrupted?.aborted) await removeCheckouts(scratch).catch(() => null);
  }
  if (signal.aborted && result.ending.kind !== "pass") {
    // An interrupted test run looks like a failed one, so no rejection from here can be believed.
    const interrupted = new Problem("error", "The step was interrupted.", "Retry to run it again.");
    const ending: Outcome = worker.interrupted?.aborted
      ? { kind: "stop", ...stopFor(interrupted) }
      : { kind: "continue" };
    result = { output: result.output, ending };
  }
  const { ending, head, cutShort, stopAfter, ...rest } = result;
  if (draft && ending.kind === "reject" && !cutShort) draft.rejected = true;
  // A sync reports the head even when it is a person's, so that the board's copy of the work takes it in.
  const moved = ending.kind === "pass" && (head !== state.head || def.when === "sync") ? head : undefined;
  const outcome = outcomeOf(ending, subjectOf(def, state, result, moved));
  const stops: Event[] = stopAfter && ending.kind === "pass" ? [{ type: "run.stopped", ...stopAfter }] : [];
  return {
    result: { ...rest, outcome, head: moved },
    draft,
    runs: signal.aborted ? undefined : await screenRuns(host, runs),
    dollars: budget.spent,
    events: [...events, ...stops],
  };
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
