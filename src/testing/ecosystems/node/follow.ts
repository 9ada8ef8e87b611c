import { posix } from "node:path";
import picomatch from "picomatch";
import { valuesOf } from "../../runners/shared/flags.ts";
import { isAssignment, type Step, unquote, withoutFlags } from "../../script.ts";
import type { ScriptCall } from "../../tasks/task-runner.ts";
import type { View } from "../../view.ts";
import type { Ecosystem } from "../ecosystem.ts";
import { MANIFEST, manifestIn, scriptsOf } from "./manifest.ts";
import { scriptCall, scriptsNamed, withHooks } from "./scripts.ts";
import { membersOf } from "./workspaces.ts";

const ORCHESTRATOR = /^(turbo|lerna|nx)$/;
const CHOOSER = /^(-[wFC]|--(workspace|filter|scope|prefix|cwd|dir|include|from|projects))$/;
const EXCLUDER = /^--(exclude|ignore)$/;
const VALUED = /^(-j|--(jobs|(workspace-)?concurrency|cache-dir|log-order|output-logs|reporter|env-mode|base|head))$/;
const FOR_ALL = /^(-r|-ws|--recursive|(--)?workspaces)$/;

/** The scripts that a command runs in other packages, and which packages it takes and leaves. */
interface Spread {
  names: string[];
  chosen: string[];
  excluded: string[];
}

/** nx takes a list after one flag, with commas or with spaces. */
function nxSpread([verb = "", ...rest]: string[]): Spread {
  const line = ` ${rest.map(unquote).join(" ")}`;
  const listed = (flag: string): string[] =>
    new RegExp(` (?:${flag})[ =](.*?)(?= -|$)`).exec(line)?.[1]?.split(/[ ,]+/) ?? [];
  if (/^(run-many|affected)$/.test(verb))
    return { names: listed("-t|--targets?"), chosen: listed("-p|--projects"), excluded: listed("--exclude") };
  const [project = "", name = verb] = verb === "run" ? unquote(`${rest[0]}`).split(/:(.*)/) : [`${rest[0]}`];
  return { names: [name], chosen: [project], excluded: [] };
}

function spreadOf([program = "", ...rest]: string[]): Spread | null {
  if (program === "nx") return nxSpread(rest);
  const isOne = rest[0] === "workspace";
  // pnpm's -w takes no value, and names the root.
  const words = rest.slice(isOne ? 2 : 0).filter((word) => program !== "pnpm" || word !== "-w");
  const operands = [CHOOSER, EXCLUDER, VALUED]
    .reduce((left, flag) => withoutFlags(left, /^$/, flag), words)
    .filter((word) => !/^(-|(run|run-script|workspaces|foreach)$)/.test(word));
  const takesAll = program === "npm" || ORCHESTRATOR.test(program);
  const own = takesAll ? words : words.slice(0, words.lastIndexOf(`${operands[0]}`));
  const filters = [...valuesOf(own, CHOOSER), ...(isOne ? [unquote(`${rest[1]}`)] : [])];
  if (filters.length === 0 && !ORCHESTRATOR.test(program) && !own.some((word) => FOR_ALL.test(word))) return null;
  return {
    names: operands.slice(0, program === "turbo" ? undefined : 1),
    chosen: filters.filter((filter) => !filter.startsWith("!")),
    excluded: [
      ...valuesOf(own, EXCLUDER),
      ...filters.filter((filter) => filter.startsWith("!")).map((filter) => filter.slice(1)),
    ],
  };
}

function foldersOf({ chosen, excluded }: Spread, dir: string, view: View): string[] {
  // What a filter says of changes and of dependencies is dropped: every package may be touched.
  const globs = (filters: string[]): string[] =>
    filters.map((filter) =>
      filter
        .replace(/\^?\.\.\.\^?|\[.*\]|^\{([^,]*)\}$/g, "$1")
        .replace(/^\.\/|\/$/g, "")
        .replace(/^\*?$/, "**"),
    );
  const isAmong = (folder: string, filters: string[]): boolean => {
    const name = `${manifestIn(view, folder).name}`;
    return [name, posix.basename(name), posix.relative(dir, folder)].some((one) =>
      picomatch.isMatch(one, globs(filters)),
    );
  };
  const members = membersOf(view, dir).filter(
    (folder) => (chosen.length === 0 || isAmong(folder, chosen)) && !isAmong(folder, excluded),
  );
  const named = chosen.map((path) => posix.join(dir, path, MANIFEST)).filter((path) => view.texts.has(path));
  return [...new Set([...members, ...named.map(posix.dirname)])];
}

function callIn(view: View, dir: string, name: string, extra: string[], words: string[]): ScriptCall {
  const scripts = scriptsOf(manifestIn(view, dir));
  const texts = withHooks(name, scripts)
    .filter((script) => script === name || !words.includes("--ignore-scripts"))
    .map((script) => [scripts[script], ...(script === name ? extra : [])].join(" "));
  return { dir, name, texts };
}

function elsewhere({ words }: Step, dir: string, view: View): ScriptCall[] | null {
  const command = words.filter((word) => word !== "npx" && !isAssignment(word));
  const inner = command.slice(0, 3).findIndex((word) => ORCHESTRATOR.test(word));
  if (inner < 0 && !/^(npm|pnpm|yarn|bun)$/.test(`${command[0]}`)) return null;
  const dashes = command.includes("--") ? command.indexOf("--") : command.length;
  const spread = spreadOf(command.slice(Math.max(inner, 0), dashes));
  if (!spread) return null;
  // Such a file holds targets that no script names.
  if (command[inner] === "nx" && [...view.files.keys()].some((path) => path.endsWith("/project.json"))) return [];
  return foldersOf(spread, dir, view).flatMap((folder) =>
    spread.names
      .flatMap((word) => scriptsNamed(word, scriptsOf(manifestIn(view, folder))))
      .map((name) => callIn(view, folder, name, command.slice(dashes + 1), words)),
  );
}

export const follow: Ecosystem["follow"] = (step, view, dir) => {
  const far = elsewhere(step, dir, view);
  const near = far ? null : scriptCall(step, scriptsOf(manifestIn(view, dir)));
  const calls = far ?? [
    ...(near?.scripts ?? []).map(({ name, extra }) => callIn(view, dir, name, extra, step.words)),
    ...(near?.others ?? []).map((text) => ({ dir, name: text, texts: [text] })),
  ];
  return calls.length > 0
    ? {
        prefix:
          near?.prefix ??
          step.words.slice(
            0,
            step.words.findIndex((word) => !isAssignment(word)),
          ),
        calls,
      }
    : null;
};
