import { randomUUID } from "node:crypto";
import { Problem } from "../../domain/errors/problem.ts";
import { stopFor } from "../../domain/events.ts";
import { groupedBy } from "../../domain/lists.ts";
import { answersOf } from "../../pipeline/answers.ts";
import type { EventLog } from "../../pipeline/event-log.ts";
import { changesCode, isAside } from "../../pipeline/flows/flows.ts";
import { DEPLOYMENT_POST, isIdle, pullRequestOf, type State, type Wait } from "../../pipeline/state.ts";
import { alsoToldOn, closesIssue, pullOf, threadOf } from "../../pipeline/surroundings.ts";
import { answerLines, answerText, offerKey, unmendedComment } from "../../report/github/answers.ts";
import { type Button, buttonFor, buttonKey } from "../../report/github/buttons.ts";
import { endComment, orphanIssue, readyComment, statusComment, waitComment } from "../../report/github/comments.ts";
import { runShowing } from "../../report/github/gate-results.ts";
import { Links } from "../../report/github/links.ts";
import { reviewOf } from "../../report/github/review.ts";
import { answerComment } from "../../report/sections/answer.ts";
import { followUpIssues } from "../../report/sections/coverage.ts";
import { deploymentComment } from "../../report/sections/deployment.ts";
import { justAnswered } from "../../report/sections/summary.ts";
import { paragraphs } from "../../text/wording.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import type { GateWriter } from "../checks/statuses.ts";
import type { GitHub } from "../client.ts";
import { postOffer } from "./answers.ts";
import { Comments } from "./comments.ts";
import { openFollowUp } from "./follow-up.ts";
import { labelFor, showLabel } from "./labels.ts";
import { closeIssue, closePull } from "./merge.ts";
import { answering, type Posted } from "./post-once.ts";
import { openPullRequest } from "./pull-request.ts";
import { postReview } from "./review.ts";

const MAX_ROUNDS = 5;

/** What differs when the App publishes. */
export interface AppParts {
  offerButton(run: Pick<EventLog, "state" | "boardCommit">, wait: Wait, button: Button): Promise<Posted>;
  /** GitHub holds the CI of a pull request that a job opens or changes, but not that of one which an App does. */
  mayStartCi(): Promise<boolean>;
  dispatchPublishJob(eventLog: EventLog, isDone: (state: State) => boolean): Promise<void>;
}

/** Writes the difference between a run's state and what GitHub shows. */
export class Publisher {
  /** What this job last wrote or knows to be there, by run, so that it does not write it again. */
  private readonly written = new Map<string, string>();

  constructor(
    private readonly github: GitHub,
    private readonly secrets: Secrets,
    private readonly showGates: GateWriter,
    /** Whether a job that claimed a post can no longer make it. */
    private readonly hasGivenUp: (writer: string) => Promise<boolean>,
    private readonly app?: AppParts,
  ) {}

