import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { PromptCache } from "./cache.js";
import * as openai from "./openai/serve.js";
import { flatten, sign, tokensOf } from "./prompt.js";
import { admit, Refusal } from "./rules.js";

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
  529: "overloaded_error",
};

/**
 * Serves the Messages API on loopback, and OpenAI's two under a key of their own.
 * `reply(body, signal)` gives, or resolves to:
 *
 *   { text?, calls?: [{ name, input }], stop?, usage? }       a reply; `usage` overrides the counted fields
 *   { httpError: { status, message?, code?, headers? } }      a refusal
 *   { streamError: "overloaded_error", text?, calls? }        an error event after the content
 *   { drop: true, text?, calls? }                             a connection lost after the content
 *   { cutOff: true, text?, calls? }                           a clean end with no message_stop
 *
 * A call may have `json`, the text that is sent for its input.
 * Any of them may have `thinking`: output tokens that are billed and never sent. `workspace.ownsKey` may be set to false.
 * `signal` aborts when the client has gone. A reply that takes over `pingMs` is waited for on an open stream.
 * A request for no output only touches the cache, and `reply` is not asked.
 * `requests` gains `{ headers, path, body?, status, error?, usage? }` for each request.
 */
export async function startModel({ key, reply, now = Date.now, pingMs = 5000, port = 0 }) {
  const workspace = { id: "wrkspc_dummy", ownsKey: true };
  async function ask(body, response, ping) {
    const gone = new AbortController();
    const pings = setInterval(ping, pingMs);
    response.on("close", () => {
      clearInterval(pings);
      gone.abort();
    });
    const answer = await reply(body, gone.signal);
    clearInterval(pings);
    return answer;
  }
  const service = { key, workspace, ask, now, cache: new PromptCache(), prefixes: new Map(), paused: new Set() };
  const requests = [];
  const server = createServer((request, response) => {
    const record = { headers: request.headers, path: request.url };
    requests.push(record);
    const api = Object.hasOwn(openai.FORMATS, request.url) ? openai : { serve, refuse };
    api.serve(service, request, response, record).catch((error) => {
      // A mistake in a script must show at once, and not be retried as a 500 would be.
      const message = error instanceof Refusal ? error.message : `The model stand-in failed: ${error.stack}`;
      api.refuse(response, record, error instanceof Refusal ? { ...error, message } : { status: 400, message });
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    workspace,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

async function serve(service, request, response, record) {
  const body = admit(request, await buffer(request), service);
  record.body = body;
  const prompt = flatten(body);
  const { usage, commit } = service.cache.account(body, prompt, service.now());
  if (body.max_tokens === 0) {
    commit();
    Object.assign(record, { status: 200, usage: { ...usage, output_tokens: 0 } });
    response.writeHead(200, { "content-type": "application/json", "request-id": id("req") });
    return response.end(JSON.stringify({ ...emptyMessage(body), stop_reason: "max_tokens", usage: record.usage }));
  }
  const begin = (overrides) => {
    if (response.headersSent) return;
    commit();
    record.status = 200;
    record.usage = { ...usage, ...overrides, output_tokens: 1 };
    response.writeHead(200, { "content-type": "text/event-stream", "request-id": id("req") });
    send(response, "message_start", { message: { ...emptyMessage(body), usage: record.usage } });
  };

  const answer = await service.ask(body, response, () => {
    begin();
    send(response, "ping");
  });
  if (answer.httpError) return refuse(response, record, answer.httpError);

  begin(answer.usage);
  const blocks = contentOf(answer, sign(body.model, prompt.at(-1).hash, ""));
  const wanted =
    answer.usage?.output_tokens ?? blocks.reduce((sum, block) => sum + tokensOf(block), answer.thinking ?? 0);
  const stop =
    wanted > body.max_tokens ? "max_tokens" : (answer.stop ?? (answer.calls?.length ? "tool_use" : "end_turn"));
  if (stop === "pause_turn") service.paused.add(blocks[0]?.signature);
  for (const [index, block] of blocks.entries()) {
    sendBlock(response, index, block, stop === "max_tokens" && index === blocks.length - 1);
  }

  // What was generated is billed, whether or not the stream lasts until it says how much.
  record.usage = { ...usage, ...answer.usage, output_tokens: Math.min(wanted, body.max_tokens) };
  if (answer.streamError) return fail(response, { type: answer.streamError, message: "The stream failed" });
  if (answer.drop) return response.write("\n", () => response.socket.end());
  if (answer.cutOff) return response.end();
  const details = stop === "refusal" ? { type: "refusal", category: "cyber", explanation: null } : null;
  const delta = { stop_reason: stop, stop_sequence: null, stop_details: details };
  send(response, "message_delta", { delta, usage: record.usage });
  send(response, "message_stop");
  response.end();
}

function emptyMessage({ model }) {
  const empty = { content: [], stop_reason: null, stop_sequence: null, stop_details: null };
  return { id: id("msg"), type: "message", role: "assistant", model, ...empty };
}

function contentOf({ text, calls = [] }, signature) {
  const visible = [
    ...(text === undefined ? [] : [{ type: "text", text, citations: null }]),
    ...calls.map(({ name, input = {}, json }) => ({
      type: "tool_use",
      id: id("toolu"),
      name,
      input: json ?? input,
      caller: { type: "direct" },
    })),
  ];
  // By default the API omits the text of its thinking and sends only the signature.
  return visible.length === 0 ? [] : [{ type: "thinking", thinking: "", signature }, ...visible];
}

function sendBlock(response, index, block, truncated) {
  const start = (blank) => send(response, "content_block_start", { index, content_block: { ...block, ...blank } });
  const delta = (type, field, whole) => {
    const characters = [...whole];
    const size = Math.ceil(characters.length / 3);
    for (let at = 0; at < (truncated ? size * 2 : characters.length); at += size) {
      send(response, "content_block_delta", {
        index,
        delta: { type, [field]: characters.slice(at, at + size).join("") },
      });
    }
  };
  if (block.type === "thinking") {
    start({ signature: "" });
    send(response, "content_block_delta", { index, delta: { type: "signature_delta", signature: block.signature } });
  } else if (block.type === "text") {
    start({ text: "" });
    delta("text_delta", "text", block.text);
  } else {
    start({ input: {} });
    delta(
      "input_json_delta",
      "partial_json",
      typeof block.input === "string" ? block.input : JSON.stringify(block.input),
    );
  }
  send(response, "content_block_stop", { index });
}

function refuse(response, record, { status, message = "Refused", code, headers }) {
  Object.assign(record, { status, error: message });
  const error = { type: ERROR_TYPES[status] ?? "api_error", message, ...(code && { details: { error_code: code } }) };
  if (response.headersSent) return fail(response, error);
  response.writeHead(status, { "content-type": "application/json", "request-id": id("req"), ...headers });
  response.end(JSON.stringify({ type: "error", error }));
}

function fail(response, error) {
  send(response, "error", { error });
  response.end();
}

function send(response, type, data) {
  response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
}

function id(prefix) {
  return `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
}
