import type { Secrets } from "../../workspace/secrets.ts";
import { found, type GitHub } from "../client.ts";
import { replyInThread } from "./answers.ts";
import { marked, type Posted, postOnce } from "./post-once.ts";

/** The bot's comments on one issue. Each has a key, kept in a hidden marker, by which it can be found again. */
export class Comments {
  constructor(
    private readonly github: GitHub,
    private readonly secrets: Secrets,
    private readonly issue: number,
  ) {}

  /** `isNew` saves the first look, where the log shows that nobody has tried to post it. */
  createUnlessPresent(key: string, text: string, isNew = false): Promise<Posted> {
    const { api, repo } = this.github;
    const issue = { ...repo, issue_number: this.issue };
    return postOnce(
      key,
      () => api.paginate(api.issues.listComments, { ...issue, per_page: 100 }),
      () => api.issues.createComment({ ...issue, body: this.body(key, text), request: { retries: 0 } }),
      isNew,
    );
  }

  /** In a review thread of the pull request or, without one or once it is deleted, on the pull request itself. */
  async replyUnlessPresent(thread: number | undefined, key: string, text: string): Promise<Posted> {
    const reply = thread && (await replyInThread(this.github, this.issue, thread, key, this.secrets.redact(text)));
    return reply || this.createUnlessPresent(key, text);
  }

  /** False if the comment has been deleted. */
  async update(id: number, key: string, text: string): Promise<boolean> {
    const { api, repo } = this.github;
    return (await found(api.issues.updateComment({ ...repo, comment_id: id, body: this.body(key, text) }))) !== null;
  }

  private body(key: string, text: string): string {
    return marked(key, this.secrets.redact(text));
  }
}
