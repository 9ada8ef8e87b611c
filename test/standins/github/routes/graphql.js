import { can, sameName } from "../world.js";
import { RELATED_PULLS, relatedPulls } from "./related.js";
import { REVIEW_QUERIES } from "./review-queries.js";
import { latestStatuses } from "./statuses.js";

const BASE_CHANGE = { __typename: "BaseRefChangedEvent" };

const LAST_EDIT = `query ($owner: String!, $repo: String!, $issue: Int!) {
  repository(owner: $owner, name: $repo) { issueOrPullRequest(number: $issue) { ... on Comment { __typename lastEditedAt } } }
}`;

const OPEN_PULLS = `query ($owner: String!, $repo: String!, $context: String!, $cursor: String) {
  repository(owner: $owner, name: $repo) { pullRequests(states: OPEN, first: 100, after: $cursor) {
    pageInfo { hasNextPage endCursor }
    nodes {
      number createdAt headRefOid headRefName baseRefName isCrossRepository
      commits(last: 1) { nodes { commit { status { context(name: $context) { state createdAt } } } } }
      timelineItems(last: 1, itemTypes: BASE_REF_CHANGED_EVENT) { nodes { ... on BaseRefChangedEvent { __typename createdAt } } }
    }
  } }
}`;

const BASE_CHANGES = `query ($owner: String!, $repo: String!, $pull: Int!, $since: DateTime!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) {
    timelineItems(first: 1, since: $since, itemTypes: BASE_REF_CHANGED_EVENT) {
      nodes { ... on BaseRefChangedEvent { __typename previousRefName } }
    }
  } }
}`;

const tokens = (query) =>
  String(query)
    .match(/\w+|\S/g)
    ?.join(" ");
/** GraphQL refuses with status 200. */
const refusal = (type, message) => ({ body: { data: null, errors: [{ type, message }] } });

const DRAFT_AFTER = { convertPullRequestToDraft: true, markPullRequestReadyForReview: false };
const mutation = (name) => `mutation($id: ID!) { ${name}(input: {pullRequestId: $id}) { clientMutationId } }`;

function setDraft(world, actor, name, id) {
  if (!can(actor, "pull-requests", "write") || !can(actor, "contents", "write")) {
    return refusal("FORBIDDEN", "Resource not accessible by integration");
  }
  const issue = world.pulls.find(({ number }) => `PR_${number}` === id);
  if (!issue) return refusal("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'`);
  issue.pull.draft = DRAFT_AFTER[name];
  return { body: { data: { [name]: { clientMutationId: null } } } };
}

export function answerGraphql(world, actor, { query, variables = {} }) {
  const aboutReviews = Object.keys(REVIEW_QUERIES).find((known) => tokens(query) === tokens(known));
  if (aboutReviews) return answerAboutReviews(world, actor, variables, REVIEW_QUERIES[aboutReviews]);
  if (tokens(query) === tokens(LAST_EDIT)) return answerLastEdit(world, actor, variables);
  if (tokens(query) === tokens(RELATED_PULLS)) return answerRelatedPulls(world, actor, variables);
  if (tokens(query) === tokens(OPEN_PULLS)) return answerOpenPulls(world, actor, variables);
  if (tokens(query) === tokens(BASE_CHANGES)) return answerBaseChanges(world, actor, variables);
  const name = Object.keys(DRAFT_AFTER).find((known) => tokens(query) === tokens(mutation(known)));
  if (name) return setDraft(world, actor, name, variables.id);
  return refusal("UNPROCESSABLE", "The stand-in does not know this query");
}

function answerOpenPulls(world, actor, { context, cursor }) {
  if (!["pull-requests", "contents", "statuses"].every((scope) => can(actor, scope, "read")))
    return refusal("FORBIDDEN", "Resource not accessible by integration");
  const open = world.pulls.filter(({ state }) => state === "open");
  const start = cursor ? Number(atob(cursor)) : 0;
  const nodes = open.slice(start, start + 100).map(({ number, created_at, pull: { head, base, baseChanges } }) => {
    const statuses = latestStatuses(world, head.sha);
    const status = statuses.find((each) => sameName(each.context, context));
    const shown = status ? { state: status.state.toUpperCase(), createdAt: status.created_at } : null;
    const commit = { status: statuses.length ? { context: shown } : null };
    const timelineItems = { nodes: baseChanges.slice(-1).map(({ createdAt }) => ({ ...BASE_CHANGE, createdAt })) };
    const refs = { headRefOid: head.sha, headRefName: head.ref, baseRefName: base.ref };
    return {
      number,
      createdAt: created_at,
      ...refs,
      isCrossRepository: Boolean(head.fork),
      commits: { nodes: [{ commit }] },
      timelineItems,
    };
  });
  const end = start + nodes.length;
  const pageInfo = { hasNextPage: end < open.length, endCursor: nodes.length ? btoa(end) : null };
  return { body: { data: { repository: { pullRequests: { pageInfo, nodes } } } } };
}

function answerBaseChanges(world, actor, { pull, since }) {
  if (!can(actor, "pull-requests", "read")) return refusal("FORBIDDEN", "Resource not accessible by integration");
  const nodes = world
    .pull(pull)
    .pull.baseChanges.filter(({ createdAt }) => createdAt >= since)
    .slice(0, 1)
    .map(({ previousRefName }) => ({ ...BASE_CHANGE, previousRefName }));
  return { body: { data: { repository: { pullRequest: { timelineItems: { nodes } } } } } };
}

function answerLastEdit(world, actor, { owner, repo, issue: number }) {
  if (!can(actor, "issues", "read")) return refusal("FORBIDDEN", "Resource not accessible by integration");
  const issue = sameName(`${owner}/${repo}`, world.fullName) && world.issues[number - 1];
  if (!issue)
    return refusal("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`);
  const issueOrPullRequest = {
    __typename: issue.pull ? "PullRequest" : "Issue",
    lastEditedAt: issue.lastEditedAt ?? null,
  };
  return { body: { data: { repository: { issueOrPullRequest } } } };
}

function answerRelatedPulls(world, actor, { owner, repo, issue: number }) {
  if (!["issues", "pull-requests"].every((scope) => can(actor, scope, "read")))
    return refusal("FORBIDDEN", "Resource not accessible by integration");
  const issue = sameName(`${owner}/${repo}`, world.fullName) && world.present.find((each) => each.number === number);
  if (!issue || issue.pull) return refusal("NOT_FOUND", `Could not resolve to an Issue with the number of ${number}.`);
  return { body: { data: { repository: relatedPulls(world, issue) } } };
}

function answerAboutReviews(world, actor, { owner, repo, pull, cursor }, answer) {
  if (!can(actor, "pull-requests", "read")) return refusal("FORBIDDEN", "Resource not accessible by integration");
  const issue = sameName(`${owner}/${repo}`, world.fullName) && world.pulls.find(({ number }) => number === pull);
  if (pull && !issue) return refusal("NOT_FOUND", `Could not resolve to a PullRequest with the number of ${pull}.`);
  return { body: { data: { repository: answer(world, issue, cursor) } } };
}
