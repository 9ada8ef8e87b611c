import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { withoutAnsi } from "./ansi.ts";
import { splitAtCode } from "./code-spans.ts";
import { withoutInvisible } from "./invisible.ts";

// Text from a model, a test or an issue stays text. A `max` counts its characters before they are escaped.

/** GitHub finds mentions and references after parsing, where a backslash is gone. A zero-width space is not. */
const BREAK = "\u200b";

/** Each match ends where a break stops GitHub, or Dev-Genius, from acting on the text. */
const ACTIVE = [
  /@(?=[\w.-])/,
  /#(?=\d)/,
  /gh-(?=\d)/,
  /\/(?=(?:issues|pull|discussions)\/\d)/,
  /:(?=\/\/)/,
  /www(?=\.)/,
  /<(?=!--)/,
  /(?<![a-z\d])[/／](?=[dｄ][gｇ](?![a-z]))/,
  // Some emoji codes are images.
  /(?<![\w:]):(?=[a-z]\w*:)/,
];
const ACTIVE_TEXT = new RegExp(ACTIVE.map(({ source }) => source).join("|"), "gi");

const INLINE_MARKUP =
  /[`|~[\]]|\\(?![a-z\d])|<(?![ =\d])|&(?=#|\w+;)|(?<! )\*|\*(?! )|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/giu;
const BLOCK_MARKER = /^(?:\d+(?=[.)](?: |$))|(?=[>+=:-]|#+(?: |$)))/;

/** One line for a table cell, a list item, a heading or the summary of `details`. Its code spans stay code. */
export function inline(text: string, max?: number): string {
  return markdownLine(cut(oneLine(text), max), cellSpan);
}

/** Like `inline`, but it keeps line breaks, so it is not for a table cell. */
export function paragraph(text: string, max?: number): string {
  return cut(clean(text).trim(), max)
    .split("\n")
    .map((line) => markdownLine(line.replace(/\t/g, " ").trim(), span))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
}

/** Inline code, also for a table cell. */
export function code(text: string): string {
  return cellSpan(oneLine(text));
}

export function fence(text: string, language = "", max?: number): string {
  const body = literal(cut(clean(text).trimEnd(), max));
  const longest = (body.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const marks = "`".repeat(longest + 1);
  return `${marks}${language.replace(/[^\w+-]/g, "")}\n${body}\n${marks}`;
}

/** The cells are Markdown that is already safe. */
export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Both are Markdown that is already safe. GitHub reads none inside `<summary>`, so the summary is turned into HTML. */
export function details(summary: string, markdownBody: string): string {
  return `<details>\n<summary>${asHtml(fromMarkdown(summary))}</summary>\n\n${markdownBody}\n\n</details>`;
}

