import { setTimeout as sleep } from "node:timers/promises";
import type { ModelChoice, Usage } from "./budget.ts";
import type { Model } from "./client.ts";
import { diagnose } from "./failure.ts";
import type { Prompt, Reply } from "./history.ts";

const RETRIES = 5;
/** In units of the first wait: a minute by default. */
const LONGEST_WAIT = 30;

export interface Call {
  model: Model;
  choice: ModelChoice;
  prompt: Prompt;
  /** A bound on the tokens of the prompt. */
  mostTokens: number;
  signal: AbortSignal;
  /** Asked before each attempt, since a failed one costs money too. Null when no attempt can be paid for. */
  maxTokens(): number | null;
  onUsage(usage: Usage): void;
}

/** One complete reply, or null when the money ran out first. Throws a Problem when the API keeps failing. */
export async function callModel(call: Call): Promise<Reply | null> {
  const { model, choice, signal } = call;
  for (let retry = 0; ; retry++) {
    signal.throwIfAborted();
    const maxTokens = call.maxTokens();
    if (maxTokens === null) return null;
    const outcome = await attempt(call, maxTokens);
    if ("reply" in outcome) return outcome.reply;

    signal.throwIfAborted();
    const failure = diagnose(outcome.error, choice.id, model, Date.now());
    if (!failure.transient || retry === RETRIES) throw failure.problem;
    // The jitter keeps steps that run side by side from coming back together.
    const backOff = model.retryDelayMs * 2 ** retry * (1 + Math.random() / 4);
    const wait = Math.min(Math.max(backOff, failure.retryAfterMs), model.retryDelayMs * LONGEST_WAIT);
    await sleep(wait, undefined, { signal });
  }
}

async function attempt(call: Call, maxTokens: number): Promise<{ reply: Reply } | { error: unknown }> {
  const { model, choice, prompt, mostTokens, signal } = call;
  let billed: Usage | undefined;
  const bill = (usage?: Usage): void => {
    billed = usage;
  };
  try {
    const request = { id: choice.id, effort: choice.effort, prompt, mostTokens, maxTokens };
    return { reply: await (await model.wire()).send(request, { signal }, bill) };
  } catch (error) {
    return { error };
  } finally {
    if (billed) call.onUsage(billed);
  }
}
