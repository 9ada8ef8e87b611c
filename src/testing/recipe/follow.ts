import { posix } from "node:path";
import type { Ecosystem } from "../ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { commandsIn, folderAfter, fromProgram, type Step } from "../script.ts";
import { followTask } from "../tasks/index.ts";
import type { Followed } from "../tasks/task-runner.ts";
import type { View } from "../view.ts";

const INSTALLS = ["toolchain", "own", "other"] as const;

/** The scripts or targets that one command runs. Null if it calls none. */
export function follow(step: Step, view: View, dir: string): Followed | null {
  return followTask(step, view, dir) ?? ECOSYSTEMS.map((one) => one.follow?.(step, view, dir)).find(Boolean) ?? null;
}

export interface Reached {
  words: string[];
  dir: string;
  /** It only calls scripts or targets, whose commands come after it. */
  isFollowed: boolean;
  /** The file of the target that it calls. */
  file?: string;
}

/** Whether shell text asks git if files have changed, as CI does after it has generated them. */
export const comparesFiles = (text: string): boolean =>
  /\bgit (--no-pager )?(diff(-index|-files)?\b.*--(exit-code|quiet|name-only)|status\b.*(--porcelain|--short|-s\b))/.test(
    text,
  );

/** Every simple command that shell text may come to run. */
export function reachedBy(text: string, start: string, view: View, seen = new Set<string>()): Reached[] {
  let dir = start;
  return commandsIn(text).flatMap((words) => {
    dir = folderAfter(words, dir) ?? dir;
    const { calls = [], file } = follow({ text: words.join(" "), words }, view, dir) ?? {};
    const fresh = calls.filter(({ name, dir }) => !seen.has(`${dir} ${name}`) && seen.add(`${dir} ${name}`));
    return [
      { words, dir, file, isFollowed: calls.length > 0 },
      ...fresh.flatMap((call) => call.texts.flatMap((one) => reachedBy(one, call.dir, view, seen))),
    ];
  });
}

/** Whose install a command is, and of which kind. */
export function installIn(words: string[]): { ecosystem: Ecosystem; kind: (typeof INSTALLS)[number] } | undefined {
  const [program = "", ...rest] = fromProgram(words);
  const line = [posix.basename(program), ...rest].join(" ");
  for (const ecosystem of ECOSYSTEMS) {
    const kind = INSTALLS.find((one) => ecosystem.installs?.[one]?.test(line));
    if (kind) return { ecosystem, kind };
  }
  return undefined;
}
