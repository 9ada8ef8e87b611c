import nock from "nock";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../src/agent/client.ts";
import { diagnose } from "../../src/agent/failure.ts";
import { agent, KEY, play, standIn, submit } from "./harness.js";

const ORIGIN = "http://127.0.0.1:9";

afterEach(() => {
  nock.cleanAll();
  vi.unstubAllEnvs();
});
afterAll(() => nock.restore());

describe("the key", () => {
  test.each([undefined, "", " \r\n", "dummy-kéy"])("%j is refused, whatever the environment holds", (apiKey) => {
    vi.stubEnv("ANTHROPIC_API_KEY", KEY);
    expect(() => connect({ env: { ANTHROPIC_API_KEY: apiKey } })).toThrow(expect.objectContaining({ kind: "key" }));
  });

  test("works when pasted with a BOM and line breaks", async () => {
    const { url } = await standIn(() => submit());
    const { end } = await agent({ baseUrl: url, apiKey: `\uFEFF ${KEY.slice(0, 9)}\r\n${KEY.slice(9)}\u200B\n` });
    expect(end.kind).toBe("result");
  });

  test("is named as the cause when rejected", async () => {
    const { url, requests } = await standIn(() => submit());
    const { end } = await agent({ baseUrl: url, apiKey: "dummy-other" });
    expect(end.problem).toMatchObject({ kind: "key", fix: expect.stringContaining("ANTHROPIC_API_KEY") });
    expect(requests).toHaveLength(1);
  });
});

describe("a key that belongs to no workspace", () => {
  async function ask(id) {
    const { url, workspace, requests } = await standIn(() => submit());
    workspace.ownsKey = false;
    return { ...(await agent({ baseUrl: url, env: { ANTHROPIC_WORKSPACE_ID: id } })), requests };
  }

  test("works when given its id", async () => {
    expect((await ask(" wrkspc_dummy\r\n")).end.kind).toBe("result");
  });

  test.each([undefined, "wrkspc_other"])("is told to name its workspace, given %j", async (workspaceId) => {
    const { end, requests } = await ask(workspaceId);
    expect(end.problem).toMatchObject({ kind: "key", fix: expect.stringContaining("ANTHROPIC_WORKSPACE_ID") });
    expect(requests).toHaveLength(1);
  });
});

test.each([
  [new TypeError("Cannot read properties of undefined"), false],
  [new TypeError("fetch failed", { cause: Object.assign(new Error("expired"), { code: "CERT_HAS_EXPIRED" }) }), false],
  [new TypeError("fetch failed", { cause: Object.assign(new Error("reset"), { code: "ECONNRESET" }) }), true],
])("a request that fails with %s is transient: %#", async (thrown, transient) => {
  const fetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(thrown);
  onTestFinished(() => fetch.mockRestore());
  const { end } = await agent({ baseUrl: ORIGIN });
  expect(fetch).toHaveBeenCalledTimes(transient ? 6 : 1);
  expect(end.problem.message).toContain((thrown.cause ?? thrown).message);
});

test("a base URL without a scheme is refused", () => {
  expect(() => connect({ env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "localhost:80" } })).toThrow(
    expect.objectContaining({ kind: "settings" }),
  );
});

