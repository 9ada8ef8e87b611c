import { groupedBy } from "../../domain/lists.ts";
import type { SubjectStyle } from "../../domain/outputs/history.ts";
import { isType, type Parts, partsOf } from "../../text/commits.ts";
import type { PastCommit } from "../../workspace/git/log.ts";

/** A habit is what the last so many changes show. */
export const RECENT = 20;
export const FEWEST = 5;
/** Three strays in twenty do not undo a habit. */
const STEADY = 0.85;
const USUAL_LENGTHS = [50, 72];

const BOT = /\[bot\]|\bbot\b|dependabot|renovate|github-actions|pre-commit-ci|greenkeeper/i;
/** Subjects that a tool words. */
const AUTOMATIC =
  /^(Merge |Revert "|Initial commit$)|^(\w+(\(\w+\))?: )?((prepare |bump )?(release|version|bump):? (version )?(to )?)?v?\d+\.\d+\S*$/i;
const PULL_NUMBER = / \(#\d+\)$/;

/** The commits that people worded, newest first. */
export function byPeople(commits: PastCommit[]): PastCommit[] {
  return commits.filter(({ author, subject }) => !BOT.test(author) && !AUTOMATIC.test(subject));
}

const ordinary = (commits: PastCommit[]): PastCommit[] => byPeople(commits).filter(({ parents }) => parents < 2);

function isSteady<Item>(items: Item[], holds: (item: Item) => unknown): boolean {
  const recent = items.slice(0, RECENT);
  return recent.length >= FEWEST && recent.filter(holds).length >= recent.length * STEADY;
}

function mostUsed(names: (string | undefined)[]): string[] {
  const groups = [...groupedBy(names, (name) => name)].sort(([, a], [, b]) => b.length - a.length);
  return groups.flatMap(([name]) => name ?? []);
}

/** The steady habits of recent subjects, if there are any. */
export function styleOfHistory(commits: PastCommit[]): SubjectStyle | undefined {
  const subjects = ordinary(commits).map(({ subject }) => subject.replace(PULL_NUMBER, ""));
  const parts = subjects.map(partsOf);
  const typed = parts.filter(({ prefix }) => isType(prefix));
  const areas = parts.filter(({ prefix }) => prefix && !isType(prefix));
  const prefixed = isSteady(parts, ({ prefix }) => prefix);
  const share = (some: Parts[]): number => parts.slice(0, RECENT).filter((part) => some.includes(part)).length;
  // Projects that use types invent a few of their own, and `docs` or `test` can be an area.
  const prefix = prefixed ? (share(typed) > 2 * share(areas) ? "type" : "area") : "none";
  if (prefix === "area" && parts.slice(0, RECENT).some((part) => /^(feat|fix)$/i.test(`${part.prefix}`)))
    return undefined;
  if (prefix === "none" && !isSteady(parts, (part) => !part.prefix)) return undefined;

  const texts = prefix === "none" ? subjects : parts.map(({ text }) => text);
  const begins = (letter: RegExp): boolean => isSteady(texts, (text) => letter.test(text));
  // A name in capitals or in code says nothing about the habit.
  const letters = begins(/^(?!\p{Lu}\p{Ll}*\b(?<!\p{Lu}{2}))/u) ? "lower" : begins(/^\P{Ll}/u) ? "upper" : undefined;
  if (prefix === "none" && !letters) return undefined;
  const scoped = prefix === "area" || isSteady(parts, ({ scope }) => scope);
  return {
    source: "history",
    prefix,
    types: prefix === "type" ? mostUsed(typed.map((part) => part.prefix)) : [],
    scopes: mostUsed(prefix === "area" ? parts.map((part) => part.prefix) : typed.map(({ scope }) => scope)),
    scope: scoped ? "required" : "optional",
    letters,
    fullStop: isSteady(texts, (text) => text.endsWith(".")) || undefined,
    usualLength: USUAL_LENGTHS.find((most) => subjects.slice(0, 2 * RECENT).every(({ length }) => length <= most)),
  };
}

export function historySignsOff(commits: PastCommit[]): boolean {
  return isSteady(ordinary(commits), ({ body }) => /^Signed-off-by: .+ <.+>/im.test(body));
}

/** GitHub ends a squashed commit's subject with the pull request's number. */
export function historySquashes(commits: PastCommit[]): boolean {
  const landed = commits.filter(({ subject, parents }) => parents > 1 || PULL_NUMBER.test(subject));
  return isSteady(landed, ({ parents }) => parents < 2);
}