  /** If the board moved meanwhile, what was written may have covered something newer, so it goes round again. */
  async publish(eventLog: EventLog): Promise<void> {
    // The issue's labels may belong to a later run by now.
    if (eventLog.state.end && eventLog.state.published) return;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const { version } = eventLog.state;
      const complete = await this.reconcile(eventLog);
      const before = eventLog.boardCommit;
      if (complete)
        await eventLog.record((state) =>
          state.version === version && isIdle(state) && !state.published ? [{ type: "run.published" }] : [],
        );
      // A push, won or lost, has already shown where the board is.
      if (eventLog.boardCommit === before) await eventLog.refresh();
      if (eventLog.state.version === version) return;
      this.written.delete(`${eventLog.state.run}:label`);
    }
  }

  async showProgress(eventLog: EventLog): Promise<void> {
    const { run, flow } = eventLog.state;
    // The job that started this one has set the label.
    this.written.set(`${run}:label`, labelFor(eventLog.state));
    if (changesCode(flow)) await this.showStatus(eventLog);
  }

  async announceDeployment(eventLog: EventLog): Promise<void> {
    const { end, run } = eventLog.state.deployment ?? {};
    if (end) await this.comment(eventLog, DEPLOYMENT_POST, deploymentComment(end, run));
  }

  /** A job's whole share of a run that the App publishes. */
  async proposeForApp(eventLog: EventLog): Promise<void> {
    const { state } = eventLog;
    if (!isDue(state) || isProposed(state)) return;
    if (await this.propose(eventLog, new Links(this.github.url, state, eventLog.boardCommit)))
      await eventLog.record((now) => [{ type: "post.made", key: reportKey(state), ...(pullRequestOf(now) as Posted) }]);
  }

  /** False if a post is in another job's hands, which will then finish the work. */
  private async reconcile(eventLog: EventLog): Promise<boolean> {
    const { state } = eventLog;
    const issue = threadOf(state);
    const links = new Links(this.github.url, state, eventLog.boardCommit);
    if (issue === undefined) return this.leaveWord(eventLog, links);
    const notice = async (key: string, text: string, since?: number): Promise<boolean> => {
      const pull = alsoToldOn(state, since);
      const onPull = !pull || (await this.comment(eventLog, `${key}-pull`, text, pull));
      return (await this.comment(eventLog, key, text)) && onPull;
    };
    if (isAside(state.flow)) return this.answerQuestion(eventLog, links);
    const done: boolean[] = [];

    await this.showGates(runShowing(state, links));
    if (!(await this.showButton(eventLog))) return false;
    if (changesCode(state.flow)) {
      const pull = pullRequestOf(state);
      if (state.end?.outcome === "discarded" && pull) await closePull(this.github, pull.id);
      if (closesIssue(state)) done.push(await this.post(eventLog, "close-issue", () => closeIssue(this.github, issue)));
      if (isDue(state) && this.app && !isProposed(state) && !(await this.app.mayStartCi())) {
        await this.app.dispatchPublishJob(eventLog, isProposed);
        return false;
      }
      if (isDue(state)) done.push(await this.deliver(eventLog, links));
      if (eventLog.state.version === state.version) done.push(await this.answer(eventLog));
      if (eventLog.state.version !== state.version) return false;
      done.push(await this.showStatus(eventLog));
      if (!state.adopted) await this.showLabel(state, issue);
    } else if (state.ready && !state.end) {
      done.push(await this.post(eventLog, "review", (key) => postReview(this.github, issue, key, reviewOf(state))));
    }
    if (state.wait)
      done.push(await notice(`wait-${state.wait.id}`, waitComment(eventLog.state, state.wait, links), state.wait.id));
    const farewell = endComment(state, links);
    if (farewell) done.push(await notice("end", farewell));
    return done.every(Boolean);
  }

  /** In a review thread it is marked as a command's reply, so that it does not pass for the answer to that feedback. */
  private async answerQuestion(eventLog: EventLog, links: Links): Promise<boolean> {
    const { state } = eventLog;
    if (state.end || !(state.ready || state.wait)) return true;
    const { thread, key } = state.request.replyTo ?? {};
    return this.post(eventLog, "answer", (marker) =>
      this.commentsOn(state).replyUnlessPresent(thread, key ?? marker, answerComment(state, links)),
    );
  }

  /** With no thread left to speak on, a run that has work to show opens an issue to say where it is. */
  private async leaveWord(eventLog: EventLog, links: Links): Promise<boolean> {
    const issue = orphanIssue(eventLog.state, links);
    return !issue || this.post(eventLog, "orphan", (marker, again) => openFollowUp(this.github, marker, again, issue));
  }

  /** Opens the pull request or renews its report, answers the threads that were worked on, and says so. */
  private async deliver(eventLog: EventLog, links: Links): Promise<boolean> {
    const { state } = eventLog;
    const key = `ready-${state.ready}`;
    if (state.posts.get(key)?.made) return true;
    if (!isProposed(state) && !(await this.propose(eventLog, links))) return false;
    if (!state.ready) return true;
    const pull = pullRequestOf(eventLog.state) as Posted;
    if (!(await this.answer(eventLog)) || eventLog.state.version !== state.version) return false;
    const text = answering(
      justAnswered(state).map(({ item }) => item),
      readyComment(eventLog.state),
    );
    return this.comment(
      eventLog,
      key,
      text,
      state.timesReady > 1 || justAnswered(state).length > 0 ? pull.id : undefined,
    );
  }

  /** Answers each item of feedback where it was raised, but for those that the comment on the gates will. */
  private async answer(eventLog: EventLog): Promise<boolean> {
    const { state } = eventLog;
    const pull = pullOf(state) ?? 0;
    const comments = this.commentsOn(state, pull);
    const answers = answersOf(state);
    const once = async (key: string, make: (marker: string) => Promise<Posted>): Promise<boolean> =>
      eventLog.state.posts.get(key)?.made !== undefined || this.post(eventLog, key, make);
    for (const answer of answers) {
      const { id, thread } = answer.item;
      const offer = answer.outcome === "offered" && answer;
      if (offer && !(await once(offerKey(offer), (key) => postOffer(this.github, pull, key, offer.head, offer.patch))))
        return false;
      const reply = (key: string): Promise<Posted> =>
        comments.replyUnlessPresent(thread, key, answering([answer.item], answerText(eventLog.state, answer)));
      if (thread !== undefined && !(await once(`thread-${id}`, reply))) return false;
    }
    const unthreaded = answers.filter(
      ({ item, round }) => item.thread === undefined && (round !== state.ready || state.end),
    );
    for (const [round, group] of groupedBy(unthreaded, ({ round }) => round)) {
      const text = answering(
        group.map(({ item }) => item),
        paragraphs(...answerLines(eventLog.state, group)),
      );
      if (!(await once(`ready-${round}`, (key) => comments.createUnlessPresent(key, text)))) return false;
    }
    for (const { id, unmended } of state.ciReports) {
      const text = answering(
        unmended.filter(({ why }) => why === "base"),
        unmendedComment(state, unmended),
      );
      if (!(await once(`ci-${id}`, (key) => comments.createUnlessPresent(key, text)))) return false;
    }
    return true;
  }

  private async propose(eventLog: EventLog, links: Links): Promise<boolean> {
    const { state } = eventLog;
    const report = (): Promise<Posted> => openPullRequest(this.github, eventLog.state, links);
    try {
      for (const issue of state.ready ? followUpIssues(state, links) : []) {
        if (!(await this.post(eventLog, issue.key, (marker, again) => openFollowUp(this.github, marker, again, issue))))
          return false;
      }
      if (pullRequestOf(state)) await report();
      else if (!(await this.post(eventLog, "pull-request", report))) return false;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      await eventLog.record(({ version }) =>
        version === state.version ? [{ type: "run.stopped", ...stopFor(error) }] : [],
      );
      return false;
    }
    return true;
  }

  /** It comes before the comments, which link to it. */
  private async showButton(eventLog: EventLog): Promise<boolean> {
    const { app } = this;
    const { state } = eventLog;
    const { wait } = state;
    const button = buttonFor(state);
    if (!app || !wait || !button) return true;
    const offer = (): Promise<Posted> => app.offerButton({ state, boardCommit: eventLog.boardCommit }, wait, button);
    return this.post(eventLog, buttonKey(state), offer);
  }

  private async showStatus(eventLog: EventLog): Promise<boolean> {
    const { state } = eventLog;
    const key = `${state.run}:status`;
    const text = statusComment(state, new Links(this.github.url, state, state.end ? eventLog.boardCommit : undefined));
    if (this.written.get(key) === text) return true;
    const made = state.posts.get("status")?.made;
    const updated = made && (await this.commentsOn(state).update(made.id, key, text));
    if (!updated && !(await this.comment(eventLog, "status", text, undefined, made?.id))) return false;
    this.written.set(key, text);
    return true;
  }

  private comment(eventLog: EventLog, key: string, text: string, on?: number, deleted?: number): Promise<boolean> {
    const comments = this.commentsOn(eventLog.state, on);
    const make = async (marker: string, again: boolean): Promise<Posted> => {
      const made = await comments.createUnlessPresent(marker, text, !again);
      if (again) await comments.update(made.id, marker, text);
      return made;
    };
    return this.post(eventLog, key, make, deleted);
  }

  /**
   * Makes something at most once, by claiming it in the log first, and tells whether it now exists. `again` says that an
   * earlier claim may have made it. `deleted` is one that it replaces.
   */
  private async post(
    eventLog: EventLog,
    key: string,
    make: (marker: string, again: boolean) => Promise<Posted>,
    deleted?: number,
  ): Promise<boolean> {
    const nonce = randomUUID();
    let again = false;
    await eventLog.record(async (state) => {
      const post = state.posts.get(key);
      again = post !== undefined && !post.made && (await this.hasGivenUp(post.writer));
      const free = !post || again || (deleted !== undefined && post.made?.id === deleted);
      return free ? [{ type: "post.claimed", key, nonce }] : [];
    });
    const post = eventLog.state.posts.get(key);
    if (post?.nonce !== nonce) return post?.made !== undefined;
    const made = await make(`${eventLog.state.run}:${key}`, again);
    await eventLog.record(() => [{ type: "post.made", key, ...made }]);
    return true;
  }

  private async showLabel(state: State, issue: number): Promise<void> {
    const key = `${state.run}:label`;
    const label = labelFor(state);
    if (this.written.get(key) !== label) await showLabel(this.github, issue, label);
    this.written.set(key, label);
  }

  private commentsOn(state: State, number?: number): Comments {
    return new Comments(this.github, this.secrets, number ?? threadOf(state) ?? 0);
  }
}

/** Whether the pull request should now be open, with this report. */
function isDue({ end, wait, ready, flow }: State): boolean {
  return changesCode(flow) && !end && (wait ? wait.kind === "gaps" : Boolean(ready));
}

function reportKey({ wait, ready }: State): string {
  return `report-${wait?.id ?? ready}`;
}

/** Whether a job has seen to that for the App. */
function isProposed(state: State): boolean {
  return state.posts.has(reportKey(state));
}
