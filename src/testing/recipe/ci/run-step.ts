import { ECOSYSTEMS } from "../../ecosystems/index.ts";
import { asWord, commandsIn, folderAfter, isAssignment, type Step, splitScript, unquote } from "../../script.ts";
import { comparesFiles, follow } from "../follow.ts";
import { ASSERTS, NEEDS_NETWORK, type Purpose, TIDIES } from "./programs.ts";
import { type Leaf, leavesOf, purposeOf, type Tree } from "./purpose.ts";
import { forAllTests, type Placed, WORKSPACE } from "./shell.ts";

export interface Sorted extends Placed {
  purpose: Purpose;
  leaves: Leaf[];
  /** No other command needs it, but it may fail the job. */
  isAside?: boolean;
}

/** What the text of a `run` step does. */
export interface Script {
  commands: Sorted[];
  packages: string[];
  /** What it writes to `$GITHUB_ENV` and `$GITHUB_PATH`, as a shell would read it between double quotes. */
  handedOn: [name: string, value: string][];
}

interface Setting extends Omit<Placed, "text"> {
  tree: Tree;
  /** The folder of the tree that a path of the workspace names. */
  inTree(path: string): string | undefined;
}

const HANDED_ON = /^echo\s+(.*?)\s*(?:>>|\|\s*tee -a)\s*"?\$\{?GITHUB_(ENV|PATH)\}?"?$/s;
const FOR_GITHUB = /(>>|tee -a)\s*"?\$\{?GITHUB_(OUTPUT|STEP_SUMMARY|ENV|PATH)\}?"?$/;
const ACTIVATES = /^(source|\.) (\S*activate\S*|.*\$\{?VENV\}?"?|.*poetry env.*)$/;
const APT = /^(sudo (-\S+ )*)?(\w+=\S+ )*apt(-get)? (.* )?(install|update)( |$)/;
const SHELL_STATE = /^(cd|export|unset|source|\.|function|\w+\(\))$/;

function packagesIn(text: string): string[] | undefined {
  const lines = commandsIn(text)
    .map((words) => words.map(unquote).join(" "))
    .filter((line) => APT.test(line));
  if (lines.length === 0) return undefined;
  const words = lines.flatMap((line) => / install (.*)/.exec(line.replace(/ -[ot] \S+/g, ""))?.[1]?.split(" ") ?? []);
  return words.map((word) => word.replace(/=.*/, "")).filter((word) => /^[a-z0-9][a-z0-9.+-]+$/.test(word));
}

/** Whether it only sets something for the commands after it, under a condition or not. */
function isState({ text, words }: Step): boolean {
  const sets = (command: string[]): boolean => SHELL_STATE.test(`${command[0]}`) || command.every(isAssignment);
  if (!/^(if|case|\[\[?|test)\s/.test(text)) return sets(words);
  const inner = commandsIn(text).filter(([program]) => !/^(\[\[?|test|echo)$/.test(`${program}`));
  return inner.length > 0 && inner.every(sets);
}

/** Only to tell what a command does: its text keeps the variables. */
function withValues(text: string, env: Record<string, string>): string {
  return text.replace(/\$\{(\w+)\}|\$(\w+)/g, (whole, braced, plain) => {
    const value = env[braced ?? plain];
    return typeof value === "string" && /^[\w ./:,@=+-]*$/.test(value) ? value : whole;
  });
}

function sort(written: Step, setting: Setting): Sorted[] {
  const { tree, dir, env, preamble } = setting;
  const text = ECOSYSTEMS.reduce((line, { adapt }) => adapt?.(line, tree.view, dir) ?? line, written.text);
  return splitScript(text).flatMap((step): Sorted[] => {
    const variables = Object.entries(env)
      .map(([name, value]) => `${name}=${asWord(value)}`)
      .filter(isAssignment);
    const [plain = step] = splitScript(withValues(step.text, env));
    const followed = follow({ ...plain, words: [...variables, ...plain.words] }, tree.view, dir);
    const leaves = leavesOf(plain.text, dir, tree);
    // What it would install becomes set-up, and what it would run is run in the project's own environment.
    if (followed?.isIsolated && !followed.isRough) {
      const given = followed.prefix.slice(variables.length).map((word) => `export ${word}`);
      const inner = { ...setting, preamble: [...preamble, ...given] };
      return followed.calls.flatMap(({ texts }) => texts.flatMap((one) => readScript(one, inner).commands));
    }
    const purpose = /[^&]&$/.test(step.text) ? "machine" : purposeOf(leaves);
    if (purpose === "report") return [];
    if (purpose === "none" && !comparesFiles(step.text)) {
      const mayFail = leaves.some(({ words }) =>
        [ASSERTS, NEEDS_NETWORK, TIDIES].some((one) => one.test(words.join(" "))),
      );
      const isOnlyCondition = /^if\s/.test(step.text) && !/\b(exit|false)\b/.test(step.text);
      return mayFail && !isOnlyCondition
        ? [{ text: step.text, dir, env, preamble, purpose, leaves, isAside: true }]
        : [];
    }
    if (purpose !== "test") return [{ text: step.text, dir, env, preamble, purpose, leaves }];
    // A target's installs are left out when it is followed to its runner.
    const installs = leaves.flatMap((leaf) =>
      leaf.purpose === "setup" && leaf.install && followed
        ? readScript(leaf.install, { ...setting, dir: leaf.dir }).commands
        : [],
    );
    return [...installs, { text: forAllTests(step.text), dir, env, preamble, purpose, leaves }];
  });
}

export function readScript(text: string, setting: Setting): Script {
  const script: Script = { commands: [], packages: [], handedOn: [] };
  const [folders, preamble] = [[setting.dir], [...setting.preamble]];
  for (const step of splitScript(text)) {
    const [program, target = ""] = step.words;
    const dir = `${folders.at(-1)}`;
    const moved =
      program === "cd" && target.includes(WORKSPACE) ? setting.inTree(unquote(target)) : folderAfter(step.words, dir);
    const packages = packagesIn(withValues(step.text, setting.env));
    const [, written = "", file] = HANDED_ON.exec(step.text) ?? [];
    const line = withValues(written.replace(/^(["'])(.*)\1$/s, "$2"), setting.env);
    const [, name, value = ""] = file === "PATH" ? ["", file, `${line}:$PATH`] : (/^(\w+)=(.*)/s.exec(line) ?? []);
    if (name) script.handedOn.push([name, value]);
    else if (moved) folders.push(moved);
    else if (/^(popd|cd -)$/.test(step.text)) folders.splice(Math.max(1, folders.length - 1));
    else if (packages) script.packages.push(...packages);
    else if (FOR_GITHUB.test(step.text) || ACTIVATES.test(step.text)) continue;
    else if (isState(step)) preamble.push(step.text);
    else script.commands.push(...sort(step, { ...setting, dir, preamble: [...preamble] }));
  }
  // What stands beside a download unpacks or moves it.
  const isDownload = script.commands.some(({ leaves }) =>
    leaves.some(({ purpose, words }) => purpose === "setup" && /^(curl|wget|git)$/.test(`${words[0]}`)),
  );
  if (isDownload && !script.commands.some(({ purpose }) => purpose === "test"))
    for (const command of script.commands) if (/^(prepare|build)$/.test(command.purpose)) command.purpose = "setup";
  return script;
}
