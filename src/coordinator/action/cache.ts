import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, openAsBlob } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { SAVING_JOB } from "../../github/write/jobs.ts";
import { type InstallStore, MAX_ARCHIVE_BYTES } from "../../testing/install/stores.ts";
import type { ActionJob } from "./context.ts";

// actions/cache unpacks an entry wherever its paths say, before anything can check it, and this job holds the key.
// So the entry is fetched as one file, with that action's own requests.

const SERVICE = "/twirp/github.actions.results.api.v1.CacheService";
const VERSION = createHash("sha256").update("dev-genius|tar|gzip").digest("hex");
const PATIENCE_MS = 5 * 60_000;

const Answer = z.object({
  ok: z.boolean().default(false),
  signed_upload_url: z.string().default(""),
  signed_download_url: z.string().default(""),
});

async function request(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`the cache answered with ${response.status}.`);
  return response;
}

async function* limited(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > MAX_ARCHIVE_BYTES) throw new Error("the archive is too large.");
    yield chunk;
  }
}

/** GitHub's cache, where the runner has it. */
export function actionsCache(env: ActionJob["env"]): InstallStore | undefined {
  const { ACTIONS_RESULTS_URL: address, ACTIONS_RUNTIME_TOKEN: token, GITHUB_JOB: job } = env;
  if (!address || !token) return undefined;
  const call = async (method: string, digest: string, more = {}): Promise<z.infer<typeof Answer>> => {
    const response = await request(new URL(`${SERVICE}/${method}`, address), {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", "user-agent": "dev-genius" },
      body: JSON.stringify({ key: `dev-genius-${digest}`, version: VERSION, ...more }),
    });
    return Answer.parse(await response.json());
  };
  const get: InstallStore["get"] = async (digest, file) => {
    const { ok, signed_download_url } = await call("GetCacheEntryDownloadURL", digest);
    const body = ok && (await request(signed_download_url)).body;
    if (!body) throw new Error("the cache no longer has it.");
    await pipeline(body, createGunzip(), limited, createWriteStream(file));
  };
  const put: InstallStore["put"] = async (digest, file) => {
    const { ok, signed_upload_url } = await call("CreateCacheEntry", digest);
    if (!ok) throw new Error("the cache would not take it.");
    await pipeline(createReadStream(file), createGzip({ level: 1 }), createWriteStream(`${file}.gz`));
    const body = await openAsBlob(`${file}.gz`);
    // To follow a redirect, fetch would keep the whole body in memory.
    await request(signed_upload_url, {
      method: "PUT",
      headers: { "x-ms-blob-type": "BlockBlob" },
      body,
      redirect: "error",
    });
    if (!(await call("FinalizeCacheEntryUpload", digest, { size_bytes: `${body.size}` })).ok)
      throw new Error("the cache would not keep it.");
  };
  return job === SAVING_JOB ? { get, put } : { get };
}
