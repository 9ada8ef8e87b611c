import { type ClientOptions, OpenAI } from "openai/client";
import { APIConnectionError, APIError } from "openai/core/error";
import { chat } from "./chat.ts";
import { responses } from "./responses.ts";
import { type Heard, replyOf, type Terms } from "./turns.ts";
import { ApiError, type Sending, type Wire } from "./wire.ts";

const FORMATS = { responses, chat };
const LEAST_OUTPUT = 4000;

/** What an error's code, type or words mean, where its status says something else or a stream gives none. */
const MEANINGS: [RegExp, number][] = [
  [/insufficient_quota|credit_balance_exhausted/, 402],
  [/context_length_exceeded|maximum context length|exceeds the (available )?context/, 413],
  [/rate_limit_exceeded|slow_down/, 429],
];
/** The codes of a failed response that sending it again cannot mend. */
const INVALID = /invalid|policy|image|mismatch/;

export function openaiWire(options: ClientOptions, formatOf: (id: string) => keyof typeof FORMATS): Wire {
  // With these left out, the SDK would look in the environment.
  const client = new OpenAI({ ...options, adminAPIKey: null, webhookSecret: null, maxRetries: 0, logLevel: "off" });
  const conceded = new Map<string, Partial<Terms>>();

  /** A refused request costs nothing, so what a model takes is found by asking. */
  async function open(request: Omit<Terms, "limit">, sending: Sending) {
    for (;;) {
      const known = conceded.get(request.id);
      const maxTokens = Math.min(request.maxTokens, known?.maxTokens ?? Number.POSITIVE_INFINITY);
      // A server that wants the newer name says so, but one that knows only the older would ignore the limit.
      const terms: Terms = { limit: "max_tokens", ...request, ...known, maxTokens };
      try {
        return await FORMATS[formatOf(request.id)](client, terms, sending);
      } catch (error) {
        const isInvalid = error instanceof APIError && [400, 422].includes(error.status);
        const concession = isInvalid && concede(terms, error.message);
        if (!concession) throw translate(error);
        conceded.set(request.id, { ...known, ...concession });
      }
    }
  }

  return {
    async send(request, sending, bill) {
      // The SDK never takes its listener off a signal, so each call has its own.
      const signal = AbortSignal.any([sending.signal]);
      const read = await open(request, { ...sending, signal });
      // Nothing is counted until the end, and some servers count nothing at all.
      const worst = {
        input_tokens: 0,
        cache_read_input_tokens: 0,
        cache_creation_input_tokens: request.mostTokens,
        output_tokens: request.maxTokens,
      };
      const heard: Heard = { begun: false, text: "", calls: [], own: [] };
      const failure = await read(heard).catch(translate);
      const isTurnedAway = !heard.begun && failure instanceof ApiError && Number(failure.refusal.status) < 500;
      bill(heard.usage ?? (isTurnedAway ? undefined : worst));
      if (failure) throw failure;
      signal.throwIfAborted();
      if (!heard.stop) throw new Error("The stream ended before the reply did");
      // Only what is sent back adds to the next prompt.
      const kept = Math.min(request.maxTokens, Buffer.byteLength(JSON.stringify(heard.own)));
      return replyOf(heard, heard.stop, heard.usage ?? { ...worst, output_tokens: kept });
    },
  };
}

/** What to change in a request that was refused with these words. Each change can be made only so often. */
function concede({ effort, limit, maxTokens }: Terms, said: string): Partial<Terms> | undefined {
  if (effort && /reasoning.effort|support thinking|encrypted content is not supported/i.test(said))
    return { effort: undefined };
  if (limit === "max_tokens" && /use .?max_completion_tokens/i.test(said)) return { limit: "max_completion_tokens" };
  if (maxTokens > LEAST_OUTPUT && /max_(\w+_)?tokens|in the (completion|output)/.test(said))
    return { maxTokens: Math.max(LEAST_OUTPUT, Math.floor(maxTokens / 2)) };
  return undefined;
}

function translate(error: unknown): unknown {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return error;
  const { code, type, headers, requestID: requestId } = error as APIError;
  const said = error.message.replace(`${error.status} `, "");
  const meant = MEANINGS.find(([words]) => words.test(`${code} ${type} ${said}`))?.[1];
  // OpenRouter's code is a status, also in a stream.
  const inStream = Number(code) || (INVALID.test(`${code} ${type}`) ? 400 : undefined);
  const barred = /(spend|usage)_limit_exceeded$/.test(`${code}`) ? "spend-limit" : undefined;
  return new ApiError({ said, status: meant ?? error.status ?? inStream, barred, headers, requestId }, error);
}
