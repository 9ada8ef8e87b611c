import type { Usage } from "./budget.ts";
import type { Call } from "./call.ts";

/** A cache entry lasts this long from the start of the last request that read it. */
const LIFE_MS = 300_000;
const MARGIN_MS = 40_000;

export interface Warmth extends Pick<Call, "model" | "choice" | "prompt" | "signal" | "onUsage"> {
  /** When the request that last sent `prompt` began. */
  since: number;
  affordable(): boolean;
}

/**
 * Does `work`, and meanwhile renews the cache entry shortly before it would expire. That costs one cache read, where an
 * expired entry is written again in full, and one that lasts an hour makes every write of every conversation dearer.
 */
export async function keepingWarm<T>(warmth: Warmth, work: () => Promise<T>): Promise<T> {
  const { cacheRead, cacheWrite } = warmth.choice.price;
  let timer: NodeJS.Timeout | undefined;
  let renewing: Promise<void> | undefined;
  let working = true;

  function schedule(since: number, renewals: number): void {
    // Past this many, letting it expire would have been cheaper.
    if (!working || (renewals + 1) * cacheRead >= cacheWrite - cacheRead) return;
    const renewNow = async (): Promise<void> => {
      const now = Date.now();
      if (now >= since + LIFE_MS || !warmth.affordable()) return;
      // If it fails, the next turn only pays for a write.
      const usage = await renew(warmth).catch(() => undefined);
      if (usage) warmth.onUsage(usage);
      if (usage?.cache_read_input_tokens) schedule(now, renewals + 1);
    };
    timer = setTimeout(() => (renewing = renewNow()), Math.max(0, since + LIFE_MS - MARGIN_MS - Date.now()));
  }

  schedule(warmth.since, 0);
  try {
    return await work();
  } finally {
    working = false;
    clearTimeout(timer);
    await renewing;
  }
}

async function renew({ model, choice: { id, effort }, prompt, signal }: Warmth): Promise<Usage | undefined> {
  return (await model.wire()).renew?.({ id, effort, prompt, maxTokens: 0 }, { signal, timeout: MARGIN_MS });
}
