import { withHtml } from "./attachments.js";
import { heldToDescription } from "./published/rest.js";
import { actionRoutes } from "./routes/actions.js";
import { administrationRoutes } from "./routes/administration.js";
import { checkRunRoutes } from "./routes/check-runs.js";
import { checkRoutes } from "./routes/checks.js";
import { deploymentRoutes } from "./routes/deployments.js";
import { gitRoutes } from "./routes/git.js";
import { answerGraphql } from "./routes/graphql.js";
import { issueRoutes } from "./routes/issues.js";
import { pullRoutes } from "./routes/pulls.js";
import { repositoryRoutes } from "./routes/repository.js";
import { reviewRoutes } from "./routes/reviews.js";
import { statusRoutes } from "./routes/statuses.js";
import { answerForMoved } from "./threads.js";
import { API_PATH, GRAPHQL_PATH, notFound, Refusal, sameName } from "./world.js";

const PERSON_RATE_LIMIT = 5000;

// In a route, ":name" is one segment and "*name" is one or more.
const ROUTES = Object.entries({
  ...repositoryRoutes,
  ...issueRoutes,
  ...statusRoutes,
  ...pullRoutes,
  ...reviewRoutes,
  ...actionRoutes,
  ...checkRoutes,
  ...checkRunRoutes,
  ...administrationRoutes,
  ...deploymentRoutes,
  ...gitRoutes,
}).map(([route, handle]) => ({
  pattern: new RegExp(`^${route.replace(/\*(\w+)/, "(?<$1>.+)").replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`),
  handle,
}));

export const serveRest = heldToDescription(answerRequest);

async function answerRequest(world, request, rawBody) {
  const url = new URL(request.url, world.serverUrl);
  const isGraphql = url.pathname === GRAPHQL_PATH;
  const call = { method: request.method, path: isGraphql ? "/graphql" : url.pathname.slice(API_PATH.length) };
  await takeMatch(world.interludes, call)?.callback();
  const query = Object.fromEntries(url.searchParams);
  const headers = { "content-type": "application/json; charset=utf-8", date: new Date(world.now()).toUTCString() };
  const [, token] = /^(?:token|bearer) (.+)$/i.exec(request.headers.authorization ?? "") ?? [];
  const actor = world.tokens.get(token);
  let body;
  let answer;
  let applied = false;
  try {
    if (!request.headers["user-agent"]) throw new Refusal(403, "Please make sure your request has a User-Agent header");
    if (!actor) throw request.headers.authorization ? new Refusal(401, "Bad credentials") : notFound();
    // GraphQL has a quota of its own.
    if (!isGraphql) chargeQuota(world, actor, headers);
    body = parseBody(rawBody);
    const page = (items) => pageOf(items, url, headers);
    answer = withFaults(world, call, () => {
      if (isGraphql) return answerGraphql(world, actor, body);
      const result = route(world, call, { actor, query, body, page, headers: request.headers });
      applied = call.method !== "GET";
      return /\.full\+json/.test(request.headers.accept) ? { ...result, body: withHtml(world, result.body) } : result;
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    answer = error;
  }
  const status = answer.status ?? 200;
  world.requests.push({ ...call, query, body, status, by: actor?.login });
  if (applied && actor.isJob)
    await world.reportEffect({ kind: "rest", token, description: `${call.method} ${call.path}` });
  return {
    status,
    headers: { ...headers, ...answer.headers },
    body: Buffer.isBuffer(answer.body) ? answer.body : JSON.stringify(answer.body),
  };
}

function route(world, { method, path }, request) {
  const moved = answerForMoved(world, method, path);
  if (moved) return moved;
  const [, fullName = "", rest] = /^\/repos\/([^/]+\/[^/]+)(.*)$/.exec(path) ?? [];
  if (!sameName(fullName, world.fullName) || request.actor.access === "none") throw notFound();
  if (world.archived && method !== "GET") throw new Refusal(403, "Repository was archived so is read-only.");
  for (const { pattern, handle } of ROUTES) {
    const match = pattern.exec(`${method} ${rest || "/"}`);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    return handle(world, { ...request, params: Object.fromEntries(params) });
  }
  throw notFound();
}

function parseBody(rawBody) {
  try {
    return JSON.parse(rawBody.toString() || "{}") ?? {};
  } catch {
    throw new Refusal(400, "Problems parsing JSON");
  }
}

function takeMatch(list, { method, path }) {
  const line = `${method} ${decodeURIComponent(path)}`;
  const index = list.findIndex(({ match }) => (match instanceof RegExp ? match.test(line) : line.includes(match)));
  return index < 0 ? undefined : list.splice(index, 1)[0];
}

function withFaults(world, call, handle) {
  const fault = takeMatch(world.faults, call);
  if (!fault) return handle();
  const { status, message, headers, applied } = fault;
  if (applied) handle();
  throw new Refusal(status, message, { headers });
}

/** All jobs have the same login, and so share one quota, as they do on GitHub. */
function chargeQuota(world, actor, headers) {
  const limit = actor.isJob ? world.rateLimit : PERSON_RATE_LIMIT;
  const { quotas } = actor.installation ?? world;
  let quota = quotas.get(actor.login);
  if (!quota || quota.reset <= world.seconds()) quota = { used: 0, reset: world.seconds() + 3600 };
  quotas.set(actor.login, quota);
  const spent = quota.used >= limit;
  if (!spent) quota.used++;
  const values = { ...quota, limit, remaining: limit - quota.used, resource: "core" };
  for (const [name, value] of Object.entries(values)) headers[`x-ratelimit-${name}`] = value;
  if (spent) throw new Refusal(403, `API rate limit exceeded for ${actor.isJob ? "installation" : "user"}.`);
}

function pageOf(items, url, headers) {
  const size = Math.min(Number(url.searchParams.get("per_page")) || 30, 100);
  const page = Number(url.searchParams.get("page")) || 1;
  const last = Math.ceil(items.length / size);
  const neighbours = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(neighbours).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set("page", number);
    return `<${target}>; rel="${relation}"`;
  });
  if (links.length) headers.link = links.join(", ");
  return items.slice((page - 1) * size, page * size);
}
