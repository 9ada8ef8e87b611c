// What OpenAI's two formats share: a conversation taken apart for them, and a reply put together from them.
import type Anthropic from "@anthropic-ai/sdk";
import type { OpenAI } from "openai/client";
import type { Effort } from "../../../settings/experts.ts";
import type { Usage } from "../../budget.ts";
import type { Prompt, Reply } from "../../history.ts";
import { parseArguments, type Request, type Sending } from "./wire.ts";

/** A request, less what the server has said that it does not take. */
export interface Terms extends Omit<Request, "effort"> {
  effort?: Effort;
  /** The name of the output limit in Chat Completions. */
  limit: "max_tokens" | "max_completion_tokens";
}

/** A reply as it comes in. */
export interface Heard {
  /** Whether the model has produced anything. */
  begun: boolean;
  text: string;
  calls: { id: string; name: string; arguments: string }[];
  /** The reply in the server's own form, with its reasoning, which must go back as it came. */
  own: object[];
  stop?: Anthropic.StopReason;
  usage?: Usage;
}

/** Sends a request, and once the server has taken it gives the function that reads the stream. */
export type Format = (client: OpenAI, terms: Terms, sending: Sending) => Promise<(heard: Heard) => Promise<void>>;

/** An image is a data URL. */
export type Part = { text: string } | { image: string };
type Turn = { own: object[] } | { results: { id: string; parts: Part[] }[]; parts: Part[] };

export function turnsOf({ messages }: Prompt): Turn[] {
  return messages.map(({ role, content }) => {
    const blocks = blocksOf(content);
    if (role === "assistant")
      return { own: blocks.flatMap((block) => (block.type === "redacted_thinking" ? JSON.parse(block.data) : [])) };
    const results = blocks
      .filter((block) => block.type === "tool_result")
      // A result has no flag for an error here.
      .map(({ tool_use_id: id, content, is_error }) => ({ id, parts: partsOf(content, is_error ? "Error: " : "") }));
    return { results, parts: partsOf(blocks) };
  });
}

function blocksOf<B>(content: string | B[] = []): (B | Anthropic.TextBlockParam)[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

type Content = Anthropic.MessageParam["content"] | Anthropic.ToolResultBlockParam["content"];

function partsOf(content: Content, prefix = ""): Part[] {
  return blocksOf<Exclude<Content, string | undefined>[number]>(content).flatMap((block): Part[] => {
    if (block.type === "text") return [{ text: prefix + block.text }];
    if (block.type !== "image" || block.source.type !== "base64") return [];
    return [{ image: `data:${block.source.media_type};base64,${block.source.data}` }];
  });
}

export const hasImage = (parts: Part[]): boolean => parts.some((part) => "image" in part);
export const textOf = (parts: Part[]): string =>
  parts.flatMap((part) => ("text" in part ? part.text : [])).join("\n\n");
export const systemOf = ({ system }: Prompt): string | undefined => textOf(partsOf(system)) || undefined;

export function functionsOf({ tools }: Prompt) {
  return (tools as Anthropic.Tool[] | undefined)?.map(({ name, description, input_schema: parameters }) => ({
    name,
    description,
    parameters,
  }));
}

/** OpenAI's count of the input includes the cache. Undefined if the server counted nothing. */
export function usageOf(
  input: number | undefined,
  output: number | undefined,
  cache?: { cached_tokens?: number; cache_write_tokens?: number } | null,
): Usage | undefined {
  if (!input || !Number.isFinite(output)) return undefined;
  const [read, written] = [cache?.cached_tokens ?? 0, cache?.cache_write_tokens ?? 0];
  return {
    input_tokens: Math.max(0, input - read - written),
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    output_tokens: Number(output),
  };
}

export function replyOf({ text, calls, own }: Heard, stop: Anthropic.StopReason, usage: Usage): Reply {
  const uses = calls.map(({ id, name, arguments: json }) => ({
    type: "tool_use" as const,
    id,
    name,
    input: parseArguments(json),
    caller: { type: "direct" as const },
  }));
  return {
    content: [
      { type: "redacted_thinking", data: JSON.stringify(own) },
      { type: "text", text, citations: null },
      ...uses,
    ],
    // Such a reply is discarded, so a server is never sent back arguments that it cannot parse.
    stop_reason: stop === "end_turn" && uses.some(({ input }) => !input) ? "schema_enforcement_failed" : stop,
    usage,
  };
}
