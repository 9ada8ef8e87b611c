export type Kind = "feature" | "bugfix";

/** What each kind of change is listed under: the usual name, and the words of others, best first. */
export const SECTIONS: Record<Kind, { name: string; words: string[] }> = {
  feature: { name: "Added", words: ["(new )?feat(ures?)?|add(ed|itions)?|new", "enhancements?|improvements?"] },
  bugfix: { name: "Fixed", words: ["(bug ?)?fix(e[sd])?|bugs?( fixed)?"] },
};

/** These say more of a change than code knows. */
const SPECIAL =
  /\b(security|breaking|incompatible|major|known|deprecat\w+|remov\w+|experimental|doc(s|umentation)?|tests?|internal|performance|contributors?)\b/;

const wordsOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/:\w+:|[^a-z]/g, " ")
    .replace(/ +/g, " ")
    .trim();

/** Of a changelog's names for kinds of change, the one for this kind: by its whole name, or else by a word of it. */
export function nameFor(kind: Kind, names: string[]): string | undefined {
  const { words } = SECTIONS[kind];
  const ordinary = names.filter((name) => !SPECIAL.test(wordsOf(name)));
  const patterns = [...words.map((word) => `^(${word})$`), ...words.map((word) => `\\b(${word})\\b`)];
  return patterns.flatMap((pattern) => ordinary.filter((name) => new RegExp(pattern).test(wordsOf(name))))[0];
}

/** The kind of fragment to write, which may be one for any change. */
export function fragmentKind(kind: Kind, names: string[]): string | undefined {
  const general = [kind === "feature" ? /^minor$/ : /^patch$/, /^(other )?change[sd]?$/];
  return nameFor(kind, names) ?? general.flatMap((like) => names.filter((name) => like.test(wordsOf(name))))[0];
}

export function namesAKind(name: string): boolean {
  const words = Object.values(SECTIONS).flatMap(({ words }) => words);
  return new RegExp(`\\b(${words.join("|")})\\b`).test(wordsOf(name));
}
