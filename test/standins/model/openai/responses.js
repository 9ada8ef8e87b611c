import { digest } from "../prompt.js";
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

const sealed = (id) => digest("reasoning", id);
/** The items of one reply share the end of their ids, which is how the stand-in knows what belongs together. */
const replyOf = (item) => item?.id?.split("_").at(-1);

function blocksIn(content) {
  if (typeof content === "string") return [textBlock(content)];
  return content.map(({ type, ...part }) => {
    demand(["input_text", "input_image"].includes(type), `Invalid value: '${type}'.`);
    only(part, type === "input_text" ? "text" : "image_url detail");
    return type === "input_text" ? textBlock(part.text) : imageBlock(part.image_url);
  });
}

function entriesOf(item, index, input) {
  const { type = "message", id } = item;
  if (type === "reasoning") {
    demand(item.encrypted_content, `Item with id '${id}' not found. Items are not persisted when store is false.`, 404);
    demand(item.encrypted_content === sealed(id), `The encrypted content for item ${id} could not be verified.`);
    demand(
      replyOf(input[index + 1]) === replyOf(item),
      `Item '${id}' was provided without its required following item.`,
    );
    return [];
  }
  const isReasoned =
    !id || input.slice(0, index).some((other) => other.type === "reasoning" && replyOf(other) === replyOf(item));
  demand(isReasoned, `Item '${id}' was provided without its required 'reasoning' item.`);
  if (type === "function_call") {
    only(item, "type id call_id name arguments status");
    return [["assistant", useBlock(item.call_id, item.name, item.arguments)]];
  }
  if (type === "function_call_output") {
    only(item, "type call_id output");
    return [["user", resultBlock(item.call_id, typeof item.output === "string" ? item.output : blocksIn(item.output))]];
  }
  demand(type === "message" && ["user", "assistant"].includes(item.role), `Invalid value: '${type}'.`);
  only(item, "type id role content status phase");
  if (item.role === "user") return [["user", ...blocksIn(item.content)]];
  return [["assistant", ...item.content.map(({ text }) => textBlock(text))]];
}

export const responses = {
  read(sent, model) {
    only(sent, "model input instructions tools max_output_tokens reasoning include store stream prompt_cache_key");
    demand(sent.store === false, "store: the stand-in keeps nothing");
    checkLimits(model, "max_output_tokens", sent.max_output_tokens, sent.reasoning?.effort);
    const tools = sent.tools?.map(({ type, ...tool }) => {
      demand(type === "function", `Invalid value: '${type}'.`);
      // Left unsaid, strictness is tried.
      return toolOf({ strict: true, ...tool });
    });
    const messages = messagesOf(sent.input.flatMap(entriesOf));
    return { system: sent.instructions, tools, messages, most: sent.max_output_tokens, effort: sent.reasoning?.effort };
  },

  open(write, sent) {
    let sequence = 0;
    const send = (type, data) => write({ type, sequence_number: sequence++, ...data }, type);
    const id = newId("resp");
    const output = [];
    const response = (fields) => ({
      response: { id, object: "response", model: sent.model, output, error: null, incomplete_details: null, ...fields },
    });
    function item(prefix, blank, whole, between) {
      const at = { output_index: output.length };
      const itemId = `${prefix}_${output.length}_${replyOf({ id })}`;
      send("response.output_item.added", { ...at, item: { id: itemId, ...blank } });
      between?.((type, data) => send(`response.${type}`, { ...at, item_id: itemId, ...data }));
      output.push({ id: itemId, ...blank, ...whole(itemId) });
      send("response.output_item.done", { ...at, item: output.at(-1) });
    }
    for (const type of ["created", "in_progress"]) send(`response.${type}`, response({ status: "in_progress" }));
    return {
      content({ text, calls, stop }) {
        const isCut = stop === "max_tokens";
        const status = isCut ? "incomplete" : "completed";
        item("rs", { type: "reasoning", summary: [] }, (itemId) => ({ encrypted_content: sealed(itemId) }));
        if (text !== undefined || stop === "refusal") {
          const [type, field] = stop === "refusal" ? ["refusal", "refusal"] : ["output_text", "text"];
          const pieces = piecesOf(text ?? "I cannot help with that.", isCut);
          const part = { type, [field]: pieces.join(""), ...(field === "text" && { annotations: [] }) };
          const blank = { type: "message", role: "assistant", status: "in_progress", phase: "commentary", content: [] };
          item(
            "msg",
            blank,
            () => ({ status, content: [part] }),
            (emit) => {
              emit("content_part.added", { content_index: 0, part: { ...part, [field]: "" } });
              for (const delta of pieces) emit(`${type}.delta`, { content_index: 0, delta });
              emit("content_part.done", { content_index: 0, part });
            },
          );
        }
        for (const { name, json } of calls) {
          const pieces = piecesOf(json, isCut);
          const blank = { type: "function_call", call_id: newId("call"), name, arguments: "", status: "in_progress" };
          item(
            "fc",
            blank,
            () => ({ status, arguments: pieces.join("") }),
            (emit) => {
              for (const delta of pieces) emit("function_call_arguments.delta", { delta });
            },
          );
        }
      },
      fail({ code, message }) {
        if (output.length > 0) send("response.failed", response({ status: "failed", error: { code, message } }));
        else send("error", { code, message, param: null });
      },
      end(stop, { input, read, written, output: tokens, thinking }) {
        const reason = { max_tokens: "max_output_tokens", filtered: "content_filter" }[stop];
        const status = reason ? "incomplete" : "completed";
        const usage = {
          input_tokens: input,
          input_tokens_details: { cached_tokens: read, cache_write_tokens: written },
          output_tokens: tokens,
          output_tokens_details: { reasoning_tokens: thinking },
          total_tokens: input + tokens,
        };
        send(`response.${status}`, response({ status, usage, incomplete_details: reason ? { reason } : null }));
      },
    };
  },
};
