import { posix } from "node:path";
import type { SubjectStyle } from "../../domain/outputs/history.ts";
import type { Task } from "../../domain/outputs/plan.ts";
import { isProse, isType, partsOf } from "../../text/commits.ts";
import { plain, unmentioning } from "../../text/escape.ts";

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
  feature: ["feat", "feature", "enh", "new", "add"],
  bugfix: ["fix", "bugfix", "bug"],
  refactor: ["refactor", "ref", "cln", "maint", "mnt", "chore"],
  docs: ["docs", "doc", "chore"],
  tests: ["test", "tests", "tst", "chore"],
  dependencies: ["build", "bld", "chore", "deps"],
  chore: ["chore", "maint", "mnt", "build", "refactor"],
};
/** These stand in for a type only where a check forbids the usual one. */
const STAND_INS = ["chore", "build", "refactor"];
/** What commitlint takes to be in each case, by its name without hyphens. */
const CASES: Record<string, RegExp> = {
  sentencecase: /^\P{Ll}/u,
  uppercase: /^\P{Ll}*$/u,
  lowercase: /^\P{Lu}*$/u,
  startcase: /^((\p{Lu}+\p{Ll}*|\d+)( |$))+$/u,
  pascalcase: /^(\p{Lu}[\p{Ll}\d]+)+$/u,
  camelcase: /^\p{Ll}[\p{L}\d]*$/u,
  kebabcase: /^[\p{Ll}\d-]+$/u,
  snakecase: /^[\p{Ll}\d_]+$/u,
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
export function fullSubject(
  style: SubjectStyle | undefined,
  { kind, title, files = [], label }: Purpose,
  anyScope?: string,
): string {
  const words = plain(title, LONGEST);
  const labelled = (text: string): string => (label ? `${label}: ${text}` : text);
  if (!style) return plain(labelled(words), LONGEST);
  if (style.prefix === "none") return cased(style, labelled(cased(style, words)));

  // Code chooses the type. A title that comes with a prefix may still choose the scope.
  const given = partsOf(words);
  const ownArea = style.prefix === "area" && !isType(given.prefix) ? given.prefix : undefined;
  const text = isType(given.prefix) || ownArea ? given.text : words;
  const scope = scopeOf(style, files, ownArea ?? (isType(given.prefix) ? given.scope : undefined)) ?? anyScope;
  const prefix = style.prefix === "area" ? scope : `${typeOf(style, kind)}${scope ? `(${scope})` : ""}`;
  const rest = style.prefix === "area" ? labelled(cased(style, text)) : text;
  if (!prefix) return cased(style, rest);
  return `${style.brackets ? `[${prefix}]` : `${prefix}:`} ${cased(style, rest)}`;
}

/** A subject that checks let through: one that is too long loses its last words, and a scope that must be given is. */
export function subjectOf(style: SubjectStyle | undefined, purpose: Purpose): string {
  const listed = style && needsListedScope(style) ? style.scopes : [];
  const anyScope = listed.find((name) => /^(all|repo|root|misc|other|general|core)$/.test(name)) ?? listed[0];
  return unmentioning(fullSubject(style, purpose, anyScope), style?.maxLength, (subject, most) =>
    subject.length <= most ? subject : subject.slice(0, most + 1).replace(/[\s,;:.]+\S*$|.$/, ""),
  );
}

const needsListedScope = (style: SubjectStyle): boolean => style.scope === "required" && style.onlyTheseScopes === true;

/** What the repository's checks would refuse in a subject, as far as that is known without running them. */
export function subjectFaults(style: SubjectStyle, subject: string): string[] {
  const { maxLength, pattern, caseRule, scopes, source } = style;
  const { scope, text } = partsOf(subject);
  return [
    maxLength && subject.length > maxLength && `allows ${maxLength} characters at most`,
    pattern && !new RegExp(pattern).test(text) && `wants it to match ${pattern}`,
    needsListedScope(style) &&
      !scope &&
      `wants the title to begin like "fix(scope): ", with one of ${scopes.join(", ")}`,
    caseRule &&
      breaks(caseRule, text) &&
      `wants it ${caseRule.when} in ${caseRule.cases.join(" or ")} (a name in backticks is exempt)`,
  ].flatMap((fault) => (fault ? `${source} ${fault}` : []));
}

/** commitlint judges only a subject that begins with a letter, and leaves out what is quoted. */
function breaks({ when, cases }: NonNullable<SubjectStyle["caseRule"]>, text: string): boolean {
  const words = text.replace(/`.*?`|".*?"|'.*?'/g, "").trim();
  const isInCase = cases.some((name) => CASES[name.replace("-", "").toLowerCase()]?.test(words));
  return /^\p{LC}/u.test(text) && isInCase === (when === "never");
}

function typeOf({ types, source }: SubjectStyle, kind: Purpose["kind"]): string {
  const inUse = (names: string[]): string | undefined =>
    names.flatMap((name) => types.filter((type) => type.toLowerCase() === name))[0];
  const [usual = "", ...others] = TYPES_OF[kind];
  // History shows how a type is spelt, and forbids none.
  const spelt = types.length > 0 && types.every((type) => type === type.toUpperCase()) ? usual.toUpperCase() : usual;
  if (source === "history" || types.length === 0)
    return inUse([usual, ...others.filter((name) => !STAND_INS.includes(name))]) ?? spelt;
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
  if (onlyTheseScopes) return undefined;
  return own?.toLowerCase() ?? (style.source === "history" ? undefined : "all");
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
