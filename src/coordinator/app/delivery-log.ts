import type { ProbotOctokit } from "probot";
import { found } from "../../github/client.ts";
import { WINDOW_MS } from "../../github/read/commands/missed.ts";
import type { Delivery } from "./work.ts";

/** A process that has gone may have answered deliveries this long before its last, and not got to their work. */
const BACKLOG_MS = 15 * 60_000;
/** GitHub may list a delivery some time after it dates it. */
const OVERLAP_MS = 2 * 60_000;
const MOST_READ = 20_000;

/** Pushes are left out, since a sweep finds what they did. */
const WANTED =
  /^(issue_comment\.created|issues\.(labeled|closed)|pull_request\.(opened|reopened|synchronize|edited|labeled|unlabeled|closed)|pull_request_review\.submitted|pull_request_review_comment\.created|workflow_run\.completed|merge_group\.checks_requested|check_run\.(requested_action|rerequested))$/;

interface Listed {
  id: number | bigint;
  guid: string;
  event: string;
  repository_id: number | bigint | null;
}

/** GitHub's record of what it sent to the App. GitHub itself never sends anything again. */
export class DeliveryLog {
  /** What this process has taken on. */
  private readonly taken = new Set<string>();
  private readonly began = Date.now();
  private readUpTo?: number;

  constructor(private readonly api: ProbotOctokit) {}

  mark(guid: string): void {
    this.taken.add(guid);
    if (this.taken.size > MOST_READ) this.taken.delete(`${this.taken.keys().next().value}`);
  }

  has(guid: string): boolean {
    return this.taken.has(guid);
  }

  /** Hands over, oldest first, what failed or may have gone to a process that has died. `take` may refuse for now. */
  async replay(take: (delivery: Delivery) => boolean): Promise<void> {
    const now = Date.now();
    // Reading on for a repository that has no room would cost a request each, and put its commands out of order.
    const full = new Set<Listed["repository_id"]>();
    for (const { id, guid, event, repository_id } of (await this.unseen(now)).reverse()) {
      if (this.has(guid) || full.has(repository_id)) continue;
      const data = await found(this.api.rest.apps.getWebhookDelivery({ delivery_id: id as number }));
      if (!take({ guid, event, payload: data?.request.payload })) full.add(repository_id);
    }
    if (full.size === 0) this.readUpTo = now - OVERLAP_MS;
  }

  /** Newest first, as GitHub lists them. */
  private async unseen(now: number): Promise<Listed[]> {
    const unseen = [];
    const answered = new Set<string>();
    let backlogFrom = this.readUpTo;
    let read = 0;
    for await (const { data } of this.api.paginate.iterator("GET /app/hook/deliveries", { per_page: 100 })) {
      for (const { id, guid, event, action, delivered_at, status_code, repository_id } of data) {
        const at = Date.parse(delivered_at);
        if (at < Math.max(this.readUpTo ?? 0, now - WINDOW_MS) || ++read > MOST_READ) return unseen;
        if (status_code >= 200 && status_code < 300) {
          answered.add(guid);
          if (at < this.began && !this.has(guid)) backlogFrom ??= at - BACKLOG_MS;
        }
        const settled = answered.has(guid) && at < (backlogFrom ?? 0);
        if (!settled && WANTED.test(`${event}.${action}`)) unseen.push({ id, guid, event, repository_id });
      }
    }
    return unseen;
  }
}
