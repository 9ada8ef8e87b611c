import { findMarkup } from "../markdown/markup.ts";

/** What a text points to. `source` names it, the same however it was spelt. */
export type Link = { source: string } & (
  | { kind: "issue"; number: number }
  | { kind: "code"; place: string; lines?: [first: number, last: number] }
  | { kind: "attachment"; url: URL }
  /** Or a video, which has the same kind of address. */
  | { kind: "image"; url: URL }
  | { kind: "elsewhere" }
);

const ADDRESS = /https?:\/\/(?:[^\s<>()[\]"'`\u3000-\u303f\uff00-\uff65]|\([^\s<>()]*\))+/;
const NUMBER = /(?<![\w&/.-])(?:([\w.-]+\/[\w.-]+)?#|gh-)([1-9]\d{0,8})(?![\w-])/;
const LINK = new RegExp(`${ADDRESS.source}|${NUMBER.source}`, "gi");
export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;
export const SIGNED_IMAGES = "https://private-user-images.githubusercontent.com";
const OLDER_IMAGES = "https://user-images.githubusercontent.com";

/** Markdown with LF line ends, less its code, in which GitHub links nothing. */
function proseOf(markdown: string): string {
  let [prose, done] = ["", 0];
  for (const { kind, start, end } of findMarkup(markdown)) {
    if (kind !== "code" || start < done) continue;
    prose += `${markdown.slice(done, start)} … `;
    done = end;
  }
  return prose + markdown.slice(done);
}

/** The links of a text, in order, each with the prose that leads up to it. `home` is the repository's web address. */
export function linksIn(markdown: string, home: string): (Link & { lead: string })[] {
  const prose = proseOf(markdown);
  const base = new URL(home);
  return [...prose.matchAll(LINK)].flatMap(({ 0: whole, 1: repository, 2: number, index }) => {
    const lead = prose.slice(Math.max(0, index - 80), index);
    if (!number) {
      const url = URL.parse(whole.replace(/[.,;:!?*_~]+$/, ""));
      return url ? { ...linkTo(url, base), lead } : [];
    }
    const isOwn = !repository || `/${repository}`.toLowerCase() === base.pathname.toLowerCase();
    return { ...(isOwn ? issueLink(number) : { kind: "elsewhere" as const, source: whole }), lead };
  });
}

function issueLink(number: string): Link {
  return { kind: "issue", source: `#${number}`, number: Number(number) };
}

function linkTo(url: URL, home: URL): Link {
  const source = url.href;
  const upload = (kind: "attachment" | "image", path: string, { origin } = home): Link => ({
    kind,
    source: origin + path,
    url: new URL(origin + path),
  });
  if (url.origin === OLDER_IMAGES && home.host === "github.com") return upload("image", url.pathname, url);
  // An address that was copied from the rendered page has long expired.
  const [id] = (url.origin === SIGNED_IMAGES && UUID.exec(url.pathname)) || [];
  if (id) return upload("image", `/user-attachments/assets/${id}`);
  if (url.host.replace(/^www\./, "") !== home.host) return { kind: "elsewhere", source };
  const isOwn = url.pathname.toLowerCase().startsWith(`${home.pathname.toLowerCase()}/`);
  const path = isOwn ? url.pathname.slice(home.pathname.length) : "";
  const [, folder] =
    /^\/user-attachments\/(files|assets)\//.exec(url.pathname) ?? /^\/(files|assets)\/\d+\//.exec(path) ?? [];
  if (folder) return upload(folder === "assets" ? "image" : "attachment", url.pathname.replace(/\/$/, ""));
  const [, number] = /^\/(?:issues|pull)\/([1-9]\d{0,8})(?:\/|$)/.exec(path) ?? [];
  if (number) return issueLink(number);
  const [, place] = /^\/(?:blob|blame|raw)\/(.+\/.+)$/.exec(path) ?? [];
  if (!place) return { kind: "elsewhere", source };
  const [, from, to = from] = /^#L([1-9]\d*)(?:C\d+)?(?:-L?([1-9]\d*))?/.exec(url.hash) ?? [];
  const [first, last] = [Number(from), Number(to)];
  return { kind: "code", source, place, lines: from ? [Math.min(first, last), Math.max(first, last)] : undefined };
}
