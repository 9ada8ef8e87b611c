import { APIError } from "openai/core/error";
import type * as Api from "openai/resources/responses/responses";
import type { Prompt } from "../../history.ts";
import {
  type Format,
  functionsOf,
  type Heard,
  hasImage,
  type Part,
  systemOf,
  textOf,
  turnsOf,
  usageOf,
} from "./turns.ts";

/** OpenAI's Responses API, with nothing kept on the server. */
export const responses: Format = async (client, { id, effort, prompt, maxTokens }, sending) => {
  const stream = await client.responses.create(
    {
      model: id,
      instructions: systemOf(prompt),
      input: inputOf(prompt),
      // A strict schema may have no optional field. The tools check their input themselves.
      tools: functionsOf(prompt)?.map((tool) => ({ type: "function", ...tool, strict: false })),
      max_output_tokens: maxTokens,
      ...(effort && { reasoning: { effort }, include: ["reasoning.encrypted_content"] }),
      store: false,
      stream: true,
    },
    sending,
  );
  return async (heard) => {
    const items: Api.ResponseOutputItem[] = [];
    // Not the SDK's own reader, which takes a stream that failed, or just ended, for a reply.
    for await (const event of stream) {
      switch (event.type) {
        case "error":
          throw new APIError(undefined, event, undefined, undefined);
        case "response.output_item.added":
          heard.begun = true;
          break;
        case "response.output_item.done":
          items.push(event.item);
          break;
        case "response.completed":
        case "response.incomplete":
        case "response.failed":
          finish(heard, event.response, items.length > 0 ? items : event.response.output);
      }
    }
  };
};

function finish(heard: Heard, response: Api.Response, items: Api.ResponseOutputItem[]): void {
  const { status, usage, error, incomplete_details: details } = response;
  heard.usage = usageOf(usage?.input_tokens, usage?.output_tokens, usage?.input_tokens_details);
  if (status === "failed") throw new APIError(undefined, error ?? undefined, "The response failed", undefined);
  const said = items.flatMap((item) => (item.type === "message" ? item.content : []));
  heard.text = said.map((part) => (part.type === "output_text" ? part.text : "")).join("");
  heard.calls = items.flatMap((item) => (item.type === "function_call" ? { ...item, id: item.call_id } : []));
  // Reasoning is refused without the item that it led to.
  heard.own = items.slice(0, items.findLastIndex(({ type }) => type !== "reasoning") + 1);
  if (details?.reason === "content_filter" || said.some(({ type }) => type === "refusal")) heard.stop = "refusal";
  else if (details?.reason === "max_output_tokens") heard.stop = "max_tokens";
  else if (status === "completed") heard.stop = "end_turn";
}

function inputOf(prompt: Prompt): Api.ResponseInput {
  return turnsOf(prompt).flatMap((turn): Api.ResponseInput => {
    if ("own" in turn) return turn.own as Api.ResponseInput;
    const outputs = turn.results.map(({ id, parts }) => ({
      type: "function_call_output" as const,
      call_id: id,
      output: contentOf(parts),
    }));
    return turn.parts.length > 0 ? [...outputs, { role: "user", content: contentOf(turn.parts) }] : outputs;
  });
}

function contentOf(parts: Part[]): string | (Api.ResponseInputText | Api.ResponseInputImage)[] {
  if (!hasImage(parts)) return textOf(parts);
  // At this detail an image costs less than the budget has allowed for it.
  return parts.map((part) =>
    "text" in part ? { type: "input_text", ...part } : { type: "input_image", image_url: part.image, detail: "high" },
  );
}
