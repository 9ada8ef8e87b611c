// OpenAI's two formats. A request is recorded, and given to `reply`, in the shape of the Messages API, so that one
// script and one relay serve every provider. `sent` in its record is what came.
import { buffer } from "node:stream/consumers";
import { digest, flatten, tokensOf } from "../prompt.js";
import { chat } from "./chat.js";
import { responses } from "./responses.js";
import { demand, modelOf, newId } from "./rules.js";

export const OPENAI_KEY = "dummy-second-maker-9876543210";
export const FORMATS = { "/v1/responses": responses, "/v1/chat/completions": chat };

const CACHE = { least: 1024, lifeMs: 1_800_000 };
const TYPES = { 401: "authentication_error", 429: "rate_limit_error" };

function errorOf({ status, message = "Refused", code = null }) {
  const type = /credit|limit_exceeded/.test(code) && !/^rate/.test(code) ? "insufficient_quota" : TYPES[status];
  return { message, type: type ?? (status >= 500 ? "server_error" : "invalid_request_error"), param: null, code };
}

export function refuse(response, record, refusal) {
  Object.assign(record, { status: refusal.status, error: refusal.message });
  if (response.headersSent) return response.end(`data: ${JSON.stringify({ error: errorOf(refusal) })}\n\n`);
  const headers = { "content-type": "application/json", "x-request-id": newId("req"), ...refusal.headers };
  response.writeHead(refusal.status, headers).end(JSON.stringify({ error: errorOf(refusal) }));
}

/** Caching is automatic: each prompt is kept whole, and the longest that begins a later one is read. */
function account(prefixes, body, prompt, now) {
  const keyOf = ({ hash }) => digest(body.model, body.output_config.effort, hash);
  const input = prompt.at(-1).tokens;
  if (input < CACHE.least) return { input, read: 0, written: 0 };
  const hit = prompt.findLast((point) => prefixes.get(keyOf(point)) > now);
  for (const point of [hit, prompt.at(-1)]) if (point) prefixes.set(keyOf(point), now + CACHE.lifeMs);
  return { input, read: hit?.tokens ?? 0, written: input - (hit?.tokens ?? 0) };
}

export async function serve(service, request, response, record) {
  const format = FORMATS[request.url];
  demand(request.method === "POST", "Not found", 404);
  demand(
    request.headers.authorization === `Bearer ${OPENAI_KEY}`,
    "Incorrect API key provided.",
    401,
    "invalid_api_key",
  );
  const sent = JSON.parse(await buffer(request));
  const model = modelOf(sent);
  const { system, tools, messages, most, effort } = format.read(sent, model);
  const body = { model: sent.model, max_tokens: most, output_config: { effort }, tools, messages };
  if (system) body.system = [{ type: "text", text: system }];
  Object.assign(record, { sent, body });
  const prompt = flatten(body);
  demand(
    prompt.at(-1).tokens <= model.context,
    "Your input is too long for this model.",
    400,
    "context_length_exceeded",
  );

  let stream;
  function begin() {
    if (stream) return;
    record.status = 200;
    response.writeHead(200, { "content-type": "text/event-stream", "x-request-id": newId("req") });
    const write = (data, event) =>
      response.write(`${event ? `event: ${event}\n` : ""}data: ${data === "[DONE]" ? data : JSON.stringify(data)}\n\n`);
    stream = format.open(write, sent, model);
  }
  const answer = await service.ask(body, response, () => {
    begin();
    response.write(": waiting\n\n");
  });
  if (answer.httpError) return refuse(response, record, answer.httpError);
  begin();

  const { text, thinking = 0 } = answer;
  const calls = (answer.calls ?? []).map(({ name, input = {}, json = JSON.stringify(input) }) => ({ name, json }));
  const wanted = answer.usage?.output_tokens ?? thinking + tokensOf({ text, calls });
  const stop = wanted > most ? "max_tokens" : (answer.stop ?? (calls.length > 0 ? "tool_use" : "end_turn"));
  // An error with no content is a request that was turned away after its stream had opened, and is not billed.
  if (!answer.streamError || text !== undefined || calls.length > 0) {
    const counts = {
      ...account(service.prefixes, body, prompt, service.now()),
      output: Math.min(wanted, most),
      thinking,
    };
    record.usage = {
      input_tokens: counts.input - counts.read - counts.written,
      cache_read_input_tokens: counts.read,
      cache_creation_input_tokens: counts.written,
      output_tokens: counts.output,
    };
    stream.content({ text, calls, stop });
    if (answer.drop) return response.write("\n", () => response.socket.end());
    if (!answer.cutOff && !answer.streamError) stream.end(stop, counts);
  }
  if (answer.streamError) stream.fail({ code: answer.streamError, message: "The stream failed" });
  response.end();
}
