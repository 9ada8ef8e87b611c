import { randomUUID } from "node:crypto";
import type { Event } from "../domain/events.ts";
import { Problem } from "../domain/problem.ts";
import { stepOf } from "../pipeline/flows.ts";
import { dollarsLeft, type Unit, unitOfAttempt } from "../pipeline/state.ts";
import { attemptStep } from "./attempt.ts";
import type { Host, Worker } from "./host.ts";
import { mergeBeside } from "./merge.ts";
import { pagesOf } from "./pages.ts";
import { SecretRefused } from "./refusals.ts";
import type { Run } from "./run.ts";
import { watchSpec } from "./spec-watch.ts";

const WATCH_MS = 20_000;

/** One job: runs the attempt, then any that follows and needs no model. */
export async function runJob(host: Host, worker: Worker, run: Run, attempt: string): Promise<void> {
  const fitsHere = (unit: Unit): boolean => !worker.deadline?.aborted && !stepOf(run.state, unit).expert;
  for (let next: string | undefined = attempt; next; next = run.keep(fitsHere)) {
    const unit = await runAttempt(host, worker, run, next);
    if (unit) worker.report({ kind: "finished", state: run.state, unit });
    else worker.report({ kind: "note", text: `${next} was taken by another job or is no longer wanted.` });
  }
  await run.flush();
}

async function runAttempt(host: Host, worker: Worker, run: Run, attempt: string): Promise<Unit | undefined> {
  const began = Date.now();
  if (unitOfAttempt(run.state, attempt)?.status !== "assigned") return undefined;
  const slice = await sliceFor(host);
  const nonce = randomUUID();
  await run.record((state) => {
    const unit = unitOfAttempt(state, attempt);
    if (unit?.status !== "assigned") return [];
    const reserved = stepOf(state, unit).expert ? Math.min(slice, dollarsLeft(state)) : 0;
    return [{ type: "step.claimed", attempt, nonce, job: host.job, reserved, sandboxed: worker.sandboxed }];
  });
  const { state, boardCommit } = run;
  const claim = state.claims.get(attempt);
  const unit = unitOfAttempt(state, attempt);
  if (claim?.nonce !== nonce || !unit) return undefined;
  worker.report({ kind: "started", state, unit });
  const fetching = run.fetchWork();
  await fetching.catch(() => null);
  await host
    .showProgress(run)
    .catch((error) => worker.report({ kind: "note", text: `Could not publish: ${error.message}` }));
  await run.dispatch();

  const {
    result: performed,
    dollars,
    events,
  } = await whileLive(run, attempt, (superseded) =>
    attemptStep({ host, worker, state, unit, boardCommit, fetching, dollars: claim.reserved, superseded }),
  );
  const cost = { dollars, minutes: worker.metered ? Math.ceil((Date.now() - began) / 60_000) : 0 };
  let counted = false;
  await run.refresh();
  await watchSpec(host, run).catch((error) =>
    worker.report({ kind: "note", text: `Could not look at the spec: ${error.message}` }),
  );
  const record = (result: typeof performed): Promise<void> =>
    run.record(
      async (now): Promise<Event[]> => {
        counted = unitOfAttempt(now, attempt) !== undefined;
        if (!now.claims.has(attempt)) return [];
        if (!counted) return [{ type: "step.discarded", attempt, cost }];
        if (!result.head || now.head === state.head)
          return [...events, { type: "step.finished", attempt, ...result, cost }];
        await run.fetchWork();
        let head = await mergeBeside(host.remote.repository, now, unit, state.head, result.head);
        if (head && now.signed && host.signer) head = await host.signer.sign(now.run, head, [now.head, result.head]);
        return [
          ...events,
          { type: "step.finished", attempt, cost, ...(head ? { ...result, head } : { outcome: { kind: "continue" } }) },
        ];
      },
      (after) => (counted && result.output ? pagesOf(after, unit.key) : {}),
    );
  await record(performed).catch((error) => {
    if (!(error instanceof SecretRefused)) throw error;
    const verdict = {
      passed: false as const,
      subject: state.head,
      signal: "RETRY" as const,
      summary: error.message,
      reasons: [`${error.message} ${error.fix}`],
    };
    return record({ outcome: { kind: "verdict", verdict } });
  });
  return counted ? run.state.units.get(unit.key) : undefined;
}

/** Broken settings must stop the run with their cause, which takes a claim; the step then meets the same error. */
async function sliceFor(host: Host): Promise<number> {
  try {
    return (await host.settings()).budget.stepDollars;
  } catch (error) {
    if (error instanceof Problem) return 0;
    throw error;
  }
}

/** Stops paying for a step once it has been cancelled or superseded. */
async function whileLive<T>(run: Run, attempt: string, work: (superseded: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let looking: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    // A look that fails costs nothing: the result is checked against the log when it is recorded.
    looking = looking
      .then(() => run.refresh())
      .then(
        () => unitOfAttempt(run.state, attempt) ?? controller.abort(),
        () => null,
      );
  }, WATCH_MS);
  try {
    return await work(controller.signal);
  } finally {
    clearInterval(timer);
    await looking;
  }
}
