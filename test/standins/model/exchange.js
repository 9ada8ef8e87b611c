import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const POLL_MS = 100;
export const REPLY_FORM = '{"text": "optional", "calls": [{"name": "a tool", "input": {}}]}';

/** `kind` is request.md, reply.json, problem.txt (the reply cannot be read) or abandoned (the client has gone). */
export function fileOf(dir, number, kind) {
  return join(dir, `${String(number).padStart(3, "0")}.${kind}`);
}

export function numbersIn(dir, kind) {
  const names = readdirSync(dir).filter((name) => name.replace(/^\d+\./, "") === kind);
  return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}

/** The requests that wait for a reply, oldest first. */
export function waiting(dir) {
  const has = (number, kind) => existsSync(fileOf(dir, number, kind));
  return numbersIn(dir, "request.md").filter(
    (number) => !has(number, "abandoned") && (!has(number, "reply.json") || has(number, "problem.txt")),
  );
}

/** The other side polls, and must not see half a file. */
export function writeWhole(file, text) {
  writeFileSync(`${file}.part`, text);
  renameSync(`${file}.part`, file);
}

export function parseReply(source) {
  const reply = JSON.parse(source.trim());
  const { text, calls = [], ...rest } = reply ?? {};
  const isCall = (call) => typeof call?.name === "string" && call.input?.constructor === Object;
  const shaped = Array.isArray(calls) && calls.every(isCall) && ["string", "undefined"].includes(typeof text);
  if (!shaped || Object.keys(rest).length > 0 || (!text && calls.length === 0)) {
    const stray = Object.keys(rest).map((key) => `, with no ${key}`);
    throw new Error(`A reply has the form ${REPLY_FORM}${stray.join("")}`);
  }
  return reply;
}
