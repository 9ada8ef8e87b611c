// What the loop does is the same whoever serves the model.
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { chooseModel, connectTiers } from "../../src/agent/models.ts";
import { ToolError } from "../../src/agent/tool.ts";
import { checkModels } from "../../src/install/model-checks.ts";
import { Settings } from "../../src/settings/schema.ts";
import { promptTokensOf } from "../standins/model/cache.js";
import { imagesIn } from "../standins/model/images.js";
import { OPENAI_KEY } from "../standins/model/openai/serve.js";
import { scripted } from "../standins/model/script.js";
import { png } from "../support/images.js";
import { agent, call, KEY, lastMessage, standIn, submit, tool } from "./harness.js";

const PRICE = { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 };

function reach(url, id, provider, env, price = PRICE) {
  const every = (value) => ({ cheap: value, standard: value, capable: value });
  const settings = Settings.parse({ models: every(id), providers: every(provider), prices: { [id]: price } });
  const both = {
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: url,
    OPENAI_API_KEY: OPENAI_KEY,
    OPENAI_BASE_URL: `${url}/v1`,
  };
  return [connectTiers({ env: { ...both, ...env }, retryDelayMs: 1 }, settings), settings];
}

const converse = (reached, options) => agent({}, { ...chooseModel(...reached, "developer", 0), ...options });

async function playOn(id, provider, turns, { env, ...options } = {}) {
  const { url, requests } = await standIn(scripted([{ when: /./, turns }]));
  return { ...(await converse(reach(url, id, provider, env), options)), requests };
}

const billed = (requests) =>
  requests.reduce(
    (sum, { usage: u }) =>
      sum +
      (u
        ? u.input_tokens * 2 +
          u.cache_creation_input_tokens * 2.5 +
          u.cache_read_input_tokens * 0.1 +
          u.output_tokens * 10
        : 0) /
        1e6,
    0,
  );

const ANTHROPIC = {
  key: "ANTHROPIC_API_KEY",
  overloaded: "overloaded_error",
  noCredit: { status: 400, message: "Your credit balance is too low" },
  overLimit: { status: 429, code: "enforced_spend_limit_reached" },
  tooLong: { status: 400, message: "prompt is too long" },
};
const OPENAI = {
  key: "OPENAI_API_KEY",
  overloaded: "server_error",
  noCredit: { status: 429, code: "credit_balance_exhausted" },
  overLimit: { status: 429, code: "project_spend_limit_exceeded" },
  tooLong: { status: 400, code: "context_length_exceeded" },
};

