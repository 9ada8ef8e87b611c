import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import type { Bench } from "../../expert/bench.ts";
import { mayNeedNoModel } from "../../pipeline/decide/revising.ts";
import { expertOf, stepOf } from "../../pipeline/flows/flows.ts";
import { type State, type Unit, unitOfAttempt } from "../../pipeline/state.ts";
import { jobRunsCode } from "../../steps/running-code.ts";
import { removeCheckouts } from "../../workspace/remove.ts";
import type { Host, Worker } from "../host.ts";
import { watchSpec } from "../spec-watch.ts";
import { attemptStep, type Saver } from "./attempt.ts";
import { claim } from "./claim.ts";
import { holdResult } from "./held-results.ts";
import { recordResult } from "./record-result.ts";
import type { Run } from "./run.ts";

const WATCH_MS = 20_000;
const LOOKS_BETWEEN_SAVES = 6;

/** One job: runs the attempt, then any that follows and needs no model. The steps of a revision all share a job. */
export async function runJob(host: Host, worker: Worker, run: Run, attempt: string): Promise<void> {
  const first = unitOfAttempt(run.state, attempt);
  const hasToolchains = first && jobRunsCode(run.state.definition, stepOf(run.state, first), run.state.scan);
  const fitsHere = (unit: Unit): boolean => {
    const { again } = stepOf(run.state, unit);
    if (worker.deadline?.aborted || (again && !hasToolchains)) return false;
    return worker.codeAlone ? mayNeedNoModel(run.state, unit) : !expertOf(run.state, unit) || again !== undefined;
  };
  let bench: Bench | undefined;
  const clearBench = async (): Promise<void> => {
    if (bench && !worker.interrupted?.aborted) await removeCheckouts(bench.folder).catch(() => null);
    bench = undefined;
  };
  for (let next: string | undefined = attempt; next; next = run.keep(fitsHere)) {
    const due = unitOfAttempt(run.state, next);
    if (due && isRevising(run.state, due)) bench ??= { folder: await mkdtemp(join(worker.scratch, "bench-")) };
    else await clearBench();
    const unit = await runAttempt(host, worker, run, next, bench);
    // A run that was cut short must not be taken for the tree's result.
    if (unit?.outcome?.kind !== "verdict") await clearBench();
    if (unit) worker.report({ kind: "finished", state: run.state, unit });
    else worker.report({ kind: "note", text: `${next} was taken by another job or is no longer wanted.` });
  }
  await run.flush().finally(clearBench);
}

/** Whether it works on the finished change, under the same base and plan as the steps around it. */
function isRevising(state: State, unit: Unit): boolean {
  return state.definition.revised === true && unit.subject === "head" && stepOf(state, unit).when !== "sync";
}

/** Undefined if another job has the attempt, or its result was no longer wanted. */
async function runAttempt(
  host: Host,
  worker: Worker,
  run: Run,
  attempt: string,
  bench?: Bench,
): Promise<Unit | undefined> {
  const began = Date.now();
  const claimed = await claim(host, worker, run, attempt);
  if (!claimed) return undefined;
  const { unit, reserved, shortage } = claimed;
  const { state, boardCommit } = run;
  const note = (failed: string) => (error: Error) =>
    worker.report({ kind: "note", text: `${failed}: ${error.message}` });

  worker.report({ kind: "started", state, unit });
  const fetching = run.fetchWork();
  await fetching.catch(() => null);
  await host.showProgress(run).catch(note("Could not publish"));
  await run.dispatch();

  const { dollars, ...performed } = await whileLive(host, run, attempt, (superseded, saver, look) =>
    attemptStep({
      host,
      worker,
      state,
      unit,
      boardCommit,
      fetching,
      dollars: reserved,
      shortage,
      superseded,
      saver,
      look,
      bench,
    }),
  );
  const cost = { dollars, minutes: worker.metered ? Math.ceil((Date.now() - began) / 60_000) : 0 };
  await run.refresh();
  // A cancelled job has only seconds left, and a retry looks at the spec anyway.
  if (!worker.interrupted?.aborted) await watchSpec(host, run).catch(note("Could not look at the spec"));
  const finished = { attempt, unit, from: state.head, ...performed, cost };
  const counted = await recordResult(host, run, finished).catch(async (error) => {
    if (error instanceof Problem) await holdResult(host, run, finished).catch(note("Could not keep the result"));
    throw error;
  });
  return counted ? run.state.units.get(unit.key) : undefined;
}

/** Stops paying for a step once it has been cancelled or superseded, and saves its files as it goes. */
async function whileLive<T>(
  host: Host,
  run: Run,
  attempt: string,
  work: (superseded: AbortSignal, saver: Saver, look: () => Promise<State>) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const saver: Saver = {};
  let looks = 0;
  let saved: string | undefined;
  // A job that is killed, or whose token runs out, can save nothing at its end.
  const save = async (): Promise<void> => {
    const draft = ++looks % LOOKS_BETWEEN_SAVES === 0 && (await saver.save?.());
    if (!draft) return;
    const content = `${await host.remote.repository.treeOf(draft.commit)} ${draft.tests?.locked}`;
    if (content !== saved)
      await run.record((state) => (state.claims.has(attempt) ? [{ type: "step.saved", attempt, draft }] : []));
    saved = content;
  };
  let looking: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    // A look that fails costs nothing: the result is checked against the log when it is recorded.
    looking = looking
      .then(() => run.refresh())
      .then(save)
      .then(
        () => unitOfAttempt(run.state, attempt) ?? controller.abort(),
        () => null,
      );
  }, WATCH_MS);
  const look = async (): Promise<State> => {
    looking = looking.then(() => run.refreshIfMoved()).catch(() => null);
    await looking;
    return run.state;
  };
  try {
    return await work(controller.signal, saver, look);
  } finally {
    clearInterval(timer);
    await looking;
  }
}
