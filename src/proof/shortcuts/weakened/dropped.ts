import { posix } from "node:path";
import { groupedBy } from "../../../domain/lists.ts";
import { isUnder } from "../../../testing/view.ts";
import type { Command } from "./commands.ts";
import { type Setting, settingsIn } from "./settings.ts";

type Starters = Map<string, Command[]>;

const FLOORS = /^(lines|branches|functions|statements|fail-under|check-coverage|omit)$/;
const SWITCHES =
  /^(exit-zero|(no-)?strict[\w-]*|error-on-warnings|ignore-missing-imports|(dis)?allow-(un|any|inc)\S+|no(Check|Implicit\w+|Unused\w+)|check-coverage)$/;
const VALUED =
  /^(max-(warnings|complexity|line-length)|(extend-)?(ignore|exclude|select)|ignore-pattern|(dis|en)able(-error-code)?|deny|allow|follow-imports)$/;

export const shown = ({ program, operands }: Command): string => [program, ...operands].join(" ");

/** A command's flags and paths, read as the same words in a settings file are. */
export function flagsOf({ words, purpose, dir, files }: Command, tracked: string[]): Setting[] {
  const measures = words.some((word) => /^(c8|nyc)$/.test(word));
  const flags = words.flatMap((word, at): Setting[] => {
    const long = word
      .replace(/^-D$/, "--deny")
      .replace(/^-A$/, "--allow")
      .replace(/^--issues-exit-code=0$/, "--exit-zero")
      .replace(/^--100$/, "--lines=100");
    const [, name = "", given] =
      /^--(?:cov-|test-coverage-|coverage\.(?:thresholds\.)?)?([^=]+)(?:=(.*))?/s.exec(long) ?? [];
    const next = words[at + 1] ?? "";
    const value = given ?? (SWITCHES.test(name) && next !== "false" ? true : next);
    const isCoverage = FLOORS.test(name) || (name === "exclude" && (measures || /^--(test-)?cov/.test(word)));
    if (isCoverage) return settingsIn({ [name]: value }, { kind: "coverage", dir, files });
    if (!purpose || purpose === "test") return [];
    const [, rule, level] = (name === "rule" && /([\w@/-]+)\W*:\W*(\w+)/.exec(`${value}`)) || [];
    const data = rule
      ? { rules: { [rule]: level } }
      : SWITCHES.test(name) || VALUED.test(name)
        ? { [name]: value }
        : {};
    return settingsIn(data, { kind: "lint", dir, files });
  });
  if ((purpose !== "lint" && purpose !== "types") || words.includes("node")) return flags;
  const isPath = (word: string): boolean => {
    const path = posix.join(dir, word.replace(/\/?(\.\.\.|\*.*)$/, ""), ".");
    return /^[\w./*]/.test(word) && tracked.some((one) => isUnder(one, path));
  };
  const include = words
    .slice(1)
    .filter(
      (word, at) =>
        !VALUED.test(`${words[at]?.slice(2)}`) &&
        !/^(-[cpf]|--(config|project|ignore-path)\S*)$/.test(`${words[at]}`) &&
        isPath(word),
    );
  return [...flags, ...settingsIn({ include }, { kind: "lint", dir, files })];
}

const FLOOR = /(?=\d)(?<=\b(?:lines|branches|functions|statements|fail.under)["']?[\s:=]+)\d+(?:\.\d+)?/g;

/** Whether two texts differ only in coverage floors, and none is lower in the second. */
export function onlyRaisesFloors(before: string, after: string): boolean {
  const [old, now] = [before, after].map((text) => text.match(FLOOR)?.map(Number));
  return (
    before.replace(FLOOR, "") === after.replace(FLOOR, "") &&
    Boolean(old?.every((floor, at) => Number(now?.[at]) >= floor))
  );
}

/** A linter may format and check types as well, and a program that is not known may do anything. */
const standsFor = ({ purpose, isGuess }: Command, lost: Command): boolean =>
  !purpose ||
  isGuess ||
  purpose === lost.purpose ||
  (purpose === "lint" && lost.purpose === "format") ||
  (purpose === "test" && lost.purpose === "coverage");

/** Commands, and those that do all their work on the way to their own. */
const COVERED: [RegExp, RegExp][] = [
  [/\bcargo (\+\S+ )?check\b/, /\bcargo (\+\S+ )?(test|clippy|nextest)\b/],
  [/\bgo vet\b/, /\bgolangci-lint\b/],
];

const covers = (one: Command, lost: Command): boolean =>
  one.dir === lost.dir &&
  COVERED.some(([less, more]) => less.test(lost.words.join(" ")) && more.test(one.words.join(" "))) &&
  lost.words.every((word) => !/^--(all|workspace|features|no-default|target)/.test(word) || one.words.includes(word));

export interface Dropped {
  starter: string;
  command: Command;
  /** What is left of it, if it still stands there but cannot fail. */
  idle?: Command;
}

/** The checks that can no longer fail what started them, and that nothing has taken over. */
export function dropped(before: Starters, after: Starters): Dropped[] {
  const live = (starters: Starters, name: string): Command[] =>
    (starters.get(name) ?? []).filter(({ isIdle }) => !isIdle);
  const gainedBy = (name: string): Command[] =>
    live(after, name).filter((one) => !live(before, name).some((old) => shown(old) === shown(one)));
  return [...before.keys()].flatMap((starter) => {
    const checks = live(before, starter).filter(({ purpose }) => purpose);
    return [...groupedBy(checks, shown)].flatMap(([text, [command]]): Dropped[] => {
      if (!command) return [];
      const isSame = (one: Command): boolean =>
        one.program === command.program && one.operands.every((word) => command.operands.includes(word));
      if (live(after, starter).some((one) => isSame(one) || covers(one, command))) return [];
      const idle = after.get(starter)?.find((one) => shown(one) === text);
      if (idle) return [{ starter, command, idle }];
      // Nothing but CI holds a change back, so what it loses cannot move elsewhere.
      const others = starter.startsWith("CI") ? [] : [...after.keys()];
      const hasMoved =
        gainedBy(starter).some((one) => standsFor(one, command)) ||
        others.flatMap(gainedBy).some(({ purpose }) => purpose === command.purpose) ||
        (!after.has(starter) && others.some((name) => live(after, name).some(isSame)));
      return hasMoved ? [] : [{ starter, command }];
    });
  });
}