describe.each([
  ["/v1/messages", "claude-sonnet-5-6", "anthropic", ANTHROPIC],
  ["/v1/responses", "gpt-6.2-sol", "openai", OPENAI],
  ["/v1/chat/completions", "open-thinker", "openai", OPENAI],
])("%s", (path, id, provider, words) => {
  const play = (...given) => playOn(id, provider, ...given);

  function counting() {
    const runs = [];
    return { runs, tools: [tool("act", async () => `${runs.push("ran")}`)] };
  }

  test("a conversation carries calls, errors and reasoning, reads the cache, and is charged what was billed", async () => {
    const fail = tool("fail", () => Promise.reject(new ToolError("No such file")));
    const both = { text: "Größe 🙂", calls: [{ name: "act" }, { name: "fail" }] };
    const turns = [both, { text: "Thinking aloud" }, ...Array(12).fill(call("act")), submit("Größe 🙂")];
    const { end, spend, requests } = await play(turns, {
      brief: "word ".repeat(2000),
      tools: [...counting().tools, fail],
    });
    expect(end).toEqual({ kind: "result", value: { answer: "Größe 🙂" } });
    expect(new Set(requests.map((request) => `${request.path} ${request.status}`))).toEqual(new Set([`${path} 200`]));
    expect(lastMessage(requests[1])).toMatchObject([{ content: "1" }, { content: "No such file", is_error: true }]);
    expect(requests[2].usage.cache_read_input_tokens).toBe(promptTokensOf(requests[1].usage));
    expect(spend.dollars).toBeCloseTo(billed(requests), 9);
    expect(JSON.stringify(requests.map(({ headers }) => headers))).not.toContain(words === OPENAI ? KEY : OPENAI_KEY);
  });

  test("images arrive from the brief and from each tool, with their captions", async () => {
    const [first, second, third] = [1, 2, 3].map((n) => ({
      mediaType: "image/png",
      bytes: png(28 * n, 28),
      caption: `Shot ${n}`,
    }));
    const tools = Object.entries({ second, third }).map(([name, image]) =>
      tool(name, async () => ({ text: name, images: [image] })),
    );
    const turns = [{ calls: [{ name: "second" }, { name: "third" }] }, submit()];
    const { end, requests } = await play(turns, { tools, images: [first] });
    expect(end.kind).toBe("result");
    const seen = requests.map((request) =>
      lastMessage(request)
        .flatMap(imagesIn)
        .map(({ source }) => source.data),
    );
    expect(seen).toEqual(
      [[first], [second, third]].map((images) => images.map(({ bytes }) => bytes.toString("base64"))),
    );
    expect(JSON.stringify(requests[1].body.messages)).toMatch(/Shot 1.*Shot 2.*Shot 3/);
  });

  test.each([{ streamError: words.overloaded }, { drop: true }, { cutOff: true }])(
    "a stream that breaks with %j runs no tool, is sent again, and is charged no less than was billed",
    async (fault) => {
      const { runs, tools } = counting();
      const { end, spend, requests } = await play([[{ ...fault, ...call("act"), thinking: 31_000 }, submit()]], {
        tools,
      });
      expect([end.kind, runs, spend.turns]).toEqual(["result", [], 1]);
      expect(spend.dollars).toBeGreaterThanOrEqual(billed(requests));
    },
  );

  test("streams that keep breaking stay under the cap", async () => {
    const { end, requests } = await play([{ cutOff: true, text: "So", thinking: 32_000 }], {
      limits: { dollars: 0.5 },
    });
    expect(end).toEqual({ kind: "budget" });
    expect(billed(requests)).toBeGreaterThan(0.4);
    expect(billed(requests)).toBeLessThanOrEqual(0.5);
  });

  test("a rate limit is waited out", async () => {
    const limited = { httpError: { status: 429, headers: { "retry-after": "86400" } } };
    const { end, requests } = await play([[limited, limited, submit()]]);
    expect([end.kind, requests.length]).toEqual(["result", 3]);
  });

  test.each([
    ["a rate limit that lasts", { status: 429 }, 6, "model", "rate limit"],
    ["no credit", words.noCredit, 1, "key", "Add credit"],
    ["a spend limit", words.overLimit, 1, "key", "Raise the limit"],
    ["a context that is too long", words.tooLong, 1, "model", "Split the work"],
    ["a key that is quoted back", { status: 401, message: `Bad: ${KEY} ${OPENAI_KEY}` }, 1, "key", words.key],
  ])("%s is named, and costs nothing", async (_, httpError, attempts, kind, fix) => {
    const { end, spend, requests } = await play([{ httpError }]);
    expect(end.problem).toMatchObject({ kind, fix: expect.stringContaining(fix) });
    expect(end.problem.message).not.toContain("dummy");
    expect([requests.length, spend.dollars]).toEqual([attempts, 0]);
  });

  test("a refusal ends the conversation, and its call does not run", async () => {
    const { runs, tools } = counting();
    const { end } = await play([{ ...call("act"), stop: "refusal" }], { tools });
    expect([end.reason, runs]).toEqual([expect.stringContaining("declined"), []]);
  });

  test.each([
    ["half of some JSON", { calls: [{ name: "act" }, { name: "act", json: '{"path": "a", "text": "hal' }] }, "JSON"],
    ["a list for arguments", { calls: [{ name: "act", json: "[]" }] }, "JSON"],
    ["too much output", { ...call("act"), thinking: 40_000 }, "output limit"],
  ])("a reply with %s runs no tool, and the model is told", async (_, broken, told) => {
    const { runs, tools } = counting();
    const { end, requests } = await play([[broken, submit()]], { tools });
    expect([end.kind, runs]).toEqual(["result", []]);
    expect(lastMessage(requests[1]).at(-1).text).toContain(told);
  });

  test("an interruption ends a stream that is open", async () => {
    const stop = new AbortController();
    let pings = 0;
    const hang = async (_, gone) => {
      const timer = setInterval(() => ++pings === 20 && stop.abort(), 5);
      await once(gone, "abort").finally(() => clearInterval(timer));
      return { cutOff: true };
    };
    const { url, requests } = await standIn(hang, { pingMs: 1 });
    const { end } = await converse(reach(url, id, provider), { signal: stop.signal });
    expect([end.problem.message, requests.length]).toEqual(["The step was interrupted.", 1]);
  });

  test("the doctor's few tokens are answered", async () => {
    const { url } = await standIn(() => ({ text: "OK", thinking: 100 }));
    const [{ key, models }] = await checkModels(...reach(url, id, provider), new AbortController().signal);
    expect([key.state, models]).toMatchObject(["ok", [{ text: `${id} answered.` }]]);
  });
});

