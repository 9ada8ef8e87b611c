const CLAUSE = /\s*(===?|~=|!=|[<>]=?|\^|~)?\s*(\d+(?:\.\d+){0,2})(\.\*)?\s*,?/gy;

/** The alternatives that one clause allows. */
function optionsOf([, operator = "", version = ""]: RegExpMatchArray): string[] {
  if (operator === "!=") return [`<${version}`, `>${version}`];
  if (operator === "~=") return [`${version.split(".").length > 2 ? "~" : "^"}${version}`];
  return [`${operator.startsWith("=") ? "" : operator}${version}`];
}

/** A constraint of PEP 440 or Poetry as the npm-style range that actions/setup-python takes. Undefined if it is neither. */
export function pythonRange(constraint: string): string | undefined {
  const ranges: string[] = [];
  for (const part of constraint.split(/\|\|?/)) {
    const clauses = [...part.matchAll(CLAUSE)];
    if (clauses.length === 0 || clauses.map(([text]) => text).join("") !== part) return undefined;
    const options = clauses.map(optionsOf);
    ranges.push(...options.reduce((all, next) => all.flatMap((range) => next.map((one) => `${range} ${one}`))));
  }
  return ranges.join(" || ");
}
