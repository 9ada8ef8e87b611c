import { onTestFinished } from "vitest";
import { z } from "zod";
import { connect } from "../../src/agent/client.ts";
import { runAgent } from "../../src/agent/loop.ts";
import { defineTool } from "../../src/agent/tool.ts";
import { KNOWN_PRICES } from "../../src/settings/prices.ts";
import { scripted } from "../standins/model/script.js";
import { startModel } from "../standins/model/server.js";

export const KEY = "dummy-key-0123456789";

export const call = (name, input) => ({ calls: [{ name, input }] });
export const submit = (answer = "done") => call("submit", { answer });
export const tool = (name, run) => defineTool({ name, description: name, input: z.object({}), run });
const echo = defineTool({
  name: "echo",
  description: "Repeats",
  input: z.object({ text: z.string() }),
  run: async ({ text }) => text,
});

export async function standIn(reply, options) {
  const server = await startModel({ key: KEY, reply, ...options });
  onTestFinished(server.close);
  return server;
}

export function agent({ apiKey = KEY, baseUrl, env, ...access }, { limits, ...options } = {}) {
  return runAgent({
    model: connect({
      env: { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseUrl, ...env },
      retryDelayMs: 1,
      ...access,
    }),
    choice: { id: "claude-sonnet-5-6", effort: "medium", price: KNOWN_PRICES["claude-sonnet-5-6"] },
    system: "You are the developer.",
    brief: "Do the task.",
    tools: [echo],
    result: z.object({ answer: z.string() }),
    limits: { turns: 60, seconds: 120, dollars: 10, ...limits },
    ...options,
  });
}

/** Runs the loop against one scripted conversation. */
export async function play(turns, options, serverOptions) {
  const server = await standIn(scripted([{ when: /./, turns }]), serverOptions);
  return { ...(await agent({ baseUrl: server.url }, options)), requests: server.requests };
}

export const lastMessage = (request) => request.body.messages.at(-1).content;
