import { ATTACHED, NotRead, TOO_LARGE } from "../../../domain/material.ts";
import { statusOf } from "../../client.ts";

const MOST_REDIRECTS = 3;
const MOST_SECONDS = 20;
/** Named in full, since anyone can have a bucket with a name like it. */
const IMAGE_BUCKET = "https://github-production-user-asset-6210df.s3.amazonaws.com";

export class NotPublic extends NotRead {
  constructor() {
    super("it is gone, or GitHub shows it only to a person who is signed in, as in a private repository");
  }
}

export function reasonOf(error: Error): string {
  if (error instanceof NotRead) return error.message;
  if (error.name === "TimeoutError") return `it did not arrive within ${MOST_SECONDS} seconds`;
  return statusOf(error) ? `GitHub answered ${statusOf(error)}` : "it could not be fetched";
}

/** Whether an address is on the server, below it, or where GitHub keeps its users' files. */
export function isGitHubs(url: URL, server: URL): boolean {
  const domains = [server.hostname, "githubusercontent.com"];
  const isBelow = url.protocol === "https:" && !url.port && domains.some((name) => url.hostname.endsWith(`.${name}`));
  return !url.username && ([server.origin, IMAGE_BUCKET].includes(url.origin) || isBelow);
}

/** An attachment's bytes. It sends no token: a public repository's need none, and a private one's take none of a job or an App. */
export async function download(address: URL): Promise<Buffer> {
  const signal = AbortSignal.timeout(MOST_SECONDS * 1000);
  let url = address;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await fetch(url, { redirect: "manual", signal });
    if (response.ok) return bodyOf(response);
    await response.body?.cancel();
    const next = URL.parse(response.headers.get("location") ?? "/login", url.href);
    if (response.status >= 429) throw new NotRead(`GitHub answered ${response.status}`);
    if (!next || next.pathname === "/login") throw new NotPublic();
    if (!isGitHubs(next, address)) throw new NotRead("it leads away from GitHub");
    url = next;
  }
  throw new NotRead("it is redirected too often");
}

async function bodyOf({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > ATTACHED.megabytes * 2 ** 20) throw new NotRead(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
