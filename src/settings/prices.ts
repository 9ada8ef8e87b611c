import type { Price } from "./schema.ts";

/** What regional endpoints cost on Bedrock and Vertex, against global ones. */
export const REGIONAL_PREMIUM = 1.1;

/** Bedrock's id for a model, such as `eu.anthropic.claude-sonnet-5-6`, in its parts. Any other id has no scope. */
export function splitModelId(id: string): { scope?: string; model: string } {
  const [, scope, model = id] = /^([a-z]+)\.anthropic\.(.+)$/.exec(id) ?? [];
  return { scope, model };
}

/** An id of Bedrock's takes its model's price, unless it has its own. */
export function priceOf(id: string, prices: Map<string, Price>): Price | undefined {
  const { scope, model } = splitModelId(id);
  const listed = prices.get(model);
  return prices.get(id) ?? (listed && scalePrice(listed, scope === "global" ? 1 : REGIONAL_PREMIUM));
}

export function scalePrice(price: Price, factor: number): Price {
  const scale = ({ input, output, cacheWrite, cacheRead }: Price): Price => ({
    input: input * factor,
    output: output * factor,
    cacheWrite: cacheWrite * factor,
    cacheRead: cacheRead * factor,
  });
  return { ...scale(price), ...(price.long && { long: { over: price.long.over, ...scale(price.long) } }) };
}
