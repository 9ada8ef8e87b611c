// Runs in the sandbox beside the product, since nothing outside can reach its loopback. Prints one line of JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";

const { product, probes, marker } = JSON.parse(process.argv[1]);
const TAIL_CHARS = 3000;
const REQUEST_MS = 10_000;
const WARM_UP_REQUESTS = 5;
const TIMING_MS = 15_000;
/** A script that has opened no port, and has been silent this long, only watches files. */
const SILENCE_MS = 15_000;
/** How long a port that gives no page waits for one that does, as an API does for its front end. */
const GRACE_MS = 3000;

const placeholder = createServer().listen(0, "127.0.0.1");
await once(placeholder, "listening");
const { port } = placeholder.address();
await once(placeholder.close(), "close");
let origin = `http://localhost:${port}`;
const env = { ...process.env, NODE_OPTIONS: process.argv[2], PORT: `${port}` };
// A development server would open a window.
if (probes.isGuess) env.BROWSER = "none";

function launch(command, input = "ignore") {
  const child = spawn("bash", ["-c", command], { env: { ...env, BASE_URL: origin }, stdio: [input, "pipe", "pipe"] });
  const job = { pid: child.pid, output: "", printedAt: performance.now(), exitCode: undefined };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk) => {
      job.output = (job.output + chunk).slice(-TAIL_CHARS);
      job.printedAt = performance.now();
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
async function get(path, limit = REQUEST_MS, at = origin) {
  const start = performance.now();
  try {
    const response = await fetch(at + path, { redirect: "manual", signal: AbortSignal.timeout(limit) });
    for await (const _ of response.body ?? []);
    const isHtml = /html/.test(response.headers.get("content-type"));
    return { path, status: response.status, isHtml, ms: performance.now() - start };
  } catch {
    return { path, status: null, ms: performance.now() - start };
  }
}

const isOk = ({ status }) => status >= 200 && status < 300;

/** Processes come and go while they are read. */
function orNothing(read) {
  try {
    return read();
  } catch {
    return [];
  }
}

/** The ports on which a job's own processes listen. Without Linux's /proc, those that it has printed. */
function portsOf({ pid, output }) {
  if (process.platform !== "linux")
    return [...output.matchAll(/\/\/(?:localhost|127\.0\.0\.1):(?:\W\[\d+m)?(\d+)/g)].map(([, digits]) =>
      Number(digits),
    );
  const lines = (path) => orNothing(() => readFileSync(`/proc/${path}`, "utf8").trim().split("\n"));
  const parents = readdirSync("/proc")
    .filter((id) => /^\d+$/.test(id))
    .map((id) => [id, /.*\) \S (\d+)/.exec(lines(`${id}/stat`))?.[1]]);
  const family = new Set([`${pid}`]);
  for (const member of family) for (const [id, parent] of parents) if (parent === member) family.add(id);
  const files = [...family].flatMap((id) =>
    orNothing(() => readdirSync(`/proc/${id}/fd`)).flatMap((fd) =>
      orNothing(() => readlinkSync(`/proc/${id}/fd/${fd}`)),
    ),
  );
  return [...lines("net/tcp"), ...lines("net/tcp6")]
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === "0A" && files.includes(`socket:[${fields[9]}]`))
    .map((fields) => Number.parseInt(fields[1].split(":")[1], 16));
}

/** Asks each of the server's ports, and moves `origin` to the one with the best answer. */
async function search(server, limit) {
  const origins = [...new Set([...portsOf(server), port])].map((each) => `http://localhost:${each}`);
  const answers = await Promise.all(origins.map(async (at) => ({ ...(await get(product.health, limit, at)), at })));
  const worth = ({ status, isHtml }) => (status === null ? 0 : 1 + (status < 400 ? 1 + isHtml : 0));
  const [best] = answers.sort((a, b) => worth(b) - worth(a));
  if (best.status === null)
    return { ...best, isIdle: origins.length === 1 && performance.now() - server.printedAt > SILENCE_MS };
  origin = best.at;
  server.answeredAt ??= performance.now();
  return { ...best, isReady: worth(best) === 3 || performance.now() - server.answeredAt > GRACE_MS };
}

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
  // Some development servers end when their input does.
  const server = launch(product.start, probes.isGuess ? "pipe" : "ignore");
  const left = () => Math.ceil(started + probes.startSeconds * 1000 - performance.now());
  let health = { status: null };
  while (!(health.isReady ?? isOk(health))) {
    if (server.exitCode !== undefined) return { status: "exited", exitCode: server.exitCode, output: server.output };
    if (left() <= 0) return { status: "unhealthy", healthStatus: health.status, output: server.output };
    await delay(50);
    const limit = Math.max(1, Math.min(left(), REQUEST_MS));
    const answer = await (probes.isGuess ? search(server, limit) : get(product.health, limit));
    if (answer.isIdle) return { status: "unhealthy", output: server.output };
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