/** One line for a commit subject, a pull request's title or a status description, at most `max` long. */
export function plain(text: string, max: number): string {
  // Status descriptions refuse 4-byte characters. Joiners go with the emoji they joined.
  const line = oneLine(oneLine(text).replace(/[\u{10000}-\u{10ffff}]/gu, ""))
    .replace(/ ?#(?=\d)/g, " no. ")
    .replace(/(gh)-(?=\d)/gi, "$1 ")
    .replace(/(\/(?:issues|pull|discussions))\/(?=\d)/gi, "$1 ")
    .replace(/\[ ?((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip) ?\]/gi, "($1)")
    .replace(/(skip-checks) ?:+/gi, "$1 ")
    .replaceAll("<!--", "<! --")
    .replace(/^[/／ ]+(?=[dｄ][gｇ](?![a-z]))/i, "");
  return unmentioning(line.trim(), max, cut);
}

const MENTION = /(?<![a-z\d])@\w(?:[\w./@-]*\w)?/gi;

/**
 * Puts each `@name` of a line between single backticks, where GitHub sees no mention, in a commit message too. A cut can
 * open a span, so the line is shortened first, by as much as the backticks need.
 */
export function unmentioning(
  line: string,
  max = Number.POSITIVE_INFINITY,
  shorten: (text: string, max: number) => string = cut,
): string {
  for (let room = Math.min(max, line.length); ; room--) {
    const short = shorten(line, room);
    if (short.search(MENTION) < 0) return short;
    const quoted = splitAtCode(short)
      .map((part) => part.replaceAll("`", "'"))
      .map((part, index) => (index % 2 === 1 ? `\`${part}\`` : part.replace(MENTION, "`$&`")))
      .join("")
      .replaceAll("``", "` `");
    if (quoted.length <= max) return quoted;
  }
}

/** One line for a file that people read both raw and rendered. A word that would be markup, or act, becomes code. */
export function spanned(text: string, max: number, markup: "markdown" | "rst"): string {
  const asCode = (content: string): string => (markup === "rst" ? `\`\`${content.trim()}\`\`` : span(content));
  const word = (whole: string, opensLine: boolean): string => {
    const [, before = "", name = "", after = ""] =
      /^(\()(.+)(\)[.,;:!?]*)$/.exec(whole) ?? /^()(.+?)([.,;:!?]*)$/.exec(whole) ?? [];
    const isMarkup = prose(name) !== name || (opensLine && BLOCK_MARKER.test(whole));
    return isMarkup ? before + asCode(name) + after : whole;
  };
  const parts = splitAtCode(cut(oneLine(text), max)).map((part, index) =>
    index % 2 === 1
      ? asCode(part)
      : part
          .replaceAll("`", "'")
          .replace(/(?:<[a-z/!][^<>]*>|\S)+/gi, (whole, at) => word(whole, index === 0 && at === 0)),
  );
  // Spans that touch would read as one longer mark.
  return parts
    .filter(Boolean)
    .reduce((line, part) => line + (line.endsWith("`") && part.startsWith("`") ? " " : "") + part, "");
}

/** The text between the double quotes of a Mermaid label. */
export function mermaidLabel(text: string): string {
  return oneLine(text).replace(/["#%&*:;<>@[\\\]`{|}~$]/g, (character) => `#${character.charCodeAt(0)};`) || " ";
}

/** One line for an Action's log or a terminal. The runner obeys `::name::` at the start, and `##[name]` anywhere. */
export function logLine(text: string): string {
  return clean(text)
    .replace(/\n/g, " ")
    .replace(/(?<![\w:]):{2,}/g, (colons) => [...colons].join(" "))
    .replaceAll("##[", "## [");
}

/** Joins whole sections, so that none is left open. Those that do not fit are dropped from the end, for `note`. */
export function fit(sections: string[], maxChars: number, note: string): string {
  const present = sections.filter((section) => section !== "");
  const whole = present.join("\n\n");
  if (whole.length <= maxChars) return whole;
  let length = note.length;
  const firstDropped = present.findIndex((section) => {
    length += section.length + 2;
    return length > maxChars;
  });
  return [...present.slice(0, firstDropped), note].join("\n\n");
}

export function clean(text: string): string {
  return withoutInvisible(withoutAnsi(text));
}

function oneLine(text: string): string {
  return clean(text)
    .replace(/[ \t\n]+/g, " ")
    .trim();
}

const GRAPHEMES = new Intl.Segmenter("en");

export function cut(text: string, max = Number.POSITIVE_INFINITY): string {
  if (text.length <= max) return text;
  const end = GRAPHEMES.segment(text.slice(0, max + 1)).containing(max - 1)?.index ?? 0;
  return `${text.slice(0, end).trimEnd()}…`;
}

function markdownLine(line: string, asCode: (content: string) => string): string {
  return splitAtCode(line)
    .map((part, index) => (index % 2 === 1 ? asCode(part) : prose(part)))
    .join("")
    .replace(BLOCK_MARKER, "$&\\")
    .replace(/ (?=#+$)/, " \\");
}

function prose(text: string): string {
  return text.replace(ACTIVE_TEXT, `$&${BREAK}`).replace(INLINE_MARKUP, "\\$&");
}

/** Dev-Genius finds its markers in the raw text, and GitHub's parser gives up on very long runs of backticks. */
function literal(text: string): string {
  return text.replace(/<(?=!--)|`{16}(?=`)/g, `$&${BREAK}`);
}

function span(text: string): string {
  if (text.trim() === "") return text;
  const content = literal(text);
  const used = new Set(content.match(/`+/g));
  let marks = "`";
  while (used.has(marks)) marks += "`";
  const pad = /^`|`$/.test(content) || (content.startsWith(" ") && content.endsWith(" ")) ? " " : "";
  return `${marks}${pad}${content}${pad}${marks}`;
}

/** Inside code, a bare pipe ends a table cell and an escaped one shows its backslash elsewhere. So it goes outside. */
function cellSpan(text: string): string {
  return text.split("|").map(span).join("\\|");
}

const SUMMARY_TAGS: Partial<Record<Nodes["type"], string>> = { inlineCode: "code", strong: "b", emphasis: "i" };

function asHtml(node: Nodes): string {
  if (node.type === "html") return node.value;
  const value = "value" in node ? node.value.replaceAll("&", "&amp;").replaceAll("<", "&lt;") : "";
  const content = "children" in node ? node.children.map(asHtml).join("") : value;
  const tag = SUMMARY_TAGS[node.type];
  return tag ? `<${tag}>${content}</${tag}>` : content;
}

/** A long list in parts, each of which can be a section for `fit`. */
export function chunks<T>(items: T[], size = 40): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Makes a name or a sentence safe for where it goes. */
export interface Voice {
  name(text: string): string;
  prose(text: string): string;
}

export const PLAIN: Voice = { name: (text) => text, prose: (text) => text };
export const markdown = (most = 700): Voice => ({ name: code, prose: (text) => inline(text, most) });
