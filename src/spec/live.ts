import { stripVTControlCharacters } from "node:util";
import { codeSpanEnds } from "../text/code-spans.ts";
import { withoutInvisible } from "../text/invisible.ts";
import { some } from "../text/wording.ts";
import { narrow, plain, tokensOf } from "./markdown.ts";
import { endingOf } from "./sentences.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n(?=[\w-]+:)(?:.*\n){1,400}?---[ \t]*(?=\n|$)/;
const STALE = /[[【]\s*STALE[\s\p{Pd}:]*gen[\s\p{Pd}]*\w+/iu;
const RETIRED = "removed|superseded|withdrawn|obsolete|已删除|已废弃|已移除|廃止";
const RETIRED_SECTION = new RegExp(
  `^(?:(?:${RETIRED}) requirements?:?(?: ?\\(.*)?|superseded:?)$|[[(](?:${RETIRED})(?:[\\])]| by | in )`,
  "i",
);
const RETIRED_ITEM = new RegExp(
  `^[A-Z]{1,4}[\\w.-]{0,20}\\d[a-z]?[\\s:*_\\p{Pd}]*(?:[[(](?:${RETIRED}|deprecated)(?:[\\]):,]| (?:by|in|[—–-]) )|(?:${RETIRED}|deprecated)(?:[*_.]*$|[*_]* ?[—–:(]| - )|superseded by )`,
  "iu",
);
/** A link definition used as a comment, and the time stamp of a design-interrogator index. */
const NOT_CONTENT = /^ {0,3}\[[^\]]{0,40}\]: *(?:#|<>)(?: |$)|^[\s>*_-]*最后更新/;

/** The text that is in force, on the lines where it stood, and a note for what was superseded. */
export function liveText(source: string, file: string): { text: string; notes: string[] } {
  const text = source
    .normalize("NFC")
    .replace(/\r\n?/g, "\n")
    .replace(/[\u2028\u2029]/g, " ")
    .replace(FRONT_MATTER, lineEnds);
  const lines = text.split("\n");
  const tokens = tokensOf(text);
  const notes: string[] = [];
  const retired: string[] = [];
  let retiredLevel = 0;
  let retiredFrom = 0;
  let itemEnd = 0;

  for (const [index, token] of tokens.entries()) {
    if (!token.map) continue;
    const [start, end] = token.map;
    if (token.type === "list_item_open") itemEnd = end;
    if (!["inline", "html_block", "tr_open"].includes(token.type)) continue;
    const shown = withoutHidden(lines.slice(start, end).join("\n"), token.type === "html_block").split("\n");
    for (const [offset, line] of shown.entries()) lines[start + offset] = NOT_CONTENT.test(line) ? "" : line;
    if (token.type !== "inline") continue;

    const stale = shown.findIndex((line) => /^\s*[>＞]/.test(line) && STALE.test(narrow(line)));
    if (stale >= 0) {
      lines.fill("", start + stale);
      notes.push(`${file} is marked STALE from line ${start + stale + 1} on. That text is left out.`);
      break;
    }
    const opener = tokens[index - 1];
    const title = plain(narrow(token.content));
    if (opener?.type === "heading_open") {
      const level = Number(opener.tag.slice(1));
      if (retiredLevel && level > retiredLevel) {
        if (level === retiredLevel + 1) retired.push(`"${title}"`);
        continue;
      }
      if (retiredLevel) lines.fill("", retiredFrom, start);
      retiredLevel = RETIRED_SECTION.test(title) ? level : 0;
      retiredFrom = start;
      if (retiredLevel) retired.push(`"${title}" (line ${start + 1})`);
    } else {
      const inItem = tokens[index - 2]?.type === "list_item_open";
      const written = token.content.split("\n");
      for (const [offset, line] of written.entries()) {
        if (!RETIRED_ITEM.test(plain(narrow(line)))) continue;
        // A sentence about a retired id may wrap just before it.
        const ending = offset > 0 && endingOf(`${written[offset - 1]}`);
        if (ending === "runs-on" || (ending === "open" && inItem && endingOf(token.content) === "finished")) continue;
        const wholeItem = offset === 0 && inItem;
        lines.fill("", start + offset, wholeItem ? itemEnd : start + offset + 1);
        retired.push(`line ${start + offset + 1}`);
      }
    }
  }
  if (retiredLevel) lines.fill("", retiredFrom);
  if (retired.length > 0) notes.push(`Left out of ${file} as removed or superseded: ${some(retired, 10)}.`);
  return { text: lines.map((line) => withoutInvisible(stripVTControlCharacters(line)).trimEnd()).join("\n"), notes };
}

function lineEnds(text: string): string {
  return text.replace(/[^\n]+/g, "");
}

/** One block less its comments and struck-out text. In an HTML block, a comment that is never closed hides the rest. */
function withoutHidden(text: string, isHtml: boolean): string {
  if (!text.includes("<!--") && !text.includes("~~") && !/<(?:del|s)>/.test(text)) return text;
  const closers: Record<string, string> = { "<!--": "-->", "~~": "~~", "<del>": "</del>", "<s>": "</s>" };
  const openers = /\\.|`+|<!--|~~(?=\S)|<del>|<s>/g;
  const codeEnd = codeSpanEnds(text);
  let result = "";
  let done = 0;
  for (let match = openers.exec(text); match; match = openers.exec(text)) {
    const { 0: opener, index } = match;
    if (opener.startsWith("`") && !isHtml) openers.lastIndex = codeEnd(index, opener.length) ?? openers.lastIndex;
    const closer = closers[opener];
    if (!closer) continue;
    const at = text.indexOf(closer, index + 2);
    if (at < 0 && !(isHtml && opener === "<!--")) {
      delete closers[opener];
      continue;
    }
    openers.lastIndex = at < 0 ? text.length : at + closer.length;
    result += text.slice(done, index) + lineEnds(text.slice(index, openers.lastIndex));
    done = openers.lastIndex;
  }
  return result + text.slice(done);
}
