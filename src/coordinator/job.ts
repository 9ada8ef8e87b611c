import { randomUUID } from "node:crypto";
import type { Event } from "../domain/events.ts";
import { FOLDERS } from "../domain/folders.ts";
import { flowNamed, stepNamed } from "../pipeline/flows.ts";
import { dollarsLeft, type State, type Unit, unitOfAttempt } from "../pipeline/state.ts";
import { STEPS } from "../steps/index.ts";
import { attemptStep, type Performance } from "./attempt.ts";
import type { Host, Worker } from "./host.ts";
import type { Run } from "./run.ts";

const WATCH_MS = 20_000;

/** One job: runs the attempt, then any that follows and needs no model. */
export async function runJob(host: Host, worker: Worker, run: Run, attempt: string): Promise<void> {
  const needsNoModel = (unit: Unit): boolean => !stepNamed(flowNamed(run.state.flow), unit.step).expert;
  for (let next: string | undefined = attempt; next; next = run.keep(needsNoModel)) {
    const unit = await runAttempt(host, worker, run, next);
    if (unit) worker.report({ kind: "finished", state: run.state, unit });
    else worker.report({ kind: "note", text: `${next} was taken by another job or is no longer wanted.` });
  }
  await run.flush();
}

async function runAttempt(host: Host, worker: Worker, run: Run, attempt: string): Promise<Unit | undefined> {
  const began = Date.now();
  // Broken settings must stop the run with their cause, which takes a claim; the step then meets the same error.
  const slice = await host.settings().then(
    (settings) => settings.budget.stepDollars,
    () => 0,
  );
  const nonce = randomUUID();
  await run.record((state) => {
    if (unitOfAttempt(state, attempt)?.status !== "assigned" || state.wait) return [];
    const reserved = Math.min(slice, dollarsLeft(state));
    return [{ type: "step.claimed", attempt, nonce, job: worker.job, reserved, sandboxed: worker.sandboxed }];
  });
  const { state, boardCommit } = run;
  const claim = state.claims.get(attempt);
  const unit = unitOfAttempt(state, attempt);
  if (claim?.nonce !== nonce || !unit) return undefined;
  worker.report({ kind: "started", state, unit });
  await host
    .publish(run)
    .catch((error) => worker.report({ kind: "note", text: `Could not publish: ${error.message}` }));

  const performance = await whileLive(run, attempt, worker.signal, (signal) =>
    attemptStep({ host, worker, state, unit, boardCommit, dollars: claim.reserved, signal }),
  );
  const minutes = worker.metered ? Math.ceil((Date.now() - began) / 60_000) : 0;
  const cost = { dollars: performance.dollars, minutes };
  let counted = false;
  await run.refresh();
  await run.record(
    (now): Event[] => {
      counted = unitOfAttempt(now, attempt) !== undefined;
      if (!now.claims.has(attempt)) return [];
      return [
        counted
          ? { type: "step.finished", attempt, ...performance.result, cost }
          : { type: "step.discarded", attempt, cost },
      ];
    },
    (after) => (counted ? pagesOf(after, unit, performance) : {}),
  );
  return counted ? run.state.units.get(unit.key) : undefined;
}

/** Stops paying for a step once it has been cancelled or superseded. */
async function whileLive<T>(
  run: Run,
  attempt: string,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const forward = (): void => controller.abort();
  outer?.addEventListener("abort", forward);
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
    outer?.removeEventListener("abort", forward);
    await looking;
  }
}

/** A step names its pages from its own folder, and so can write no other. */
function pagesOf(state: State, unit: Unit, { result }: Performance): Record<string, string | null> {
  const { gate } = stepNamed(flowNamed(state.flow), unit.step);
  const step = STEPS[unit.step];
  if (!gate || !step || !result.output) return {};
  const { folder, index } = FOLDERS[gate];
  const pages = step.render(state, state.units.get(unit.key) ?? unit);
  const paths = Object.entries({ ...pages.others, [index]: pages.index });
  return Object.fromEntries(paths.map(([path, text]) => [`${folder}/${path}`, text]));
}
