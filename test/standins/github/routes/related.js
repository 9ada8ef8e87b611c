import { CLOSING } from "../pulls.js";

export const RELATED_PULLS = `query ($owner: String!, $repo: String!, $issue: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequests(states: [OPEN, MERGED], last: 50) { nodes { ...pull } }
    issue(number: $issue) {
      createdAt
      closedByPullRequestsReferences(first: 20, includeClosedPrs: true) { nodes { ...pull body } }
      reopenings: timelineItems(last: 1, itemTypes: REOPENED_EVENT) { nodes { ... on ReopenedEvent { __typename createdAt } } }
      mentions: timelineItems(last: 100, itemTypes: CROSS_REFERENCED_EVENT) {
        nodes { ... on CrossReferencedEvent { __typename source { __typename ... on PullRequest { ...pull body } } } }
      }
    }
  }
}
fragment pull on PullRequest {
  number url title state isDraft mergedAt baseRefName headRefName isCrossRepository
  timelineItems(last: 10, itemTypes: CROSS_REFERENCED_EVENT) {
    nodes { ... on CrossReferencedEvent { __typename source { __typename ... on PullRequest { title mergedAt } } } }
  }
}`;

const proseOf = (text) => (text ?? "").replace(/<!--.*?-->|(`+).*?\1/gs, "");

/** An event for each other thread that names this one, with the `fields` of those that are pull requests. */
function crossReferences(world, { number }, last, fields) {
  const reference = new RegExp(`(?:(?<![\\w/])#|${world.fullName}(?:#|/issues/|/pull/))${number}\\b`);
  const names = ({ title, body, comments }) =>
    [title, body, ...comments.map((comment) => comment.body)].some((text) => reference.test(proseOf(text)));
  const sources = world.present.filter((other) => other.number !== number && names(other)).slice(-last);
  const sourceOf = (thread) =>
    thread.pull ? { __typename: "PullRequest", ...fields(thread) } : { __typename: "Issue" };
  return { nodes: sources.map((thread) => ({ __typename: "CrossReferencedEvent", source: sourceOf(thread) })) };
}

/** The repository's part of the answer to `RELATED_PULLS`. */
export function relatedPulls(world, issue) {
  const brief = ({ title, pull }) => ({ title, mergedAt: pull.merged?.at ?? null });
  const fields = (thread) => ({
    ...brief(thread),
    number: thread.number,
    url: `${world.htmlUrl}/pull/${thread.number}`,
    state: thread.pull.merged ? "MERGED" : thread.state.toUpperCase(),
    isDraft: thread.pull.draft,
    baseRefName: thread.pull.base.ref,
    headRefName: thread.pull.head.ref,
    isCrossRepository: Boolean(thread.pull.head.fork),
    timelineItems: crossReferences(world, thread, 10, brief),
  });
  const withBody = (thread) => ({ ...fields(thread), body: thread.body ?? "" });
  // A closing keyword links only a pull request to the default branch.
  const closes = ({ body, pull }) =>
    pull.base.ref === world.defaultBranch &&
    [...proseOf(body).matchAll(CLOSING)].some(([, number]) => Number(number) === issue.number);
  const reopenings = issue.events.filter(({ event }) => event === "reopened").slice(-1);
  const standing = world.pulls.filter(({ state, pull }) => state === "open" || pull.merged);
  return {
    pullRequests: { nodes: standing.slice(-50).map(fields) },
    issue: {
      createdAt: issue.created_at,
      closedByPullRequestsReferences: { nodes: world.pulls.filter(closes).slice(0, 20).map(withBody) },
      reopenings: {
        nodes: reopenings.map(({ created_at }) => ({ __typename: "ReopenedEvent", createdAt: created_at })),
      },
      mentions: crossReferences(world, issue, 100, withBody),
    },
  };
}
