// Usage: node answer.js <dir> [--wait [part]]
// Gives the relay the reply on standard input, then waits for the next request and prints it. --wait sends no reply.
// A long request comes in parts, since whatever reads this may cut its output short.
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileOf, POLL_MS, parseReply, waiting, writeWhole } from "./exchange.js";

function quit(message) {
  console.error(message);
  process.exit(2);
}

const PART_CHARS = 25_000;
const [dir, flag, part = 1] = process.argv.slice(2);
if (!dir || (flag && flag !== "--wait")) quit("Usage: node answer.js <dir> [--wait [part]]");
mkdirSync(dir, { recursive: true });
// A reply goes to the request that was printed last, so a late one cannot land in another conversation.
const shownFile = join(dir, "shown");

if (!flag) {
  const source = await text(process.stdin);
  try {
    parseReply(source);
  } catch (error) {
    quit(`Not sent: ${error.message}`);
  }
  const shown = existsSync(shownFile) ? Number(readFileSync(shownFile, "utf8")) : 0;
  if (!waiting(dir).includes(shown)) quit("Not sent: no request that was printed still waits. Run again with --wait.");
  writeWhole(fileOf(dir, shown, "reply.json"), source);
  rmSync(fileOf(dir, shown, "problem.txt"), { force: true });
}

const done = () => existsSync(join(dir, "done"));
let [next] = waiting(dir);
while (!next && !done()) {
  await sleep(POLL_MS);
  [next] = waiting(dir);
}
if (done()) {
  console.log("Done: there are no more requests.");
} else {
  writeWhole(shownFile, String(next));
  const request = readFileSync(fileOf(dir, next, "request.md"), "utf8");
  process.stdout.write(request.slice((part - 1) * PART_CHARS, part * PART_CHARS));
  if (request.length > part * PART_CHARS) console.log(`\n[There is more. Read it first, with --wait ${+part + 1}]`);
}
