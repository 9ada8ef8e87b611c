// From starting the bundled action to its first request, against `node -e 0`. The two take turns, and the fastest counts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { load } from "js-yaml";
import * as feature from "../../examples/feature/scenario.js";
import { actionVariables, inJobFolder, PATH, variablesOf } from "../../test/standins/github/job.js";
import { stageFor } from "../support/play.js";

const ROUNDS = 25;

async function bareTime(env) {
  const began = performance.now();
  await once(spawn(process.execPath, ["-e", "0"], { env, stdio: "ignore" }), "exit");
  return performance.now() - began;
}

/** Until the first request of any kind, and until the first to the REST API, if the job gets as far as that. */
async function actionTimes(server, main, env) {
  const began = performance.now();
  const child = spawn(process.execPath, [main], { env, stdio: "ignore", detached: true });
  const times = {};
  server.on("request", ({ url }, response) => {
    times.any ??= performance.now() - began;
    if (url.startsWith("/api/")) times.rest ??= performance.now() - began;
    if (times.rest || env.INPUT_STEP) child.exitCode === null && process.kill(-child.pid, "SIGKILL");
    response.writeHead(404).end();
  });
  await once(child, "exit");
  server.removeAllListeners("request").closeAllConnections();
  if (!times.any) throw new Error("The action ended without a request.");
  return times;
}

/** Starts the job many times, with a server in GitHub's place that only notices being called. */
async function ratiosOf(action, job) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const step = job.definition.steps.find(({ uses }) => uses?.startsWith("./"));
  const inputs = actionVariables(job, step, load(readFileSync(join(action, "action.yml"), "utf8")), {});
  const github = variablesOf({
    ...job.github,
    api_url: `${url}/api/v3`,
    graphql_url: `${url}/api/graphql`,
    server_url: url,
  });
  return inJobFolder(job, async (dir, eventPath) => {
    const env = { PATH, HOME: dir, RUNNER_TEMP: dir, GITHUB_EVENT_PATH: eventPath, ...github, ...inputs };
    const [bare, whole] = [[], []];
    while (bare.length < ROUNDS) {
      bare.push(await bareTime(env));
      whole.push(await actionTimes(server, join(action, "main"), env));
    }
    const ratio = (kind) => Math.min(...whole.map((times) => times[kind])) / Math.min(...bare);
    return { any: ratio("any"), rest: ratio("rest") };
  }).finally(() => server.close());
}

export async function measure(built) {
  const stage = await stageFor(built, feature);
  const jobs = [];
  try {
    stage.github.comment(1, "maintainer", "/dg plan");
    await stage.github.runNext((job) => jobs.push(job) && stage.executor(job));
    await stage.github.runNext((job) => jobs.push(job) && { conclusion: "success", log: "" });
  } finally {
    await stage.close();
  }
  const command = await ratiosOf(join(built, "action"), jobs[0]);
  const step = await ratiosOf(join(built, "action"), jobs[1]);
  return [
    { what: "Start to first request, a step's job, times `node -e 0`", value: step.any, most: 6 },
    { what: "Start to first request, a command's job, times `node -e 0`", value: command.any, most: 6 },
    { what: "Start to first REST request, a command's job, times `node -e 0`", value: command.rest },
  ];
}
