import { posix } from "node:path";
import { isAssignment, type Step, startOf, unquote } from "../script.ts";
import type { View } from "../view.ts";
import { just } from "./just.ts";
import { make } from "./make.ts";
import { nox } from "./nox.ts";
import type { Followed, TaskRunner } from "./task-runner.ts";
import { tox } from "./tox.ts";

const TASK_RUNNERS: TaskRunner[] = [make, just, tox, nox];
const FILES = new Set(TASK_RUNNERS.flatMap(({ files }) => files));

export const isTaskFile = (path: string): boolean => FILES.has(posix.basename(path));

export function followTask({ words }: Step, view: View, dir: string): Followed | null {
  const at = startOf(words);
  const runner = TASK_RUNNERS.find(({ program }) => program.test(posix.basename(unquote(words[at] ?? ""))));
  const prefix = words.slice(0, at).filter(isAssignment);
  const env = Object.fromEntries(prefix.map((word) => unquote(word).split(/=(.*)/s, 2)));
  const followed = runner?.follow({ words: words.slice(at + 1), env, dir, view });
  // A wrapper such as xvfb-run gives the tests something that they need.
  const wrappers = followed?.isIsolated ? prefix : words.slice(0, at);
  return followed ? { ...followed, prefix: wrappers } : null;
}
