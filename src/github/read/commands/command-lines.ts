import { findMarkup } from "../markdown/markup.ts";

export interface CommandLine {
  /** All that stands before its line. */
  above: string;
  /** What follows `/dg` on its line. */
  rest: string;
  /** The lines up to the next command or a signature, each with the line break before it. */
  below: string;
}

const COMMAND = /^[^\S\n]*[/／][dｄ][gｇ](?![\p{L}\p{N}_/-]|\.\w)(.*)/gimu;

const SIGNATURE = new RegExp(
  [
    /--[ \u00a0]?$/,
    /Sent from (?:my|Outlook|Mail|Yahoo|Gmail|Proton)\b.{0,40}$/,
    /Get Outlook for /,
    /On .{1,200}(?:\n.{0,200})?wrote:[ \t]*$/,
    // The same line in any language names GitHub's address, or what GitHub masks it with.
    /(?!>).{0,200}(?:notifications@github\.com|\*{3}@\*{3}\.\*{3}).{0,40}[:：][ \t]*$/,
    /-{3,} ?Original Message ?-{3,}/,
    /(?:_{10,}\n+)?From: .*\n(?:Sent|Date): /,
  ]
    .map(({ source }) => `^${source}`)
    .join("|"),
  "gm",
);

const QUOTING_TAG = /^<(\/?)(?:blockquote|pre|code)[\s>]/i;

/**
 * The lines that start with `/dg` in the writer's own words. A line of a quote starts with `>`, so it is none of them;
 * the line right below it, which Markdown draws inside the quote, was typed by the writer and is.
 */
export function commandLines(body: string): CommandLine[] {
  const text = body.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const candidates = [...text.matchAll(COMMAND)];
  if (candidates.length === 0) return [];
  const foreign = foreignCharacters(text);
  const own = candidates.filter((match) => !foreign[match.index + match[0].search(/[/／]/)]);
  const signatures = [...text.matchAll(SIGNATURE)].filter(({ index }) => !foreign[index]);
  const end = signatures.find(({ index }) => index > (own[0]?.index ?? 0))?.index ?? text.length;
  return own
    .filter(({ index }) => index < end)
    .map((match, position, all) => ({
      above: text.slice(0, match.index),
      rest: match[1] ?? "",
      below: text.slice(match.index + match[0].length, all[position + 1]?.index ?? end),
    }));
}

/** Marks the characters that are code, hidden, or quoted with HTML. */
function foreignCharacters(text: string): Uint8Array {
  const foreign = new Uint8Array(text.length);
  const opened: number[] = [];
  for (const { kind, start, end } of findMarkup(text)) {
    if (kind === "reference") continue;
    foreign.fill(1, start, end);
    const tag = kind === "tag" ? QUOTING_TAG.exec(text.slice(start, end)) : null;
    if (!tag) continue;
    if (!tag[1]) opened.push(start);
    else if (opened.length === 1) foreign.fill(1, opened.pop(), end);
    else opened.pop();
  }
  return foreign.fill(1, opened[0] ?? text.length);
}
