import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Anthropic from "@anthropic-ai/sdk";
import { execaNode } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scripted } from "../standins/model/script.js";
import { cleanEnv, tempDir } from "../support/repos.js";
import { agent, call, KEY, standIn, submit } from "./harness.js";

const MARK = { cache_control: { type: "ephemeral" } };
const text = (words, more) => ({ type: "text", text: words, ...more });
const user = (...content) => ({ role: "user", content });
const assistant = (...content) => ({ role: "assistant", content });
const use = { type: "tool_use", id: "t1", name: "echo", input: {} };
const result = { type: "tool_result", tool_use_id: "t1", content: "ok" };
const hi = user(text("hi"));

async function client(serverOptions, clientOptions) {
  const { url } = await standIn(() => ({ text: "Hello" }), serverOptions);
  const { messages } = new Anthropic({ apiKey: KEY, baseURL: url, maxRetries: 0, ...clientOptions });
  return (body, options) =>
    messages.stream({ model: "claude-sonnet-5-6", max_tokens: 500, messages: [hi], ...body }, options).finalMessage();
}

describe("the stand-in refuses", () => {
  test.each([
    [{ model: "claude-3-opus" }, "404 model"],
    [{ temperature: 0 }, "temperature"],
    [{ max_tokens: 128_001 }, "max_tokens"],
    [{ tool_choice: { type: "any" } }, "tool_choice"],
    [{ thinking: { type: "disabled" } }, "thinking"],
    [{ output_config: { effort: "most" } }, "effort"],
    [{ tools: [{ name: "a b", input_schema: { type: "object" } }] }, "pattern"],
    [{ tools: Array(2).fill({ name: "a", input_schema: { type: "object" } }) }, "unique"],
    [{ messages: [hi, assistant(text("{"))] }, "prefill"],
    [{ messages: [user()] }, "non-empty"],
    [{ messages: [user(text(" "))] }, "non-whitespace"],
    [{ messages: [user(text("\ud83d"))] }, "surrogate"],
    [{ messages: [hi, assistant(use), hi] }, "without tool_result"],
    [{ messages: [hi, assistant(use), user(text("a"), result)] }, "come before"],
    [{ messages: [user(result)] }, "unexpected tool_use_id"],
    [{ messages: [hi, assistant(use), user({ ...result, content: "", is_error: true })] }, "cannot be empty"],
    [{ messages: [user(...Array(4).fill(text("a", MARK)))], ...MARK }, "maximum of 4"],
    [{ messages: [user(text("a", MARK), text("b", { cache_control: { type: "ephemeral", ttl: "1h" } }))] }, "1h"],
  ])("%j", async (body, message) => {
    await expect((await client())(body)).rejects.toThrow(message);
  });

  test("another version of the API", async () => {
    await expect((await client())({}, { headers: { "anthropic-version": "2023-06-01" } })).rejects.toThrow("version");
  });

  test("an edited history, though not a moved marker", async () => {
    const send = await client();
    const first = assistant(...(await send({})).content);
    const second = assistant(...(await send({ messages: [user(text("hi", MARK)), first, hi] })).content);
    await expect(send({ messages: [user(text("ho")), first, hi] })).rejects.toThrow("different conversation");
    await expect(send({ system: "new", messages: [hi, first, hi] })).rejects.toThrow("different conversation");
    await expect(send({ messages: [hi, first, hi, assistant(second.content[1]), hi] })).rejects.toThrow("dropped");
  });
});

test("the cache needs a marker, a long prefix, a near entry and a recent use", async () => {
  let time = 0;
  const send = await client({ now: () => time });
  const long = "word ".repeat(500);
  const hits = async (...blocks) => (await send({ messages: [user(...blocks)] })).usage.cache_read_input_tokens > 0;
  const twice = async (block) => [await hits(block), await hits(block)];
  const after = (count) => [text(long), ...Array(count - 1).fill(text("a")), text(`${count}`, MARK)];
  expect(await twice(text("short", MARK))).toEqual([false, false]);
  expect(await twice(text(long))).toEqual([false, false]);
  expect(await twice(text(long, MARK))).toEqual([false, true]);
  expect([await hits(...after(19)), await hits(...after(21))]).toEqual([true, false]);
  for (const [minutes, hit] of [
    [4, true],
    [8, true],
    [14, false],
  ]) {
    time = minutes * 60_000;
    expect(await hits(text(long, MARK))).toBe(hit);
  }
});

test("pings keep a slow reply's stream open", async () => {
  const reply = () => new Promise((resolve) => setTimeout(resolve, 2500, { text: "Late" }));
  const send = await client({ reply, pingMs: 20 }, { streamIdleTimeout: 2000 });
  expect((await send({})).content[1].text).toBe("Late");
});

test("a script plays each conversation once, and names what it lacks and what is left", async () => {
  const reply = scripted([
    { when: /planner/, turns: [submit("plan")] },
    { when: /developer/, turns: [submit("first")] },
    { when: /developer/, turns: [call("echo", { text: "seen" })] },
  ]);
  const { url } = await standIn(reply);
  const next = async () => (await agent({ baseUrl: url })).end;
  expect((await next()).value).toEqual({ answer: "first" });
  expect((await next()).problem.message).toContain("conversation 3 /developer/, turn 2. Last tool result: seen");
  expect((await next()).problem.message).toContain('No script for the conversation "You are the developer."');
  expect(reply.unused()).toEqual(["conversation 1 /planner/, turn 1"]);
});

test("the relay takes replies from outside, and outlasts bad ones", async () => {
  const dir = tempDir();
  const node = (name, args, input = "") =>
    execaNode(fileURLToPath(new URL(`../standins/model/${name}`, import.meta.url)), [dir, ...args], {
      env: cleanEnv,
      extendEnv: false,
      nodeOptions: [],
      ipc: false,
      reject: false,
      input,
    });
  const relay = node("relay.js", []);
  onTestFinished(() => void relay.kill());
  const [, baseUrl, apiKey] = /URL=(\S+)\n.*KEY=(\S+)/.exec(await once(relay.stdout, "data"));
  const outcome = agent({ baseUrl, apiKey });

  expect((await node("answer.js", ["--wait"])).stdout).toMatch(/You are the developer.*### submit.*Do the task/s);
  expect((await node("answer.js", [], '{"calls": {}}')).stderr).toContain("Not sent");
  writeFileSync(join(dir, "001.reply.json"), '{"calls": [');
  await vi.waitUntil(() => existsSync(join(dir, "001.problem.txt")), 60_000);
  expect(readFileSync(join(dir, "001.problem.txt"), "utf8")).toContain("JSON");

  const second = await node("answer.js", [], JSON.stringify(call("echo", { text: "seen" })));
  expect(second.stdout).toBe(
    "# Request 2: continues the conversation of request 1\n\n## Result of call 1, echo\n\nseen",
  );
  const last = node("answer.js", [], JSON.stringify(submit()));
  expect((await outcome).end.value).toEqual({ answer: "done" });
  writeFileSync(join(dir, "done"), "");
  expect((await last).stdout).toContain("Done");
  expect((await relay).exitCode).toBe(0);
});
