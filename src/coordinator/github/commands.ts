import { assertBaseKept } from "../../blackboard/base.ts";
import { changeLessons } from "../../blackboard/memory.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { stopFor } from "../../domain/events.ts";
import { found } from "../../github/client.ts";
import { parseTrigger } from "../../github/read/commands/parse-command.ts";
import { gatherRequest } from "../../github/read/commands/request.ts";
import { replyKey, type Trigger } from "../../github/read/commands/trigger.ts";
import { openFeedback } from "../../github/read/feedback.ts";
import { visibleText } from "../../github/read/markdown/visible-text.ts";
import { findDuplicates } from "../../github/read/material/duplicates.ts";
import { editedSince } from "../../github/read/material/thread.ts";
import { threadText } from "../../github/read/reviews/threads.ts";
import { Comments } from "../../github/write/comments.ts";
import { ciObstacles, mergePull } from "../../github/write/merge.ts";
import { pullToReview } from "../../github/write/review.ts";
import { isStopped } from "../../pipeline/commands/definition.ts";
import {
  applyCommand,
  askedIn,
  COMMANDS,
  type GivenCommand,
  startsAside,
  startsReview,
} from "../../pipeline/commands/index.ts";
import { reportInherited } from "../../pipeline/failed-ci.ts";
import { withoutLessons } from "../../pipeline/lessons.ts";
import { adoptionPrefix, attachedTo, pullRequestOf } from "../../pipeline/state.ts";
import { isReopenable, ownsPull, startedAt } from "../../pipeline/surroundings.ts";
import { landingBody, mergeMethods } from "../../report/commits/pull-request.ts";
import { describeStop, statusComment } from "../../report/github/comments.ts";
import { Links } from "../../report/github/links.ts";
import { lessonsComment } from "../../report/sections/lessons.ts";
import { gatesReply, notMergedReply, REPLIES, refusalReply } from "../../report/sections/replies.ts";
import { chosenBase } from "../choose-base.ts";
import { giveCommand, isPast, latestRun, type Start, startRun, startsAnew } from "../commands.ts";
import { Run } from "../run/run.ts";
import { watchSpec } from "../spec-watch.ts";
import { adoptionStart } from "./adopt.ts";
import { attachedWith } from "./attached.ts";
import type { GitHubHost } from "./host.ts";
import { observe } from "./observe.ts";
import { checkNumber } from "./required-checks.ts";
import { asideId, runFor } from "./runs.ts";
import { inTurn } from "./turn.ts";

/** A reply. One that no log stands behind is left to the command's own job, while that may still be running. */
type Reply = { text: string; logged?: boolean } | null;

/** Acts on the comment or label of someone who is heard, and replies where the run's own comments would not say what happened. */
export async function handleTrigger(host: GitHubHost, trigger: Trigger): Promise<void> {
  let answer: Reply;
  try {
    answer = await respond(host, trigger);
  } catch (error) {
    // Any other failure may pass, and the schedule then finds the command unanswered.
    if (!(error instanceof Problem)) throw error;
    answer = { text: describeStop(host.secrets.redactAll(stopFor(error))) };
  }
  await conclude(host, trigger, answer);
}

/** Posts the reply, if there is one, and takes a command's label off. */
export async function conclude(host: GitHubHost, trigger: Trigger, reply: Reply): Promise<void> {
  const { api, repo } = host.github;
  const { issue, via, missed } = trigger;
  if (reply && !reply.logged && missed === "recently") return;
  if (reply) {
    const [key, { text }] = [replyKey(trigger), reply];
    const thread = "comment" in via ? via.comment.inReview?.thread : undefined;
    const post = (): Promise<unknown> =>
      new Comments(host.github, host.secrets, issue.number).replyUnlessPresent(thread, key, text);
    // Only one job logs a command, but any number may find that it needs no log.
    await (reply.logged ? post() : inTurn(host, `${key} on #${issue.number}`, post));
  }
  if ("label" in via) await found(api.issues.removeLabel({ ...repo, issue_number: issue.number, name: via.label }));
}

