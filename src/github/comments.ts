import { setTimeout as sleep } from "node:timers/promises";
import type { Secrets } from "../workspace/secrets.ts";
import { found, type GitHub, statusOf } from "./client.ts";

const MARKER_START = "<!-- dev-genius:";
const TRIES = 3;

export function isOwnComment(body: string): boolean {
  return body.startsWith(MARKER_START);
}

export function keyOfComment(body: string): string | undefined {
  return isOwnComment(body) ? body.slice(MARKER_START.length, body.indexOf(" -->")) : undefined;
}

/** The bot's comments on one issue. Each has a key, kept in a hidden marker, by which it can be found again. */
export class Comments {
  constructor(
    private readonly github: GitHub,
    private readonly secrets: Secrets,
    private readonly issue: number,
  ) {}

  async find(key: string): Promise<{ id: number; url: string } | null> {
    const { api, repo } = this.github;
    const comments = await api.paginate(api.issues.listComments, { ...repo, issue_number: this.issue, per_page: 100 });
    const comment = comments.find(({ user, body }) => user?.type === "Bot" && body?.startsWith(marker(key)));
    return comment ? { id: comment.id, url: comment.html_url } : null;
  }

  async create(key: string, text: string): Promise<{ id: number; url: string }> {
    const { api, repo } = this.github;
    for (let tries = 1; ; tries++) {
      try {
        // A request that failed may still have made its comment, so it is never repeated blindly.
        const request = { retries: 0 };
        const { data } = await api.issues.createComment({
          ...repo,
          issue_number: this.issue,
          body: this.body(key, text),
          request,
        });
        return { id: data.id, url: data.html_url };
      } catch (error) {
        if ((statusOf(error) ?? 500) < 500 || tries === TRIES) throw error;
        await sleep(1000 * tries);
        const made = await this.find(key);
        if (made) return made;
      }
    }
  }

  async createUnlessPresent(key: string, text: string): Promise<void> {
    if (!(await this.find(key))) await this.create(key, text);
  }

  /** False if the comment has been deleted. */
  async update(id: number, key: string, text: string): Promise<boolean> {
    const { api, repo } = this.github;
    return (await found(api.issues.updateComment({ ...repo, comment_id: id, body: this.body(key, text) }))) !== null;
  }

  private body(key: string, text: string): string {
    return `${marker(key)}\n${this.secrets.redact(text)}`;
  }
}

function marker(key: string): string {
  return `${MARKER_START}${key} -->`;
}
