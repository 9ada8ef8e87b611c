import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { guardedAccess } from "../agent/client.ts";
import { stopFor } from "../domain/events.ts";
import { asProblem, Problem } from "../domain/problem.ts";
import { Authority } from "../github/authority.ts";
import { connectGitHub, type GitHubAccess, isPassing } from "../github/client.ts";
import { Comments } from "../github/comments.ts";
import { ERRAND } from "../github/jobs.ts";
import { readEvent } from "../github/trigger.ts";
import { describeStop } from "../report/comments.ts";
import { outcomeLines, stopLines } from "../report/terminal.ts";
import { logLine } from "../report/text.ts";
import { gitEnvironment } from "../workspace/git.ts";
import { Remote } from "../workspace/remote.ts";
import { Repository } from "../workspace/repository.ts";
import { Secrets } from "../workspace/secrets.ts";
import { handleEvent } from "./github-events.ts";
import { type GitHubHost, githubHost } from "./github-host.ts";
import type { Worker } from "./host.ts";
import { runJob } from "./job.ts";
import { checkPull } from "./pull-check.ts";
import { Run } from "./run.ts";

/** What the runner gives one job of the Action. */
export interface ActionJob {
  input(name: string): string;
  context: Pick<GitHubAccess, "apiUrl" | "serverUrl"> & {
    repo: Pick<GitHubAccess, "owner" | "repo">;
    eventName: string;
    payload: { repository?: { [field: string]: unknown }; pull_request?: unknown };
    ref: string;
    runId: number;
  };
  env: Record<string, string | undefined>;
  print(line: string): void;
  /** From this call on, cancelling the job aborts the signal and leaves a few seconds to record what was spent. */
  catchCancellation(): AbortSignal;
}

type Log = (...lines: string[]) => void;

/** Runs a step, handles an event or checks a pull request. Returns why the job failed, if it did. */
export async function performAction(job: ActionJob): Promise<string | undefined> {
  const { input, env } = job;
  const secrets = new Secrets([
    ...["github-token", "anthropic-api-key", "registry-token"].map((name) => input(name)),
    env.ACTIONS_RUNTIME_TOKEN,
    env.ACTIONS_ID_TOKEN_REQUEST_TOKEN,
  ]);
  const log: Log = (...lines) => {
    for (const line of lines) job.print(logLine(secrets.redact(line)));
  };
  try {
    return await perform(job, secrets, log);
  } catch (error) {
    const problem = asProblem(error);
    log(...stopLines(stopFor(problem)));
    return logLine(secrets.redact(problem.message));
  }
}

async function perform(job: ActionJob, secrets: Secrets, log: Log): Promise<string | undefined> {
  const verifies = job.input("verify").toLowerCase() === "true";
  const event = readEvent(job.context.eventName, job.context.payload);
  if (!event && !verifies) return void log("This event holds no command.");
  const scratch = await mkdtemp(join(job.env.RUNNER_TEMP ?? tmpdir(), "dev-genius-"));
  try {
    const host = await openHost(job, secrets, scratch);
    if (verifies || !event) return await checkPull(job, host, scratch, log);
    await (job.input("run") && job.input("step") ? runStep(job, host, scratch, log) : handleEvent(host, event, log));
    return undefined;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function openHost({ input, context, env }: ActionJob, secrets: Secrets, scratch: string): Promise<GitHubHost> {
  const token = input("github-token");
  const github = connectGitHub({ token, apiUrl: context.apiUrl, serverUrl: context.serverUrl, ...context.repo });
  const repository = await Repository.create(join(scratch, "store.git"), gitEnvironment(env));
  const remote = Remote.overHttp(repository, `${github.url}.git`, token);
  // A schedule's payload names no repository, but it runs on the default branch.
  const defaultBranch = `${context.payload.repository?.default_branch ?? context.ref.replace("refs/heads/", "")}`;
  const job = { id: `${context.runId}`, url: `${github.url}/actions/runs/${context.runId}` };
  return githubHost({ github, defaultBranch, publisher: "action", job, remote, secrets });
}

async function runStep(job: ActionJob, host: GitHubHost, scratch: string, log: Log): Promise<void> {
  const id = job.input("run");
  const run = await Run.open(host, id);
  if (!run)
    throw new Problem(
      "usage",
      `There is no run ${id}.`,
      "Dev-Genius starts this workflow itself. Comment /dg plan on an issue.",
    );
  try {
    const step = job.input("step");
    await (step === ERRAND
      ? run.catchUp().then(() => run.flush())
      : runJob(host, workerFor(job, host, scratch, log), run, step));
    if (run.state.wait?.kind === "stop") log(...stopLines(run.state.wait));
  } catch (error) {
    // The schedule mends a passing fault. This one the log could not take, and nobody watches a job's output.
    if (isPassing(error)) throw error;
    const comments = new Comments(host.github, host.secrets, run.state.request.issue?.number ?? 0);
    await comments.createUnlessPresent(
      `job:${host.job.id}`,
      `${describeStop(host.secrets.redactAll(stopFor(asProblem(error))))}\n\n**Next:** comment \`/dg retry\`.`,
    );
    throw error;
  }
}

function workerFor(job: ActionJob, { github, secrets }: GitHubHost, scratch: string, log: Log): Worker {
  const { input } = job;
  const badInput = (message: string): Problem => new Problem("usage", message, "Mend it in the step workflow.");
  const minutes = Number(input("job-minutes"));
  if (!(minutes > 0)) throw badInput("The input job-minutes is not a number above 0.");
  const sandbox = input("sandbox").toLowerCase();
  if (sandbox !== "true" && sandbox !== "false") throw badInput("The input sandbox is neither true nor false.");
  const model = {
    platform: input("model-platform"),
    apiKey: input("anthropic-api-key"),
    baseUrl: input("anthropic-base-url"),
  };
  const authority = new Authority(github);
  return {
    scratch,
    model: guardedAccess({ ...model, env: job.env }, secrets),
    registryToken: input("registry-token") || undefined,
    sandboxed: sandbox === "true",
    metered: true,
    hostEnv: job.env,
    confirmOrder: (...claim) => authority.confirmOrder(...claim),
    report(activity) {
      if (activity.kind === "tool") log(`> ${activity.name} ${activity.hint}`);
      if (activity.kind === "note") log(activity.text);
      if (activity.kind === "finished") log(...outcomeLines(activity.state, activity.unit));
    },
    interrupted: job.catchCancellation(),
    deadline: AbortSignal.timeout(Math.round(minutes * 60_000)),
  };
}
