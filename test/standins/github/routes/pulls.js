import { mergePull, openPull } from "../pulls.js";
import { pullShape } from "../shapes.js";
import { editThread, setReviewers } from "../threads.js";
import { authorize, invalid, Refusal, sameName } from "../world.js";

const refused = (message) => invalid("PullRequest", undefined, message);

export function pullFor(world, { actor, params }, level) {
  authorize(actor, "pull-requests", level);
  return world.pull(params.number);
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
    const isTwin = ({ state, pull }) =>
      state === "open" && !pull.head.fork && pull.head.ref === head.ref && pull.base.ref === base.ref;
    if (world.pulls.some(isTwin)) throw refused(`A pull request already exists for ${world.owner}:${head.ref}.`);
    const issue = openPull(world, actor, { title: body.title, body: body.body, head, base, draft: body.draft });
    return { status: 201, body: pullShape(world, issue) };
  },

  "GET /pulls"(world, { actor, query: { state = "open", head = "", base }, page }) {
    authorize(actor, "pull-requests", "read");
    const pulls = world.pulls
      .map((issue) => pullShape(world, issue))
      .filter((pull) => (state === "all" || pull.state === state) && (!base || pull.base.ref === base))
      // GitHub ignores a head that lacks its "owner:".
      .filter((pull) => !head.includes(":") || pull.head.label === head);
    // Only a single pull request has `merged` and `comments`.
    return { body: page(pulls.reverse()).map(({ merged, comments, ...pull }) => pull) };
  },

  "GET /pulls/:number": (world, request) => ({ body: pullShape(world, pullFor(world, request, "read")) }),

  "PUT /pulls/:number/merge"(world, { actor, params, body: { sha, merge_method: method = "merge", ...wording } }) {
    authorize(actor, "contents", "write");
    const merged = mergePull(world, actor, world.pull(params.number), { sha, method, ...wording });
    return { body: { sha: merged, merged: true, message: "Pull Request successfully merged" } };
  },

  "POST /pulls/:number/requested_reviewers"(world, request) {
    const issue = pullFor(world, request, "write");
    const { reviewers = [] } = request.body;
    if (reviewers.some((login) => sameName(login, issue.author)))
      throw new Refusal(422, "Review cannot be requested from pull request author.");
    if (reviewers.some((login) => (world.users[login] ?? "none") === "none"))
      throw new Refusal(422, "Reviews may only be requested from collaborators.");
    setReviewers(world, request.actor, issue, [...(issue.pull.reviewers ?? []), ...reviewers]);
    const { merged, comments, ...pull } = pullShape(world, issue);
    return { status: 201, body: pull };
  },

  "PATCH /pulls/:number"(world, request) {
    const issue = pullFor(world, request, "write");
    const { state: before } = issue;
    if (!["open", "closed"].includes(request.body.state ?? before)) throw invalid("PullRequest", "state");
    if (
      before === "closed" &&
      request.body.state === "open" &&
      (issue.pull.merged || !world.repository.branch(issue.pull.head.ref))
    ) {
      throw invalid("PullRequest", "state", "state cannot be changed.");
    }
    editThread(world, request.actor, issue, request.body);
    return { body: pullShape(world, issue) };
  },
};
