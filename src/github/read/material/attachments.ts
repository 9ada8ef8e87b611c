import { Problem } from "../../../domain/errors/problem.ts";

const MOST_MEGABYTES = 5;
const MOST_REDIRECTS = 3;

/** Why something that a request points to is left out. */
export class NotRead extends Problem {
  constructor(reason: string) {
    super("usage", reason, "Paste what matters into a comment.");
  }
}

/** Whether an address is on the server, below it, or where GitHub keeps its users' files. */
export function isGitHubs(url: URL, server: URL): boolean {
  const domains = [server.hostname, "githubusercontent.com"];
  const isBelow = url.protocol === "https:" && !url.port && domains.some((name) => url.hostname.endsWith(`.${name}`));
  return !url.username && (url.origin === server.origin || isBelow);
}

/** An attachment's bytes. It sends no token: a public repository's need none, and a private one's take none of a job or an App. */
export async function download(address: URL, signal: AbortSignal): Promise<Buffer> {
  let url = address;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await fetch(url, { redirect: "manual", signal });
    if (response.ok) return bodyOf(response);
    await response.body?.cancel();
    const next = URL.parse(response.headers.get("location") ?? "/login", url.href);
    if (response.status >= 429) throw new NotRead(`GitHub answered ${response.status}`);
    if (!next || next.pathname === "/login")
      throw new NotRead("it is gone, or GitHub shows it only to a person who is signed in, as in a private repository");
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
    if (size > MOST_MEGABYTES * 2 ** 20) throw new NotRead(`it is larger than ${MOST_MEGABYTES} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