async function respond(host: GitHubHost, trigger: Trigger): Promise<Reply> {
  const { issue } = trigger;
  const { authority } = host;
  const said = parseTrigger(trigger);
  if (!said?.command) return said && { text: said.mistake };
  const { reply, forgets, onReview, adoptsPull, rechecksPull, showsStatus } = COMMANDS[said.command.name];
  if (reply) return { text: reply(said.command, COMMANDS) };
  const given = await authority.commandGiven(trigger, said.command);
  if (!given) return { text: REPLIES.edited };

  if (forgets) {
    const ids = forgets(given.command);
    return { text: lessonsComment(await changeLessons(host.remote, (known) => withoutLessons(known, ids)), ids) };
  }
  if (startsAside(given.command)) return startAside(host, trigger, given);

  const reviewing = startsReview(given.command);
  if (reviewing && !issue.pull_request) return { text: REPLIES.notAPullRequest(given.command.name) };
  // A run's own pull request can be under review, and the answer is for whichever of the two has asked.
  const review = onReview === "first" && issue.pull_request ? await runFor(host, issue, true) : null;
  let run = review?.state.wait ? review : await runFor(host, issue, reviewing);
  if (adoptsPull && issue.pull_request && !ownsPull(run?.state)) {
    const prefix = adoptionPrefix(issue.number);
    run = await latestRun(host, prefix);
    if (startsAnew(run?.state, given)) {
      if (issue.state === "closed") return { text: REPLIES.closed };
      const found = await adoptionStart(host, trigger, given, run?.state);
      if ("text" in found) return found;
      await host.arm();
      const started = await startRun(host, given, found.start, run);
      await started?.flush();
      if (started) return found.left > 0 ? { text: REPLIES.moreFeedback(found.left), logged: true } : null;
      run = await latestRun(host, prefix);
    }
  } else if (reviewing === Boolean(issue.pull_request) && startsAnew(run?.state, given)) {
    if (issue.state === "closed") return { text: REPLIES.closed };
    if (await mayHaveChanged(host, trigger, given)) return { text: REPLIES.missed };
    const start = await (reviewing ? reviewStart(host, issue.number, given) : issueStart(host, trigger, given));
    // To start again after being told of them is to go on anyway.
    const isTold = run && isStopped(run.state, "duplicate");
    const text = "text" in given.command ? given.command.text : "";
    if (!issue.pull_request && !isTold)
      start.duplicates = await findDuplicates(host.github, start.request, start.base.branch, text);
    await host.arm();
    const started = await startRun(host, given, start, run);
    if (started) return started.flush().then(() => null);
    run = await runFor(host, issue, reviewing);
  }
  if (run && isReopenable(run.state) && !isPast(run.state, given)) await observe(host, run);
  const unjudged = issue.pull_request && (!run || ((run.state.end || run.state.adopted) && !isPast(run.state, given)));
  if (unjudged && rechecksPull) {
    const answer = await checkNumber(host, issue.number);
    if (answer && !(run && showsStatus)) return { text: gatesReply(answer) };
  }
  if (!run) return { text: issue.pull_request ? REPLIES.notOurPullRequest : REPLIES.noRun };
  const { state } = run;
  const forAnEarlierRun = !state.run.endsWith("-1") && !state.commands.has(given.id);
  return isPast(state, given) && (state.end || forAnEarlierRun) ? null : carryOut(host, run, given, issue.number);
}

/** Only a delivered event shows the issue as it stood, and an outsider may have edited it since. */
async function mayHaveChanged(host: GitHubHost, { missed, issue }: Trigger, { at }: GivenCommand): Promise<boolean> {
  if (!missed || issue.pull_request || (await host.authority.canWrite(issue.user.login))) return false;
  return editedSince(host.github, issue.number, at);
}

