import { randomUUID } from "node:crypto";
import { type Event, stopFor } from "../domain/events.ts";
import { asProblem } from "../domain/problem.ts";
import type { Ledger } from "../pipeline/ledger.ts";
import type { State } from "../pipeline/state.ts";
import { endComment, statusComment, waitComment } from "../report/comments.ts";
import { Links } from "../report/links.ts";
import type { Secrets } from "../workspace/secrets.ts";
import { found, type GitHub } from "./client.ts";
import { Comments } from "./comments.ts";
import { openPullRequest } from "./pull-request.ts";
import { publishStatuses } from "./statuses.ts";

const STATE_LABELS = ["dg:running", "dg:needs-you", "dg:done"];
/** After this long, a claim with nothing made belongs to a job that died. */
const CLAIM_MS = 60_000;
const MAX_ROUNDS = 5;

/** Writes the difference between a run's state and what GitHub shows. */
export class Publisher {
  /** What this job last wrote, so that it does not write it again. */
  private readonly written = new Map<string, string>();

  constructor(
    private readonly github: GitHub,
    private readonly secrets: Secrets,
  ) {}

  /** If the board moved meanwhile, what was written may have covered something newer, so it goes round again. */
  async publish(ledger: Ledger): Promise<void> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      await this.reconcile(ledger);
      if (!(await ledger.refresh())) return;
      this.written.clear();
    }
  }

  private async reconcile(ledger: Ledger): Promise<void> {
    const issue = ledger.state.request.issue?.number;
    if (issue === undefined) return;
    const comments = new Comments(this.github, this.secrets, issue);
    const links = new Links(this.github.url, ledger.state);

    await publishStatuses(this.github, ledger.state, links);
    if (ledger.state.ready && !ledger.state.end && !ledger.state.wait) await this.openPullRequest(ledger, links);
    await this.showStatus(ledger, comments, links);
    const { state } = ledger;
    if (state.wait) await this.post(ledger, comments, `wait-${state.wait.id}`, waitComment(state, state.wait, links));
    if (state.end) await this.post(ledger, comments, "end", endComment(state, links));
    await this.showLabel(state, issue);
  }

  private async openPullRequest(ledger: Ledger, links: Links): Promise<void> {
    const key = "pull-request";
    const pending = (state: State): boolean => state.ready && !state.end && !state.wait;
    await ledger.record((state) => (pending(state) ? [{ type: "post.claimed", key, nonce: randomUUID() }] : []));
    if (!pending(ledger.state)) return;
    const event = await openPullRequest(this.github, ledger.state, links).then(
      (made): Event => ({ type: "post.made", key, ...made }),
      (error): Event => ({ type: "run.stopped", ...stopFor(asProblem(error)) }),
    );
    await ledger.record((state) => (event.type === "post.made" || pending(state) ? [event] : []));
  }

  private async showStatus(ledger: Ledger, comments: Comments, links: Links): Promise<void> {
    const key = `${ledger.state.run}:status`;
    const text = statusComment(ledger.state, links);
    if (this.written.get(key) === text) return;
    const made = ledger.state.posts.get("status")?.made;
    if (!made || !(await comments.update(made.id, key, text)))
      await this.post(ledger, comments, "status", text, made?.id);
    this.written.set(key, text);
  }

  /** Creates a comment at most once, by claiming it in the log first. `deleted` is one that it replaces. */
  private async post(ledger: Ledger, comments: Comments, key: string, text: string, deleted?: number): Promise<void> {
    const nonce = randomUUID();
    let abandoned = false;
    await ledger.record((state) => {
      const post = state.posts.get(key);
      abandoned = post !== undefined && !post.made && Date.now() - Date.parse(post.claimedAt) > CLAIM_MS;
      const free = !post || abandoned || (deleted !== undefined && post.made?.id === deleted);
      return free ? [{ type: "post.claimed", key, nonce }] : [];
    });
    if (ledger.state.posts.get(key)?.nonce !== nonce) return;
    const marker = `${ledger.state.run}:${key}`;
    const made = (abandoned && (await comments.find(marker))) || (await comments.create(marker, text));
    await ledger.record(() => [{ type: "post.made", key, ...made }]);
  }

  private async showLabel({ end, wait }: State, issue: number): Promise<void> {
    const wanted = end ? (end.outcome === "done" ? "dg:done" : "") : wait ? "dg:needs-you" : "dg:running";
    if (this.written.get("label") === wanted) return;
    const { api, repo } = this.github;
    const target = { ...repo, issue_number: issue };
    const present = (await api.issues.listLabelsOnIssue({ ...target, per_page: 100 })).data.map(({ name }) => name);
    for (const name of present.filter((label) => STATE_LABELS.includes(label) && label !== wanted)) {
      await found(api.issues.removeLabel({ ...target, name }));
    }
    if (wanted && !present.includes(wanted)) await api.issues.addLabels({ ...target, labels: [wanted] });
    this.written.set("label", wanted);
  }
}
