import { posix } from "node:path";
import type { Ecosystem } from "../ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { fromProgram, type Step } from "../script.ts";
import { followTask } from "../tasks/index.ts";
import type { Followed } from "../tasks/task-runner.ts";
import type { View } from "../view.ts";

const INSTALLS = ["toolchain", "own", "other"] as const;

/** The scripts or targets that one command runs. Null if it calls none. */
export function follow(step: Step, view: View, dir: string): Followed | null {
  return followTask(step, view, dir) ?? ECOSYSTEMS.map((one) => one.follow?.(step, view, dir)).find(Boolean) ?? null;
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
