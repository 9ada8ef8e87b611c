import { statusContext } from "../../domain/gate.ts";
import { allNodes, found, type GitHub } from "../client.ts";

export interface OpenPull {
  number: number;
  head: string;
  /** Null for a fork's. */
  branch: string | null;
  base: string;
  openedAt: string;
  /** Whether its head has a commit status for the gate that is written last. */
  answered: boolean;
  /** Whether its base has ever changed, and whether that came after the head was given a pass. */
  retargeted: boolean;
  passPredatesBase: boolean;
}

interface PullNode {
  number: number;
  createdAt: string;
  headRefOid: string;
  headRefName: string;
  baseRefName: string;
  isCrossRepository: boolean;
  commits: { nodes: { commit: { status: { context: { state: string; createdAt: string } | null } | null } }[] };
  timelineItems: { nodes: { createdAt: string }[] };
}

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
const NEXT_RETARGET = `query ($owner: String!, $repo: String!, $pull: Int!, $since: DateTime!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) {
    timelineItems(first: 1, since: $since, itemTypes: BASE_REF_CHANGED_EVENT) {
      nodes { ... on BaseRefChangedEvent { __typename previousRefName } }
    }
  } }
}`;
const PAGE = 100;
export const MOST_COMMITS = 2000;

/** Oldest first. An event about a fork's commit names no pull request, and REST would take a request for each status. */
export async function listOpenPulls(github: GitHub): Promise<OpenPull[]> {
  const variables = { context: statusContext("8-finish") };
  return (await allNodes<PullNode>(github, OPEN_PULLS, variables, ["pullRequests"])).map(pullOf);
}

function pullOf(node: PullNode): OpenPull {
  const status = node.commits.nodes[0]?.commit.status?.context;
  const retargetedAt = node.timelineItems.nodes[0]?.createdAt;
  return {
    number: node.number,
    head: node.headRefOid,
    branch: node.isCrossRepository ? null : node.headRefName,
    base: node.baseRefName,
    openedAt: node.createdAt,
    answered: Boolean(status),
    retargeted: retargetedAt !== undefined,
    passPredatesBase: status?.state === "SUCCESS" && retargetedAt !== undefined && status.createdAt <= retargetedAt,
  };
}

/** The base that a pull request had at a time, if it has been changed since. */
export async function baseBefore({ api, repo }: GitHub, pull: number, since: string): Promise<string | undefined> {
  const { repository } = await api.graphql<{
    repository: { pullRequest: { timelineItems: { nodes: { previousRefName: string }[] } } };
  }>(NEXT_RETARGET, { ...repo, pull, since });
  return repository.pullRequest.timelineItems.nodes[0]?.previousRefName;
}

export async function recentHeads({ api, repo }: GitHub, most: number): Promise<Set<string>> {
  const { data } = await api.pulls.list({ ...repo, state: "open", sort: "updated", direction: "desc", per_page: most });
  return new Set(data.map(({ head }) => head.sha));
}

export interface Ancestry {
  /** Where the head leaves the branch. Null if they have no history in common. */
  mergeBase: string | null;
  /** What the head has and the branch has not. Null if there are more than `MOST_COMMITS`. */
  commits: { sha: string; message: string }[] | null;
}

export async function ancestryOf({ api, repo }: GitHub, head: string, branch: string): Promise<Ancestry> {
  const commits: Ancestry["commits"] = [];
  const query = { ...repo, basehead: `${branch}...${head}`, per_page: PAGE };
  for (let page = 1; ; page++) {
    const data = await found(api.repos.compareCommitsWithBasehead({ ...query, page }));
    if (!data) return { mergeBase: null, commits };
    const mergeBase = data.merge_base_commit.sha;
    if (data.total_commits > MOST_COMMITS) return { mergeBase, commits: null };
    commits.push(...data.commits.map(({ sha, commit }) => ({ sha, message: commit.message })));
    if (page * PAGE >= data.total_commits) return { mergeBase, commits };
  }
}
