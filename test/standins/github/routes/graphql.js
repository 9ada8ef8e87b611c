import { userShape } from "../shapes.js";
import { can, sameName } from "../world.js";

const PAGE = 50;
const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { reviewThreads(first: ${PAGE}, after: $cursor) {
    pageInfo { hasNextPage endCursor }
    nodes {
      isResolved path line originalLine
      opening: comments(first: 1) { nodes { fullDatabaseId } }
      comments(last: 100) { nodes { fullDatabaseId body author { __typename login } } }
    }
  } } }
}`;

const LAST_EDIT = `query ($owner: String!, $repo: String!, $issue: Int!) {
  repository(owner: $owner, name: $repo) { issue(number: $issue) { lastEditedAt } }
}`;

const tokens = (query) =>
  String(query)
    .match(/\w+|\S/g)
    ?.join(" ");
/** GraphQL refuses with status 200. */
const refusal = (type, message) => ({ body: { data: null, errors: [{ type, message }] } });

function threadNode(world, { id, path, line, resolved, comments }) {
  const nodes = comments.slice(-100).map(({ id, body, author }) => ({
    fullDatabaseId: String(id),
    body,
    // Here a bot's login has no suffix.
    author: { __typename: userShape(world, author).type, login: author.replace("[bot]", "") },
  }));
  const opening = { nodes: [{ fullDatabaseId: String(id) }] };
  return { isResolved: resolved, path, line, originalLine: line, opening, comments: { nodes } };
}

export function answerGraphql(world, actor, { query, variables = {} }) {
  if (tokens(query) === tokens(THREADS)) return answerThreads(world, actor, variables);
  if (tokens(query) === tokens(LAST_EDIT)) return answerLastEdit(world, actor, variables);
  return refusal("UNPROCESSABLE", "The stand-in does not know this query");
}

function answerLastEdit(world, actor, { owner, repo, issue: number }) {
  if (!can(actor, "issues", "read")) return refusal("FORBIDDEN", "Resource not accessible by integration");
  const issue = sameName(`${owner}/${repo}`, world.fullName) && world.issues[number - 1];
  if (!issue || issue.pull) return refusal("NOT_FOUND", `Could not resolve to an Issue with the number of ${number}.`);
  return { body: { data: { repository: { issue: { lastEditedAt: issue.lastEditedAt ?? null } } } } };
}

function answerThreads(world, actor, { owner, repo, pull, cursor }) {
  if (!can(actor, "pull-requests", "read")) return refusal("FORBIDDEN", "Resource not accessible by integration");
  const issue = sameName(`${owner}/${repo}`, world.fullName) && world.pulls.find(({ number }) => number === pull);
  if (!issue) return refusal("NOT_FOUND", `Could not resolve to a PullRequest with the number of ${pull}.`);
  const { threads } = issue.pull;
  const start = cursor ? Number(atob(cursor)) : 0;
  const nodes = threads.slice(start, start + PAGE).map((thread) => threadNode(world, thread));
  const end = start + nodes.length;
  const pageInfo = { hasNextPage: end < threads.length, endCursor: nodes.length ? btoa(end) : null };
  return { body: { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes } } } } } };
}
