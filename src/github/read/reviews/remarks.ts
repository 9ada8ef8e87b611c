import { allNodes, type GitHub } from "../../client.ts";

/** A submitted review's summary, or one of its inline comments. A reply in a thread has a review of its own. */
export interface Remark {
  kind: "review" | "inline";
  id: number;
  pull: number;
  review: number;
  /** The first comment of an inline comment's thread. */
  thread?: number;
  author: Author;
  association: string;
  body: string;
  url: string;
  /** When its review was submitted. Until then nobody else could see it, and its edits do not count. */
  at: string;
  /** When its review was begun, and the commit that it is of, unless that is gone. */
  begun: { at: string; on?: string };
  edited: boolean;
  dismissed: boolean;
}

export type Author = { __typename: string; login: string } | null;

interface Written {
  /** A string, since `databaseId` holds only 32 bits. */
  fullDatabaseId: string;
  body: string;
  url: string;
  lastEditedAt: string | null;
}

interface Review extends Written {
  state: string;
  createdAt: string;
  submittedAt: string | null;
  commit: { oid: string } | null;
  author: Author;
  authorAssociation: string;
  comments: { nodes: (Written & { replyTo: { fullDatabaseId: string } | null })[] };
}

// REST does not say whether a review was edited, and moves an inline comment's `updated_at` for other reasons.
const REVIEW = `fullDatabaseId body url lastEditedAt state createdAt submittedAt commit { oid }
  author { __typename login } authorAssociation
  comments(first: 100) { nodes { fullDatabaseId body url lastEditedAt replyTo { fullDatabaseId } } }`;
const OF_PULL = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { reviews(first: 50, after: $cursor) {
    pageInfo { hasNextPage endCursor }
    nodes { ${REVIEW} }
  } } }
}`;
const LATEST = `query ($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) {
    pullRequests(states: OPEN, first: 20, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes { number reviews(last: 20) { nodes { ${REVIEW} } } }
    }
  }
}`;

export async function remarksOn(github: GitHub, pull: number): Promise<Remark[]> {
  const reviews = await allNodes<Review>(github, OF_PULL, { pull }, ["pullRequest", "reviews"]);
  return reviews.flatMap((review) => remarksOf(pull, review));
}

/** Those of the last reviews of the open pull requests that changed last, in one request. */
export async function latestRemarks({ api, repo }: GitHub): Promise<Remark[]> {
  type Pulls = { nodes: { number: number; reviews: { nodes: Review[] } }[] };
  const { repository } = await api.graphql<{ repository: { pullRequests: Pulls } }>(LATEST, repo);
  return repository.pullRequests.nodes.flatMap(({ number, reviews }) =>
    reviews.nodes.flatMap((review) => remarksOf(number, review)),
  );
}

function remarksOf(pull: number, review: Review): Remark[] {
  const { submittedAt: at, author, authorAssociation: association } = review;
  if (!at) return [];
  const remark = (kind: Remark["kind"], { fullDatabaseId, body, url, lastEditedAt }: Written): Remark => ({
    kind,
    id: Number(fullDatabaseId),
    pull,
    review: Number(review.fullDatabaseId),
    author,
    association,
    body,
    url,
    at,
    begun: { at: review.createdAt, on: review.commit?.oid },
    edited: lastEditedAt !== null && lastEditedAt > at,
    dismissed: review.state === "DISMISSED",
  });
  const inline = review.comments.nodes.map((comment) => ({
    ...remark("inline", comment),
    thread: Number((comment.replyTo ?? comment).fullDatabaseId),
  }));
  return [remark("review", review), ...inline];
}