/** It neither looks at the thread's own run nor touches it. */
async function startAside(host: GitHubHost, trigger: Trigger, given: GivenCommand): Promise<Reply> {
  const id = asideId(given);
  if (await Run.open(host, id)) return null;
  if (await mayHaveChanged(host, trigger, given)) return { text: REPLIES.missed };
  const { issue, via } = trigger;
  const { number, pull_request } = issue;
  const wordless = { ...given, command: { ...given.command, text: "" } };
  const start = await (pull_request ? reviewStart(host, number, given) : issueStart(host, trigger, wordless));
  const request = { ...start.request, asked: askedIn(given.command) };
  const thread = "comment" in via ? via.comment.inReview?.thread : undefined;
  if (thread) {
    request.notes = [{ by: given.by, text: await threadText(host.github, host.authority, number, thread) }];
    request.replyTo = { thread, key: replyKey(trigger) };
  }
  await host.arm();
  await (await startRun(host, given, { ...start, id, request }, null))?.flush();
  return null;
}

async function carryOut(host: GitHubHost, run: Run, given: GivenCommand, thread: number): Promise<Reply> {
  const { github, authority } = host;
  const { before = [], showsStatus } = COMMANDS[given.command.name];
  if (!run.state.end && run.state.publisher === host.publisher) await host.arm();
  if (!run.state.end) await observe(host, run);
  if (before.includes("merge")) await watchSpec(host, run);
  const { state } = run;
  const pull = pullRequestOf(state)?.id;
  const since = startedAt(state);
  const fresh = !state.end && !state.commands.has(given.id);
  const gathering = {
    head: state.adopted && !state.adopted.branch ? state.adopted.head : state.head,
    base: state.base,
    since,
    command: given.id,
    taken: state.feedback,
  };
  const open =
    fresh && before.includes("feedback") && pull
      ? await openFeedback(github, authority, { pull, ...gathering })
      : undefined;
  if (fresh && before.includes("merge") && "events" in applyCommand(state, given)) {
    // The log has spoken for the gates. Others can post results too, and a ruleset would go by those.
    await run.flush();
    const obstacles = pull ? await ciObstacles(github, state.head, since) : ["The pull request is not open yet."];
    if (!pull || obstacles.length > 0) return { text: notMergedReply(obstacles) };
    await assertBaseKept(host.remote, state);
    // Should this job die before it logs the merge, the next to look finds the pull request merged.
    await mergePull(github, pull, state.head, state.base.branch, {
      methods: mergeMethods(state),
      body: (author) => landingBody(state, author),
    });
  }

  const feedback = open?.items;
  const attached = fresh
    ? await attachedWith(host, { given, thread, pull, feedback }, attachedTo(state).images)
    : undefined;
  const answer = await giveCommand(host, run, given, { feedback, attached });
  if (open) await run.record((now) => reportInherited(now, open.inherited));
  await run.flush();
  if (answer === "duplicate") return null;
  if (answer !== "done") return { text: refusalReply(answer, run.state, "/dg"), logged: true };
  if (open?.left) return { text: REPLIES.moreFeedback(open.left), logged: true };
  return showsStatus
    ? { text: statusComment(run.state, new Links(github.url, run.state, run.boardCommit)), logged: true }
    : null;
}

async function issueStart(host: GitHubHost, trigger: Trigger, given: GivenCommand): Promise<Start> {
  const prefix = `${trigger.issue.number}`;
  const usual = await host.defaultBranch();
  const chosen = await chosenBase(host, given.command, prefix);
  const { branch, sha } = chosen ?? { branch: usual, sha: await host.remote.head(usual) };
  if (!sha) throw new Problem("usage", `The default branch ${branch} has no commit.`, "Push one, then start again.");
  return {
    prefix,
    request: await gatherRequest(host.github, host.authority, trigger, given, branch, host.remote.repository),
    filing: {
      labels: trigger.issue.labels.map(({ name }) => name),
      milestone: trigger.issue.milestone?.number,
      by: given.by,
    },
    base: { branch, sha },
    baseWasChosen: branch !== usual || undefined,
  };
}

async function reviewStart({ github }: GitHubHost, number: number, { command }: GivenCommand): Promise<Start> {
  const { title, body, author, baseBranch, mergeBase, head } = await pullToReview(github, number);
  const words = { title: visibleText(title), body: visibleText(body), notes: [], asked: askedIn(command) };
  const request = { ...words, issue: { number, author } };
  return { prefix: `${number}`, request, base: { branch: baseBranch, sha: mergeBase }, head };
}
