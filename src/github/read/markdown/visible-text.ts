import { decodeString } from "micromark-util-decode-string";
import { withoutInvisible } from "../../../text/invisible.ts";
import { findMarkup, type Markup } from "./markup.ts";

const ADDRESS = /\s(?:href|src)\s*=\s*("[^"\s]*"|'[^'\s]*'|[^"'\s>]+)/i;
const ENTITY = /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z\d]{1,31});/gi;
const FOOTNOTE = /^ {0,3}\[(\^[^\s[\]]+)\]:.*(?:\n(?!\[\^).+)*/gm;

/** Markdown less what a reader of the rendered page cannot see, and so cannot have agreed to. */
export function visibleText(markdown: string): string {
  // Invisible characters go last. Taken out first, one could turn visible text into a fence that shields a comment.
  const text = markdown.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const markup = findMarkup(text);
  const used = usedLabels(text, markup);
  let result = "";
  let done = 0;
  for (const { kind, start, end } of [...markup, ...unusedFootnotes(text, markup, used)].sort(byStart)) {
    if (kind === "reference" || start < done) continue;
    result += withoutInvisibleEntities(text.slice(done, start)) + shown(kind, text.slice(start, end), used);
    done = end;
  }
  return withoutInvisible(result + withoutInvisibleEntities(text.slice(done)));
}

function byStart(a: Markup, b: Markup): number {
  return a.start - b.start || b.end - a.end;
}

function shown(kind: Markup["kind"], source: string, used: Set<string>): string {
  if (kind === "code") return source;
  if (kind === "tag") return bareTag(source);
  if (kind !== "definition") return "";
  const [withoutTitle = "", label = ""] = /^\[((?:\\.|[^\]\\])*)\]:\s*\S+/s.exec(source) ?? [];
  // Only the first definition of a label counts.
  return used.delete(normalized(label)) ? withoutTitle : "";
}

/** The name stays, since it is often a placeholder or a type, as in `List<Item>`. So does an address. */
function bareTag(source: string): string {
  const name = /^<\/?[a-z\d-]*/i.exec(source)?.[0];
  const address = /^<(?:a|img|video)$/i.test(`${name}`) ? ADDRESS.exec(source)?.[0] : undefined;
  return `${name}${address ?? ""}>`;
}

function normalized(label: string): string {
  return label.trim().replace(/\s+/g, " ").toLowerCase();
}

function usedLabels(text: string, markup: Markup[]): Set<string> {
  const uses = markup.filter(
    ({ kind, start, end }) => kind === "reference" && !(text[start] === "^" && text[end + 1] === ":"),
  );
  return new Set(uses.map(({ start, end }) => normalized(text.slice(start, end))));
}

/** To the parser a footnote is a paragraph, but GitHub shows it only when something refers to it. */
function unusedFootnotes(text: string, markup: Markup[], used: Set<string>): Markup[] {
  const inProse = new Set(markup.filter(({ kind }) => kind === "reference").map(({ start }) => start));
  return [...text.matchAll(FOOTNOTE)]
    .filter(
      ({ 0: note, 1: label = "", index }) => inProse.has(index + note.indexOf("^")) && !used.has(normalized(label)),
    )
    .map(({ 0: note, index }) => ({ kind: "hidden", start: index, end: index + note.length }));
}

/** An entity for an invisible character becomes that character, to be judged with its neighbours like a typed one. */
function withoutInvisibleEntities(prose: string): string {
  return prose.replace(ENTITY, (entity) => {
    const character = decodeString(entity);
    return withoutInvisible(character) === "" ? character : entity;
  });
}
