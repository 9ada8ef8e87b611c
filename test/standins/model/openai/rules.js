// What both of OpenAI's formats refuse, and the pieces from which a request is put in the shape of the Messages API.
import { randomUUID } from "node:crypto";
import { measure } from "../images.js";
import { Refusal } from "../rules.js";

const OWN = { own: true, context: 922_000, output: 128_000, efforts: ["low", "medium", "high", "xhigh", "max"] };
/** OpenAI's own, a deployment of one on Azure, and two of a compatible server's. */
const MODELS = new Map([
  ...["gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol", "gpt-6.3-astra", "our-deployment"].map((id) => [id, OWN]),
  ["open-thinker", { context: 200_000, output: 128_000, efforts: ["low", "medium", "high"] }],
  ["open-small", { context: 32_000, output: 8192, efforts: [] }],
]);

export const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;

export function demand(condition, message, status = 400, code = null) {
  if (!condition) throw Object.assign(new Refusal(status, message), { code });
}

export function only(fields, names) {
  for (const name of Object.keys(fields))
    demand(names.split(" ").includes(name), `Unknown parameter: '${name}'.`, 400, "unknown_parameter");
}

export function modelOf({ model: id, stream }) {
  const model = MODELS.get(id);
  demand(model, `The model \`${id}\` does not exist or you do not have access to it.`, 404, "model_not_found");
  demand(stream === true, "stream: the stand-in only streams");
  return model;
}

export function checkLimits(model, name, most, effort) {
  demand(Number.isInteger(most) && most >= 16, `Invalid '${name}': expected an integer of at least 16.`);
  demand(most <= model.output, `${name} is too large: ${most}. This model supports at most ${model.output}.`);
  demand(!effort || model.efforts.length > 0, "This model does not support thinking");
  demand(!effort || model.efforts.includes(effort), `Unsupported value: '${effort}' is no effort of this model.`);
}

export function toolOf({ name, description, parameters, ...rest }) {
  only(rest, "strict");
  demand(/^[\w-]{1,64}$/.test(name ?? ""), `Invalid tool name: ${name}`);
  demand(parameters?.type === "object", `Invalid schema for function '${name}': it must be of type object.`);
  const isClosed = parameters.additionalProperties === false;
  const allRequired = Object.keys(parameters.properties ?? {}).every((key) => parameters.required?.includes(key));
  demand(!rest.strict || (isClosed && allRequired), `Invalid schema for function '${name}': it is not strict.`);
  return { name, description, input_schema: parameters };
}

export function textBlock(text) {
  demand(typeof text === "string", "Invalid type: expected a string.");
  return { type: "text", text };
}

export function imageBlock(url) {
  const [, type, data] = /^data:(image\/\w+);base64,(.+)$/.exec(url) ?? [];
  const found = data && measure(Buffer.from(data, "base64"));
  demand(found && found.type === type, "The image data does not represent a valid image.", 400, "invalid_image");
  return { type: "image", source: { type: "base64", media_type: type, data } };
}

export function resultBlock(id, content) {
  const failed = typeof content === "string" && content.startsWith("Error: ");
  return {
    type: "tool_result",
    tool_use_id: id,
    ...(failed ? { content: content.slice(7), is_error: true } : { content }),
  };
}

/** Joins `[role, block]` pairs into messages. Every call must be answered, before anything else is said. */
export function messagesOf(entries) {
  const messages = [];
  const open = new Set();
  const unanswered = () => `No tool output found for function call ${[...open][0]}.`;
  for (const [role, ...blocks] of entries) {
    const [first] = blocks;
    const last = messages.at(-1);
    if (first.type === "tool_result")
      demand(open.delete(first.tool_use_id), `No tool call found for ${first.tool_use_id}.`);
    else demand(open.size === 0 || (role === "assistant" && last.role === role), unanswered());
    for (const { type, id } of blocks) if (type === "tool_use") open.add(id);
    const goesOn = role === "assistant" || last?.content.at(-1).type === "tool_result";
    if (last?.role === role && goesOn) last.content.push(...blocks);
    else messages.push({ role, content: blocks });
  }
  demand(open.size === 0, unanswered());
  demand(messages.length > 0, "The input is empty.");
  return messages;
}

export function useBlock(id, name, json) {
  try {
    return { type: "tool_use", id, name, input: JSON.parse(json) };
  } catch {
    return demand(false, `The arguments of ${id} are not valid JSON.`);
  }
}

/** Text comes in three pieces, or two if the reply is cut short. */
export function piecesOf(text, isCut) {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return (isCut ? [0, 1] : [0, 1, 2]).map((at) => characters.slice(at * size, (at + 1) * size).join(""));
}
