import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ToolError } from "../../src/agent/tool.ts";
import { Problem } from "../../src/domain/errors/problem.ts";
import { KNOWN_PRICES } from "../../src/settings/prices.ts";
import { call, lastMessage, play, submit, tool } from "./harness.js";

const say = (text) => call("echo", { text });
const DONE = { kind: "result", value: { answer: "done" } };
const never = () => new Promise(() => {});

describe("a conversation", () => {
  test("runs the calls of a turn in order and reports progress", async () => {
    const order = [];
    const progress = [];
    const tools = [
      tool("slow", () => sleep(20).then(() => `${order.push("slow")}`)),
      tool("fast", async () => `${order.push("fast")}`),
    ];
    const calls = [{ name: "slow", input: { command: "npm\n test" } }, { name: "fast" }];
    const { end, spend, requests } = await play([{ text: "Looking.", calls }, submit()], {
      tools,
      onProgress: (event) => progress.push(event),
    });
    expect(end).toEqual(DONE);
    expect(order).toEqual(["slow", "fast"]);
    expect(requests[1].body.messages[1].content.map((block) => block.type)).toEqual([
      "thinking",
      "text",
      "tool_use",
      "tool_use",
    ]);
    expect(progress).toContainEqual({ kind: "tool", name: "slow", hint: "npm test" });
    expect(progress.findLast((event) => event.kind === "spend").dollars).toBe(spend.dollars);
    expect(spend.turns).toBe(2);
  });

  test("offers the schema that the model must write, and returns the parsed value", async () => {
    const result = z.object({ count: z.number().int(), tags: z.array(z.string()).default([]) });
    const { end, requests } = await play([call("submit", { count: 1 })], { result });
    expect(end.value).toEqual({ count: 1, tags: [] });
    expect(requests[0].body.tools.find(({ name }) => name === "submit").input_schema).toEqual({
      type: "object",
      properties: { count: { type: "integer" }, tags: { type: "array", items: { type: "string" } } },
      required: ["count"],
    });
  });

  test("ends with a question that has two to four options", async () => {
    const ask = (...options) => call("ask", { question: "Which?", options });
    const { end } = await play([ask("a"), ask("a", "b")]);
    expect(end).toEqual({ kind: "question", question: "Which?", options: ["a", "b"] });
  });

  test("sends objections back twice, then takes the result", async () => {
    const { end, requests } = await play([submit("a"), submit("b"), submit("c")], {
      objections: async ({ answer }) => [`${answer} is wrong`],
    });
    expect(end.value).toEqual({ answer: "c" });
    expect(lastMessage(requests[2])[0]).toMatchObject({
      is_error: true,
      content: expect.stringContaining("- b is wrong"),
    });
  });

  test("keeps a result with objections when no turn is left", async () => {
    const { end } = await play([submit()], { objections: async () => ["wrong"], limits: { turns: 1 } });
    expect(end).toEqual(DONE);
  });

  test("hands a ToolError to the model, and ends on any other with the spend", async () => {
    const problem = new Problem("sandbox", "No sandbox.", "Install it.");
    const tools = [tool("soft", () => Promise.reject(new ToolError(""))), tool("hard", () => Promise.reject(problem))];
    const { end, spend, requests } = await play([call("soft"), call("hard")], { tools });
    expect(lastMessage(requests[1])[0]).toMatchObject({ is_error: true, content: "(no output)" });
    expect(end.problem).toBe(problem);
    expect(spend.dollars).toBeGreaterThan(0);
  });

  test("sends no lone surrogate and no blank text", async () => {
    const turns = [{ text: "\n", ...say("cut \ud83d \\ud83d 😀") }, say(" "), submit()];
    const { end, requests } = await play(turns, { brief: "half \udc00", system: "half \ud83d" });
    expect(end).toEqual(DONE);
    expect(lastMessage(requests[1])[0].content).toBe("cut \ufffd \\ud83d 😀");
    expect(lastMessage(requests[2])[0].content).toBe("(no output)");
  });
});

describe("nonsense", () => {
  test.each([
    ["prose", { text: "All done!" }, "without a tool call"],
    ["an empty reply", {}, "without a tool call"],
    ["an unknown tool", call("finish"), "There is no tool finish"],
    ["a result of the wrong shape", call("submit", { answer: 1 }), "at answer"],
    ["a broken schema", { ...submit(), stop: "schema_enforcement_failed" }, "schema"],
    ["endless output", { ...submit(), stop: "max_tokens" }, "output limit"],
  ])("%s is nudged three times", async (_, reply, reason) => {
    const { end, requests } = await play(Array(9).fill(reply));
    expect(end).toEqual({ kind: "no-result", reason: expect.stringContaining(reason) });
    expect(requests.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  });

  test("is forgiven after useful work", async () => {
    const prose = Array(3).fill({ text: "Hm." });
    expect((await play([...prose, say("a"), ...prose, submit()])).end).toEqual(DONE);
  });
});

describe("stop reasons", () => {
  test("a truncated call does not run, and the next reply gets more room", async () => {
    const tools = [tool("write", () => Promise.reject(new Error("ran")))];
    const { end, requests } = await play([[{ ...call("write", { text: "long" }), stop: "max_tokens" }, submit()]], {
      tools,
    });
    expect(end).toEqual(DONE);
    expect(requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 64_000]);
  });

  test("a paused turn goes back as the last message", async () => {
    const { end, requests } = await play([{ text: "So far", stop: "pause_turn" }, say("a"), submit()]);
    expect(end).toEqual(DONE);
    expect(requests[1].body.messages.at(-1).role).toBe("assistant");
  });

  test.each([
    ["refusal", "declined the work (cyber)"],
    ["model_context_window_exceeded", "context window"],
    ["something_new", "something_new"],
  ])("%s gives no result, whatever the reply holds", async (stop, reason) => {
    expect((await play([{ ...submit(), stop }])).end).toEqual({
      kind: "no-result",
      reason: expect.stringContaining(reason),
    });
  });
});

