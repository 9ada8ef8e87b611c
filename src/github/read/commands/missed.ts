import { COMMANDS, type GivenCommand } from "../../../pipeline/commands/index.ts";
import type { GitHub } from "../../client.ts";
import { keyOfComment } from "../../write/post-once.ts";
import { latestRemarks, remarksOn } from "../reviews/remarks.ts";
import { Authority } from "./authority.ts";
import { type Attempt, attemptsIn } from "./in-reviews.ts";
import { parseCommand } from "./parse-command.ts";
import { type Comment, commandId, labelTrigger, replyKeyOf, Thread, type Trigger } from "./trigger.ts";

/** Older commands are left alone: whoever wrote them no longer expects anything. */
export const WINDOW_MS = 24 * 3_600_000;
/** A younger command's own job may yet be running. */
const RECENT_MS = 120_000;

/** A command that has no reply. The logs have yet to be asked whether it was carried out. */
export interface Missed {
  thread: Pick<Thread, "number" | "pull_request">;
  /** Absent for a label, which would be gone had it been dealt with. */
  given?: GivenCommand;
  /** Looks up the rest, which costs requests. Null if there is nothing to do after all. */
  trigger(): Promise<Trigger | null>;
}

/**
 * In the whole repository, or on one issue before a given command, oldest first; the keys of the replies there, and
 * the comments that have one.
 */
export async function missedComments(
  github: GitHub,
  within?: Pick<Trigger, "issue" | "via">,
): Promise<{ missed: Missed[]; answered: Set<string | undefined>; replied: { by?: string; body: string }[] }> {
  const { api, repo } = github;
  const start = windowStart();
  const comment = within && "comment" in within.via ? within.via.comment : undefined;
  // A delivery can be sent again, or a job run again, days later, and its reply must still be found.
  const written = comment?.created_at ?? within?.issue.updated_at ?? start;
  const query = { ...repo, since: [written, start].sort()[0], per_page: 100 };
  const comments = await (within
    ? api.paginate(api.issues.listComments, { ...query, issue_number: within.issue.number })
    : api.paginate(api.issues.listCommentsForRepo, query));
  const remarks = within
    ? within.issue.pull_request
      ? await remarksOn(github, within.issue.number)
      : []
    : await latestRemarks(github);
  const answered = new Set(
    [
      ...comments.filter(({ user }) => user?.type === "Bot"),
      ...remarks.filter(({ author }) => author?.__typename === "Bot"),
    ].map(({ body }) => keyOfComment(body ?? "")),
  );
  const plain = comments.flatMap(({ id, user, body = "", created_at, updated_at, issue_url, html_url }) => {
    if (user?.type !== "User") return [];
    const thread = Number(issue_url.slice(issue_url.lastIndexOf("/") + 1));
    const onPull = !within && html_url.includes(`/pull/${thread}#`);
    return { by: user.login, thread, onPull, edited: updated_at !== created_at, comment: { id, body, created_at } };
  });
  const inReviews = attemptsIn(remarks).map((each) => ({
    ...each,
    onPull: true,
    edited: each.comment.inReview?.edited,
  }));
  const all = [...plain, ...inReviews].sort((a, b) => inOrder(a.comment, b.comment));
  const isAnswered = (attempt: Attempt): boolean => answered.has(replyKeyOf(attempt.comment));
  const replied = all.filter(isAnswered).map(({ by, comment: { body } }) => ({ by, body }));

  const missed = all.flatMap((attempt): Missed[] => {
    const { by, thread: number, onPull, edited, comment: own } = attempt;
    const { body, created_at: at } = own;
    if (edited || at < start || isAnswered(attempt) || (comment && inOrder(own, comment) >= 0)) return [];
    const command = parseCommand(body)?.command;
    if (!command) return [];
    const trigger = async (): Promise<Trigger | null> => ({
      by,
      issue: within?.issue ?? (await readThread(github, number)),
      via: { comment: own },
      missed: ageOf(at),
    });
    const thread = within?.issue ?? { number, pull_request: onPull || undefined };
    return [{ thread, given: { id: commandId(own), by, at, command }, trigger }];
  });
  return { missed, answered, replied };
}

/** Ids follow the order of writing only within one kind of comment. */
function inOrder(a: Comment, b: Comment): number {
  return Date.parse(a.created_at) - Date.parse(b.created_at) || a.id - b.id;
}

/** The command in one part of a review, if it has one that somebody may still be waiting on. */
export async function triggerInReview(github: GitHub, pull: number, id: string): Promise<Trigger | null> {
  const attempt = attemptsIn(await remarksOn(github, pull)).find(({ comment }) => commandId(comment) === id);
  if (!attempt || attempt.comment.created_at < windowStart()) return null;
  const { by, comment } = attempt;
  return { by, association: comment.author_association, issue: await readThread(github, pull), via: { comment } };
}

async function readThread({ api, repo }: GitHub, number: number): Promise<Thread> {
  return Thread.parse((await api.issues.get({ ...repo, issue_number: number })).data);
}

export async function missedLabels(github: GitHub): Promise<Missed[]> {
  const { api, repo } = github;
  const authority = new Authority(github);
  const missed: Missed[] = [];
  for (const label of Object.values(COMMANDS).flatMap(({ label }) => label?.name ?? [])) {
    const query = { ...repo, labels: label, state: "open" as const, per_page: 100 };
    for (const listed of await api.paginate(api.issues.listForRepo, query)) {
      const issue = Thread.parse(listed);
      const trigger = async (): Promise<Trigger | null> => {
        const added = (await authority.labelings(issue.number)).findLast(
          (event) => event.label.toLowerCase() === label,
        );
        if (!added?.by || added.isBot || Date.now() - Date.parse(added.at) > WINDOW_MS) return null;
        return { ...labelTrigger(added.by, issue, added.label), missed: ageOf(added.at) };
      };
      missed.push({ thread: issue, trigger });
    }
  }
  return missed;
}

/** The numbers of the issues and of the pull requests that were closed lately, and still are. */
export async function recentlyClosed({ api, repo }: GitHub): Promise<{ issues: Set<number>; pulls: Set<number> }> {
  const query = { ...repo, state: "closed" as const, since: windowStart(), per_page: 100 };
  const closed = { issues: new Set<number>(), pulls: new Set<number>() };
  for (const { number, pull_request } of await api.paginate(api.issues.listForRepo, query))
    closed[pull_request ? "pulls" : "issues"].add(number);
  return closed;
}

function windowStart(): string {
  return new Date(Date.now() - WINDOW_MS).toISOString().replace(/\.\d+/, "");
}

function ageOf(written: string): Trigger["missed"] {
  return Date.now() - Date.parse(written) < RECENT_MS ? "recently" : "long ago";
}
