import type { State } from "./state.ts";

/** The gaps that no person has decided on yet. */
export function openGaps({ wait, deferrals }: State): string[] {
  return wait?.kind === "gaps" ? wait.requirements.filter((id) => !deferrals.has(id)) : [];
}

/** The requirements that a list names, or null if it names one that is no gap. Some formats' ids hold spaces. */
export function gapsNamed(typed: string, gaps: string[]): string[] | null {
  const plain = (text: string): string => text.normalize("NFKC").replace(/[`"*]/g, "").trim().toLowerCase();
  const byName = new Map(gaps.map((id) => [plain(id), id]));
  if (plain(typed) === "all") return gaps;
  const split = (text: string, separator: RegExp): string[] =>
    byName.has(text.trim()) ? [text.trim()] : text.split(separator);
  const names = split(plain(typed), /[,;、]/)
    .flatMap((part) => split(part, /\s+/))
    .filter((name) => name && name !== "and");
  return names.length > 0 && names.every((name) => byName.has(name))
    ? [...new Set(names.map((name) => `${byName.get(name)}`))]
    : null;
}
