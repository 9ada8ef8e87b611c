// The GraphQL queries about reviews, each with its answer.
import { association, reviewCommentShape, reviewShape, userShape } from "../shapes.js";

const PAGE = 50;
const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { reviewThreads(first: ${PAGE}, after: $cursor) {
    pageInfo { hasNextPage endCursor }
    nodes {
      isResolved path line originalLine originalStartLine diffSide startDiffSide subjectType
      opening: comments(first: 1) { nodes { fullDatabaseId url originalCommit { oid } } }
      comments(last: 100) { nodes { fullDatabaseId body author { __typename login } } }
    }
  } } }
}`;

const REVIEW = `fullDatabaseId body url lastEditedAt state createdAt submittedAt commit { oid }
  author { __typename login } authorAssociation
  comments(first: 100) { nodes { fullDatabaseId body url lastEditedAt replyTo { fullDatabaseId } } }`;
const REVIEWS = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { reviews(first: ${PAGE}, after: $cursor) {
    pageInfo { hasNextPage endCursor } nodes { ${REVIEW} }
  } } }
}`;
const LATEST_REVIEWS = `query ($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) {
    pullRequests(states: OPEN, first: 20, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes { number reviews(last: 20) { nodes { ${REVIEW} } } }
    }
  }
}`;

/** Here a bot's login has no suffix. */
const authorNode = (world, login) => ({ __typename: userShape(world, login).type, login: login.replace("[bot]", "") });

function threadNode(world, issue, thread) {
  const { id, path, line, start_line = null, side, start_side = null, commit, resolved, comments } = thread;
  const url = reviewCommentShape(world, issue, thread, comments[0]).html_url;
  const [then, now] = [commit, issue.pull.head.sha].map((sha) => world.repository.file(sha, path)?.sha);
  return {
    isResolved: resolved,
    path,
    // GitHub follows a line that only moved. Here any change to the file outdates the thread.
    line: then === now ? line : null,
    originalLine: line,
    originalStartLine: start_line,
    diffSide: side,
    startDiffSide: start_side,
    subjectType: "LINE",
    opening: { nodes: [{ fullDatabaseId: String(id), url, originalCommit: { oid: commit } }] },
    comments: {
      nodes: comments
        .slice(-100)
        .map(({ id, body, author }) => ({ fullDatabaseId: String(id), body, author: authorNode(world, author) })),
    },
  };
}

function reviewNode(world, issue, review) {
  const written = ({ id, body, lastEditedAt = null }, { html_url: url }) => {
    return { fullDatabaseId: String(id), body, url, lastEditedAt };
  };
  const comments = issue.pull.threads.flatMap((thread) =>
    thread.comments
      .filter((comment) => comment.review === review.id)
      .map((comment) => ({
        ...written(comment, reviewCommentShape(world, issue, thread, comment)),
        replyTo: comment.id === thread.id ? null : { fullDatabaseId: String(thread.id) },
      })),
  );
  return {
    ...written(review, reviewShape(world, issue, review)),
    state: review.state,
    createdAt: review.pendingSince ?? review.submitted_at,
    submittedAt: review.submitted_at,
    commit: { oid: review.commit_id },
    author: authorNode(world, review.author),
    authorAssociation: association(world, review.author),
    comments: { nodes: comments.slice(0, 100) },
  };
}

function page(items, cursor, nodeOf) {
  const start = cursor ? Number(atob(cursor)) : 0;
  const nodes = items.slice(start, start + PAGE).map(nodeOf);
  const end = start + nodes.length;
  return { pageInfo: { hasNextPage: end < items.length, endCursor: nodes.length ? btoa(end) : null }, nodes };
}

/** Each gives the `repository` of its answer. `issue` is the pull request that it names, if it names one. */
export const REVIEW_QUERIES = {
  [THREADS]: (world, issue, cursor) => ({
    pullRequest: { reviewThreads: page(issue.pull.threads, cursor, (thread) => threadNode(world, issue, thread)) },
  }),
  [REVIEWS]: (world, issue, cursor) => ({
    pullRequest: { reviews: page(issue.pull.reviews, cursor, (review) => reviewNode(world, issue, review)) },
  }),
  [LATEST_REVIEWS](world) {
    const open = world.pulls.filter(({ state }) => state === "open");
    const nodes = open
      .sort((a, b) => b.updated_at.localeCompare(a.updated_at))
      .slice(0, 20)
      .map((issue) => ({
        number: issue.number,
        reviews: { nodes: issue.pull.reviews.slice(-20).map((review) => reviewNode(world, issue, review)) },
      }));
    return { pullRequests: { nodes } };
  },
};
