import { guardedAccess } from "../../agent/client.ts";
import { inputFor, KEYS } from "../../agent/providers/keys.ts";
import { asProblem, Problem } from "../../domain/errors/problem.ts";
import { stopFor } from "../../domain/events.ts";
import { isTransient } from "../../github/client.ts";
import { Authority } from "../../github/read/commands/authority.ts";
import { tallyLine } from "../../github/read/job-tally.ts";
import { Comments } from "../../github/write/comments.ts";
import { PUBLISH_ONLY, STEP_WORKFLOW } from "../../github/write/jobs.ts";
import { isAside } from "../../pipeline/flows/flows.ts";
import { threadOf } from "../../pipeline/surroundings.ts";
import { describeStop } from "../../report/github/comments.ts";
import { outcomeLines, stopLines } from "../../report/terminal/lines.ts";
import type { GitHubHost } from "../github/host.ts";
import { followRename, observe } from "../github/observe.ts";
import type { Log, Worker } from "../host.ts";
import { runJob } from "../run/job.ts";
import { Run } from "../run/run.ts";
import { actionsCache } from "./cache.ts";
import type { ActionJob } from "./context.ts";

export async function runStep(job: ActionJob, host: GitHubHost, scratch: string, log: Log): Promise<void> {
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
    // No event tells that a person's pull request was closed.
    await (run.state.adopted ? observe : followRename)(host, run);
    await (step === PUBLISH_ONLY
      ? run.catchUp().then(() => run.flush())
      : runJob(host, workerFor(job, host, scratch, log), run, step));
    if (run.state.wait?.kind === "stop") log(...stopLines(run.state.wait));
  } catch (error) {
    // The schedule mends a passing fault. This one the log could not take, and nobody watches a job's output.
    if (isTransient(error)) throw error;
    const comments = new Comments(host.github, host.secrets, threadOf(run.state) ?? 0);
    const next = isAside(run.state.flow) ? "" : "\n\n**Next:** comment `/dg retry`.";
    await comments.createUnlessPresent(
      `job:${host.job.id}`,
      `${describeStop(host.secrets.redactAll(stopFor(asProblem(error))))}${next}`,
    );
    throw error;
  }
}

function failedSetUp(url: string | undefined): Problem {
  return new Problem(
    "sandbox",
    `An earlier step of the job failed, such as one that sets up the toolchain. Its log names the step and the cause: ${url}`,
    `Mend that step in ${STEP_WORKFLOW} on the default branch, or add your own there for that toolchain, then retry. If the repository asks for a wrong version, mend that and sync.`,
  );
}

function workerFor(job: ActionJob, { github, secrets, job: { url } }: GitHubHost, scratch: string, log: Log): Worker {
  const { input } = job;
  const badInput = (message: string): Problem => new Problem("usage", message, "Mend it in the step workflow.");
  const minutes = Number(input("job-minutes"));
  if (!(minutes > 0)) throw badInput("The input job-minutes is not a number above 0.");
  const sandbox = input("sandbox").toLowerCase();
  if (sandbox !== "true" && sandbox !== "false") throw badInput("The input sandbox is neither true nor false.");
  // A blank input counts too, so that a runner's own variables choose neither the key nor where it goes.
  const inputs = [...KEYS, "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"].map((name) => [name, input(inputFor(name))]);
  const ANTHROPIC_WORKSPACE_ID = input("anthropic-workspace-id") || job.env.ANTHROPIC_WORKSPACE_ID;
  const env = { ...job.env, ...Object.fromEntries(inputs), ANTHROPIC_WORKSPACE_ID };
  const authority = new Authority(github);
  return {
    scratch,
    model: guardedAccess({ platform: input("model-platform"), env }, secrets),
    codeAlone: input("code-alone").toLowerCase() === "true",
    registryToken: input("registry-token") || undefined,
    installStore: sandbox === "true" ? actionsCache(job.env) : undefined,
    sandboxed: sandbox === "true",
    unfit: input("job-status") === "failure" ? failedSetUp(url) : undefined,
    metered: true,
    hostEnv: job.env,
    confirmCommand: (...claim) => authority.confirmCommand(...claim),
    report(activity) {
      if (activity.kind === "tool") log(`> ${activity.name} ${activity.hint}`);
      if (activity.kind === "note") log(activity.text);
      if (activity.kind === "finished") log(...outcomeLines(activity.state, activity.unit));
    },
    noteTally: (attempt, tally) => job.print(tallyLine(attempt, tally)),
    interrupted: job.catchCancellation(),
    deadline: AbortSignal.timeout(Math.round(minutes * 60_000)),
  };
}
