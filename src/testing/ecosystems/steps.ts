import { posix } from "node:path";
import picomatch from "picomatch";
import { scriptsOf } from "../install/manifest.ts";
import { FALLBACK, RUNNERS } from "../runners/index.ts";
import type { Runner } from "../runners/runner.ts";
import { valuesOf } from "../runners/shared/flags.ts";
import { type Step, scriptCall, splitScript, unquote, withHooks, withoutFlags } from "../script.ts";
import { manifestIn, membersOf } from "./node.ts";
import type { View } from "./project.ts";

const CHOOSER = /^(-[wFC]|--(workspace|filter|scope|prefix|cwd|dir))$/;

/** A command of the test script. `call` is set when it starts a test runner. */
export interface SuiteStep {
  text: string;
  dir: string;
  call?: { runner: Runner; prefix: string[]; words: string[] };
}

function callOf({ words }: Step): SuiteStep["call"] {
  if (/^(echo|rm|mkdir|eslint|biome|prettier)$/.test(`${words[0]}`)) return undefined;
  for (const runner of RUNNERS) {
    const at = runner.find(words);
    if (at < 0) continue;
    // The project's tools are on PATH already, and these would install or change packages on the way.
    const wrapper = words.findIndex((word, index) => /^(uv|poetry|pdm|npx|pnpm|yarn)$/.test(word) && index < at);
    const isDirect = wrapper >= 0 && words.slice(wrapper + 1, at).every((word) => /^(run|exec|-.*)$/.test(word));
    return { runner, prefix: words.slice(0, isDirect ? wrapper : at), words: words.slice(at) };
  }
  return undefined;
}

/** The script that a command runs in other packages, and their folders. */
function elsewhere({ words }: Step, dir: string, view: View): { name: string; folders: string[] } | null {
  const [program = "", ...rest] = words.filter((word) => word !== "npx");
  if (!/^(npm|pnpm|yarn|turbo|lerna)$/.test(program)) return null;
  const chosen = [...valuesOf(rest, CHOOSER), ...(rest[0] === "workspace" ? [unquote(`${rest[1]}`)] : [])];
  const isAll =
    /^(turbo|lerna)$/.test(program) || rest.some((word) => /^(-r|-ws|--recursive|(--)?workspaces)$/.test(word));
  const name = withoutFlags(rest.slice(rest[0] === "workspace" ? 2 : 0), /^(-|(run|workspaces|foreach)$)/, CHOOSER)[0];
  if (!name || (!isAll && chosen.length === 0)) return null;
  const isChosen = (folder: string): boolean =>
    chosen.length === 0 ||
    [`${manifestIn(view, folder).name}`, posix.relative(dir, folder)].some((one) => picomatch.isMatch(one, chosen));
  const named = chosen
    .map((path) => posix.join(dir, path))
    .filter((folder) => view.texts.has(`${folder}/package.json`));
  return { name: unquote(name), folders: [...new Set([...membersOf(view, dir).filter(isChosen), ...named])] };
}

/** A command's steps, with each call of a script that leads to a runner replaced by that script's own. */
function expand(command: string, start: string, view: View, active: string[]): SuiteStep[] {
  let dir = start;
  return splitScript(command).flatMap((step): SuiteStep[] => {
    const [program, target] = step.words;
    if (program === "cd" && target && !/[$`]|^["']?\//.test(target)) {
      dir = posix.join(dir, unquote(target)).replace(/\/$/, "");
      return [];
    }
    const far = elsewhere(step, dir, view);
    const near = far ? null : scriptCall(step, scriptsOf(manifestIn(view, dir)));
    const called =
      far?.folders.map((folder) => [folder, far.name] as const) ??
      near?.names.map((name) => [dir, name] as const) ??
      [];
    const inner = called.flatMap(([folder, name]) => {
      const [scripts, key] = [scriptsOf(manifestIn(view, folder)), `${folder} ${name}`];
      return (active.includes(key) ? [] : withHooks(name, scripts)).flatMap((script) => {
        const text = [scripts[script], ...(script === name ? (near?.extra ?? []) : [])].join(" ");
        return expand(text, folder, view, [...active, key]);
      });
    });
    if (!inner.some(({ call }) => call))
      return [{ text: step.text, dir, call: called.length > 0 ? undefined : callOf(step) }];
    return inner.map(({ call, ...one }) => ({
      ...one,
      call: call && { ...call, prefix: [...(near?.prefix ?? []), ...call.prefix] },
    }));
  });
}

/** A command that starts no known runner is run whole, in the hope of JUnit XML. */
export function stepsOf(command: string, dir: string, view: View): SuiteStep[] {
  const steps = expand(command, dir, view, []);
  if (steps.some(({ call }) => call)) return steps;
  return [{ text: command, dir, call: { runner: FALLBACK, prefix: [], words: [`(${command}\n)`] } }];
}

export function callsOf(suite: SuiteStep[]): NonNullable<SuiteStep["call"]>[] {
  return suite.flatMap((step) => step.call ?? []);
}
