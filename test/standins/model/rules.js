import { bytesOf, imagesIn, measure } from "./images.js";
import { blocksOf, flatten, sign, textOf } from "./prompt.js";

const CURRENT = { context: 1_000_000, output: 128_000, leastCached: 512 };
export const MODELS = new Map([
  ["claude-haiku-5-5", { ...CURRENT, lenient: true }],
  ["claude-sonnet-5-6", CURRENT],
  ["claude-opus-5-6", CURRENT],
  ["claude-fable-5-2", CURRENT],
]);

const VERSION = "2026-10-21";
const MOST_BYTES = 32_000_000;
const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
const PARAMETERS = `model max_tokens messages system tools tool_choice stream thinking output_config cache_control
  metadata stop_sequences service_tier diagnostics`.split(/\s+/);
const BLOCKS = { user: ["text", "tool_result", "image", "document"], assistant: ["text", "tool_use", "thinking"] };

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function demand(condition, message, status = 400) {
  if (!condition) throw new Refusal(status, message);
}

/** Gives the parsed body, or throws the Refusal that the API would answer with. */
export function admit(request, bytes, { key, workspace, paused }) {
  demand(request.method === "POST" && request.url === "/v1/messages", "Not found", 404);
  demand(request.headers.authorization === `Bearer ${key}`, "invalid API key", 401);
  demand(request.headers["anthropic-version"] === VERSION, `anthropic-version: must be ${VERSION}`);
  const named = request.headers["anthropic-workspace-id"];
  const unscoped =
    "This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header";
  demand(named || workspace.ownsKey, unscoped);
  demand([undefined, workspace.id].includes(named), "anthropic-workspace-id: this key cannot use that workspace");
  demand(bytes.length <= MOST_BYTES, "Request exceeds the maximum size", 413);
  const body = parse(bytes.toString());
  checkParameters(body);
  checkTools(body.tools ?? []);
  checkMessages(body, paused);
  checkImages(body.messages.flatMap(({ content }) => blocksOf(content).flatMap(imagesIn)));
  const prompt = flatten(body);
  checkMarkers(prompt);
  checkSignatures(body, prompt);
  const { context } = MODELS.get(body.model);
  demand(prompt.at(-1).tokens <= context, `prompt is too long: ${prompt.at(-1).tokens} tokens > ${context} maximum`);
  return body;
}

function parse(text) {
  try {
    return JSON.parse(text, (key, value) => {
      if (!key.isWellFormed() || (typeof value === "string" && !value.isWellFormed()))
        throw new Error("lone surrogate");
      return value;
    });
  } catch (error) {
    throw new Refusal(400, `The request body is not valid JSON: ${error.message}`);
  }
}

function checkParameters(body) {
  const model = MODELS.get(body?.model);
  demand(model, `model: ${body?.model}`, 404);
  for (const name of Object.keys(body)) demand(PARAMETERS.includes(name), `${name}: Extra inputs are not permitted`);
  const { max_tokens: most, output_config: output, tool_choice: choice, thinking } = body;
  demand(Number.isInteger(most) && most >= 0 && most <= model.output, `max_tokens: must be 0 to ${model.output}`);
  if (most === 0) demand(!body.stream, "stream: a request with max_tokens 0 cannot stream");
  else demand(body.stream === true, "stream: the stand-in only streams");
  demand(EFFORTS.includes(output?.effort ?? "medium"), `output_config.effort: must be one of ${EFFORTS.join(", ")}`);
  if (model.lenient) return;
  demand(!["any", "tool"].includes(choice?.type), "tool_choice: this model cannot be forced to use a tool");
  demand(!["enabled", "disabled"].includes(thinking?.type), `thinking.type: ${thinking?.type} is not supported`);
  demand(thinking?.budget_tokens === undefined, "thinking.budget_tokens: not supported");
}

function checkTools(tools) {
  for (const { name, input_schema: schema } of tools) {
    demand(/^[a-zA-Z0-9_-]{1,64}$/.test(name ?? ""), `tools: the name ${name} does not match the pattern`);
    demand(schema?.type === "object", `tools.${name}.input_schema.type: must be object`);
    demand(!(schema.oneOf || schema.allOf || schema.anyOf), `tools.${name}: oneOf, allOf or anyOf at the top level`);
    for (const key of Object.keys(schema.properties ?? {}))
      demand(/^[a-zA-Z0-9_.-]{1,64}$/.test(key), `tools.${name}: the property key ${key} does not match the pattern`);
  }
  demand(new Set(tools.map((tool) => tool.name)).size === tools.length, "tools: Tool names must be unique");
}

