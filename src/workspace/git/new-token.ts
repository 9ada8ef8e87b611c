import { setTimeout as sleep } from "node:timers/promises";

const WAITS_MS = [1_000, 2_000, 3_000];

/** Repeats a request that GitHub refuses its token for. One that was just issued is unknown to some servers for seconds. */
export async function untilAccepted<T>(send: () => T | Promise<T>, isRefusal: (error: unknown) => boolean): Promise<T> {
  for (const wait of WAITS_MS) {
    try {
      return await send();
    } catch (error) {
      if (!isRefusal(error)) throw error;
      await sleep(wait);
    }
  }
  return send();
}
