import { type Kind, nameFor, namesAKind, SECTIONS } from "./kinds.ts";

const PENDING =
  /unreleased|upcoming|in development|not (yet )?released|\btbd\b|\d[.-]dev\b|^\W*(next|main|master|head|dev(elopment)?)\b/i;
const VERSION = /\d+\.\d+/;
/** Releases also go by a date or one number. */
const NUMBERED = /\d\.\d|\b[vr]?\d+\b/i;
const TITLE = /change ?log|changes|history|news|releases|release notes/i;
/** A release's name where it is not marked as a heading. */
const LABEL = /^\W*(\S+ ){0,3}\(?[vr]?\d+\b.{0,60}$/i;
const ANCHOR = /^(\.\. _|<a )/;
const BOM = /^(\ufeff|\xef\xbb\xbf)/;
const UNDERLINE = /^([=~^+*#-])\1{2,}\s*$/;
const BULLET = /^ {0,4}[*+-] +(?=\S)/;

interface Heading {
  line: number;
  text: string;
  /** Its `#` marks, or the character that underlines it. */
  mark: string;
  underlined: boolean;
  overlined?: boolean;
}

function headingsOf(lines: string[]): Heading[] {
  return lines.flatMap((text, line) => {
    const [, mark, title = ""] = /^(#+) +(.+)/.exec(text) ?? [];
    if (mark) return { line, text: title, mark, underlined: false };
    const under = /^\S/.test(text) && !BULLET.test(text) && UNDERLINE.exec(lines[line + 1] ?? "")?.[1];
    const overlined = lines[line - 1] === lines[line + 1] && !lines[line - 2]?.trim();
    return under ? { line, text, mark: under, underlined: true, overlined } : [];
  });
}

function headingLike({ mark, underlined, overlined }: Omit<Heading, "line" | "text">, text: string): string[] {
  const rule = mark.repeat(text.length);
  return underlined ? [...(overlined ? [rule] : []), text, rule] : [`${mark} ${text}`];
}

/** The heading of the newest changes, however releases are named. */
function newestOf(headings: Heading[], lines: string[]): Heading | undefined {
  const [first, ...rest] = headings;
  const isAlone = !rest.some(({ mark, overlined }) => mark === first?.mark && overlined === first.overlined);
  const isTitle =
    first &&
    !PENDING.test(first.text) &&
    (NUMBERED.test(first.text)
      ? isAlone && TITLE.test(first.text) && rest.some(({ text }) => NUMBERED.test(text))
      : TITLE.test(first.text) || (isAlone && first.mark.length === 1));
  const below = isTitle ? rest : headings;
  const named = below.find(({ text }) => PENDING.test(text) || NUMBERED.test(text));
  if (named && (PENDING.test(named.text) || VERSION.test(named.text))) return named;
  const line = named?.line ?? lines.findIndex((text, at) => at > (below[0]?.line ?? lines.length) && BULLET.test(text));
  return below.findLast((heading) => heading.line <= line && heading.mark === below[0]?.mark);
}

/** Where a heading begins, with its overline and anchors. */
function topOf({ line, overlined }: Heading, lines: string[]): number {
  const top = overlined ? line - 1 : line;
  const above = lines.slice(0, top).findLastIndex((text) => text.trim() !== "" && !ANCHOR.test(text));
  const anchor = lines.slice(0, top).findIndex((text, at) => at > above && ANCHOR.test(text));
  return anchor < 0 ? top : anchor;
}

/** The changelog with one more item among its unreleased changes, under the headings and with the bullet that it uses. */
export function withItem(changelog: string, kind: Kind, sentence: string): string {
  const [bom] = BOM.exec(changelog) ?? [];
  if (bom) return bom + withItem(changelog.slice(bom.length), kind, sentence);
  const lines = changelog.split(/\r?\n/);
  const headings = headingsOf(lines);
  const release = newestOf(headings, lines);
  const items = lines
    .slice(release?.line)
    .filter((line) => BULLET.test(line))
    .slice(0, 20);
  const stops = items.filter((line) => line.trimEnd().endsWith(".")).length >= items.length / 2;
  const item = `${BULLET.exec(items[0] ?? "")?.[0] ?? "- "}${stops ? sentence : sentence.replace(/\.$/, "")}`;
  const insert = (at: number, added: string[], apart = true): string => {
    const gap = (line: string | undefined): string[] => (apart && line?.trim() ? [""] : []);
    // Each line that is there keeps its own ending.
    const ends = changelog.match(/\r?\n/g) ?? [];
    const newline = ends[at - 1] ?? ends[0] ?? "\n";
    const old = lines.map((line, index) => line + (ends[index] ?? (index < at ? newline : "")));
    const fresh = [...gap(lines[at - 1]), ...added, ...gap(lines[at])].map((line) => line + newline);
    return old.toSpliced(at, 0, ...fresh).join("");
  };

  if (!release) {
    const heading = ["## Unreleased", "", item];
    const at = lines.findIndex(
      (text, line) => BULLET.test(text) || (LABEL.test(text) && headings.every((each) => each.line !== line)),
    );
    if (at < 0) return insert(headings.length > 0 ? lines.length - (lines.at(-1) ? 0 : 1) : 0, heading);
    // A heading would claim the old items of a bare list.
    return BULLET.test(`${lines[at]}`) ? insert(at, [item], false) : insert(at, heading);
  }

  const start = release.line;
  const later = headings.filter(({ line }) => line > start);
  const isSection = ({ mark, text }: Heading): boolean => mark !== release.mark && !NUMBERED.test(text);
  const next = later.find((heading) => !isSection(heading));
  const end = next ? topOf(next, lines) : lines.length;
  const sections = later.filter(isSection);
  const newest = sections.filter(({ line }) => line < end);
  const ownOf = (some: Heading[]): Heading | undefined => {
    const names = some.map(({ text }) => text);
    const name = nameFor(kind, names);
    return some.find(({ text }) => text === name);
  };
  const usual = sections.slice(0, 10).find(({ text }) => namesAKind(text)) ?? newest[0];
  const section = usual ? [...headingLike(usual, ownOf(sections)?.text ?? SECTIONS[kind].name), ""] : [];

  if (!PENDING.test(release.text) && !/^\W*unreleased\W*$/im.test(lines.slice(start, start + 5).join("\n"))) {
    const title = release.text.startsWith("[") ? "[Unreleased]" : "Unreleased";
    return insert(topOf(release, lines), [...headingLike(release, title), "", ...section, item]);
  }

  const under = ownOf(newest);
  const following = under && later.find(({ line }) => line > under.line);
  const [from, to] = [under?.line ?? start, following ? topOf(following, lines) : end];
  // Link definitions and labels stay below the items.
  const isContent = (line: string): boolean => line.trim() !== "" && !/^\[.+\]: /.test(line) && !ANCHOR.test(line);
  const last = from + lines.slice(from, to).findLastIndex(isContent) + 1;
  if (!under && usual) return insert(last, [...section, item]);
  return insert(last, [item], !lines.slice(from, to).some((line) => BULLET.test(line)));
}
