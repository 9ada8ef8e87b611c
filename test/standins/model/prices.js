/** Dollars for a million tokens of a short prompt: input, output, written to the cache, and read from it. */
const PRICES = {
  "claude-haiku-5-5": [0.1, 0.5, 0.125, 0.01],
  "claude-sonnet-5-6": [2, 10, 2.5, 0.1],
  "claude-opus-5-6": [4, 20, 5, 0.2],
};

/** What the API would bill, worked out apart from the product's own count. */
export function costOf(model, usage) {
  const { input_tokens, output_tokens, cache_creation_input_tokens, cache_read_input_tokens } = usage;
  const tokens = [input_tokens, output_tokens, cache_creation_input_tokens, cache_read_input_tokens];
  return tokens.reduce((sum, count, kind) => sum + count * PRICES[model][kind], 0) / 1e6;
}
