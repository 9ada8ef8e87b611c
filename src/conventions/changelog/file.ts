export type Kind = "feature" | "bugfix";

/** What each kind of change is listed under. */
export const SECTIONS: Record<Kind, { name: string; like: RegExp }> = {
  feature: { name: "Added", like: /\b(add(ed|itions)?|new|feat(ures?)?|enhancements?|improvements?)\b/i },
  bugfix: { name: "Fixed", like: /\b((bug ?)?fix(e[sd])?|bugs?)\b/i },
};

const PENDING =
  /unreleased|upcoming|in development|not (yet )?released|\btbd\b|\d[.-]dev\b|^\W*(next|main|master|head|dev(elopment)?)\b/i;
const VERSION = /\d+\.\d+/;
const UNDERLINE = /^([=~^+*#-])\1{2,}\s*$/;
const BULLET = /^ {0,4}[*+-] +(?=\S)/;

interface Heading {
  line: number;
  text: string;
  /** Its `#` marks, or the character that underlines it. */
  mark: string;
  underlined: boolean;
}

function headingsOf(lines: string[]): Heading[] {
  return lines.flatMap((text, line) => {
    const [, mark, title = ""] = /^(#+) +(.+)/.exec(text) ?? [];
    if (mark) return { line, text: title, mark, underlined: false };
    const under = /^\S/.test(text) && !BULLET.test(text) && UNDERLINE.exec(lines[line + 1] ?? "")?.[1];
    return under ? { line, text, mark: under, underlined: true } : [];
  });
}

function headingLike({ mark, underlined }: Pick<Heading, "mark" | "underlined">, text: string): string[] {
  return underlined ? [text, mark.repeat(text.length)] : [`${mark} ${text}`];
}

/** The changelog with one more item among its unreleased changes, under the headings and with the bullet that it uses. */
export function withItem(changelog: string, kind: Kind, sentence: string): string {
  if (changelog.startsWith("\ufeff")) return `\ufeff${withItem(changelog.slice(1), kind, sentence)}`;
  const newline = changelog.includes("\r\n") ? "\r\n" : "\n";
  const lines = changelog.split(/\r?\n/);
  const headings = headingsOf(lines);
  const release = headings.find(({ text }) => PENDING.test(text) || VERSION.test(text));
  const start = release?.line ?? lines.length;
  const items = lines
    .slice(release?.line)
    .filter((line) => BULLET.test(line))
    .slice(0, 20);
  const stops = items.filter((line) => line.trimEnd().endsWith(".")).length >= items.length / 2;
  const item = `${BULLET.exec(items[0] ?? "")?.[0] ?? "- "}${stops ? sentence : sentence.replace(/\.$/, "")}`;

  const later = headings.filter(({ line }) => line > start);
  const isSection = ({ mark, text }: Heading): boolean => mark !== release?.mark && !VERSION.test(text);
  const sections = later.filter(isSection);
  const usual = sections.slice(0, 10).find(({ text }) => Object.values(SECTIONS).some(({ like }) => like.test(text)));
  const own = sections.find(({ text }) => SECTIONS[kind].like.test(text));
  const section = usual ? [...headingLike(usual, own?.text ?? SECTIONS[kind].name), ""] : [];
  const insert = (at: number, added: string[], apart = true): string => {
    const [before, after] = [lines.slice(0, at), lines.slice(at)];
    const gap = (line: string | undefined): string[] => (apart && line?.trim() ? [""] : []);
    return [...before, ...gap(before.at(-1)), ...added, ...gap(after[0] ?? "end"), ...after].join(newline);
  };

  const isPending =
    release && (PENDING.test(release.text) || /^\W*unreleased\W*$/im.test(lines.slice(start, start + 5).join("\n")));
  if (!isPending) {
    const title = release?.text.startsWith("[") ? "[Unreleased]" : "Unreleased";
    // With no heading to go by, the newest entries are still at the top.
    const at =
      release?.line ??
      Math.max(
        0,
        lines.findIndex((line) => VERSION.test(line) || BULLET.test(line)),
      );
    const top = at === 0 && !release && headings[0]?.line === 0 ? lines.length : at;
    return insert(top, [...headingLike(release ?? { mark: "##", underlined: false }, title), "", ...section, item]);
  }

  const end = later.find((heading) => !isSection(heading))?.line ?? lines.length;
  const under = own && own.line < end ? own : undefined;
  const [from, to] = under
    ? [under.line, later.find(({ line }) => line > under.line)?.line ?? lines.length]
    : [start, end];
  // Link definitions, labels and rules stay below the items.
  const isContent = (line: string): boolean => line.trim() !== "" && !/^(\[.+\]: |\.\. _|<a )/.test(line);
  const last = from + lines.slice(from, to).findLastIndex(isContent) + 1;
  if (!under && usual) return insert(last, [...section, item]);
  return insert(last, [item], !lines.slice(from, to).some((line) => BULLET.test(line)));
}