describe("the cache", () => {
  test("serves the whole previous prompt on every turn, however many calls a turn has", async () => {
    const wide = { calls: Array(30).fill({ name: "echo", input: { text: "x" } }) };
    const turns = [...Array(15).fill(say("a")), wide, { text: "Hm." }, wide, submit()];
    const { end, requests } = await play(turns, { brief: "word ".repeat(1000) });
    expect(end).toEqual(DONE);
    for (const [index, { usage }] of requests.slice(1).entries()) {
      const before = requests[index].usage;
      expect(usage.cache_read_input_tokens).toBe(before.cache_read_input_tokens + before.cache_creation_input_tokens);
      expect(usage.input_tokens).toBe(0);
    }
  });
});

describe("limits", () => {
  const usage = {
    input_tokens: 1000,
    cache_creation_input_tokens: 2000,
    cache_read_input_tokens: 100_000,
    output_tokens: 500,
  };

  test.each([
    ["claude-sonnet-5-6", 0.022],
    ["claude-haiku-5-5", 0.008],
  ])("each kind of token has its price on %s, the long one past its size", async (id, dollars) => {
    const choice = { id, effort: "low", price: KNOWN_PRICES[id] };
    const { spend } = await play([{ ...submit(), usage }], { choice });
    expect(spend).toEqual({
      dollars: expect.closeTo(dollars, 9),
      turns: 1,
      inputTokens: 103_000,
      cachedTokens: 100_000,
      outputTokens: 500,
    });
  });

  test("no call is made that the money cannot cover", async () => {
    expect(await play([submit()], { limits: { dollars: 0.01 } })).toMatchObject({
      end: { kind: "budget" },
      requests: [],
    });
  });

  test.each([0.05, 0.4, 1, 2.5])(
    "$%d holds when the cache always expires and replies use all their room",
    async (dollars) => {
      let time = 0;
      const greedy = (body) => ({ ...say("漢".repeat(500)), usage: { output_tokens: body.max_tokens } });
      const { end, spend } = await play(
        Array(60).fill(greedy),
        { limits: { dollars } },
        { now: () => (time += 600_000) },
      );
      expect(end).toEqual({ kind: "budget" });
      expect(spend.dollars).toBeLessThanOrEqual(dollars);
      expect(spend.dollars).toBeGreaterThan(dollars / 2);
    },
  );

  test("a reply cut off by the money ends as budget", async () => {
    const { end, requests } = await play([{ ...submit(), usage: { output_tokens: 20_000 } }], {
      limits: { dollars: 0.1 },
    });
    expect(end).toEqual({ kind: "budget" });
    expect(requests).toHaveLength(1);
  });

  test("$1 carries a conversation of 150 KB through 40 turns with full room to answer", async () => {
    const turns = [...Array(39).fill(say("line\n".repeat(100))), submit()];
    const { end, requests } = await play(turns, { brief: "word ".repeat(30_000), limits: { dollars: 1 } });
    expect(end).toEqual(DONE);
    expect(new Set(requests.map(({ body }) => body.max_tokens))).toEqual(new Set([32_000]));
  });

  test("the model is told when few turns remain", async () => {
    const { end, requests } = await play(Array(9).fill(say("a")), { limits: { turns: 5 } });
    expect(end).toEqual({ kind: "no-result", reason: expect.stringContaining("5 turns") });
    expect(requests.slice(1).map((request) => lastMessage(request)[1]?.text.slice(0, 22))).toEqual([
      undefined,
      "3 turns are left. Fini",
      "2 turns are left. Fini",
      "This is your last turn",
    ]);
  });

  test("the time limit ends a silent stream", async () => {
    const { end } = await play([never], { limits: { seconds: 0.2 } }, { pingMs: 10 });
    expect(end).toEqual({ kind: "no-result", reason: expect.stringContaining("0.2 seconds") });
  });

  test.each(["before the start", "during a reply", "during a tool"])("an abort %s ends as a problem", async (when) => {
    const stop = new AbortController();
    const hang = () => {
      stop.abort();
      return never();
    };
    if (when === "before the start") stop.abort();
    const { end } = await play([when === "during a reply" ? hang : call("hang")], {
      tools: [tool("hang", hang)],
      signal: stop.signal,
    });
    expect(end.problem.message).toBe("The step was interrupted.");
  });
});
