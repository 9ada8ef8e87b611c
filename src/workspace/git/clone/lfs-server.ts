import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import type { Pointer } from "./upstream.ts";

const MEDIA_TYPE = "application/vnd.git-lfs+json";
/** GitHub takes no more in one request. */
const BATCH = 100;
const AT_ONCE = 8;
const TIMEOUT_MS = 600_000;

const Download = z.object({ href: z.string(), header: z.record(z.string(), z.string()).nullish() });
const Batch = z.object({
  objects: z.array(z.object({ oid: z.string(), actions: z.object({ download: Download.optional() }).nullish() })),
});

async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${new URL(url).host} answered ${response.status}`);
  return response;
}

async function save(response: Response, { oid, size }: Pointer, file: string): Promise<void> {
  const hash = createHash("sha256");
  let received = 0;
  async function* checked(): AsyncGenerator<Uint8Array> {
    for await (const chunk of response.body ?? []) {
      received += chunk.length;
      if (received > size) break;
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest("hex") !== oid) throw new Error("The content is not what the pointer names.");
  }
  await pipeline(checked, createWriteStream(file));
}

/** Git LFS's batch API. `headersFor` gives the credentials, if any, that an address may have. */
export async function downloadObjects(
  server: string,
  pointers: Pointer[],
  folder: string,
  headersFor: (url: string) => Record<string, string>,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (let start = 0; start < pointers.length; start += BATCH) {
    const objects = pointers.slice(start, start + BATCH);
    const response = await request(`${server}/objects/batch`, {
      method: "POST",
      headers: { accept: MEDIA_TYPE, "content-type": MEDIA_TYPE, ...headersFor(server) },
      body: JSON.stringify({ operation: "download", transfers: ["basic"], objects }),
    });
    const offers = new Map(Batch.parse(await response.json()).objects.map(({ oid, actions }) => [oid, actions]));
    async function get(pointer: Pointer): Promise<void> {
      const offer = offers.get(pointer.oid)?.download;
      if (!offer) return;
      const headers = new Headers(headersFor(offer.href));
      for (const [name, value] of Object.entries(offer.header ?? {})) headers.set(name, value);
      await save(await request(offer.href, { headers }), pointer, join(folder, pointer.oid));
      files.set(pointer.oid, join(folder, pointer.oid));
    }
    const queue = objects.values();
    const work = async (): Promise<void> => {
      // The caller names the files that did not come.
      for (const pointer of queue) await get(pointer).catch(() => undefined);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
  return files;
}
