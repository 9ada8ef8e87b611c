import { announce } from "../runs.js";
import { pullShape } from "../shapes.js";
import { editThread, openThread } from "../threads.js";
import { authorize, invalid, notFound, Refusal } from "../world.js";

const refused = (message) => invalid("PullRequest", undefined, message);

function announcePull(world, actor, issue, action) {
  world.repository.git("update-ref", `refs/pull/${issue.number}/head`, issue.pull.head.sha);
  announce(world, actor, "pull_request", { action, number: issue.number, pull_request: pullShape(world, issue) });
}

/** An open pull request follows its branch, and closes when the branch is deleted. */
export function followPushes(world, actor) {
  for (const issue of world.pulls.filter(({ state }) => state === "open")) {
    const sha = world.repository.branch(issue.pull.head.ref);
    if (!sha) editThread(world, actor, issue, { state: "closed" });
    else if (sha !== issue.pull.head.sha) {
      issue.pull.head.sha = sha;
      announcePull(world, actor, issue, "synchronize");
    }
  }
}

function pullFor(world, { actor, params }, level) {
  authorize(actor, "pull-requests", level);
  const issue = world.issue(params.number);
  if (!issue.pull) throw notFound();
  return issue;
}

function endOf(world, field, ref) {
  const sha = world.repository.branch(ref);
  if (!sha) throw invalid("PullRequest", field);
  return { ref, sha };
}

export const pullRoutes = {
  "POST /pulls"(world, { actor, body }) {
    authorize(actor, "pull-requests", "write");
    authorize(actor, "contents", "read");
    if (actor.isJob && !world.allowPullRequests) {
      throw new Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.");
    }
    const base = endOf(world, "base", body.base);
    const head = endOf(world, "head", String(body.head).replace(`${world.owner}:`, ""));
    const common = world.repository.ask("merge-base", base.sha, head.sha);
    if (!common) throw refused(`The ${head.ref} branch has no history in common with ${base.ref}`);
    if (common === head.sha) throw refused(`No commits between ${base.ref} and ${head.ref}`);
    const isTwin = ({ state, pull }) => state === "open" && pull.head.ref === head.ref && pull.base.ref === base.ref;
    if (world.pulls.some(isTwin)) throw refused(`A pull request already exists for ${world.owner}:${head.ref}.`);
    const pull = { head, base, draft: Boolean(body.draft) };
    const issue = openThread(world, actor, { title: body.title, body: body.body, pull });
    announcePull(world, actor, issue, "opened");
    return { status: 201, body: pullShape(world, issue) };
  },

  "GET /pulls"(world, { actor, query: { state = "open", head = "", base }, page }) {
    authorize(actor, "pull-requests", "read");
    const pulls = world.pulls
      .map((issue) => pullShape(world, issue))
      .filter((pull) => (state === "all" || pull.state === state) && (!base || pull.base.ref === base))
      // GitHub ignores a head that lacks its "owner:".
      .filter((pull) => !head.includes(":") || pull.head.label === head);
    return { body: page(pulls.reverse()) };
  },

  "GET /pulls/:number": (world, request) => ({
    body: { ...pullShape(world, pullFor(world, request, "read")), merged: false },
  }),

  "PATCH /pulls/:number"(world, request) {
    const issue = pullFor(world, request, "write");
    const { state: before } = issue;
    if (!["open", "closed"].includes(request.body.state ?? before)) throw invalid("PullRequest", "state");
    editThread(world, request.actor, issue, request.body);
    if (issue.state !== before) announcePull(world, request.actor, issue, before === "open" ? "closed" : "reopened");
    return { body: pullShape(world, issue) };
  },
};
