import { randomUUID } from "node:crypto";
import type Anthropic from "@anthropic-ai/sdk";
import type * as Api from "openai/resources/chat/completions/completions";
import type { Prompt } from "../../history.ts";
import { type Format, functionsOf, hasImage, type Part, systemOf, textOf, turnsOf, usageOf } from "./turns.ts";

type Piece = Api.ChatCompletionChunk.Choice.Delta.ToolCall;
type Call = Api.ChatCompletionMessageFunctionToolCall;

const STOPS: Record<string, Anthropic.StopReason> = {
  stop: "end_turn",
  tool_calls: "end_turn",
  length: "max_tokens",
  content_filter: "refusal",
};
/** Servers add fields for their reasoning, and some refuse a conversation that comes back without them. */
const KEPT = ["content", "refusal", "reasoning", "reasoning_content", "reasoning_details"];

/** Chat Completions, as compatible servers speak it. */
export const chat: Format = async (client, { id, effort, prompt, maxTokens, limit }, sending) => {
  const stream = await client.chat.completions.create(
    {
      model: id,
      messages: messagesOf(prompt),
      tools: functionsOf(prompt)?.map((tool) => ({ type: "function", function: tool })),
      [limit]: maxTokens,
      // Few servers know more than three levels.
      reasoning_effort: effort === "xhigh" || effort === "max" ? "high" : effort,
      stream: true,
      stream_options: { include_usage: true },
    },
    sending,
  );
  return async (heard) => {
    const fields: Record<string, string | unknown[]> = { content: "" };
    const pieces: Piece[] = [];
    // Not the SDK's own reader, which keeps only the last piece of a field that it does not know.
    for await (const { choices, usage } of stream) {
      if (usage) {
        // Some servers count reasoning in the total alone.
        const output = Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens);
        heard.usage = usageOf(usage.prompt_tokens, output, usage.prompt_tokens_details);
      }
      const { delta, finish_reason: reason } = choices?.[0] ?? {};
      for (const [name, more] of Object.entries(delta ?? {})) {
        if (!KEPT.includes(name) || !more) continue;
        fields[name] = Array.isArray(more) ? [fields[name] ?? [], more].flat() : `${fields[name] ?? ""}${more}`;
        heard.begun = true;
      }
      pieces.push(...(delta?.tool_calls ?? []));
      heard.begun ||= pieces.length > 0;
      if (reason) heard.stop = fields.refusal ? "refusal" : STOPS[reason];
    }
    const calls = callsOf(pieces);
    heard.text = `${fields.content}`;
    heard.calls = calls.map((call) => ({ id: call.id, ...call.function }));
    heard.own = [{ role: "assistant", ...fields, ...(calls.length > 0 && { tool_calls: calls }) }];
  };
};

/** The pieces of a call share an index. Some servers give all calls the same one, or no id. */
function callsOf(pieces: Piece[]): Call[] {
  const calls: Call[] = [];
  const latest = new Map<number, Call>();
  for (const { index, id, function: more, ...rest } of pieces) {
    let call = latest.get(index);
    if (!call || (id && more?.name && id !== call.id)) {
      call = {
        ...rest,
        id: id || `call_${randomUUID().slice(-12)}`,
        type: "function",
        function: { name: "", arguments: "" },
      };
      latest.set(index, call);
      calls.push(call);
    }
    call.function.name ||= more?.name ?? "";
    call.function.arguments += more?.arguments ?? "";
  }
  for (const call of calls) call.function.arguments ||= "{}";
  return calls;
}

function messagesOf(prompt: Prompt): Api.ChatCompletionMessageParam[] {
  const system = systemOf(prompt);
  const messages = turnsOf(prompt).flatMap((turn): Api.ChatCompletionMessageParam[] => {
    if ("own" in turn) return turn.own as Api.ChatCompletionAssistantMessageParam[];
    // A tool's message holds only text, so its images follow in the user's, with their captions.
    const shown = turn.results.flatMap(({ id, parts }) =>
      hasImage(parts) ? [{ text: `The images of the call ${id}:` }, ...parts.slice(1)] : [],
    );
    const results = turn.results.map(({ id, parts }) => ({
      role: "tool" as const,
      tool_call_id: id,
      content: textOf(hasImage(parts) ? parts.slice(0, 1) : parts),
    }));
    const parts = [...shown, ...turn.parts];
    return parts.length > 0 ? [...results, { role: "user", content: contentOf(parts) }] : results;
  });
  return system ? [{ role: "system", content: system }, ...messages] : messages;
}

function contentOf(parts: Part[]): string | Api.ChatCompletionContentPart[] {
  if (!hasImage(parts)) return textOf(parts);
  return parts.map((part) =>
    "text" in part ? { type: "text", ...part } : { type: "image_url", image_url: { url: part.image, detail: "high" } },
  );
}
