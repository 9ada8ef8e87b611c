import { codeSpanEnds } from "../../../text/code-spans.ts";
import { type Block, findBlocks } from "./blocks.ts";

/**
 * A stretch of Markdown that is not ordinary text. `hidden` is never shown: a comment, a link's title, an image's alt
 * text. A `reference` is the bracketed text that may name a `definition`.
 */
export interface Markup {
  kind: "code" | "hidden" | "tag" | "definition" | "reference";
  start: number;
  end: number;
}

/** The markup of a text with LF line ends. */
export function findMarkup(markdown: string): Markup[] {
  return findBlocks(markdown).flatMap((block) => inBlock(block, markdown));
}

function inBlock({ type, start, end }: Block, markdown: string): Markup[] {
  if (type === "code" || type === "definition") return [{ kind: type, start, end }];
  // What could not be checked is not trusted.
  if (type === "unread") return [{ kind: "hidden", start, end }];
  if (type === "html") return scanHtml(markdown.slice(start, end), start);
  const text = markdown.slice(start, end);
  if (!isTable(text)) return scan(text, start);
  // A table is split into cells first, so no code span reaches from one cell into the next.
  return [...text.matchAll(/(?:\\\||[^|\n])+/g)].flatMap((cell) => scan(cell[0], start + cell.index));
}

function isTable(text: string): boolean {
  return text.split("\n").some((line) => /^[ \t>|:-]+$/.test(line) && line.includes("|") && line.includes("-"));
}

const TAG = /<\/?[a-z][a-z\d-]*(?:\s+[a-z_:][\w.:-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?)*\s*\/?>/iy;
const AUTOLINK = /<(?:[a-z][a-z\d+.-]{1,31}:[^\s<>]*|[^\s<>@]+@[a-z\d.-]+)>/iy;
const DESTINATION = /\(\s*(?:<[^<>\n]*>|(?:\\\S|[^\s()\\]|\([^\s()]*\))+)/y;
const TITLE = /\s+(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\((?:\\.|[^()\\])*\))(?=\s*\))/sy;
const LINK_END = /\s*\)/y;
const CLOSERS: Record<string, string> = { "<!--": "-->", "<?": "?>", "<![CDATA[": "]]>", "<!": ">" };

function endOf(pattern: RegExp, text: string, at: number): number | null {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : null;
}

/** Reads inline markup in one pass from left to right, as CommonMark does. The parser's way is quadratic. */
function scan(text: string, offset: number): Markup[] {
  const found: Markup[] = [];
  const tokens = /\\[!-/:-@[-`{-~]|`+|<!--|<\?|<!\[CDATA\[|<!(?=[A-Za-z])|<|!?\[|\]/g;
  const codeEnd = codeSpanEnds(text);
  const unclosed = new Set<string>();
  const brackets: { image: boolean; start: number }[] = [];
  let innermost = -1;

  function take(kind: Markup["kind"], start: number, end: number | null): void {
    if (end === null) return;
    found.push({ kind, start: offset + start, end: offset + end });
    skipTo(end);
  }

  function skipTo(end: number | null): void {
    tokens.lastIndex = Math.max(tokens.lastIndex, end ?? 0);
  }

  function openAngle(at: number): void {
    take("tag", at, endOf(TAG, text, at));
    // A backtick in an address opens no code span.
    skipTo(endOf(AUTOLINK, text, at));
  }

  function closeBracket(at: number): void {
    const opener = brackets.pop();
    if (!opener) return;
    const destination = endOf(DESTINATION, text, at + 1);
    if (destination !== null) {
      take("hidden", destination, endOf(TITLE, text, destination));
      skipTo(endOf(LINK_END, text, destination));
    } else if (opener.start === innermost) take("reference", opener.start, at);
    if (opener.image && /[([]/.test(text.charAt(at + 1))) take("hidden", opener.start, at);
  }

  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const { 0: token, index } = match;
    const closer = CLOSERS[token];
    if (closer) {
      const at = unclosed.has(closer) ? -1 : text.indexOf(closer, index + 2);
      if (at < 0) unclosed.add(closer);
      else take("hidden", index, at + closer.length);
    } else if (token.startsWith("`")) take("code", index, codeEnd(index, token.length));
    else if (token === "<") openAngle(index);
    else if (token === "]") closeBracket(index);
    else if (token === "[" || token === "![") {
      innermost = tokens.lastIndex;
      brackets.push({ image: token === "![", start: innermost });
    }
  }
  return found;
}

const HTML_BLOCK_MARKUP = /<!(?=--).*?(?:-->|$)|<[!?][^>]*>?|<\/?[a-z](?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*>?/gis;

/** An HTML block goes to the browser as it is, which is more lenient, and hides the rest of what is never closed. */
function scanHtml(text: string, offset: number): Markup[] {
  return [...text.matchAll(HTML_BLOCK_MARKUP)].map(({ 0: markup, index }) => ({
    kind: /^<[!?]/.test(markup) ? "hidden" : "tag",
    start: offset + index,
    end: offset + index + markup.length,
  }));
}
