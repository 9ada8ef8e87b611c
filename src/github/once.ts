import { setTimeout as sleep } from "node:timers/promises";
import { statusOf } from "./client.ts";

export interface Posted {
  id: number;
  url: string;
}

interface Entry {
  id: number;
  html_url: string;
  body?: string;
  user: { type?: string } | null;
}

const TRIES = 3;

export function marked(key: string, text: string): string {
  return `<!-- dev-genius:${key} -->\n${text}`;
}

/**
 * Posts unless the list holds the bot's entry with this key. A request that failed may still have taken effect, so
 * `post` must switch the client's own retries off.
 */
export async function postOnce(
  key: string,
  list: () => Promise<Entry[]>,
  post: () => Promise<{ data: Entry }>,
): Promise<Posted> {
  const marker = marked(key, "").trimEnd();
  for (let tries = 1; ; tries++) {
    const made = (await list()).find(({ user, body }) => user?.type === "Bot" && body?.startsWith(marker));
    try {
      const { id, html_url } = made ?? (await post()).data;
      return { id, url: html_url };
    } catch (error) {
      if ((statusOf(error) ?? 500) < 500 || tries === TRIES) throw error;
      await sleep(1000 * tries);
    }
  }
}
