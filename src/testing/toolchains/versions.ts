import semver from "semver";

const CLAUSE = /\s*(===?|~[=>]|!=|[<>]=?|\^|~|=)?\s*(\d+(?:\.\d+){0,2})(\.\*)?\s*,?/gy;
/** Nothing that a shell, YAML or a workflow's expression could take for more than text. */
const PLAIN = /^[\w*<>=~^][\w .*+<>=~^|-]{0,299}$/;
const MOST_EXCLUSIONS = 3;

/** The alternatives that one clause allows. */
function optionsOf([, operator = "", version = ""]: RegExpMatchArray): string[] {
  if (operator === "!=") return [`<${version}`, `>${version}`];
  if (/^~./.test(operator)) return [`${version.split(".").length > 2 ? "~" : "^"}${version}`];
  return [`${operator.startsWith("=") ? "" : operator}${version}`];
}

/** A constraint of PEP 440, Poetry, RubyGems or Composer as an npm-style range. Undefined if it is none. */
export function constraintRange(constraint: string): string | undefined {
  const ranges: string[] = [];
  for (const part of constraint.split(/\|\|?/)) {
    const clauses = [...part.matchAll(CLAUSE)];
    if (clauses.length === 0 || clauses.map(([text]) => text).join("") !== part) return undefined;
    // Each exclusion doubles the alternatives, and a long list of them names only releases long gone.
    const options = clauses.map(optionsOf).filter((one, at) => one.length === 1 || at < MOST_EXCLUSIONS);
    ranges.push(...options.reduce((all, next) => all.flatMap((range) => next.map((one) => `${range} ${one}`))));
  }
  return ranges.join(" || ");
}

/** The range that a stated version stands for. Undefined for a name, such as `stable`, and for anything odd. */
export function rangeOf(version: string): string | undefined {
  const range = constraintRange(version) ?? version.replace(/^v(?=\d)/, "");
  return PLAIN.test(range) && semver.validRange(range) ? range : undefined;
}

export function fits(version: string, range: string): boolean {
  return semver.satisfies(semver.coerce(version) ?? "", range);
}

/** For an action that takes no range: the version itself, or the first of `releases` that the range allows. */
export function releaseIn(range: string, releases: string[]): string | undefined {
  return /^(\d+\.\d+(?:\.\d+)?)(?:\.x)?$/.exec(range)?.[1] ?? releases.find((one) => semver.intersects(one, range));
}

export function leastMajor(range: string): number {
  return semver.minVersion(range)?.major ?? 0;
}

/** What follows a package's name for pip, which has no "or". */
export function pipConstraint(range: string): string {
  const bounds = new semver.Range(range).set.at(-1)?.filter(({ value }) => value) ?? [];
  return bounds.map(({ operator, semver: { version } }) => `${operator || "=="}${version.replace(/-0$/, "")}`).join();
}
