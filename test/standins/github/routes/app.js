// What an App asks as itself, with a JSON Web Token, and what it asks of a whole installation.
import { createVerify, randomBytes } from "node:crypto";
import { heldToDescription } from "../published/rest.js";
import { repositoryShape, userShape } from "../shapes.js";
import { API_PATH, everyScope, notFound, Refusal } from "../world.js";

export const APP_PATHS = /^\/api\/v3\/(app|app-manifests|installation)([/?]|$)/;

function checkJwt(app, token) {
  const [header, claims, signature] = token.split(".");
  const verifier = createVerify("RSA-SHA256").update(`${header}.${claims}`);
  if (!signature || !verifier.verify(app.publicKey, signature, "base64url"))
    throw new Refusal(401, "A JSON web token could not be decoded");
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, "base64url"));
  const now = Date.now() / 1000;
  if (Number(iss) !== app.id) throw new Refusal(401, "'Issuer' claim ('iss') names no App");
  if (!(iat <= now && now < exp && exp <= now + 600)) throw new Refusal(401, "The token's times are out of range");
}

function issueToken(app, installation, { repository_ids }) {
  if (!installation) throw notFound();
  if (installation.suspendedAt) throw new Refusal(403, "This installation has been suspended");
  const worlds = installation.worlds.filter((world) => repository_ids?.includes(repositoryShape(world).id) ?? true);
  if (repository_ids && worlds.length < repository_ids.length)
    throw new Refusal(422, "There is at least one repository that does not exist or is not accessible");
  const { permissions } = installation;
  const granted = Object.entries(permissions).map(([scope, level]) => [scope.replace("_", "-"), level]);
  const scopes = { ...everyScope("none"), ...Object.fromEntries(granted) };
  const token = `ghs_${app.id}_${randomBytes(18).toString("hex")}`;
  const actor = { login: `${app.slug}[bot]`, isJob: false, app, installation, permissions: scopes };
  for (const world of worlds) world.tokens.set(token, actor);
  return { token, expires_at: new Date(Date.now() + 3_600_000).toISOString(), permissions };
}

function deliveryShape({ id, guid, event, payload, redelivery, delivered_at, status, ms }) {
  return {
    id: `bigint:${id}`,
    ...{ guid, delivered_at, redelivery, event, duration: ms / 1000 },
    status: status >= 200 && status < 300 ? "OK" : status ? `Invalid HTTP Response: ${status}` : "failed to connect",
    status_code: status,
    action: payload.action ?? null,
    installation_id: payload.installation.id,
    repository_id: payload.repository.id,
  };
}

/** One page, and the link to the next. The delivery log is paged by cursor, and the other lists by number. */
function pageOf(items, url, headers, cursorOf) {
  const size = Math.min(Number(url.searchParams.get("per_page")) || 30, 100);
  const [cursor, page] = [url.searchParams.get("cursor"), Number(url.searchParams.get("page")) || 1];
  const start = cursorOf && cursor ? items.findIndex((item) => cursorOf(item) === cursor) : (page - 1) * size;
  const next = items[start + size];
  if (next) {
    url.searchParams.set(...(cursorOf ? ["cursor", cursorOf(next)] : ["page", page + 1]));
    headers.link = `<${url}>; rel="next"`;
  }
  return items.slice(start, start + size);
}

function route({ app, worlds, serverUrl }, line, token, body, page) {
  const own = { id: app.id, slug: app.slug, html_url: `${serverUrl}/apps/${app.slug}` };
  if (line === `POST /app-manifests/${app.code}/conversions`) {
    app.code = undefined;
    const client = { client_id: "Iv1.0000", client_secret: "unused" };
    return [201, { ...own, ...client, pem: app.privateKey, webhook_secret: app.secret }];
  }
  if (line === "GET /installation/repositories") {
    const reached = worlds.filter(({ tokens }) => tokens.get(token)?.app);
    if (!reached.length) throw new Refusal(401, "Bad credentials");
    return [200, { total_count: reached.length, repositories: page(reached).map(repositoryShape) }];
  }
  checkJwt(app, token);
  if (line === "GET /app") return [200, { ...own, events: app.manifest.default_events }];
  if (line === "GET /app/installations") {
    const shape = ({ id, worlds: [world], permissions, suspendedAt = null }) => {
      return { id, account: userShape(world, world.owner), permissions, suspended_at: suspendedAt };
    };
    return [200, page(app.installations).map(shape)];
  }
  const [, installation] = /^POST \/app\/installations\/(\d+)\/access_tokens$/.exec(line) ?? [];
  if (installation)
    return [
      201,
      issueToken(
        app,
        app.installations.find(({ id }) => id === Number(installation)),
        body,
      ),
    ];
  if (line === "GET /app/hook/deliveries")
    return [200, page(app.deliveries.toReversed(), ({ id }) => `v1_${id}`).map(deliveryShape)];
  const delivery = app.deliveries.find(({ id }) => line === `GET /app/hook/deliveries/${id}`);
  if (!delivery) throw notFound();
  const exchange = { request: { headers: {}, payload: delivery.payload }, response: { headers: {}, payload: "" } };
  return [200, { ...deliveryShape(delivery), ...exchange }];
}

export const serveApp = heldToDescription((site, request, rawBody) => {
  const url = new URL(request.url, site.serverUrl);
  const headers = { "content-type": "application/json; charset=utf-8" };
  const line = `${request.method} ${url.pathname.slice(API_PATH.length)}`;
  const token = request.headers.authorization?.split(" ")[1] ?? "";
  const page = (items, cursorOf) => pageOf(items, url, headers, cursorOf);
  try {
    if (!site.app) throw notFound();
    const [status, body] = route(site, line, token, JSON.parse(rawBody.toString() || "{}"), page);
    return { status, headers, body: JSON.stringify(body).replace(/"bigint:(\d+)"/g, "$1") };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { status: error.status, headers, body: JSON.stringify(error.body) };
  }
});
