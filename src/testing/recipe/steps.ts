import { posix } from "node:path";
import type { Command } from "../ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { RUNNERS } from "../runners/index.ts";
import type { Call } from "../runners/runner.ts";
import { asWord, folderAfter, isAssignment, isCompound, type Step, splitGuard, splitScript } from "../script.ts";
import type { Followed, ScriptCall } from "../tasks/task-runner.ts";
import { hasTests, pathsUnder, type View } from "../view.ts";
import { follow, installIn, reachedBy } from "./follow.ts";
import { alsoTests, unknownSteps } from "./unknown.ts";

const LAUNCHERS = ECOSYSTEMS.flatMap(({ launchers = [] }) => launchers);

/** A command of the test script. `call` is set when it starts a test runner. */
export interface SuiteStep extends Command {
  call?: Call;
  /** The files that hold the targets through which it was reached. */
  files?: string[];
}

interface Walk {
  view: View;
  /** The scripts that are being followed, against one that calls itself. */
  active: string[];
  /** Scripts are followed though they lead to no known runner. */
  any?: boolean;
}

const SHELL_OPTIONS = /^set( [-+][euxvo]+( pipefail| errexit| nounset)?)+$/;
/** A package's command, started by its file so that Node can be given flags. */
const PACKAGE_ENTRY = /(?:^|\/)node_modules\/([\w-]+)\/(?:\S*\/)?(?:bin\/[^/]+|[^/]*cli[^/]*)$/;
const hasCall = (steps: SuiteStep[]): boolean => steps.some(({ call }) => call);

