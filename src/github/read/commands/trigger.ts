import { z } from "zod";
import { type PullEvent, readPullEvent } from "../../checks/pull-event.ts";
import type { Remark } from "../reviews/remarks.ts";
import { commandLines } from "./command-lines.ts";

const User = z.object({ login: z.string(), type: z.string() });

/** An issue, or a pull request seen as one. */
export const Thread = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  updated_at: z.string(),
  comments: z.number().optional(),
  user: User,
  author_association: z.string().optional(),
  labels: z.array(z.object({ name: z.string() })).catch([]),
  milestone: z.object({ number: z.number() }).nullish(),
  pull_request: z.unknown().optional(),
});
export type Thread = z.infer<typeof Thread>;

const Written = z.object({
  id: z.number(),
  body: z.string(),
  created_at: z.string(),
  author_association: z.string().optional(),
});

/** A plain comment or, with `inReview`, a review's summary or inline comment as GitHub shows it now. */
export type Comment = z.infer<typeof Written> & {
  inReview?: Pick<Remark, "kind" | "thread" | "edited" | "begun">;
};

const Payload = z.object({
  action: z.string().optional(),
  sender: User,
  ref: z.string().optional(),
  issue: Thread.optional(),
  pull_request: Thread.optional(),
  comment: Written.optional(),
  review: z
    .object({ id: z.number(), body: z.string().nullish(), author_association: z.string().optional() })
    .optional(),
  label: z.object({ name: z.string() }).optional(),
});

/** A person's attempt at a command. Nothing about their right to give it is known yet. */
export interface Trigger {
  by: string;
  /** Their `author_association`, where GitHub gives it. It is no proof of access. */
  association?: string;
  /** As it stood at the command, unless that was missed. */
  issue: Thread;
  via: { comment: Comment } | { label: string };
  /** Set when a sweep found it, and not its own event. */
  missed?: "recently" | "long ago";
}

export type Occurrence =
  | { kind: "command"; trigger: Trigger }
  /** `id` names a part of a review that may hold a command. Only its own event tells who `spoke`. */
  | { kind: "review"; pull: number; id: string; spoke?: Pick<Trigger, "by" | "association"> }
  | { kind: "ci"; branch: string; head: string }
  | { kind: "thread"; thread: Thread }
  | { kind: "push"; branch: string }
  | ({ kind: "pull" } & PullEvent)
  | { kind: "tick" };

const REVIEW_EVENTS = ["pull_request_review.submitted", "pull_request_review_comment.created"];

/** Null for an event that means nothing to Dev-Genius. Every job starts here, so it does not load the commands. */
export function readEvent(event: string, data: unknown): Occurrence | null {
  if (event === "schedule" || event === "workflow_dispatch") return { kind: "tick" };
  const pull = readPullEvent(event, data);
  if (pull) return { kind: "pull", ...pull };
  const payload = Payload.safeParse(data).data;
  if (!payload) return null;
  const { action, sender, comment, review, label, pull_request } = payload;
  if (event === "push") return { kind: "push", branch: `${payload.ref}`.replace("refs/heads/", "") };
  const issue = payload.issue ?? (pull_request && { ...pull_request, pull_request: true });
  if (issue && isThreadsEnd(event, action)) return { kind: "thread", thread: issue };
  if (!issue || sender.type === "Bot") return null;
  const by = sender.login;
  if (event === "issue_comment" && action === "created" && comment) {
    const trigger = { by, association: comment.author_association, issue, via: { comment } };
    return commandLines(comment.body).length > 0 ? { kind: "command", trigger } : null;
  }
  const remark = review ?? comment;
  if (REVIEW_EVENTS.includes(`${event}.${action}`) && remark) {
    const id = `${review ? "review" : "inline"}-${remark.id}`;
    const spoke = { by, association: remark.author_association };
    return commandLines(remark.body ?? "").length > 0 ? { kind: "review", pull: issue.number, id, spoke } : null;
  }
  const labelled = action === "labeled" && label && /^\s*dg:/i.test(label.name.normalize("NFKC"));
  return labelled ? { kind: "command", trigger: labelTrigger(by, issue, label.name) } : null;
}

function isThreadsEnd(event: string, action?: string): boolean {
  return action === "closed" || (event === "issues" && (action === "transferred" || action === "deleted"));
}

/** An issue template adds its labels in the name of the issue's author. */
export function labelTrigger(by: string, issue: Thread, label: string): Trigger {
  const association = by === issue.user.login ? issue.author_association : undefined;
  return { by, association, issue, via: { label } };
}

/** What a log knows its command by. */
export function commandId({ id, inReview }: Comment): string {
  return `${inReview?.kind ?? "comment"}-${id}`;
}

export const REPLY = "reply:";

/** The key of the one reply that a trigger may get. */
export function replyKey({ via, issue }: Trigger): string {
  return "comment" in via ? replyKeyOf(via.comment) : `${REPLY}${issue.updated_at}`;
}

export function replyKeyOf(comment: Comment): string {
  return `${REPLY}${comment.inReview ? commandId(comment) : comment.id}`;
}
