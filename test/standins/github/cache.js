// The cache service, as actions/cache v5 calls it, and the blob store behind it. A job's runtime token carries its `cache-mode`.
import { randomUUID } from "node:crypto";

const SERVICE = "/twirp/github.actions.results.api.v1.CacheService/";
const MAY_WRITE = ["push", "workflow_dispatch", "repository_dispatch", "schedule"];
const ALLOWED = { none: [], read: ["read"], write: ["read", "write"], "write-only": ["write"] };

const json = (status, body) => ({
  status,
  headers: { "content-type": "application/json" },
  body: JSON.stringify(body),
});

/** The variables that the runner gives an action, and the function that ends their use. */
export function cacheAccessOf(world, run, definition) {
  const mode =
    definition["cache-mode"] ?? run.workflow["cache-mode"] ?? (MAY_WRITE.includes(run.event) ? "write" : "read");
  const token = `dummy-runtime-token-${randomUUID()}`;
  world.site.cache.tokens.set(token, { scope: world.fullName, allowed: ALLOWED[mode] });
  return {
    variables: { ACTIONS_RESULTS_URL: `${world.serverUrl}/`, ACTIONS_RUNTIME_TOKEN: token },
    revoke: () => world.site.cache.tokens.delete(token),
  };
}

export const isForCache = ({ url }) => url.startsWith(SERVICE) || url.startsWith("/_cache/");

export function serveCache({ cache, serverUrl }, request, body) {
  if (!request.url.startsWith(SERVICE)) return serveBlob(cache, request, body);
  const method = request.url.slice(SERVICE.length);
  const job = cache.tokens.get(request.headers.authorization?.replace(/^Bearer /, ""));
  if (!job) return json(401, { code: "unauthenticated" });
  if (!job.allowed.includes(method === "GetCacheEntryDownloadURL" ? "read" : "write"))
    return json(403, { code: "permission_denied" });
  const { key, version, size_bytes } = JSON.parse(body);
  if (
    request.headers["content-type"] !== "application/json" ||
    !/^[^,]{1,512}$/.test(key ?? "") ||
    !/^[\da-f]{64}$/.test(version)
  )
    return json(400, { code: "invalid_argument" });
  const entry = cache.entries.find((one) => one.scope === job.scope && one.key === key && one.version === version);
  if (method === "GetCacheEntryDownloadURL")
    return json(
      200,
      entry?.isFinal ? { ok: true, signed_download_url: serverUrl + entry.path, matched_key: key } : { ok: false },
    );
  if (method === "CreateCacheEntry") {
    if (entry) return json(409, { code: "already_exists" });
    const path = `/_cache/${randomUUID()}`;
    cache.entries.push({ scope: job.scope, key, version, path });
    return json(200, { ok: true, signed_upload_url: serverUrl + path });
  }
  if (method !== "FinalizeCacheEntryUpload" || !entry || entry.isFinal) return json(404, { code: "not_found" });
  entry.isFinal = entry.bytes?.length === Number(size_bytes);
  return json(200, { ok: entry.isFinal });
}

function serveBlob({ entries }, { method, url, headers }, body) {
  const entry = entries.find(({ path }) => path === url);
  if (!entry) return { status: 404 };
  if (headers.authorization) return { status: 403 };
  if (method === "GET") return { status: 200, body: entry.bytes };
  if (entry.isFinal) return { status: 403 };
  if (headers["x-ms-blob-type"] !== "BlockBlob" || !headers["content-length"]) return { status: 400 };
  entry.bytes = body;
  return { status: 201 };
}
