import type { Command, Ecosystem } from "../ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { RUNNERS } from "../runners/index.ts";
import type { Call } from "../runners/runner.ts";
import { folderAfter, type Step, splitScript } from "../script.ts";
import type { View } from "../view.ts";
import { unknownSteps } from "./unknown.ts";

const LAUNCHERS = ECOSYSTEMS.flatMap(({ launchers = [] }) => launchers);

/** A command of the test script. `call` is set when it starts a test runner. */
export interface SuiteStep extends Command {
  call?: Call;
}

function callOf({ words }: Step): SuiteStep["call"] {
  if (/^(echo|rm|mkdir|eslint|biome|prettier)$/.test(`${words[0]}`)) return undefined;
  for (const runner of RUNNERS) {
    const at = runner.find(words);
    if (at < 0) continue;
    // The project's tools are on PATH already, and these would install or change packages on the way.
    const wrapper = words.findIndex((word, index) => LAUNCHERS.includes(word) && index < at);
    const isDirect = wrapper >= 0 && words.slice(wrapper + 1, at).every((word) => /^(run|exec|-.*)$/.test(word));
    return { runner, prefix: words.slice(0, isDirect ? wrapper : at), words: words.slice(at) };
  }
  return undefined;
}

export const follow: NonNullable<Ecosystem["follow"]> = (step, view, dir) =>
  ECOSYSTEMS.map((one) => one.follow?.(step, view, dir)).find(Boolean) ?? null;

/** A command's steps, with each call of a script that leads to a runner, or of `any`, replaced by that script's own. */
function expand(command: string, start: string, view: View, active: string[], any = false): SuiteStep[] {
  let dir = start;
  return splitScript(command).flatMap((step): SuiteStep[] => {
    const moved = folderAfter(step.words, dir);
    dir = moved ?? dir;
    if (moved) return [];
    const followed = follow(step, view, dir);
    const inner = (followed?.calls ?? []).flatMap((called) => {
      const key = `${called.dir} ${called.name}`;
      return active.includes(key)
        ? []
        : called.texts.flatMap((text) => expand(text, called.dir, view, [...active, key], any));
    });
    const isReplaced = inner.some(({ call }) => call) || (any && inner.length > 0 && followed?.prefix.length === 0);
    if (!isReplaced) return [{ text: step.text, dir, call: followed ? undefined : callOf(step) }];
    return inner.map(({ call, ...one }) => ({
      ...one,
      call: call && { ...call, prefix: [...(followed?.prefix ?? []), ...call.prefix] },
    }));
  });
}

export function stepsOf(command: string, dir: string, view: View): SuiteStep[] {
  const steps = expand(command, dir, view, []);
  if (steps.some(({ call }) => call)) return steps;
  return unknownSteps({ text: command, dir }, expand(command, dir, view, [], true), view);
}

export function callsOf(suite: SuiteStep[]): Call[] {
  return suite.flatMap((step) => step.call ?? []);
}