function callOf(words: string[]): SuiteStep["call"] {
  if (/^(echo|rm|mkdir|eslint|biome|prettier|test|\[\[?|which)$/.test(`${words[0]}`) || installIn(words))
    return undefined;
  if (words[0] === "command" && /^-[vV]$/.test(`${words[1]}`)) return undefined;
  const programs = words.map((word) => PACKAGE_ENTRY.exec(word)?.[1] ?? word);
  for (const runner of RUNNERS) {
    const at = runner.find(programs);
    if (at < 0) continue;
    // The project's tools are on PATH already, and these would install or change packages on the way.
    const wrapper = words.findIndex((word, index) => LAUNCHERS.includes(word) && index < at);
    const isDirect = wrapper >= 0 && words.slice(wrapper + 1, at).every((word) => /^(run|exec|-.*)$/.test(word));
    return { runner, prefix: words.slice(0, isDirect ? wrapper : at), words: words.slice(at) };
  }
  return undefined;
}

function stepsOfScript({ name, dir, texts }: ScriptCall, walk: Walk): SuiteStep[] {
  const key = `${dir} ${name}`;
  return walk.active.includes(key)
    ? []
    : texts.flatMap((text) => expand(text, dir, { ...walk, active: [...walk.active, key] }));
}

/** The steps of the scripts that a command in `dir` calls. Empty if it is better run as it is. */
function stepsBehind({ prefix, calls, isRough, file, isIsolated }: Followed, dir: string, walk: Walk): SuiteStep[] {
  if (isRough) return [];
  const each = calls.map((called) => ({ called, steps: stepsOfScript(called, walk) }));
  const isKnown = each.some(({ steps }) => hasCall(steps));
  const steps = each
    .flatMap(({ called, steps }) => {
      // Another package's tests count, whatever runs them.
      const isUnjudged = isKnown && !hasCall(steps) && called.dir !== dir && /^test(s|:unit)?$/.test(called.name);
      if (!isUnjudged || !hasTests(walk.view, called.dir, /./)) return steps;
      const command = { text: called.texts.join(" && "), dir: called.dir };
      return unknownSteps(command, stepsOfScript(called, { ...walk, any: true }), walk.view);
    })
    // A target's installs belong to set-up: tests have no network.
    .filter(({ text }) => !(file || isIsolated) || !installIn(splitScript(text)[0]?.words ?? []));
  const variables = prefix.slice(
    0,
    [...prefix, ""].findIndex((word) => !isAssignment(word)),
  );
  if (isKnown)
    return steps.map(({ call, ...one }) =>
      call
        ? { ...one, call: { ...call, prefix: [...prefix, ...call.prefix] } }
        : { ...one, text: isCompound(one.text) ? one.text : [...variables, one.text].join(" ") },
    );
  // A tool such as c8 can go around a script of one command as well as around its call.
  const [only, ...more] = walk.any && variables.length < prefix.length ? steps : [];
  if (only && more.length === 0 && !isCompound(only.text) && !isAssignment(only.text))
    return [{ ...only, text: [...prefix, only.text].join(" ") }];
  // Unlike a script's, a target's lines cannot be joined by `&&` if one of them forgives a failure.
  const isFollowed =
    walk.any && variables.length === prefix.length && !(file && steps.some(({ text }) => text.includes("||")));
  if (!isFollowed || steps.length === 0) return [];
  return [...(variables.length > 0 ? [{ text: `export ${variables.join(" ")}`, dir }] : []), ...steps];
}

function stepsOfOne(step: Step, dir: string, walk: Walk): SuiteStep[] {
  const { text, words } = step;
  const group = text === words[0] && /^\((.*)\)$/s.exec(text)?.[1];
  const followed = follow(step, walk.view, dir);
  const inner = group ? expand(group, dir, walk) : followed ? stepsBehind(followed, dir, walk) : [];
  if (hasCall(inner) || (inner.length > 0 && walk.any)) return inner;
  return [{ text, dir, call: followed ? undefined : callOf(words) }];
}

/** A command's steps, with each call of a script that leads to a runner replaced by that script's own. */
function expand(command: string, start: string, walk: Walk): SuiteStep[] {
  let [dir, stops] = [start, false];
  return splitScript(command).flatMap((step, at, all): SuiteStep[] => {
    const moved = folderAfter(step.words, dir);
    dir = moved ?? dir;
    // All steps share one shell, which must outlive a failure.
    const isOption = SHELL_OPTIONS.test(step.text);
    stops ||= isOption && / -\w*e|errexit/.test(step.text);
    if (moved || isOption) return [];
    // In the last place, a test that does not hold fails the script. In any other it only skips what it guards.
    const [guard, rest] = (at === all.length - 1 && splitGuard(step.text)) || [];
    const guarded = rest ? expand(rest, dir, walk) : [];
    if (guard && hasCall(guarded)) return [{ text: guard, dir }, ...guarded];
    const isGuarded = stops && !walk.any && /^(for|while|until)\s/.test(step.text);
    return isGuarded ? [{ text: `(set -e; ${step.text}\n)`, dir }] : stepsOfOne(step, dir, walk);
  });
}

/** A step in a folder that a build makes starts from the nearest one that a checkout has. */
function fromCheckout(step: SuiteStep, view: View): SuiteStep[] {
  let dir = step.dir;
  while (dir !== "." && pathsUnder(view, dir).length === 0) dir = posix.dirname(dir);
  if (dir === step.dir) return [step];
  const enter = (path: string): SuiteStep => ({ text: `cd "$DG_ROOT"/${asWord(path)}`, dir });
  return [enter(step.dir), { ...step, dir }, enter(dir)];
}

export function stepsOf(command: string, dir: string, view: View, byExitCode = false): SuiteStep[] {
  const unknown = (own: Command): SuiteStep[] =>
    unknownSteps(own, expand(own.text, own.dir, { view, active: [], any: true }), view);
  // A runner may stand in a loop, or behind a target that cannot be followed.
  const hidesRunner = (step: SuiteStep): boolean =>
    !step.call && reachedBy(step.text, step.dir, view).some(({ words }) => callOf(words));
  const isTestToo = ({ text, dir }: SuiteStep, isAfter: boolean): boolean =>
    expand(text, dir, { view, active: [], any: true }).some((leaf) => alsoTests(leaf, isAfter, view));
  const known = expand(command, dir, { view, active: [] });
  const steps =
    hasCall(known) && !byExitCode
      ? known.flatMap((step, at) =>
          hidesRunner(step) || (!step.call && isTestToo(step, hasCall(known.slice(0, at)))) ? unknown(step) : step,
        )
      : unknown({ text: command, dir });
  const files = reachedBy(command, dir, view).flatMap(({ file }) => file ?? []);
  return steps.flatMap((step) => fromCheckout(files.length > 0 ? { ...step, files } : step, view));
}

export function callsOf(suite: SuiteStep[]): Call[] {
  return suite.flatMap((step) => step.call ?? []);
}
