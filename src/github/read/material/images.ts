import { ATTACHED, type Attached, NotRead, TOO_MANY_IMAGES } from "../../../domain/material.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import { storeImage } from "../../../workspace/images/store.ts";
import type { GitHub } from "../../client.ts";
import { download, NotPublic, reasonOf } from "./attachments.ts";
import { linksIn, SIGNED_IMAGES, UUID } from "./links.ts";

const SIGNED_PATH = new RegExp(`^/\\d+/\\d+-${UUID.source}\\.\\w+$`);
const MOST_NAMED = 30;

/** Visible text, and the issue or pull request in whose thread it stands. */
export interface Said {
  text: string;
  thread: number;
}

/** Stores the images of these texts, in order, beside those that the run has `held` so far. */
export async function gatherImages(
  github: GitHub,
  repository: Repository,
  said: Said[],
  held: Attached["images"] = [],
): Promise<Attached> {
  const seen = new Set(held.map(({ source }) => source));
  const links = said.flatMap(({ text, thread }) =>
    linksIn(text, github.url).flatMap((link) =>
      link.kind === "image" && !seen.has(link.source) && seen.add(link.source) ? { ...link, thread } : [],
    ),
  );
  const signed = new Map<number, Promise<URL[]>>();
  const fetchImage = async ({ url, thread }: (typeof links)[number], index: number): Promise<Buffer> => {
    if (held.length + index >= ATTACHED.images) throw new NotRead(TOO_MANY_IMAGES);
    return download(url).catch(async (error) => {
      const [id] = UUID.exec(url.pathname) ?? [];
      if (!(error instanceof NotPublic) || !id) throw error;
      if (!signed.has(thread)) signed.set(thread, signedLinks(github, thread));
      const link = (await signed.get(thread))?.find(({ pathname }) => pathname.includes(id));
      return link ? download(link) : Promise.reject(error);
    });
  };
  const downloads = links.map(fetchImage);
  // Decoding holds the process up, and would run out the time of a download that is under way.
  await Promise.allSettled(downloads);
  const { images, omissions }: Attached = { images: [], omissions: [] };
  for (const [index, download] of downloads.entries()) {
    const source = `${links[index]?.source}`.slice(0, 300);
    try {
      images.push(await storeImage(repository, [...held, ...images], source, await download));
    } catch (error) {
      omissions.push({ source, reason: reasonOf(error as Error) });
    }
  }
  return { images, omissions: omissions.slice(0, MOST_NAMED) };
}

/** A private repository's images open only at the short-lived addresses in the thread's rendered HTML. */
async function signedLinks({ api, repo, url }: GitHub, number: number): Promise<URL[]> {
  const rendered = { ...repo, headers: { accept: "application/vnd.github.full+json" } };
  const { data: issue } = await api.issues.get({ ...rendered, issue_number: number });
  const pull = { ...rendered, pull_number: number, per_page: 100 };
  const lists: { body_html?: string }[][] = await Promise.all([
    issue.comments > 0
      ? api.paginate(api.issues.listComments, { ...rendered, issue_number: number, per_page: 100 })
      : [],
    issue.pull_request ? api.paginate(api.pulls.listReviews, pull) : [],
    issue.pull_request ? api.paginate(api.pulls.listReviewComments, pull) : [],
  ]);
  const html = [issue, ...lists.flat()].map(({ body_html }) => body_html).join("\n");
  // Anyone can comment, so only an address that GitHub alone could have made stands for an image.
  return [...html.matchAll(/\ssrc="([^"]+)"/g)]
    .flatMap(([, address = ""]) => URL.parse(address.replaceAll("&amp;", "&")) ?? [])
    .filter(
      ({ origin, pathname }) => [SIGNED_IMAGES, new URL(url).origin].includes(origin) && SIGNED_PATH.test(pathname),
    );
}
