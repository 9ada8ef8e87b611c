// Usage: node relay.js <dir> [port]
// A model stand-in whose replies come from outside, through files in <dir>. It ends when <dir>/done appears.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileOf, numbersIn, POLL_MS, parseReply, REPLY_FORM, writeWhole } from "./exchange.js";
import { bytesOf } from "./images.js";
import { OPENAI_KEY } from "./openai/serve.js";
import { blocksOf, conversationKey, textOf } from "./prompt.js";
import { startModel } from "./server.js";

const KEY = "dummy-relay-key";
const [dir, port = "0"] = process.argv.slice(2);
if (!dir || !/^\d+$/.test(port)) {
  console.error("Usage: node relay.js <dir> [port]");
  process.exit(2);
}

mkdirSync(dir, { recursive: true });
rmSync(join(dir, "done"), { force: true });
const earlier = numbersIn(dir, "request.md");
for (const number of earlier) {
  if (!existsSync(fileOf(dir, number, "reply.json"))) writeFileSync(fileOf(dir, number, "abandoned"), "");
}
let count = earlier.at(-1) ?? 0;
/** A conversation goes by the number of its first request. */
const openers = new Map();

function render(number, body) {
  const key = conversationKey(body);
  const opens = body.messages.length === 1 || !openers.has(key);
  if (opens) openers.set(key, number);
  const lastReply = body.messages.findLastIndex((message) => message.role === "assistant");
  const calls = blocksOf(body.messages[lastReply]?.content).filter((block) => block.type === "tool_use");
  const news = body.messages.slice(lastReply + 1).flatMap((message) => blocksOf(message.content));
  let images = 0;
  const show = (block) => {
    if (block.type === "tool_result") return blocksOf(block.content).map(show).join("\n");
    if (block.type !== "image") return block.text;
    const file = resolve(fileOf(dir, number, `image-${++images}.${block.source.media_type.split("/")[1]}`));
    writeFileSync(file, bytesOf(block));
    return `[An image, to be looked at: ${file}]`;
  };
  return `${[
    `# Request ${number}: ${opens ? "a new conversation" : `continues the conversation of request ${openers.get(key)}`}`,
    ...(opens ? opening(body) : []),
    ...news.map((block) => `## ${titleOf(block, calls)}\n\n${show(block)}`),
  ].join("\n\n")}\n`;
}

function opening(body) {
  return [
    `Model ${body.model}, effort ${body.output_config?.effort}. Reply as ${REPLY_FORM}`,
    `## System\n\n${textOf(body.system)}`,
    "## Tools",
    ...(body.tools ?? []).map(
      (tool) => `### ${tool.name}\n\n${tool.description}\n\n${JSON.stringify(tool.input_schema)}`,
    ),
  ];
}

function titleOf(block, calls) {
  if (block.type !== "tool_result") return "User";
  const index = calls.findIndex((call) => call.id === block.tool_use_id);
  return `${block.is_error ? "Error from" : "Result of"} call ${index + 1}, ${calls[index].name}`;
}

async function reply(body, gone) {
  const number = ++count;
  const [replyFile, problemFile] = ["reply.json", "problem.txt"].map((kind) => fileOf(dir, number, kind));
  writeWhole(fileOf(dir, number, "request.md"), render(number, body));
  let reported;
  for (; !gone.aborted; await sleep(POLL_MS)) {
    if (!existsSync(replyFile)) continue;
    try {
      const answer = parseReply(readFileSync(replyFile, "utf8"));
      rmSync(problemFile, { force: true });
      return answer;
    } catch (error) {
      if (error.message === reported) continue;
      reported = error.message;
      writeWhole(problemFile, `${reported}\n`);
      console.error(`${replyFile}: ${reported}. Still waiting.`);
    }
  }
  writeFileSync(fileOf(dir, number, "abandoned"), "");
  return { cutOff: true };
}

const model = await startModel({ key: KEY, reply, port: Number(port) });
console.log(
  `ANTHROPIC_BASE_URL=${model.url}\nANTHROPIC_API_KEY=${KEY}\nOPENAI_BASE_URL=${model.url}/v1\nOPENAI_API_KEY=${OPENAI_KEY}`,
);
while (!existsSync(join(dir, "done"))) await sleep(POLL_MS);
await model.close();
