import type { Command, Order } from "../domain/command.ts";
import { stopFor } from "../domain/events.ts";
import { asProblem, Problem } from "../domain/problem.ts";
import { Authority } from "../github/authority.ts";
import { found } from "../github/client.ts";
import { Comments } from "../github/comments.ts";
import { gatherRequest } from "../github/request.ts";
import type { Trigger } from "../github/trigger.ts";
import { visibleText } from "../github/visible-text.ts";
import { workBranch } from "../pipeline/state.ts";
import { describeStop, statusComment } from "../report/comments.ts";
import { Links } from "../report/links.ts";
import { helpReply, REPLIES, refusalReply } from "../report/replies.ts";
import type { GitHubHost } from "./github-host.ts";
import { giveOrder, latestRun, startRun, startsAnew } from "./orders.ts";
import { Run } from "./run.ts";

/** Acts on a comment or label, and replies where the run's own comments would not say what happened. */
export async function handleTrigger(host: GitHubHost, trigger: Trigger): Promise<void> {
  const { api, repo } = host.github;
  const { issue, via } = trigger;
  const comments = new Comments(host.github, host.secrets, issue.number);
  const key = `reply:${"comment" in via ? via.comment.id : issue.updated_at}`;
  try {
    const reply = await respond(host, trigger);
    if (reply) await comments.createUnlessPresent(key, reply);
  } catch (error) {
    await comments.createUnlessPresent(key, describeStop(host.secrets.redactAll(stopFor(asProblem(error)))));
    throw error;
  } finally {
    if ("label" in via) await found(api.issues.removeLabel({ ...repo, issue_number: issue.number, name: via.label }));
  }
}

async function respond(host: GitHubHost, trigger: Trigger): Promise<string | null> {
  const { by, issue, said } = trigger;
  const authority = new Authority(host.github);
  const authorAnswers =
    "command" in said && said.command.name === "answer" && by === issue.user.login && !issue.pull_request;
  if (!authorAnswers && !(await authority.canWrite(by))) return REPLIES.noAccess;
  if ("mistake" in said) return said.mistake;
  if (said.command.name === "help") return helpReply();
  const order = await authority.orderOf(trigger, asSeen(said.command));
  if (!order) return REPLIES.edited;

  if (issue.pull_request) {
    const run = await runOfPullRequest(host, issue.number);
    return run ? carryOut(host, run, order) : REPLIES.notOurPullRequest;
  }
  const prefix = `${issue.number}`;
  let run = await latestRun(host, prefix);
  if (startsAnew(run?.state, order)) {
    if (issue.state === "closed") return REPLIES.closed;
    const request = await gatherRequest(host.github, authority, trigger, order);
    const started = await startRun(host, order, { prefix, request, base: await baseOf(host) }, run);
    if (started) return started.flush().then(() => null);
    run = await latestRun(host, prefix);
  }
  return run ? carryOut(host, run, order) : REPLIES.noRun;
}

async function carryOut(host: GitHubHost, run: Run, order: Order): Promise<string | null> {
  const answer = await giveOrder(host, run, order);
  await run.flush();
  if (answer === "duplicate") return null;
  if (answer !== "done") return refusalReply(answer, run.state, "/dg");
  return order.command.name === "status" ? statusComment(run.state, new Links(host.github.url, run.state)) : null;
}

function asSeen(command: Command): Command {
  return "text" in command ? { ...command, text: visibleText(command.text) } : command;
}

async function runOfPullRequest(host: GitHubHost, number: number): Promise<Run | null> {
  const { api, repo } = host.github;
  const { head, base } = (await api.pulls.get({ ...repo, pull_number: number })).data;
  const start = workBranch("");
  const ours = head.repo?.full_name === base.repo.full_name && head.ref.startsWith(start);
  return ours ? Run.open(host, head.ref.slice(start.length)) : null;
}

async function baseOf({ remote, defaultBranch }: GitHubHost): Promise<{ branch: string; sha: string }> {
  const sha = (await remote.heads(defaultBranch)).get(defaultBranch);
  if (!sha)
    throw new Problem("usage", `The default branch ${defaultBranch} has no commit.`, "Push one, then start again.");
  return { branch: defaultBranch, sha };
}
