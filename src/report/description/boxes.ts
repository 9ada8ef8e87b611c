// Which boxes of a template code may tick. One word that is not known here leaves a box for a person.

export type ChangeKind = "fix" | "feature" | "refactor" | "docs" | "tests";

/** What code saw of a change. */
export interface Seen {
  kind?: ChangeKind;
  /** No existing test had to change what it expects. */
  compatible: boolean;
  added: Record<"tests" | "docs" | "changelog", boolean>;
  /** "tests", and the names of the quality checks that passed. */
  passed: string[];
  /** The commands that passed, and the files that changed. */
  commands: string[];
  files: string[];
}

const KINDS: Record<ChangeKind, RegExp> = {
  fix: /^(bug ?fix(es)?|fix(es)?|bug|fix(es|ing)? (a )?bug)$/,
  feature: /^((new )?(feat|features?|functionality)|enhancement|(new )?feature (or )?enhancement)$/,
  refactor: /^(code )?refactor(ing)?$/,
  docs: /^(docs?|documentation)( (content )?(updates?|changes?|only|improvements?))?$/,
  tests: /^tests?( (updates?|only|improvements?))?$/,
};
/** What may explain a kind's name and claim nothing more. */
const EXPLAINS: Record<ChangeKind, string> = {
  fix: "bug bugs bugfix fix fixes fixing resolves issue patch",
  feature: "new feat feature features functionality enhancement add adds adding introduces minor",
  refactor: "refactor refactoring",
  docs: "doc docs documentation only update updates",
  tests: "test tests add adds adding missing only",
};
const EXPLAINS_ANY = "a an the this that which or code change changes";
const COMPATIBLE = /\b(non.?breaking|backwards?.compatible|no (breaking|functional|behaviou?r(al)?) changes?)\b/gi;

const WRITTEN = {
  tests: /^tests?$/,
  docs: /^(docs?|documentation)$/,
  changelog: /^(changelog|changesets?|news|newsfragments?|whatsnew)$/,
};
const CHECKED = {
  tests: WRITTEN.tests,
  lint: /^lint(s|er|ers|ing)?$/,
  types: /^typecheck(s|ing)?$/,
  build: /^builds?$/,
  format: /^format(ter|ting)?$/,
};
const CREATES = /^(add(ed|s)?|includ(ed|es?)|written|wrote|created)$/;
const ADDS = new RegExp(`${CREATES.source}|^(update[ds]?|made|generated|changed|modified)$`);
const PASSES = /^(pass(es|ed|ing)?|succeeds?|successfully|green|ran|runs?)$/;
const CONDITION = /\b(if|as|where|when) (applicable|necessary|needed|required)\b/gi;
const FILLER = new Set(
  `i ve have has had been is are was were a an any the this that these my our it its and or to for of in with as if when there
  where mark ensure make sure pr pull request change changes code new existing unit relevant appropriate
  local verify behavior behaviors behaviour corresponding accordingly locally suite case cases entry item fragment fragments file check checks
  cover covers covering prove proves fix fixes bug feature features effective works functionality reflect still`.split(
    /\s+/,
  ),
);

/** The kind of change that a box names, before any explanation of it. */
export function kindNamed(label: string): ChangeKind | undefined {
  const [name = ""] = label.replace(/:\w+:/g, "").split(/[(:–—]| - /);
  const words = wordsOf(name).join(" ");
  return (Object.keys(KINDS) as ChangeKind[]).find((kind) => KINDS[kind].test(words));
}

/** The kind that a label names, if the rest of it only explains that kind. */
export function kindMeant(label: string): ChangeKind | undefined {
  const kind = kindNamed(label);
  const [, rest = ""] = /(?:[(:–—]| - )(.*)/s.exec(label.replace(/:\w+:/g, "")) ?? [];
  const known = wordsOf(kind ? `${EXPLAINS_ANY} ${EXPLAINS[kind]}` : "");
  return wordsOf(rest.replace(COMPATIBLE, "")).every((word) => known.includes(word)) ? kind : undefined;
}

export function isKindSeen(label: string, { kind, compatible }: Seen): boolean {
  return kind !== undefined && kindMeant(label) === kind && (compatible || !label.match(COMPATIBLE));
}

/** Whether the words speak of fixes or of features, and the change is not one. */
export function isForOtherKind(words: string[], { kind }: Seen): boolean {
  const named = words.flatMap((word) => (["fix", "feature"] as const).filter((one) => KINDS[one].test(word)));
  return named.length > 0 && !named.some((one) => one === kind);
}

/** Whether code saw everything that a box says. */
export function isClaimSeen(label: string, seen: Seen): boolean {
  const words = wordsOf(
    withNamesResolved(label, seen)
      .replace(/type[ -]check/gi, "typecheck")
      .replace(CONDITION, ""),
  );
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  const [adds, creates, passes] = [ADDS, CREATES, PASSES].map(has);
  // Code sees that tests were written, but not what became of those that were there.
  const altersTests = has(WRITTEN.tests) && has(/^(update[ds]?|changed|modified)$/);
  const isAboutOld = altersTests || (adds && !passes && words.includes("existing"));
  if ((isAboutOld && !(creates && /\bor\b|\w ?\/ ?\w/i.test(label))) || isForOtherKind(words, seen)) return false;
  const claims = words.flatMap((word) => {
    // That all tests pass can be seen, but not that all code has them.
    if (FILLER.has(word) || ADDS.test(word) || PASSES.test(word) || (word === "all" && !adds)) return [];
    const written = adds ? subjectOf(word, WRITTEN) : undefined;
    const checked = passes ? subjectOf(word, CHECKED) : undefined;
    return (
      Boolean(written ?? checked) && (!written || seen.added[written]) && (!checked || seen.passed.includes(checked))
    );
  });
  return claims.length > 0 && claims.every(Boolean);
}

function subjectOf<Name extends string>(word: string, subjects: Record<Name, RegExp>): Name | undefined {
  return (Object.keys(subjects) as Name[]).find((name) => subjects[name].test(word));
}

/** A command that ran, or a page that changed, becomes the word for it. Any other becomes a word that is not known. */
function withNamesResolved(label: string, { commands, files }: Seen): string {
  const same = (command: string): string => command.trim().replace(/ run /, " ");
  const resolve = (name: string): string => {
    if (commands.some((command) => same(command) === same(name))) return " tests ";
    const path = name.replace(/^\.?\/|\/$/g, "");
    const isNamed = (file: string): boolean => `/${file}/`.includes(`/${path}/`) || file.startsWith(`${path}.`);
    if (!files.some(isNamed)) return " unknown ";
    if (/change|news|history/i.test(path)) return " changelog ";
    return /readme|^docs?\b/i.test(path) ? " docs " : " unknown ";
  };
  return label
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/`+([^`]+)`+|[\w./-]+\.(?:md|rst|txt)\b|\bREADME\b/g, (whole, quoted) => resolve(quoted ?? whole));
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}
