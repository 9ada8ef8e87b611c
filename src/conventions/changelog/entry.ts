import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { dump, loadAll } from "js-yaml";
import type { Changelog } from "../../domain/outputs/history.ts";
import { isProse } from "../../text/commits.ts";
import { plain, spanned } from "../../text/escape.ts";
import { dig, fieldsOf } from "../documents.ts";
import { withItem } from "./file.ts";
import { fragmentKind, type Kind, SECTIONS } from "./kinds.ts";

/** What there is to announce. */
export interface News {
  kind: Kind;
  /** As its author wrote it, not yet escaped. */
  sentence: string;
  files: string[];
  issue?: number;
  time: Date;
}

const LINE_BREAK = /\r?\n|\ufeff/;
const LONGEST = 200;
const BUMPS = ["major", "minor", "patch", "none"];
const TOWNCRIER_KINDS = ["feature", "bugfix", "doc", "removal", "misc"];

export function isEntry({ form, path }: Changelog, file: string): boolean {
  if (form === "file") return file === path;
  return (
    posix.dirname(file) === path &&
    !/^(\.|readme|(config|pre)\.json$|scriv\.ini$|.*template)/i.test(posix.basename(file))
  );
}

/** Latin-1 gives back every byte, whatever the encoding really is. */
const encodingOf = (bytes: Buffer): BufferEncoding => (isUtf8(bytes) ? "utf8" : "latin1");

/** With any byte order mark. */
export const textOf = (bytes: Buffer): string => bytes.toString(encodingOf(bytes));

/** The sentence as text in the markup that the entry ends up in. */
function marked({ form, extension }: Changelog, sentence: string): string {
  if (/^\.(md|markdown)$/i.test(extension) || form === "changie") return spanned(sentence, LONGEST, "markdown");
  return form === "file" && !/^\.rst$/i.test(extension) ? plain(sentence, LONGEST) : spanned(sentence, LONGEST, "rst");
}

/** The packages whose code changes, of those that are released. */
function packagesOf({ packages = [] }: Changelog, files: string[]): string[] {
  const innermostFirst = packages.toSorted((a, b) => b.dir.length - a.dir.length);
  const owners = files
    .filter((path) => !isProse(path))
    .map((path) => innermostFirst.find(({ dir }) => dir === "." || path.startsWith(`${dir}/`)));
  return [...new Set(owners.flatMap((owner) => (owner?.released ? owner.name : [])))].sort();
}

/** Why code can write no entry for some changes, or for any. `existing` is a changelog that is a file. */
export function obstacleIn({ kinds }: Changelog, existing?: Buffer | null): string | undefined {
  if (existing?.includes(0)) return "it is in UTF-16 or is not text, so a person must add the entry";
  const lacking = (["feature", "bugfix"] as const).filter((kind) => kinds.length > 0 && !fragmentKind(kind, kinds));
  return lacking.length > 0
    ? `none of its kinds is plainly for a ${lacking.join(" or a ")}, so a person must add such an entry`
    : undefined;
}

/** What a fragment needs that code does not know. */
export function unknownFields({ fields = [] }: Changelog, hasIssue: boolean): string[] {
  return fields.filter((field) => !hasIssue || !/^issues?$/i.test(field));
}

