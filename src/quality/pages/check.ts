import { nameOf, type Page } from "../../domain/outputs/pages.ts";
import { viewOf } from "../../testing/ecosystems/index.ts";
import { count, firstLine, sentences, some } from "../../text/wording.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { hasBrowser, NO_BROWSER } from "../browser.ts";
import { type Checked, type Fault, notRun, ran } from "../result.ts";
import type { RunningSetting } from "../running.ts";
import { type Look, lookAt, type Seen, showsAPage } from "./look.ts";
import { serversFor } from "./servers.ts";

const isUp = ({ status }: Look): boolean => status === "healthy";

/** Takes each page on the base and on `tree`, and stores the pictures in the repository. */
export async function checkPages(
  pages: Page[],
  { testbed, repository, base, product, quality, whole }: RunningSetting & { repository: Repository },
  tree: string,
  mustDiffer = false,
): Promise<Checked> {
  if (pages.length === 0) return notRun("pages", "The tasks that change a page are not built yet.");
  if (!(await hasBrowser(testbed.shell))) return notRun("pages", NO_BROWSER);
  const setting = { testbed, startSeconds: quality.startSeconds };
  const servers = serversFor(await viewOf(repository, tree), pages, product);
  const onBase = await lookAt(setting, base, servers, pages);
  const before = onBase.find(showsAPage);
  const worked = onBase.filter(isUp).map(({ server }) => server);
  // Another way to serve the pages must not hide that the change has broken the usual one.
  const isBroken = (look: Look): boolean => !isUp(look) && worked.includes(look.server);
  const settles = (look: Look): boolean => showsAPage(look) || isBroken(look);
  const onHead = await lookAt(setting, tree, before ? [before.server] : servers, pages, settles);
  const after = onHead.find(settles) ?? onHead.find(isUp) ?? onHead[0];
  if (!after?.pages.length) {
    const why = after?.trouble ?? "Nothing serves them.";
    if (!after || isUp(after)) return notRun("pages", why);
    if (!isBroken(after) && (after.server.isGuess || !whole))
      return notRun("pages", `${why} It does not start without the change either. product.start says how it does.`);
    return ran("pages", why, [{ text: `No page could be opened. ${why}\n${after.output}`, identity: [after.status] }]);
  }
  const pictures = [];
  for (const [index, page] of pages.entries()) {
    const [was, is] = [before, after].map((look) => look?.pages[index]?.picture);
    pictures.push({ page, before: await stored(repository, was), after: await stored(repository, is) });
  }
  const passedOver = before ? onBase.slice(0, -1) : onHead.slice(0, onHead.indexOf(after));
  const checked = judgePages(pages, before?.pages ?? [], after, mustDiffer);
  const summary = sentences(checked.summary, ...passedOver.map(({ trouble }) => trouble));
  return { ...checked, summary, pictures };
}

async function stored(repository: Repository, picture: Buffer | undefined): Promise<string | null> {
  return picture ? (await repository.git(["hash-object", "-w", "--stdin"], { input: picture })).trim() : null;
}

/** An error without what any edit or start alters: a port, a line's number, a query, the hash in a bundle's name. */
function essenceOf(error: string): string {
  return firstLine(error).replace(/(:\d+)+|\?\S*|[-.](?=[\w-]*[\dA-Z])[\w-]{8,}(?=\.(m?js|css)\b)/g, "");
}

/** `mustDiffer` is for a fix that has no evidence but its pictures. */
export function judgePages(
  pages: Page[],
  before: Seen[],
  { server, output, pages: after }: Look,
  mustDiffer = false,
): Checked {
  const faults = pages.flatMap((page, index): Fault[] => {
    const name = nameOf(page);
    const { failure, notFound, errors = [] } = after[index] ?? {};
    if (failure)
      return [{ text: `${name} does not load. ${failure}\nThe server printed:\n${output}`, identity: [name, "load"] }];
    // A new page may share a script with an old one.
    const earlier = before[index]?.picture ? [before[index]] : before.filter(({ picture }) => picture);
    const known = new Set(earlier.flatMap((seen) => seen.errors.map(essenceOf)));
    const fresh = new Map(errors.map((error) => [essenceOf(error), error]));
    return [
      ...(notFound ? [{ text: `${name} shows no "${notFound}" to act on.`, identity: [name, notFound] }] : []),
      ...[...fresh]
        .filter(([essence]) => !known.has(essence))
        .map(([essence, error]) => ({ text: `${name} has a new console error: ${error}`, identity: [name, essence] })),
    ];
  });
  if (mustDiffer && after.every(({ picture }, index) => picture && before[index]?.picture?.equals(picture)))
    faults.push({ text: "Every page looks as it did before, so nothing shows the fix.", identity: ["same"] });
  const hosts = after.flatMap(({ unreached }) => unreached.flatMap((url) => URL.parse(url)?.host || []));
  const summary = sentences(
    `${count(pages.length, "page")} opened, served by ${server.name}, with`,
    faults.length > 0 ? `${count(faults.length, "fault")}.` : "no new console error.",
    hosts.length > 0 && `With no network, nothing came from ${some([...new Set(hosts)])}.`,
  );
  return ran("pages", summary, faults);
}
