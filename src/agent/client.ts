import Anthropic from "@anthropic-ai/sdk";
import { Problem } from "../domain/problem.ts";
import { KEY_FIX } from "./failure.ts";

export interface ModelAccess {
  apiKey: string | undefined;
  baseUrl?: string;
  /** The first wait after a failed call. Later waits are multiples of it. */
  retryDelayMs?: number;
}

export interface Model {
  readonly messages: Anthropic["messages"];
  readonly retryDelayMs: number;
  /** Takes the key out of text that came from the other side. */
  redact(text: string): string;
}

export function connect(access: ModelAccess): Model {
  // A pasted key brings line breaks and invisible marks with it.
  const apiKey = (access.apiKey ?? "").normalize("NFKC").replace(/[\s\p{Cf}]/gu, "");
  if (!apiKey) throw new Problem("key", "No Anthropic API key is set.", KEY_FIX);
  // Left to fetch, this would fail with the whole header in the message.
  if (/[^!-~]/.test(apiKey)) throw new Problem("key", "The Anthropic API key holds a character no key has.", KEY_FIX);

  const baseURL = access.baseUrl?.trim() || "https://api.anthropic.com";
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    throw new Problem("settings", "The model's base URL is not a URL.", "Give one that starts with https://, or none.");
  }
  // The SDK's own retries obey retry-after without a cap and skip a stream that has begun, so `call.ts` retries.
  const client = new Anthropic({ apiKey, baseURL, maxRetries: 0, logLevel: "off", openTelemetry: false });
  return {
    messages: client.messages,
    retryDelayMs: access.retryDelayMs ?? 2000,
    redact: (text) => text.replaceAll(apiKey, "***"),
  };
}
