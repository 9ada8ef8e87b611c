import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inputFor, KEYS } from "../../agent/providers/keys.ts";
import { refsForStep } from "../../blackboard/refs.ts";
import { asProblem, Problem } from "../../domain/errors/problem.ts";
import { type Occurrence, readEvent } from "../../github/read/commands/trigger.ts";
import { isAside } from "../../pipeline/flows/flows.ts";
import { boardBranch } from "../../pipeline/state.ts";
import { logLine } from "../../text/escape.ts";
import { gitEnvironment } from "../../workspace/git/git.ts";
import { headRef, Remote } from "../../workspace/git/remote.ts";
import { Repository } from "../../workspace/git/repository.ts";
import { removeTree } from "../../workspace/remove.ts";
import { Secrets } from "../../workspace/secrets.ts";
import { takeFolder } from "../../workspace/take-folder.ts";
import type { GitHubHost } from "../github/host.ts";
import type { Log } from "../host.ts";
import type { ActionJob } from "./context.ts";

// Each kind of job loads only its own code, so keep the imports above light.

/** Runs a step, handles an event, checks a pull request or chooses the toolchains. Returns why the job failed, if it did. */
export async function performAction(job: ActionJob): Promise<string | undefined> {
  const { input, env } = job;
  const secrets = new Secrets([
    ...["github-token", "registry-token", ...KEYS.map(inputFor)].map((name) => input(name)),
    ...KEYS.map((name) => env[name]),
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
    const { stopFor } = await import("../../domain/events.ts");
    const { stopLines } = await import("../../report/terminal/lines.ts");
    log(...stopLines(stopFor(problem)));
    return logLine(secrets.redact(problem.message));
  }
}

async function perform(job: ActionJob, secrets: Secrets, log: Log): Promise<string | undefined> {
  const verifies = job.input("verify").toLowerCase() === "true";
  // The job's early call leaves what it has fetched here, so that nothing is fetched twice.
  const left = job.env.RUNNER_TEMP && join(job.env.RUNNER_TEMP, "dev-genius.git");
  if (job.input("toolchains").toLowerCase() === "true") {
    if (!left) throw new Problem("usage", "RUNNER_TEMP is not set.", "Run the action on a GitHub Actions runner.");
    const { chooseToolchains } = await import("./toolchains.ts");
    return void (await chooseToolchains(job, await openRemote(job, left), verifies, log));
  }
  const { eventName, payload } = job.context;
  // The end of one workflow run may start both a job that reports the gates and one that hears feedback.
  const event =
    eventName === "workflow_run" && job.input("feedback").toLowerCase() === "true"
      ? (await import("../../github/read/commands/run-end.ts")).readRunEnd(payload)
      : readEvent(eventName, payload);
  // A step that was left to a command's job has that job's event, whichever it was.
  const run = job.input("step") && job.input("run");
  if (!event && !verifies && !run) return void log("This event holds no command.");
  const scratch = await takeFolder(job.env.RUNNER_TEMP ?? tmpdir(), "dev-genius");
  let ahead: Promise<unknown> | undefined;
  try {
    const store = join(scratch, "store.git");
    const isFetched = left && existsSync(left);
    if (isFetched) await rename(left, store);
    const remote = await openRemote(job, store);
    // The board arrives while the code loads.
    const wanted = run ? refsForStep(run) : boardsOf(event).map(headRef);
    if (wanted.length > 0 && !isFetched) ahead = remote.fetchAhead(...wanted);
    const host = await openHost(job, secrets, remote);
    if (verifies) return await (await import("./verify.ts")).checkPull(job, host, scratch, log);
    if (!run && job.input("code-alone").toLowerCase() === "true") keepOneStep(job, host);
    if (run) await (await import("./step.ts")).runStep(job, host, scratch, log);
    else if (event) await (await import("../github/events.ts")).handleEvent(host, event, log);
    return undefined;
  } finally {
    await ahead;
    removeTree(scratch);
  }
}

/** The boards that an event will look at, where that is known beforehand. */
function boardsOf(event: Occurrence | null | undefined): string[] {
  if (event?.kind === "tick") return [boardBranch("*")];
  return event?.kind === "command" ? [boardBranch(`${event.trigger.issue.number}-*`)] : [];
}

/** The first step that answers a question, or should need no model, is named in the outputs, for the rest of this job, and is not dispatched. */
function keepOneStep({ input, output }: ActionJob, host: GitHubHost): void {
  const { dispatch } = host;
  let isFree = true;
  host.dispatch = async (state, unit) => {
    const isQuestion = isAside(state.flow);
    const fits = isQuestion ? input("has-key").toLowerCase() === "true" : state.definition.revised;
    const keeps = isFree && fits && (await (await import("./own-steps.ts")).mayRunHere(host, state, unit));
    if (!keeps) return dispatch(state, unit);
    isFree = false;
    output("run", state.run);
    output("step", `${unit.live?.id}`);
    if (isQuestion) output("question", "true");
  };
}

async function openRemote({ input, context, env }: ActionJob, store: string): Promise<Remote> {
  const repository = await Repository.create(store, gitEnvironment(env));
  const url = `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}.git`;
  return Remote.overHttp(repository, url, input("github-token"));
}

async function openHost({ input, context }: ActionJob, secrets: Secrets, remote: Remote): Promise<GitHubHost> {
  const { connectGitHub } = await import("../../github/client.ts");
  const { githubHost } = await import("../github/open-host.ts");
  const token = input("github-token");
  const github = connectGitHub({ token, apiUrl: context.apiUrl, serverUrl: context.serverUrl, ...context.repo });
  // A schedule's payload names no repository, but it runs on the default branch.
  const defaultBranch = `${context.payload.repository?.default_branch ?? context.ref.replace("refs/heads/", "")}`;
  const job = { id: `${context.runId}`, url: `${github.url}/actions/runs/${context.runId}` };
  return githubHost({ github, defaultBranch, publisher: "action", job, remote, secrets });
}
