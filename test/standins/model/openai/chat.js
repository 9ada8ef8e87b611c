import {
  checkLimits,
  demand,
  imageBlock,
  messagesOf,
  newId,
  only,
  piecesOf,
  resultBlock,
  textBlock,
  toolOf,
  useBlock,
} from "./rules.js";

const THOUGHT = "Let me think about that.";

function entryOf({ role, content, ...rest }, model) {
  if (role === "tool") {
    only(rest, "tool_call_id");
    demand(typeof content === "string", "Image URLs are only allowed for messages with role 'user'.");
    return ["user", resultBlock(rest.tool_call_id, content)];
  }
  if (role === "assistant") {
    only(rest, "tool_calls refusal reasoning_content");
    const reasons = !model.own && model.efforts.length > 0;
    demand(!reasons || rest.reasoning_content === THOUGHT, "The reasoning_content must be passed back to the API.");
    demand(rest.tool_calls?.length !== 0, "Invalid 'tool_calls': empty array.");
    demand(content || rest.tool_calls, "An assistant message needs content or tool_calls.");
    const uses = (rest.tool_calls ?? []).map(({ id, type, function: called, ...more }) => {
      only(more, "");
      demand(type === "function", `Invalid value: '${type}'.`);
      return useBlock(id, called.name, called.arguments);
    });
    return [role, ...(content ? [textBlock(content)] : []), ...uses];
  }
  demand(role === "user", `Invalid value: '${role}'.`);
  only(rest, "");
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return [
    role,
    ...parts.map(({ type, ...part }) => {
      demand(["text", "image_url"].includes(type), `Invalid value: '${type}'.`);
      only(part, type);
      return type === "text" ? textBlock(part.text) : imageBlock(part.image_url.url);
    }),
  ];
}

export const chat = {
  read(sent, model) {
    only(sent, "model messages tools max_tokens max_completion_tokens reasoning_effort stream stream_options");
    if (model.own) {
      demand(!sent.max_tokens, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
      demand(!sent.tools, "Function tools with reasoning_effort are not supported. Please use /v1/responses instead.");
    }
    // A compatible server may know only the older name, and pass over the newer.
    const name = model.own ? "max_completion_tokens" : "max_tokens";
    const most = sent[name] ?? model.output;
    checkLimits(model, name, most, sent.reasoning_effort);
    const tools = sent.tools?.map(({ type, function: tool }) => {
      demand(type === "function" && tool, "Missing required parameter: 'tools[].function'.");
      return toolOf(tool);
    });
    const system = sent.messages[0]?.role === "system" ? sent.messages[0].content : undefined;
    const messages = messagesOf(sent.messages.slice(system ? 1 : 0).map((message) => entryOf(message, model)));
    return { system, tools, messages, most, effort: sent.reasoning_effort };
  },

  open(write, sent, model) {
    const chunk = { id: newId("chatcmpl"), object: "chat.completion.chunk", created: 1, model: sent.model };
    const send = (delta, reason = null) => write({ ...chunk, choices: [{ index: 0, delta, finish_reason: reason }] });
    send({ role: "assistant", content: "" });
    return {
      content({ text, calls, stop }) {
        const isCut = stop === "max_tokens";
        if (!model.own && model.efforts.length > 0)
          for (const piece of piecesOf(THOUGHT)) send({ reasoning_content: piece });
        if (stop === "refusal") send({ refusal: "I cannot help with that." });
        for (const content of piecesOf(text ?? "", isCut)) send({ content });
        for (const [index, { name, json }] of calls.entries()) {
          send({ tool_calls: [{ index, id: newId("call"), type: "function", function: { name, arguments: "" } }] });
          for (const piece of piecesOf(json, isCut)) send({ tool_calls: [{ index, function: { arguments: piece } }] });
        }
      },
      fail: (error) => write({ error }),
      end(stop, { input, read, written, output }) {
        send({}, { max_tokens: "length", filtered: "content_filter", tool_use: "tool_calls" }[stop] ?? "stop");
        const usage = {
          prompt_tokens: input,
          prompt_tokens_details: { cached_tokens: read, cache_write_tokens: written },
          completion_tokens: output,
          total_tokens: input + output,
        };
        if (sent.stream_options?.include_usage) write({ ...chunk, choices: [], usage });
        write("[DONE]");
      },
    };
  },
};
