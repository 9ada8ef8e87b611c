import { findMarkup } from "../markdown/markup.ts";

/** What a text points to. `source` names it, the same however it was spelt. */
export type Link = { source: string } & (
  | { kind: "issue"; number: number }
  | { kind: "code"; place: string; lines?: [first: number, last: number] }
  | { kind: "attachment"; url: URL }
  | { kind: "elsewhere" }
);

const ADDRESS = /https?:\/\/(?:[^\s<>()[\]"'`\u3000-\u303f\uff00-\uff65]|\([^\s<>()]*\))+/;
const NUMBER = /(?<![\w&/.-])(?:([\w.-]+\/[\w.-]+)?#|gh-)([1-9]\d{0,8})(?![\w-])/;
const LINK = new RegExp(`${ADDRESS.source}|${NUMBER.source}`, "gi");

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
  if (url.host.replace(/^www\./, "") !== home.host) return { kind: "elsewhere", source };
  const isOwn = url.pathname.toLowerCase().startsWith(`${home.pathname.toLowerCase()}/`);
  const path = isOwn ? url.pathname.slice(home.pathname.length) : "";
  if (/^\/user-attachments\/(files|assets)\//.test(url.pathname) || /^\/(files|assets)\/\d+\//.test(path))
    return { kind: "attachment", source: home.origin + url.pathname, url: new URL(url.pathname, home) };
  const [, number] = /^\/(?:issues|pull)\/([1-9]\d{0,8})(?:\/|$)/.exec(path) ?? [];
  if (number) return issueLink(number);
  const [, place] = /^\/(?:blob|blame|raw)\/(.+\/.+)$/.exec(path) ?? [];
  if (!place) return { kind: "elsewhere", source };
  const [, from, to = from] = /^#L([1-9]\d*)(?:C\d+)?(?:-L?([1-9]\d*))?/.exec(url.hash) ?? [];
  const [first, last] = [Number(from), Number(to)];
  return { kind: "code", source, place, lines: from ? [Math.min(first, last), Math.max(first, last)] : undefined };
}
