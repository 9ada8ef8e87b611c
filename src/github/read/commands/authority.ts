import type { CommandRef } from "../../../domain/events.ts";
import { type Command, type GivenCommand, gathersFeedback } from "../../../pipeline/commands/index.ts";
import { pullRequestOf, type State } from "../../../pipeline/state.ts";
import { pullOf, threadOf } from "../../../pipeline/surroundings.ts";
import { found, type GitHub } from "../../client.ts";
import { CLICK, recordedApproval } from "../../write/buttons.ts";
import { visibleText } from "../markdown/visible-text.ts";
import { remarksOn } from "../reviews/remarks.ts";
import { commandOfLabel, parseCommand } from "./parse-command.ts";
import { commandId, type Trigger } from "./trigger.ts";

/** Who said what on GitHub, and whether they may. */
export class Authority {
  private readonly writers = new Map<string, Promise<boolean>>();

  constructor(private readonly github: GitHub) {}

  /** A payload's `author_association` describes a relationship and not access, so only this endpoint is believed. */
  canWrite(login: string): Promise<boolean> {
    const { api, repo } = this.github;
    const answer =
      this.writers.get(login) ??
      found(api.repos.getCollaboratorPermissionLevel({ ...repo, username: login })).then(
        (data) => data?.permission === "admin" || data?.permission === "write",
      );
    this.writers.set(login, answer);
    return answer;
  }

  /** The command as a reader sees it. Null if its comment no longer reads as it did, or its label was never added. */
  async commandGiven({ by, issue, via }: Trigger, said: Command): Promise<GivenCommand | null> {
    const command = "text" in said ? { ...said, text: visibleText(said.text) } : said;
    const on = issue.pull_request ? "pull" : "issue";
    if ("label" in via) {
      const event = (await this.labelings(issue.number)).findLast(
        (labeling) => labeling.label === via.label && labeling.by === by,
      );
      return event ? { id: event.id, by, at: event.at, on, command } : null;
    }
    const { api, repo } = this.github;
    const { id, body, created_at: at, inReview } = via.comment;
    const isEdited = inReview
      ? inReview.edited
      : (await found(api.issues.getComment({ ...repo, comment_id: id })))?.body !== body;
    // That text is gathered with its thread, which says what lines it is about.
    const inThread = inReview?.kind === "inline" && gathersFeedback(command) && "text" in command;
    const anchor = inReview ? { review: "pullrequestreview-", inline: "discussion_r" }[inReview.kind] : "issuecomment-";
    const url = `${this.github.url}/${issue.pull_request ? "pull" : "issues"}/${issue.number}#${anchor}${id}`;
    return isEdited
      ? null
      : { id: commandId(via.comment), by, at, on, url, command: inThread ? { ...command, text: "" } : command };
  }

  /** Anyone who can push can write to the log, so its word is checked. Returns what is wrong, if anything. */
  async confirmCommand(
    state: State,
    claimed: CommandRef,
    says: (command: Command, at: string) => boolean,
  ): Promise<string | null> {
    const threads = [threadOf(state), pullRequestOf(state)?.id].flatMap((number) => number ?? []);
    const clicked = claimed.id.startsWith(CLICK);
    const given = await (clicked
      ? recordedApproval(this.github, state.run, claimed.id)
      : this.lookUp(claimed.id, threads, pullOf(state)));
    const source = clicked ? "click" : "comment or label";
    if (!given) return `the ${source} that gave it is gone`;
    if (!given.command || !says(given.command, given.at) || given.by !== claimed.by)
      return `the ${source} on record does not show ${claimed.by} giving it`;
    return (await this.canWrite(claimed.by)) ? null : `${claimed.by} has no write access`;
  }

  private async lookUp(
    id: string,
    threads: number[],
    pull?: number,
  ): Promise<(Partial<GivenCommand> & { at: string }) | null> {
    if (/^(?:review|inline)-/.test(id)) {
      const remark = pull && (await remarksOn(this.github, pull)).find((each) => `${each.kind}-${each.id}` === id);
      return remark ? { by: remark.author?.login, at: remark.at, command: parseCommand(remark.body)?.command } : null;
    }
    if (!id.startsWith("comment-")) {
      const event = (await Promise.all(threads.map((number) => this.labelings(number))))
        .flat()
        .find((labeling) => labeling.id === id);
      return event ? { ...event, command: commandOfLabel(event.label) ?? undefined } : null;
    }
    const { api, repo } = this.github;
    const comment = await found(api.issues.getComment({ ...repo, comment_id: Number(id.slice("comment-".length)) }));
    if (!comment || !threads.some((number) => comment.issue_url.endsWith(`/issues/${number}`))) return null;
    return { by: comment.user?.login, at: comment.created_at, command: parseCommand(comment.body ?? "")?.command };
  }

  /** A label's payload carries no id of its own; the issue's events do. */
  async labelings(issue: number): Promise<{ id: string; by?: string; isBot: boolean; at: string; label: string }[]> {
    const { api, repo } = this.github;
    const events = await api.paginate(api.issues.listEvents, { ...repo, issue_number: issue, per_page: 100 });
    return events.flatMap((event) => {
      if (event.event !== "labeled" || !("label" in event)) return [];
      const { id, actor, created_at: at, label } = event;
      return { id: `label-${id}`, by: actor?.login, isBot: actor?.type === "Bot", at, label: label.name };
    });
  }
}
