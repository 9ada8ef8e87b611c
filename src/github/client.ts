import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";
import Bottleneck from "bottleneck/light.js";
import { Busy } from "../domain/errors/busy.ts";
import { isNetworkFailure } from "../domain/errors/network.ts";
import { GitError } from "../workspace/git/git.ts";

/** One repository on GitHub. */
export interface GitHub {
  api: Octokit;
  repo: { owner: string; repo: string };
  /** Its web address. */
  url: string;
}

export interface GitHubAccess {
  token: string;
  apiUrl: string;
  serverUrl: string;
  owner: string;
  repo: string;
  /** Ends every request. A job that has one has no time to wait out a rate limit. */
  signal?: AbortSignal;
}

/** For a request that is sent once, and that fails at a rate limit where another would wait. */
export const ONCE_AND_NOW = { retries: 0, impatient: true };

const RATE_LIMIT_WAITS = 3;
// A job makes far fewer writes than the 80 a minute that GitHub allows, so they need not be seconds apart as well.
const IN_TURN = new Bottleneck.Group({ maxConcurrent: 1 });
const Client = Octokit.plugin(retry, throttling);
const silent = (): void => undefined;

export function connectGitHub({ token, apiUrl, serverUrl, owner, repo, signal }: GitHubAccess): GitHub {
  const wait = (_seconds: number, { request }: { request?: object }, _octokit: unknown, waits: number): boolean =>
    !signal && !(request && "impatient" in request) && waits < RATE_LIMIT_WAITS;
  const api = new Client({
    auth: token,
    baseUrl: apiUrl,
    userAgent: "dev-genius",
    request: { signal, fetch: fetchWhole },
    // Clients with one id share ten requests in flight, and the App has a client for each repository.
    throttle: {
      id: `${owner}/${repo}`,
      onRateLimit: wait,
      onSecondaryRateLimit: wait,
      write: IN_TURN,
      notifications: IN_TURN,
    },
    // An expected 404 is no error, and a real one is thrown.
    log: { debug: silent, info: silent, warn: silent, error: silent },
  });
  return { api, repo: { owner, repo }, url: `${serverUrl}/${owner}/${repo}` };
}

/** Octokit would take an answer that breaks off for an empty one. */
async function fetchWhole(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  await response.clone().arrayBuffer();
  return response;
}

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number } | null)?.status;
}

/** The response's data, or null if GitHub has no such thing. `gone` is a further status that says so. */
export async function found<T>(request: Promise<{ data: T }>, gone = 404): Promise<T | null> {
  try {
    return (await request).data;
  } catch (error) {
    if (statusOf(error) === 404 || statusOf(error) === gone) return null;
    throw error;
  }
}

/** Every node of a GraphQL connection, which `path` leads to from the repository. The query takes a `$cursor`. */
export async function allNodes<Node>(
  { api, repo }: GitHub,
  query: string,
  variables: object,
  path: string[],
): Promise<Node[]> {
  const all: Node[] = [];
  for (let cursor: string | null = null; ; ) {
    const answer: object = await api.graphql(query, { ...repo, ...variables, cursor });
    const { nodes, pageInfo } = ["repository", ...path].reduce((parent, key) => parent[key], Object(answer));
    all.push(...nodes);
    if (!pageInfo.hasNextPage) return all;
    cursor = pageInfo.endCursor;
  }
}

type Answered = { response?: unknown; errors?: { type?: string }[]; data?: Answered } | undefined;

/** Whether trying again later may succeed: GitHub was down, out of reach, or has had too many requests, or another job was in the way. */
export function isTransient(error: unknown): boolean {
  if (error instanceof GitError) return error.reachedOut;
  // Octokit gives status 500 to whatever `fetch` throws.
  const answered = (error as Answered)?.response !== undefined;
  const down = answered ? Number(statusOf(error)) >= 500 : isNetworkFailure(error);
  return down || isRateLimit(error) || error instanceof Busy;
}

export function isRateLimit(error: unknown): boolean {
  const status = statusOf(error);
  const { errors, data } = (error as Answered) ?? {};
  if ((errors ?? data?.errors)?.some(({ type }) => type === "RATE_LIMITED")) return true;
  return status === 429 || (status === 403 && /rate limit/i.test((error as Error).message));
}