describe("a server that speaks OpenAI's formats", () => {
  test.each(["gpt-6.2-sol", "open-thinker"])("may turn a request for %s away in its stream, at no cost", async (id) => {
    const { end, spend, requests } = await playOn(id, "openai", [
      [{ streamError: "rate_limit_exceeded" }, { streamError: "context_length_exceeded" }],
    ]);
    expect([end.problem.fix, spend.dollars, requests.length]).toEqual([expect.stringContaining("Split"), 0, 2]);
  });

  test.each(["gpt-6.2-sol", "open-thinker"])("may filter a reply of %s", async (id) => {
    expect((await playOn(id, "openai", [{ text: "So", stop: "filtered" }])).end.reason).toContain("declined");
  });

  test("is asked for less once it has refused the effort and the output limit", async () => {
    const { end, requests } = await playOn("open-small", "openai", [call("echo", { text: "a" }), submit()]);
    expect(end.kind).toBe("result");
    expect(requests.map(({ status }) => status)).toEqual([400, 400, 400, 200, 200]);
    expect(requests.at(-1).body).toMatchObject({ max_tokens: 8000, output_config: { effort: undefined } });
  });

  test("is spoken to in the format that the settings name", async () => {
    expect((await playOn("our-deployment", "openai-responses", [submit()])).end.kind).toBe("result");
    const { end, requests } = await playOn("our-deployment", "openai", [submit()]);
    expect(end.problem).toMatchObject({
      message: expect.stringContaining("use /v1/responses"),
      fix: expect.stringContaining("openai-responses"),
    });
    expect(requests.length).toBeLessThanOrEqual(3);
  });

  test("is not given a password in its URL, which fetch would refuse and quote", async () => {
    const { url } = await standIn(() => submit());
    const play = async () => converse(reach(url.replace("//", "//team:dummy-password@"), "local", "openai"));
    const { message, fix } = await play().then(
      ({ end }) => end.problem,
      (error) => error,
    );
    expect(message).not.toContain("dummy-password");
    expect(fix).toContain("OPENAI_CUSTOM_HEADERS");
  });

  test("may take no key, give its calls one index and no id, and count nothing", async () => {
    const piece = (id, name, json) => ({ index: 0, id, function: { name, arguments: json } });
    const turns = [
      [piece("a", "echo", '{"text":"one"}'), piece("b", "echo", '{"text":"two"}')],
      [piece(undefined, "submit", '{"answer":"done"}')],
    ];
    const sent = [];
    const server = createServer(async (request, response) => {
      sent.push(JSON.parse(Buffer.concat(await request.toArray())));
      const choices = [{ delta: { tool_calls: turns.shift() }, finish_reason: "stop" }];
      response.end(`data: ${JSON.stringify({ choices })}\r\n\r\n`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;
    const uncached = { input: 1, output: 0, cacheWrite: 0, cacheRead: 0 };
    const { end, spend } = await converse(reach(url, "local", "openai", { OPENAI_API_KEY: "" }, uncached));
    expect(end.value).toEqual({ answer: "done" });
    expect(sent[1].messages.slice(-2)).toMatchObject([
      { tool_call_id: "a", content: "one" },
      { tool_call_id: "b", content: "two" },
    ]);
    expect(spend.outputTokens).toBe(64_000);
    // The prompt grows by what was sent back, not by the output limit, and is not free where the cache has no price.
    expect.soft(spend.inputTokens).toBeLessThan(20_000);
    expect.soft(spend.dollars).toBeCloseTo(spend.inputTokens / 1e6, 9);
  });
});

test.each([
  ["a call without its reasoning", (input) => input.toSpliced(1, 1), 400, "required 'reasoning' item"],
  ["reasoning without its call", (input) => input.slice(0, 2), 400, "required following item"],
  [
    "reasoning without its content",
    (input) => input.with(1, { ...input[1], encrypted_content: null }),
    404,
    "not found",
  ],
  ["an unanswered call", (input) => input.slice(0, 3), 400, "No tool output"],
])("the stand-in for Responses refuses %s", async (_, spoil, status, message) => {
  const { url, requests } = await standIn(scripted([{ when: /./, turns: [call("echo", { text: "a" }), submit()] }]));
  await converse(reach(url, "gpt-6.2-sol", "openai"));
  const { sent } = requests[1];
  const body = JSON.stringify({ ...sent, input: spoil(sent.input) });
  const answer = await fetch(`${url}/v1/responses`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_KEY}` },
    body,
  });
  expect([answer.status, (await answer.json()).error.message]).toEqual([status, expect.stringContaining(message)]);
});