/** The file that announces the change, if it owes one that code can write. `existing` is a changelog that is a file. */
export function entryFor(
  changelog: Changelog,
  news: News,
  existing: Buffer = Buffer.alloc(0),
): [path: string, content: string | Buffer] | undefined {
  const { kind, issue, time } = news;
  const sentence = marked(changelog, news.sentence);
  const words =
    sentence
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.slice(0, 5) ?? [];
  const hash = createHash("sha256").update(`${issue} ${sentence}`).digest("hex");
  const slug = [...words, issue ?? hash.slice(0, 6)].join("-");
  const at = (name: string): string => `${changelog.path}/${name}${changelog.extension}`;
  const stamp = (separator: string): string =>
    time
      .toISOString()
      .replace(/[-:]|\..*/g, "")
      .replace("T", separator);
  const named = fragmentKind(kind, changelog.kinds);
  if ((!named && changelog.kinds.length > 0) || existing.includes(0)) return undefined;
  switch (changelog.form) {
    case "file": {
      const encoding = encodingOf(existing);
      const item = encoding === "utf8" ? sentence : sentence.replaceAll("…", "...").replace(/[^ -\xff]/gu, "?");
      return [changelog.path, Buffer.from(withItem(textOf(existing), kind, item), encoding)];
    }
    case "changesets": {
      const bump = kind === "feature" ? "minor" : "patch";
      const releases = packagesOf(changelog, news.files).map((name) => `${JSON.stringify(name)}: ${bump}\n`);
      return releases.length > 0 ? [at(slug), `---\n${releases.join("")}---\n\n${sentence}\n`] : undefined;
    }
    case "towncrier":
      return [at(`${issue ?? `+${slug}`}.${named ?? kind}`), `${sentence}\n`];
    case "scriv": {
      const name = named ?? SECTIONS[kind].name;
      const heading = changelog.extension === ".md" ? `### ${name}` : `${name}\n${"-".repeat(name.length)}`;
      return [at(`${stamp("_")}_${slug.replaceAll("-", "_")}`), `${heading}\n\n- ${sentence}\n`];
    }
    case "changie": {
      if (unknownFields(changelog, issue !== undefined).length > 0) return undefined;
      const custom = changelog.fields?.map((field) => [field, `${issue}`]) ?? [];
      const fields = {
        ...(named && { kind: named }),
        body: sentence,
        time,
        ...(custom.length > 0 && { custom: Object.fromEntries(custom) }),
      };
      return [at(`${(named ?? "change").replace(/[^\w-]+/g, "")}-${stamp("-")}`), dump(fields, { lineWidth: -1 })];
    }
    case "reno":
      return [
        at(`${slug}-${hash.slice(0, 16)}`),
        `---\n${kind === "feature" ? "features" : "fixes"}:\n  - |\n    ${sentence}\n`,
      ];
  }
}

function yamlOf(text: string): unknown {
  try {
    return loadAll(text)[0];
  } catch {
    return undefined;
  }
}

/** What is wrong with an entry, whoever wrote it. `before` is the file as it was, if it was there. */
export function entryFaults(
  changelog: Changelog,
  path: string,
  text: string,
  files: string[],
  before?: string,
): string[] {
  const unless = (holds: unknown, fault: string): string[] => (holds ? [] : [`${path} ${fault}.`]);
  if (changelog.form === "file") {
    const now = new Set(text.split(LINE_BREAK));
    return unless(
      before?.split(LINE_BREAK).every((line) => now.has(line)) ?? true,
      "may gain lines, and must lose none",
    );
  }
  if (before !== undefined) return unless(false, "is another change's entry, and must stay as it is");
  if (text.trim() === "") return unless(false, "is empty");
  const { kinds, packages = [], extension } = changelog;
  switch (changelog.form) {
    case "changesets": {
      const [, head = "", summary = ""] = /^\s*---\r?\n([\s\S]*?)---\r?\n([\s\S]*)$/.exec(text) ?? [];
      const releases = fieldsOf(yamlOf(head));
      return [
        ...unless(path.endsWith(".md") && summary.trim(), "must be a .md file with front matter and a summary"),
        ...Object.entries(releases).flatMap(([name, bump]) => [
          ...unless(
            packages.some((one) => one.name === name) || files.some((file) => file.endsWith("package.json")),
            `names ${name}, which is no package here`,
          ),
          ...unless(BUMPS.includes(`${bump}`), `must give ${name} one of ${BUMPS.join(", ")}`),
        ]),
        ...packagesOf(changelog, files).flatMap((name) => unless(name in releases, `must name ${name}, which changes`)),
      ];
    }
    case "towncrier": {
      const known = kinds.length > 0 ? kinds : TOWNCRIER_KINDS;
      const parts = posix.basename(path).split(".").slice(1);
      return unless(
        parts.some((part) => known.includes(part)),
        `must be named <issue>.<type>${extension}, with one of ${known.join(", ")}`,
      );
    }
    case "changie": {
      const fields = yamlOf(text);
      const isKnown = kinds.length === 0 || kinds.includes(`${dig(fields, "kind")}`);
      return unless(isKnown && dig(fields, "body"), `must have a body, and a kind of ${kinds.join(", ")}`);
    }
    default:
      return unless(path.endsWith(extension), `must end in ${extension}`);
  }
}