test.each([
  [401, `bad key ${KEY}`, undefined, "key", "Create a key"],
  [402, "Payment required", undefined, "key", "Add credit"],
  [400, "Your credit balance is too low", undefined, "key", "Add credit"],
  [402, "Limit", "linked_organization_spend_limit_reached", "key", "Raise the limit"],
  [429, "Limit", "enforced_spend_limit_reached", "key", "Raise the limit"],
  [429, "Limit", "contract_spend_limit_reached", "key", "Raise the limit"],
  [400, "You have reached your specified API usage limits", undefined, "key", "Raise the limit"],
  [400, "On hold", "organization_on_hold", "key", "Settle it"],
  [403, "Forbidden", undefined, "key", "workspace may use"],
  [404, "model: x", undefined, "model", "model's id"],
  [413, "Too large", undefined, "model", "Split the work"],
  [400, "prompt is too long", undefined, "model", "Split the work"],
  [400, "This model requires data retention", undefined, "model", "30-day"],
  [400, "The block is bound to a different conversation", undefined, "model", "report this"],
])("%i %s %s is a problem at once", async (status, message, code, kind, fix) => {
  const api = nock(ORIGIN)
    .post("/v1/messages")
    .twice()
    .reply(status, { type: "error", error: { message, details: code && { error_code: code } } });
  const { end, spend } = await agent({ baseUrl: ORIGIN });
  expect(end.problem).toMatchObject({ kind, fix: expect.stringContaining(fix) });
  expect(end.problem.message).not.toContain(KEY);
  expect(spend.dollars).toBe(0);
  expect(api.isDone()).toBe(false);
});

describe("a passing fault", () => {
  test.each([408, 409, 429, 500, 504, 529])(
    "%i is retried, and a day's retry-after is not waited out",
    async (status) => {
      const { end } = await play([[{ httpError: { status, headers: { "retry-after": "86400" } } }, submit()]]);
      expect(end.kind).toBe("result");
    },
  );

  test.each([{ streamError: "overloaded_error" }, { drop: true }, { cutOff: true }])(
    "%j is retried, and charged no less than its hidden thinking",
    async (fault) => {
      const { end, spend, requests } = await play([[{ ...fault, ...submit(), thinking: 30_000 }, submit()]]);
      expect(end.value).toEqual({ answer: "done" });
      expect(spend.turns).toBe(1);
      expect(spend.inputTokens).toBe(2 * requests[0].usage.input_tokens);
      expect(spend.outputTokens).toBeGreaterThanOrEqual(
        requests[0].usage.output_tokens + requests[1].usage.output_tokens,
      );
    },
  );

  test.each([
    [{ httpError: { status: 529 } }, 6, "status page"],
    [{ httpError: { status: 429 } }, 6, "rate limit"],
    [{ httpError: { status: 500, headers: { "x-should-retry": "false" } } }, 1, "status page"],
    [{ streamError: "invalid_request_error" }, 1, "report this"],
  ])("%j ends after %i attempts", async (fault, attempts, fix) => {
    const { end, requests } = await play([fault]);
    expect(end.problem).toMatchObject({ kind: "model", fix: expect.stringContaining(fix) });
    expect(requests).toHaveLength(attempts);
  });

  test("is announced at its worst case before each call, and at its cost after", async () => {
    const progress = [];
    const { spend } = await play([submit()], { onProgress: (event) => progress.push(event) });
    const [before, after] = progress.filter(({ kind }) => kind === "spend");
    expect(before.dollars).toBe(0);
    expect(before.inFlight).toBeGreaterThan(0.32);
    expect(after).toEqual({ kind: "spend", dollars: spend.dollars, inFlight: 0 });
  });

  test("stops being retried when the money runs out", async () => {
    const { end, spend } = await play([{ cutOff: true, text: "x".repeat(12_000) }], { limits: { dollars: 0.1 } });
    expect(end).toEqual({ kind: "budget" });
    expect(spend.dollars).toBeLessThanOrEqual(0.1);
  });

  test.each([
    [{ "retry-after": "7" }, 7000],
    [{ "retry-after": "7", "retry-after-ms": "250" }, 250],
    [{ "retry-after": "Thu, 01 Jan 1970 00:00:09 GMT" }, 9000],
    [{ "retry-after": "soon" }, 0],
  ])("%j asks for a wait of %i ms", async (headers, wait) => {
    nock(ORIGIN).post("/v1/messages").reply(429, {}, headers);
    const model = connect({ env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: ORIGIN } });
    const request = { id: "any", maxTokens: 1, prompt: { messages: [] } };
    const error = await (await model.wire()).send(request, {}).catch((thrown) => thrown);
    expect(diagnose(error, "any", model, 0).retryAfterMs).toBe(wait);
  });
});
