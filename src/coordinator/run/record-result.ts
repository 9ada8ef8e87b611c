import type { Cost, Event } from "../../domain/events.ts";
import { type Unit, unitOfAttempt } from "../../pipeline/state.ts";
import type { Host } from "../host.ts";
import type { Attempted } from "./attempt.ts";
import { mergeBeside } from "./merge.ts";
import { pagesOf } from "./pages.ts";
import { SecretRefused } from "./push-refusals.ts";
import type { Run } from "./run.ts";

export interface Finished extends Pick<Attempted, "result" | "draft" | "runs"> {
  /** Logged with it, if it counts. */
  events: Event[];
  attempt: string;
  unit: Unit;
  /** The run's head when the attempt began. */
  from: string;
  cost: Cost;
}

/** Logs how an attempt ended. False if it was superseded meanwhile, so that only its cost counts. */
export async function recordResult(host: Host, run: Run, finished: Finished): Promise<boolean> {
  try {
    return await record(host, run, finished);
  } catch (error) {
    if (!(error instanceof SecretRefused)) throw error;
    const verdict = {
      passed: false as const,
      subject: finished.from,
      signal: "RETRY" as const,
      summary: error.message,
      reasons: [`${error.message} ${error.fix}`],
    };
    return record(host, run, {
      ...finished,
      draft: undefined,
      runs: undefined,
      result: { outcome: { kind: "verdict", verdict } },
    });
  }
}

async function record(host: Host, run: Run, finished: Finished): Promise<boolean> {
  const { attempt, unit, from, result, draft, runs, events, cost } = finished;
  const delivered = result.outcome.kind === "verdict" && result.outcome.verdict.passed;
  let counted = false;
  await run.record(
    async (now): Promise<Event[]> => {
      counted = unitOfAttempt(now, attempt) !== undefined;
      if (!now.claims.has(attempt)) return [];
      if (!counted) return [{ type: "step.discarded", attempt, draft, cost }];
      if (!result.head || now.head === from)
        return [...events, { type: "step.finished", attempt, ...result, draft: delivered ? undefined : draft, cost }];
      await run.fetchWork();
      let head = await mergeBeside(host.remote.repository, now, unit, from, result.head);
      if (head && now.signed && host.signer) head = await host.signer.sign(now.run, head, [now.head, result.head]);
      const ending = head ? { ...result, head } : { outcome: { kind: "continue" as const }, draft };
      return [...events, { type: "step.finished", attempt, cost, ...ending }];
    },
    (after) => ({ pages: counted && (result.output || draft) ? pagesOf(after, unit.key) : {}, runs }),
  );
  return counted;
}
