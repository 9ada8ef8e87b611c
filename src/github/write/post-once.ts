import { setTimeout as sleep } from "node:timers/promises";
import { isRateLimit, isTransient } from "../client.ts";

export interface Posted {
  id: number;
  url: string;
}

interface Entry {
  id: number;
  html_url: string;
  body?: string | null;
  user: { type?: string } | null;
}

const MARKER_START = "<!-- dev-genius:";
const ANSWERS = /^<!-- dev-genius:[^\n]*\n<!-- dev-genius-answers: ([\w -]+) -->/;
const TRIES = 3;

export function marked(key: string, text: string): string {
  return `${MARKER_START}${key} -->\n${text}`;
}

/** Notes in a text which feedback it answers, so that no later run takes that again. */
export function answering(items: { source?: string }[], text: string): string {
  const sources = items.flatMap(({ source }) => source ?? []);
  return sources.length > 0 ? `<!-- dev-genius-answers: ${sources.join(" ")} -->\n${text}` : text;
}

export function sourcesAnswered(body: string): string[] {
  return ANSWERS.exec(body.replaceAll("\r\n", "\n"))?.[1]?.split(" ") ?? [];
}

export function isOwnComment(body: string): boolean {
  return body.startsWith(MARKER_START);
}

export function keyOfComment(body: string): string | undefined {
  return isOwnComment(body) ? body.slice(MARKER_START.length, body.indexOf(" -->")) : undefined;
}

/**
 * Posts unless the list holds the bot's entry with this key. A request that failed may still have taken effect, so
 * `post` must switch the client's own retries off. With `isNew` the list is read only after such a failure.
 */
export async function postOnce(
  key: string,
  list: () => Promise<Entry[]>,
  post: () => Promise<{ data: Entry }>,
  isNew = false,
): Promise<Posted> {
  for (let tries = 1; ; tries++) {
    const entries = isNew && tries === 1 ? [] : await list();
    const made = entries.find(({ user, body }) => user?.type === "Bot" && keyOfComment(body ?? "") === key);
    try {
      const { id, html_url } = made ?? (await post()).data;
      return { id, url: html_url };
    } catch (error) {
      if (!isTransient(error) || isRateLimit(error) || tries === TRIES) throw error;
      await sleep(1000 * tries);
    }
  }
}
