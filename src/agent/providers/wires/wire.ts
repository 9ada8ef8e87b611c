import type { Effort } from "../../../settings/experts.ts";
import type { Usage } from "../../budget.ts";
import type { Prompt, Reply } from "../../history.ts";

export interface Request {
  id: string;
  effort: Effort;
  prompt: Prompt;
  maxTokens: number;
}

export interface Sending {
  signal: AbortSignal;
  /** How long the answer may take to begin, in milliseconds. */
  timeout?: number;
}

/** A wire format. Conversations have the shape of Anthropic's Messages, and any other is translated here. */
export interface Wire {
  /**
   * One whole reply, or it throws. `bill` hears the most that the call has cost, each time that is better known, since
   * a call that breaks off costs money too. `mostTokens` bounds the prompt.
   */
  send(request: Request & { mostTokens: number }, sending: Sending, bill: (usage?: Usage) => void): Promise<Reply>;
  /** Keeps the prompt in a cache that would forget it within minutes. */
  renew?(request: Request, sending: Sending): Promise<Usage>;
}

interface Refusal {
  said?: string;
  /** What Anthropic's API answers in such a case. None, for an answer that broke off. */
  status?: number;
  /** Why the account is shut out, which no wait mends. */
  barred?: "spend-limit" | "on-hold";
  headers?: Headers;
  requestId?: string | null;
}

/** What a server answered in place of a reply, in the same terms for all. */
export class ApiError extends Error {
  constructor(
    readonly refusal: Refusal,
    cause?: unknown,
  ) {
    super(refusal.said, { cause });
  }
}

/** A call's arguments, or undefined if they are no JSON object. */
export function parseArguments(json: string): object | undefined {
  try {
    const value = JSON.parse(json.trim() || "{}");
    return typeof value === "object" && value && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
