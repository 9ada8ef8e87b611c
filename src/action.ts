import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { handleEvent } from "./coordinator/github-events.ts";
import { type GitHubHost, githubHost } from "./coordinator/github-host.ts";
import type { Worker } from "./coordinator/host.ts";
import { runJob } from "./coordinator/job.ts";
import { Run } from "./coordinator/run.ts";
import { stopFor } from "./domain/events.ts";
import { asProblem, Problem } from "./domain/problem.ts";
import { Authority } from "./github/authority.ts";
import { connectGitHub, isPassing } from "./github/client.ts";
import { Comments } from "./github/comments.ts";
import { readEvent } from "./github/trigger.ts";
import { describeStop } from "./report/comments.ts";
import { outcomeLines, stopLines } from "./report/terminal.ts";
import { logLine } from "./report/text.ts";
import { gitEnvironment } from "./workspace/git.ts";
import { Remote } from "./workspace/remote.ts";
import { Repository } from "./workspace/repository.ts";
import { Secrets } from "./workspace/secrets.ts";

const token = core.getInput("github-token");
const apiKey = core.getInput("anthropic-api-key");
const registryToken = core.getInput("registry-token");
const secrets = new Secrets([
  token,
  apiKey,
  registryToken,
  process.env.ACTIONS_RUNTIME_TOKEN,
  process.env.ACTIONS_ID_TOKEN_REQUEST_TOKEN,
]);

function log(...lines: string[]): void {
  for (const line of lines) core.info(logLine(secrets.redact(line)));
}

async function openHost(scratch: string): Promise<GitHubHost> {
  const github = connectGitHub({ token, apiUrl: context.apiUrl, serverUrl: context.serverUrl, ...context.repo });
  const repository = await Repository.create(join(scratch, "store.git"), gitEnvironment(process.env));
  const remote = Remote.overHttp(repository, `${github.url}.git`, token);
  // A schedule's payload names no repository, but it runs on the default branch.
  const defaultBranch = context.payload.repository?.default_branch ?? context.ref.replace("refs/heads/", "");
  const job = { id: `${context.runId}`, url: `${github.url}/actions/runs/${context.runId}` };
  return githubHost({ github, defaultBranch, publisher: "action", job, remote, secrets });
}

function workerFor({ github }: GitHubHost, scratch: string): Worker {
  // A cancelled job has a few seconds in which to record what it spent.
  const cancelled = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cancelled.abort());
  const minutes = Number(core.getInput("job-minutes"));
  if (!(minutes > 0))
    throw new Problem("usage", "The input job-minutes is not a number above 0.", "Mend it in the step workflow.");
  const authority = new Authority(github);
  return {
    scratch,
    model: { apiKey, baseUrl: core.getInput("anthropic-base-url") || undefined },
    registryToken: registryToken || undefined,
    sandboxed: core.getBooleanInput("sandbox"),
    metered: true,
    hostEnv: process.env,
    confirmOrder: (...claim) => authority.confirmOrder(...claim),
    report(activity) {
      if (activity.kind === "tool") log(`> ${activity.name} ${activity.hint}`);
      if (activity.kind === "note") log(activity.text);
      if (activity.kind === "finished") log(...outcomeLines(activity.state, activity.unit));
    },
    interrupted: cancelled.signal,
    deadline: AbortSignal.timeout(Math.round(minutes * 60_000)),
  };
}

async function runStep(host: GitHubHost, scratch: string, id: string, attempt: string): Promise<void> {
  const run = await Run.open(host, id);
  if (!run)
    throw new Problem(
      "usage",
      `There is no run ${id}.`,
      "Dev-Genius starts this workflow itself. Comment /dg plan on an issue.",
    );
  try {
    await runJob(host, workerFor(host, scratch), run, attempt);
    if (run.state.wait?.kind === "stop") log(...stopLines(run.state.wait));
  } catch (error) {
    // The schedule mends a passing fault. This one the log could not take, and nobody watches a job's output.
    if (isPassing(error)) throw error;
    const comments = new Comments(host.github, secrets, run.state.request.issue?.number ?? 0);
    await comments.createUnlessPresent(
      `job:${context.runId}`,
      `${describeStop(secrets.redactAll(stopFor(asProblem(error))))}\n\n**Next:** comment \`/dg retry\`.`,
    );
    throw error;
  }
}

async function main(): Promise<void> {
  const [id, attempt] = [core.getInput("run"), core.getInput("step")];
  const event = readEvent(context.eventName, context.payload);
  if (!event) return log("This event holds no command.");
  const scratch = await mkdtemp(join(process.env.RUNNER_TEMP ?? tmpdir(), "dev-genius-"));
  try {
    const host = await openHost(scratch);
    await (id && attempt ? runStep(host, scratch, id, attempt) : handleEvent(host, event, log));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

try {
  await main();
} catch (error) {
  const problem = asProblem(error);
  log(...stopLines(stopFor(problem)));
  core.setFailed(logLine(secrets.redact(problem.message)));
}
