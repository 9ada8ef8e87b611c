import { z } from "zod";

const Dollars = z.number().nonnegative();
const priceFields = {
  input: Dollars.describe("Dollars for a million input tokens."),
  output: Dollars.describe("Dollars for a million output tokens."),
  cacheWrite: Dollars.describe("Dollars for a million tokens written to the cache."),
  cacheRead: Dollars.describe("Dollars for a million tokens read from the cache."),
};

/** Dollars for a million tokens. `long` replaces them for a whole request whose prompt is over its size. */
export const Price = z.strictObject({
  ...priceFields,
  long: z
    .strictObject({
      over: z.number().int().positive().describe("The prompt size, in tokens, above which these prices apply."),
      ...priceFields,
    })
    .optional()
    .describe("The prices for a long prompt."),
});
export type Price = z.infer<typeof Price>;

/** For a long prompt OpenAI doubles the prices of input, and adds half to that of output. */
function withLong(price: Price): Price {
  return { ...price, long: { over: 272_000, ...scalePrice(price, 2), output: price.output * 1.5 } };
}

export const KNOWN_PRICES: Record<string, Price> = {
  "claude-haiku-5-5": {
    input: 0.1,
    output: 0.5,
    cacheWrite: 0.125,
    cacheRead: 0.01,
    long: { over: 100_000, input: 0.5, output: 2.5, cacheWrite: 0.625, cacheRead: 0.05 },
  },
  "claude-sonnet-5-6": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  "claude-opus-5-6": { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 },
  "claude-fable-5-2": { input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 },
  "gpt-6-luna": withLong({ input: 0.1, output: 0.5, cacheWrite: 0.125, cacheRead: 0.01 }),
  "gpt-6.1-terra": withLong({ input: 1, output: 5, cacheWrite: 1.25, cacheRead: 0.05 }),
  "gpt-6.2-sol": withLong({ input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 }),
  "gpt-6.3-astra": withLong({ input: 8, output: 40, cacheWrite: 10, cacheRead: 0.4 }),
};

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
