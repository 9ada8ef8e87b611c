import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { KNOWN_PRICES } from "../../src/settings/prices.ts";
import { promptTokensOf } from "../standins/model/cache.js";
import { call, play, submit, tool } from "./harness.js";

const PRICE = KNOWN_PRICES["claude-sonnet-5-6"];
const read = call("read", {});
const reader = tool("read", async () => "line of code\n".repeat(120));
const sum = (requests, tokens) => requests.reduce((total, { usage }) => total + tokens(usage), 0);
const isRenewal = ({ body }) => body.max_tokens === 0;

let answers;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] });
  answers = [];
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** Fifteen turns, the thirteenth of which waits that long for its tool. The clock stands still while a request is out. */
function converse(minutes, { dollars = 10, send = fetch, before = read } = {}) {
  vi.stubGlobal("fetch", (...args) => {
    answers.push(send(...args).then(async (response) => (await response.clone().text()) && response));
    return answers.at(-1);
  });
  const slow = tool("slow", async () => {
    for (let step = 0; step < minutes * 6; step++) {
      await vi.advanceTimersByTimeAsync(10_000);
      await Promise.allSettled(answers);
      await new Promise(setImmediate);
    }
    return "ok";
  });
  const turns = [...Array(11).fill(read), before, call("slow", {}), read, submit()];
  return play(turns, { brief: "word ".repeat(3000), tools: [reader, slow], limits: { dollars, seconds: 20_000 } });
}

test.each([
  [4, 0],
  [6, 1],
  [20, 4],
])(
  "a tool that takes %d minutes costs %d renewals, and the cache still serves the next turn",
  async (minutes, count) => {
    const { end, spend, requests } = await converse(minutes);
    const turns = requests.filter((request) => !isRenewal(request));
    expect([end.kind, spend.turns, requests.length]).toEqual(["result", 15, 15 + count]);
    expect(turns[13].usage.cache_read_input_tokens).toBe(promptTokensOf(turns[12].usage));
    expect(sum(turns, (usage) => usage.cache_read_input_tokens) / sum(turns, promptTokensOf)).toBeGreaterThan(0.85);
    const cost = (usage) =>
      usage.cache_read_input_tokens * PRICE.cacheRead +
      usage.cache_creation_input_tokens * PRICE.cacheWrite +
      usage.output_tokens * PRICE.output;
    expect(spend.dollars).toBeCloseTo(sum(requests, cost) / 1e6, 9);
  },
);

test("renewals end before they cost more than writing the prompt again", async () => {
  const { requests } = await converse(150);
  const renewals = requests.filter(isRenewal).length;
  expect(renewals).toBeGreaterThan(10);
  expect(renewals * PRICE.cacheRead).toBeLessThan(PRICE.cacheWrite - PRICE.cacheRead);
});

test("a renewal that fails is not repeated, and the conversation goes on", async () => {
  const real = fetch;
  let refused = 0;
  const refuse = async () => ++refused && new Response("{}", { status: 400 });
  const send = (url, init) => (JSON.parse(init.body).max_tokens === 0 ? refuse() : real(url, init));
  const { end, spend } = await converse(20, { send });
  expect([end.kind, spend.turns, refused]).toEqual(["result", 15, 1]);
});

test("no renewal is made with money that the next turn may need", async () => {
  const before = { ...read, usage: { output_tokens: 5000 } };
  const { spend, requests } = await converse(6, { dollars: 0.17, before });
  expect(requests.filter(isRenewal)).toEqual([]);
  expect(spend.turns).toBeGreaterThan(13);
});
