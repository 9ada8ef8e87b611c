import { setTimeout as sleep } from "node:timers/promises";
import type Anthropic from "@anthropic-ai/sdk";
import type { Usage } from "./budget.ts";
import type { Model } from "./client.ts";
import { diagnose } from "./failure.ts";
import type { Prompt } from "./history.ts";
import type { ModelChoice } from "./models.ts";

const RETRIES = 5;
/** In units of the first wait: a minute by default. */
const LONGEST_WAIT = 30;

export interface Call {
  model: Model;
  choice: ModelChoice;
  prompt: Prompt;
  signal: AbortSignal;
  /** Asked before each attempt, since a failed one costs money too. Null when no attempt can be paid for. */
  maxTokens(): number | null;
  onUsage(usage: Usage): void;
}

/** One complete reply, or null when the money ran out first. Throws a Problem when the API keeps failing. */
export async function callModel(call: Call): Promise<Anthropic.Message | null> {
  const { model, choice, signal } = call;
  for (let retry = 0; ; retry++) {
    signal.throwIfAborted();
    const maxTokens = call.maxTokens();
    if (maxTokens === null) return null;
    const outcome = await attempt(call, maxTokens);
    if (outcome.usage) call.onUsage(outcome.usage);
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

type Outcome = { usage: Usage | undefined } & ({ reply: Anthropic.Message } | { error: unknown });

export function requestOf(
  { choice, prompt }: Pick<Call, "choice" | "prompt">,
  maxTokens: number,
): Prompt & Pick<Anthropic.MessageCreateParams, "model" | "max_tokens" | "output_config"> {
  return { model: choice.id, max_tokens: maxTokens, output_config: { effort: choice.effort }, ...prompt };
}

async function attempt(call: Call, maxTokens: number): Promise<Outcome> {
  const { model, signal } = call;
  const seen: { usage?: Usage; counted?: boolean } = {};
  try {
    const reply = await (await model.messages())
      .stream(requestOf(call, maxTokens), { signal })
      .on("streamEvent", (event, snapshot) => {
        seen.usage = snapshot.usage;
        seen.counted ||= event.type === "message_delta";
      })
      .finalMessage();
    return { reply, usage: reply.usage };
  } catch (error) {
    if (!seen.usage || seen.counted) return { error, usage: seen.usage };
    // The count of output tokens comes last, and hidden thinking is billed but never sent, so only the limit bounds it.
    return { error, usage: { ...seen.usage, output_tokens: maxTokens } };
  }
}
