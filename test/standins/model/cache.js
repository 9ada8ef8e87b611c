import { digest } from "./prompt.js";
import { MODELS } from "./rules.js";

const LOOK_BACK = 20;
const TTL = { "5m": 300_000, "1h": 3_600_000 };

export function promptTokensOf(usage) {
  return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

/** The prompt cache. Entries are written only at markers, and their time runs from the start of the request. */
export class PromptCache {
  #entries = new Map();

  /** The input side of `usage`, and `commit`, to call once the response has begun. */
  account(body, prompt, now) {
    const settings = [body.output_config?.effort, body.tool_choice, body.thinking];
    const keyOf = ({ role, hash }) => digest(body.model, hash, role === "tools" || role === "system" ? [] : settings);
    const { leastCached } = MODELS.get(body.model);
    const marked = prompt.filter(({ marker, automatic, tokens }) => (marker ?? automatic) && tokens >= leastCached);
    const ttlOf = ({ marker, automatic }) => (marker ?? automatic).ttl ?? "5m";

    const hits = marked
      .map((point) => prompt.indexOf(point) + 1)
      .map((end) => prompt.slice(Math.max(0, end - LOOK_BACK), end))
      .map((window) => window.findLast((point) => this.#entries.get(keyOf(point))?.until > now))
      .filter(Boolean);
    const read = Math.max(0, ...hits.map((hit) => hit.tokens));
    const writtenUpTo = (points) => Math.max(read, ...points.map((point) => point.tokens)) - read;
    const written = writtenUpTo(marked);
    const forAnHour = writtenUpTo(marked.filter((point) => ttlOf(point) === "1h"));

    const keep = (point, ttl) => this.#entries.set(keyOf(point), { ttl, until: now + ttl });
    return {
      usage: {
        input_tokens: prompt.at(-1).tokens - read - written,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: written,
        cache_creation: { ephemeral_5m_input_tokens: written - forAnHour, ephemeral_1h_input_tokens: forAnHour },
      },
      commit: () => {
        for (const hit of hits) keep(hit, this.#entries.get(keyOf(hit)).ttl);
        for (const point of marked) keep(point, TTL[ttlOf(point)]);
      },
    };
  }
}
