import { listUnarchived } from "../../blackboard/board.ts";
import { isTransient } from "../../github/client.ts";
import {
  type Missed,
  missedComments,
  missedLabels,
  recentlyClosed,
  triggerInReview,
} from "../../github/read/commands/missed.ts";
import { type Occurrence, replyKey, type Trigger } from "../../github/read/commands/trigger.ts";
import { setSchedule } from "../../github/write/schedule.ts";
import { startsAside, startsReview } from "../../pipeline/commands/index.ts";
import { needsSchedule, pullRequestOf } from "../../pipeline/state.ts";
import { isPast } from "../commands.ts";
import type { Log } from "../host.ts";
import { Run } from "../run/run.ts";
import { sweep } from "../run/sweep.ts";
import { admit, isHeard, isIgnored } from "./admission.ts";
import { handleTrigger } from "./commands.ts";
import { handleFailedCi } from "./failed-ci.ts";
import type { GitHubHost } from "./host.ts";
import { observe } from "./observe.ts";
import { checkMissed, handlePullEvent } from "./required-checks.ts";
import { asideId, handlePush, handleThread, runFor } from "./runs.ts";

export async function handleEvent(host: GitHubHost, event: Occurrence, log: Log): Promise<void> {
  try {
    await route(host, event, log);
  } catch (error) {
    // The event will not come again, and the schedule may be off.
    if (isTransient(error)) await host.arm().catch(() => null);
    throw error;
  }
}

async function route(host: GitHubHost, event: Occurrence, log: Log): Promise<void> {
  switch (event.kind) {
    case "command":
      return handleInOrder(host, event.trigger, log);
    case "review": {
      if (event.spoke && (await isIgnored(host, event.spoke))) return;
      const trigger = await triggerInReview(host.github, event.pull, event.id);
      return trigger ? handleInOrder(host, trigger, log) : undefined;
    }
    case "ci":
      return handleFailedCi(host, event.branch, event.head);
    case "thread":
      return handleThread(host, event.thread);
    case "push":
      return handlePush(host, event.branch);
    case "pull":
      if (event.about === "head" && event.changed)
        await handleThread(host, { number: event.changed, pull_request: true });
      return handlePullEvent(host, event);
    case "tick":
      return tick(host, log);
  }
}

/** A command, after any written before it on the same issue that no job has dealt with. That also keeps them in order. */
async function handleInOrder(host: GitHubHost, trigger: Trigger, log: Log): Promise<void> {
  if (!(await admit(host, trigger))) return;
  const { missed, answered } = await missedComments(host.github, trigger);
  if (await pickUp(host, missed, log)) await host.arm();
  // A command that was refused must not take effect because it comes again at a better time.
  if (!answered.has(replyKey(trigger))) await handleTrigger(host, trigger);
}

/** The schedule's work. It turns itself off when no run needs it, and then looks again, in case one began meanwhile. */
async function tick(host: GitHubHost, log: Log): Promise<void> {
  // The schedule is on, or this would not be running.
  const armed = { ...host, arm: async () => undefined };
  // A merge that a job made has moved the base with no event.
  await isolated("The open pull requests", log, () => checkMissed(host).then(() => false));
  if (await sweepAll(armed, log)) return;
  await setSchedule(host.github, false);
  if (await sweepAll(host, log)) await setSchedule(host.github, true);
}

/** Tells whether anything still needs the schedule. */
export async function sweepAll(host: GitHubHost, log: Log): Promise<boolean> {
  const { missed } = await missedComments(host.github);
  let needed = await pickUp(host, [...missed, ...(await missedLabels(host.github))], log);
  const closed = await recentlyClosed(host.github);
  for (const id of await listUnarchived(host.remote)) {
    const again = await isolated(`Run ${id}`, log, async () => {
      const run = await Run.open(host, id);
      if (!run || run.state.publisher !== host.publisher) return false;
      await run.catchUp();
      const issueClosed = closed.issues.has(run.state.request.issue?.number ?? 0);
      const pullClosed = closed.pulls.has(pullRequestOf(run.state)?.id ?? 0);
      if (!needsSchedule(run.state) && !run.state.end && !issueClosed && !pullClosed) return false;
      await observe(host, run);
      await sweep(host, run);
      await run.flush();
      return needsSchedule(run.state);
    });
    needed ||= again;
  }
  return needed;
}

/** Tells whether one of them must be tried again. */
async function pickUp(host: GitHubHost, candidates: Missed[], log: Log): Promise<boolean> {
  let again = false;
  for (const { thread, given, trigger } of candidates) {
    const failed = await isolated(`A command on #${thread.number}`, log, async () => {
      if (given && !(await isHeard(host, given.by, thread.number, given))) return false;
      const run =
        given &&
        (await (startsAside(given.command)
          ? Run.open(host, asideId(given))
          : runFor(host, thread, startsReview(given.command))));
      const found = !(run && isPast(run.state, given)) && (await trigger());
      if (found && (given || (await admit(host, found)))) await handleTrigger(host, found);
      return false;
    });
    again ||= failed;
  }
  return again;
}

/** One run's trouble must not hold up the others, nor keep the schedule running for ever unless it may pass. */
async function isolated(what: string, log: Log, work: () => Promise<boolean>): Promise<boolean> {
  try {
    return await work();
  } catch (error) {
    log(`${what}: ${(error as Error).message}`);
    return isTransient(error);
  }
}
