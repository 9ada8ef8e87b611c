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
const [LOWER, UPPER] = [/^\p{Ll}/u, /^\p{Lu}\p{Ll}+\b/u];
const TICKET = /^(#|[a-z][a-z\d]*[- #])?\d+\b/i;
const PULL_NUMBER = / \(#\d+\)$/;

/** The commits that people worded, newest first. */
export function byPeople(commits: PastCommit[]): PastCommit[] {
  return commits.filter(({ author, subject }) => !BOT.test(author) && !AUTOMATIC.test(subject));
}

const ordinary = (commits: PastCommit[]): PastCommit[] => byPeople(commits).filter(({ parents }) => parents < 2);

function isSteady<Item>(items: Item[], holds: (item: Item) => unknown, among = RECENT): boolean {
  const recent = items.slice(0, among);
  return recent.length >= FEWEST && recent.filter(holds).length >= recent.length * STEADY;
}

/** For what can come about by chance, as when one author makes a run of commits. */
function isLasting<Item>(items: Item[], holds: (item: Item) => unknown): boolean {
  return isSteady(items, holds) && isSteady(items, holds, 3 * RECENT);
}

function mostUsed(names: (string | undefined)[]): string[] {
  const groups = [...groupedBy(names, (name) => name)].sort(([, a], [, b]) => b.length - a.length);
  return groups.flatMap(([name]) => name ?? []);
}

/** The steady habits of recent subjects, if there are any. */
export function styleOfHistory(commits: PastCommit[]): SubjectStyle | undefined {
  const subjects = ordinary(commits).map(({ subject }) => subject.replace(PULL_NUMBER, ""));
  const parts = subjects.map(partsOf);
  const isKind = (part: Parts): boolean => /^(feat|fix|bug|enh)$/i.test(`${part.prefix}`);
  const isArea = (name?: string): boolean => name !== undefined && !TICKET.test(name);
  // As in `BUG:`, `ENH:` and `API:`.
  const inCapitals = isSteady(parts, ({ prefix = "" }) => /^[A-Z][A-Z, /]+$/.test(prefix));
  const typed = parts.filter(({ prefix }) => isType(prefix));
  const areas = parts.filter(({ prefix }) => prefix && !isType(prefix));
  const prefixed = isSteady(parts, ({ prefix }) => prefix);
  const share = (some: Parts[]): number => parts.slice(0, RECENT).filter((part) => some.includes(part)).length;
  const brackets = isSteady(subjects, (subject) => subject.startsWith("[")) || undefined;
  // Projects that use types invent a few of their own, and `docs` or `test` can be an area.
  const isTyped = share(typed) > 2 * share(areas) || ((brackets || inCapitals) && parts.some(isKind));
  const prefix = prefixed ? (isTyped ? "type" : "area") : "none";
  if (prefix === "area") {
    const recurring = parts.filter((part) => parts.some((other) => other !== part && other.prefix === part.prefix));
    const isHabit = isSteady(parts, (part) => isArea(part.prefix)) && 2 * share(recurring) >= share(parts);
    if (!isHabit || inCapitals || parts.slice(0, RECENT).some(isKind)) return undefined;
  }

  const texts = prefix === "none" ? subjects : parts.map(({ text }) => text);
  // A name in capitals or in code says nothing about the habit.
  const shows = (usual: RegExp, other: RegExp): boolean =>
    texts.slice(0, RECENT).some((text) => usual.test(text)) &&
    (prefix === "none"
      ? isLasting(subjects, (text) => /^[\p{L}`]/u.test(text) && !other.test(text) && !partsOf(text).prefix)
      : isSteady(texts, (text) => !other.test(text)));
  const letters = shows(LOWER, UPPER) ? "lower" : shows(UPPER, LOWER) ? "upper" : undefined;
  if (prefix === "none" && !letters) return undefined;
  const scoped = prefix === "area" || isSteady(parts, ({ scope }) => isArea(scope));
  return {
    source: "history",
    prefix,
    brackets,
    types: prefix === "type" ? mostUsed(typed.map((part) => part.prefix)) : [],
    scopes: mostUsed(prefix === "area" ? parts.map((part) => part.prefix) : typed.map(({ scope }) => scope)).filter(
      isArea,
    ),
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
