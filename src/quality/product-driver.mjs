// Runs in the sandbox beside the product, since nothing outside can reach its loopback. Prints one line of JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";

const { product, probes, marker } = JSON.parse(process.argv[1]);
const TAIL_CHARS = 3000;
const REQUEST_MS = 10_000;
const WARM_UP_REQUESTS = 5;
const TIMING_MS = 15_000;

const placeholder = createServer().listen(0, "127.0.0.1");
await once(placeholder, "listening");
const { port } = placeholder.address();
await once(placeholder.close(), "close");
const origin = `http://localhost:${port}`;
const env = { ...process.env, NODE_OPTIONS: process.argv[2], PORT: `${port}`, BASE_URL: origin };

function launch(command) {
  const child = spawn("bash", ["-c", command], { env, stdio: ["ignore", "pipe", "pipe"] });
  const job = { output: "", exitCode: undefined };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk) => {
      job.output = (job.output + chunk).slice(-TAIL_CHARS);
    });
  }
  const drained = once(child, "close");
  job.ended = once(child, "exit").then(async ([code]) => {
    // A process that it left behind can hold the pipes open for ever.
    await Promise.race([drained, delay(500)]);
    job.exitCode = code;
    return job;
  });
  return job;
}

/** Follows no redirect, which could lead away from the product. */
async function get(path, limit = REQUEST_MS) {
  const start = performance.now();
  try {
    const response = await fetch(origin + path, { redirect: "manual", signal: AbortSignal.timeout(limit) });
    for await (const _ of response.body ?? []);
    return { path, status: response.status, ms: performance.now() - start };
  } catch {
    return { path, status: null, ms: performance.now() - start };
  }
}

const isOk = ({ status }) => status >= 200 && status < 300;

async function time(path) {
  const times = [];
  const deadline = performance.now() + TIMING_MS;
  for (let count = -WARM_UP_REQUESTS; count < probes.requests; count++) {
    const answer = await get(path);
    if (!isOk(answer)) return { path, status: answer.status, times: [] };
    const isLate = performance.now() > deadline;
    if (count >= 0 || isLate) times.push(Math.round(answer.ms * 10) / 10);
    if (isLate || times.length === probes.requests) return { path, status: answer.status, times };
  }
}

async function inTurn(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}

async function observe() {
  if (product.build) {
    const { exitCode, output } = await launch(product.build).ended;
    if (exitCode !== 0) return { status: "build-failed", exitCode, output };
  }
  const started = performance.now();
  const server = launch(product.start);
  const left = () => Math.ceil(started + probes.startSeconds * 1000 - performance.now());
  let health = { status: null };
  while (!isOk(health)) {
    if (server.exitCode !== undefined) return { status: "exited", exitCode: server.exitCode, output: server.output };
    if (left() <= 0) return { status: "unhealthy", healthStatus: health.status, output: server.output };
    await delay(50);
    const answer = await get(product.health, Math.max(1, Math.min(left(), REQUEST_MS)));
    if (answer.status !== null) health = answer;
  }
  const healthyMs = Math.round(performance.now() - started);
  const answers = await inTurn([...product.pages, ...product.api], (path) => get(path));
  const timings = probes.requests > 0 ? await inTurn(product.api, time) : [];
  const commands = await inTurn(probes.commands, (command) => launch(command).ended);
  const { output } = server;
  return { status: "healthy", healthyMs, healthStatus: health.status, answers, timings, commands, output };
}

// The shell ends the product, and all that it started, when this process ends.
process.stdout.write(`\n${marker}${JSON.stringify(await observe())}\n`, () => process.exit(0));