function checkMessages({ system, messages }, paused) {
  demand(Array.isArray(messages) && messages.length > 0, "messages: at least one message is required");
  demand(messages.length <= 100_000, "messages: too many");
  for (const block of blocksOf(system)) demand(block.text?.trim(), "system: text content blocks must be non-empty");

  const turns = [];
  for (const [index, { role, content }] of messages.entries()) {
    demand(Object.hasOwn(BLOCKS, role), `messages.${index}.role: unexpected ${role}`);
    demand(content?.length > 0, `messages.${index}: content must be non-empty`);
    for (const block of blocksOf(content)) checkBlock(block, role, `messages.${index}`);
    if (turns.at(-1)?.role === role) turns.at(-1).blocks.push(...blocksOf(content));
    else turns.push({ role, blocks: [...blocksOf(content)] });
  }

  const ids = new Set();
  let open = [];
  for (const { role, blocks } of turns) {
    if (role === "assistant") {
      open = blocks.filter((block) => block.type === "tool_use").map((block) => block.id);
      for (const id of open) demand(!ids.has(id) && ids.add(id), `tool_use ids must be unique: ${id}`);
      continue;
    }
    const results = blocks.filter((block) => block.type === "tool_result");
    for (const [index, { tool_use_id: id }] of results.entries()) {
      demand(open.includes(id), `unexpected tool_use_id found in tool_result blocks: ${id}`);
      demand(blocks[index].type === "tool_result", "tool_result blocks must come before any other content");
      open = open.filter((other) => other !== id);
    }
    if (open.length > 0) break;
  }
  demand(open.length === 0, `tool_use ids were found without tool_result blocks immediately after: ${open}`);

  const last = messages.at(-1);
  const resumed = paused.has(blocksOf(last.content)[0].signature);
  demand(last.role === "user" || resumed, "This model does not support assistant message prefill");
}

function checkBlock(block, role, where) {
  demand(BLOCKS[role].includes(block.type), `${where}: a ${block.type} block cannot be in a message of the ${role}`);
  if (block.type === "text") {
    demand(block.text?.trim(), `${where}: text content blocks must contain non-whitespace text`);
    demand(role === "assistant" || !block.citations?.length, `${where}: citations are not allowed here`);
  }
  if (block.type === "tool_use") demand(block.input?.constructor === Object, `${where}: input must be an object`);
  if (block.type === "tool_result") {
    for (const part of Array.isArray(block.content) ? block.content : []) checkBlock(part, role, where);
    demand(!block.is_error || textOf(block.content).trim(), `${where}: content cannot be empty if is_error is true`);
    demand(block.is_error === undefined || block.status === undefined, `${where}: is_error excludes status`);
  }
  if (block.type === "thinking") demand(!block.cache_control, `${where}: thinking cannot carry cache_control`);
}

function checkImages(images) {
  demand(images.length <= 600, "too many images: at most 600 in a request");
  const side = images.length > 20 ? 2000 : 8000;
  for (const image of images) {
    const { type, media_type: claimed, data } = image.source ?? {};
    demand(type === "base64" && typeof data === "string", "image.source: the stand-in takes only base64");
    demand(/^image\/(jpeg|png|gif|webp)$/.test(claimed), `image.source.media_type: ${claimed} is not supported`);
    demand(data.length <= 10 * 2 ** 20, "image exceeds 10 MB maximum");
    const bytes = bytesOf(image);
    demand(bytes.toString("base64") === data, "image.source.data: invalid base64 data");
    const found = measure(bytes);
    demand(found?.width && found.height, "Could not process image");
    demand(found.type === claimed, `Image does not match the provided media type ${claimed}`);
    demand(Math.max(found.width, found.height) <= side, `image dimensions exceed max allowed size: ${side} pixels`);
  }
}

function checkMarkers(prompt) {
  const ttlOf = (marker) => marker.ttl ?? "5m";
  const markers = prompt.flatMap(({ marker, automatic }) => [marker, automatic]).filter(Boolean);
  demand(markers.length <= 4, `A maximum of 4 blocks with cache_control may be provided. Found ${markers.length}`);
  for (const [index, marker] of markers.entries()) {
    demand(marker.type === "ephemeral" && ["5m", "1h"].includes(ttlOf(marker)), "cache_control: invalid");
    const afterShort = index > 0 && ttlOf(markers[index - 1]) === "5m";
    demand(!(afterShort && ttlOf(marker) === "1h"), "cache_control: a 1h block must not come after a 5m block");
  }
  const both = prompt.find(({ marker, automatic }) => marker && automatic);
  demand(!both || ttlOf(both.marker) === ttlOf(both.automatic), "cache_control: the last block has another ttl");
}

function checkSignatures({ model, messages }, prompt) {
  for (const [index, { block }] of prompt.entries()) {
    if (block.type !== "thinking") continue;
    const author = block.signature?.split(":")[0];
    // A block of another model is dropped without an error.
    if (author !== model && MODELS.has(author)) continue;
    const valid = block.signature === sign(model, prompt[index - 1]?.hash, block.thinking);
    demand(valid, "Invalid signature in thinking block. The block is bound to a different conversation");
  }
  const kept = messages
    .filter((message) => message.role === "assistant")
    .map((message) => blocksOf(message.content).some((block) => block.type === "thinking"));
  demand(new Set(kept).size <= 1, "thinking blocks cannot be modified: some were dropped");
}
