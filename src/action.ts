import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { handleTrigger } from "./coordinator/github-commands.ts";
import { type GitHubHost, githubHost } from "./coordinator/github-host.ts";
import type { Worker } from "./coordinator/host.ts";
import { runJob } from "./coordinator/job.ts";
import { checkPull } from "./coordinator/pull-check.ts";
import { Run } from "./coordinator/run.ts";
import { stopFor } from "./domain/events.ts";
import { asProblem, Problem } from "./domain/problem.ts";
import { Authority } from "./github/authority.ts";
import { connectGitHub } from "./github/client.ts";
import { Comments } from "./github/comments.ts";
import { readTrigger } from "./github/trigger.ts";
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
  const defaultBranch = context.payload.repository?.default_branch;
  return githubHost({ github, defaultBranch, publisher: "action", remote, secrets });
}

function workerFor({ github }: GitHubHost, scratch: string): Worker {
  // A cancelled job has a few seconds in which to record what it spent.
  const cancelled = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cancelled.abort());
  const authority = new Authority(github);
  return {
    job: { id: `${context.runId}`, url: `${github.url}/actions/runs/${context.runId}` },
    scratch,
    model: { apiKey, baseUrl: core.getInput("anthropic-base-url") || undefined },
    registryToken: registryToken || undefined,
    sandboxed: core.getBooleanInput("sandbox"),
    metered: true,
    hostEnv: process.env,
    confirmApproval: (state, approval) => authority.confirmApproval(state, approval),
    report(activity) {
      if (activity.kind === "tool") log(`> ${activity.name} ${activity.hint}`);
      if (activity.kind === "note") log(activity.text);
      if (activity.kind === "finished") log(...outcomeLines(activity.state, activity.unit));
    },
    signal: cancelled.signal,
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
    // The log could not take this, and nobody watches a job's output.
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
  const trigger = readTrigger(context.eventName, context.payload);
  const verifies = core.getBooleanInput("verify");
  if (!verifies && !trigger && !(id && attempt)) return log("This event holds no command.");
  const scratch = await mkdtemp(join(process.env.RUNNER_TEMP ?? tmpdir(), "dev-genius-"));
  try {
    const host = await openHost(scratch);
    if (verifies) {
      const job = { pull: context.payload.pull_request, runId: context.runId, scratch, hostEnv: process.env, log };
      return await checkPull(host, { ...job, sandboxed: core.getBooleanInput("sandbox") });
    }
    await (trigger ? handleTrigger(host, trigger) : runStep(host, scratch, id, attempt));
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
