import type Anthropic from "@anthropic-ai/sdk";
import type { Effort } from "../settings/experts.ts";
import type { Price } from "../settings/prices.ts";

export interface ModelChoice {
  id: string;
  effort: Effort;
  price: Price;
}

export interface Spend {
  dollars: number;
  /** Complete replies. */
  turns: number;
  /** All prompt tokens, the cached ones too. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
}

export type Usage = Pick<
  Anthropic.Usage,
  "input_tokens" | "cache_creation_input_tokens" | "cache_read_input_tokens" | "output_tokens"
>;

const MILLION = 1_000_000;

export function promptTokens(usage: Usage): number {
  return usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
}

function ratesFor(price: Price, tokens: number): Price {
  return price.long && tokens > price.long.over ? price.long : price;
}

export function charge(spend: Spend, price: Price, usage: Usage): void {
  const rates = ratesFor(price, promptTokens(usage));
  const cached = usage.cache_read_input_tokens ?? 0;
  const cost =
    usage.input_tokens * rates.input +
    // Where the cache has no price of its own, what is written to it is still input.
    (usage.cache_creation_input_tokens ?? 0) * Math.max(rates.input, rates.cacheWrite) +
    cached * rates.cacheRead +
    usage.output_tokens * rates.output;
  spend.dollars += cost / MILLION;
  spend.inputTokens += promptTokens(usage);
  spend.cachedTokens += cached;
  spend.outputTokens += usage.output_tokens;
}

/** The most that a call with a prompt of at most `tokens` can cost, even if the cache has expired. */
export function worstCost(price: Price, tokens: number, output: number): number {
  const rates = ratesFor(price, tokens);
  return (tokens * Math.max(rates.input, rates.cacheWrite) + output * rates.output) / MILLION;
}

/** The output tokens that `dollars` still buy after such a prompt. */
export function affordableOutput(price: Price, tokens: number, dollars: number): number {
  const rates = ratesFor(price, tokens);
  const left = (dollars - worstCost(price, tokens, 0)) * MILLION;
  if (left < 0) return 0;
  return rates.output === 0 ? Number.POSITIVE_INFINITY : Math.floor(left / rates.output);
}
