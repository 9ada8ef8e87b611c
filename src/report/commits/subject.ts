import { posix } from "node:path";
import type { SubjectStyle } from "../../domain/outputs/history.ts";
import type { Task } from "../../domain/outputs/plan.ts";
import { isProse, isType, partsOf } from "../../text/commits.ts";
import { plain } from "../../text/escape.ts";

/** What a commit or a pull request does, before it is worded. */
export interface Purpose {
  kind: keyof typeof TYPES_OF;
  title: string;
  /** The files that it is about, which give it a scope. */
  files?: string[];
  /** Said before the title where no type says it. */
  label?: string;
}

/** The names that repositories give each kind, best first. */
const TYPES_OF = {
  feature: ["feat", "feature", "new", "add"],
  bugfix: ["fix", "bugfix", "bug"],
  refactor: ["refactor", "ref", "chore"],
  docs: ["docs", "doc", "chore"],
  tests: ["test", "tests", "chore"],
  dependencies: ["build", "chore", "deps"],
  chore: ["chore", "build", "refactor"],
};
const LONGEST = 100;
const GENERIC = /^(src|lib|source|packages|apps|crates|internal|pkg|index|main|mod|__init__)$/;

export function purposeOf({ kind, title, files }: Task): Purpose {
  const source = [...files.create, ...files.modify];
  const about = source.length > 0 ? source : files.test;
  if (kind !== "infrastructure" && kind !== "untestable") return { kind, title, files: about };
  return { kind: source.length === 0 ? "tests" : source.every(isProse) ? "docs" : "chore", title, files: about };
}

/** The subject as its author's words make it, however long. */
export function fullSubject(style: SubjectStyle | undefined, { kind, title, files = [], label }: Purpose): string {
  const words = plain(title, LONGEST);
  const labelled = (text: string): string => (label ? `${label}: ${text}` : text);
  if (!style) return plain(labelled(words), LONGEST);
  if (style.prefix === "none") return cased(style, labelled(cased(style, words)));

  // Code chooses the type. A title that comes with a prefix may still choose the scope.
  const given = partsOf(words);
  const ownArea = style.prefix === "area" && !isType(given.prefix) ? given.prefix : undefined;
  const text = isType(given.prefix) || ownArea ? given.text : words;
  const scope = scopeOf(style, files, ownArea ?? (isType(given.prefix) ? given.scope : undefined));
  const prefix = style.prefix === "area" ? scope : `${typeOf(style, kind)}${scope ? `(${scope})` : ""}`;
  const rest = style.prefix === "area" ? labelled(cased(style, text)) : text;
  return `${style.brackets ? `[${prefix}]` : `${prefix}:`} ${cased(style, rest)}`;
}

/** A subject that a check would refuse for its length loses its last words. */
export function subjectOf(style: SubjectStyle | undefined, purpose: Purpose): string {
  const subject = fullSubject(style, purpose);
  const most = style?.maxLength ?? subject.length;
  return subject.length <= most ? subject : subject.slice(0, most + 1).replace(/[\s,;:.]+\S*$|.$/, "");
}

/** What the repository's checks would refuse in a subject, as far as that is known without running them. */
export function subjectFaults({ maxLength, pattern, source }: SubjectStyle, subject: string): string[] {
  return [
    ...(maxLength && subject.length > maxLength ? [`${source} allows ${maxLength} characters at most`] : []),
    ...(pattern && !new RegExp(pattern).test(partsOf(subject).text) ? [`${source} wants it to match ${pattern}`] : []),
  ];
}

function typeOf({ types, source }: SubjectStyle, kind: Purpose["kind"]): string {
  const inUse = (names: string[]): string | undefined =>
    names.flatMap((name) => types.filter((type) => type.toLowerCase() === name))[0];
  const [usual = "", ...others] = TYPES_OF[kind];
  // History shows how a type is spelt, and forbids none.
  if (source === "history" || types.length === 0)
    return inUse([usual, ...others.filter((name) => !TYPES_OF.chore.includes(name))]) ?? usual;
  return inUse([usual, ...others, ...TYPES_OF.chore, ...TYPES_OF.bugfix]) ?? `${types[0]}`;
}

/** A scope in use that names a folder or file of the change, and of most of its code. */
function scopeOf(style: SubjectStyle, files: string[], given?: string): string | undefined {
  const { scope, scopes, onlyTheseScopes } = style;
  if (scope === "never") return undefined;
  if (given && (!onlyTheseScopes || scopes.includes(given))) return given;
  const code = files.filter((path) => !isProse(path));
  const paths = (code.length > 0 ? code : files).map((path) => path.replace(/\.[^./]+$/, ""));
  const named = (name: string): number =>
    paths.filter((path) => `/${path}/`.toLowerCase().includes(`/${name.toLowerCase()}/`)).length;
  const fitting = scopes.filter((name) => named(name) > (scope === "required" ? 0 : paths.length / 2));
  const [best] = fitting.sort((a, b) => named(b) - named(a) || b.split("/").length - a.split("/").length);
  if (best || scope === "optional") return best;
  const [first = ""] = paths;
  const own = [...posix.dirname(first).split("/"), posix.basename(first)].find(
    (part) => /^\w/.test(part) && !GENERIC.test(part),
  );
  return (onlyTheseScopes ? undefined : own?.toLowerCase()) ?? scopes[0] ?? "all";
}

function cased({ letters, fullStop }: SubjectStyle, words: string): string {
  const text = `${words.replace(/\.+$/, "")}${fullStop ? "." : ""}`;
  if (letters === "all-lower")
    return text.replace(/`[^`]*`|[^`]+/g, (part) => (part[0] === "`" ? part : part.toLowerCase()));
  // Only an ordinary word changes: `URL` and `parseDuration` are names.
  return text.replace(/^\p{L}\p{Ll}*(?:-\p{Ll}+)*(?=[ :,]|\.?$)/u, (word) =>
    letters === "lower" ? word.toLowerCase() : letters ? `${word[0]?.toUpperCase()}${word.slice(1)}` : word,
  );
}
