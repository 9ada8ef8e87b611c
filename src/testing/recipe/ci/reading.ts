import { posix } from "node:path";
import type { Recipe, Source } from "../../../domain/outputs/recipe.ts";
import { ECOSYSTEMS } from "../../ecosystems/index.ts";
import { type Step as Command, commandsIn, folderAfter, isAssignment, splitScript, unquote } from "../../script.ts";
import { commandOf, isNeedless, toolsOf } from "./actions.ts";
import { type Contexts, fillIn, resolve, SECRET, textOf, textsOf, UNKNOWN, Unknown } from "./expressions.ts";
import { type Instance, runsFor, WORKSPACE, withEnv } from "./jobs.ts";
import { type Leaf, leavesOf, type Purpose, purposeOf, type Reason, type Tree } from "./purpose.ts";
import { knownOf, onLoopback } from "./services.ts";
import { forAllTests, mentions, type Placed } from "./shell.ts";
import { defaultInputs, parseAction, type Step } from "./workflow.ts";

export interface Entry extends Placed {
  purpose: Purpose;
  leaves: Leaf[];
  /** The part of `env` that is not the step's own. */
  jobEnv: Record<string, string>;
  stepName: string;
  source: Source;
}

/** What one job does. */
export interface Reading extends Pick<Recipe, "toolchains" | "packages" | "leftOut"> {
  instance: Instance;
  entries: Entry[];
  /** It checks out another repository. */
  isDownstream: boolean;
}

/** What a job's steps hand on to later ones. */
interface State {
  reading: Reading;
  tree: Tree;
  texts: Map<string, string>;
  env: Contexts;
  /** Variables whose values only a shell can work out. */
  exports: { name: string; text: string }[];
  /** Where in the workspace the repository is checked out. */
  checkout: string;
}

/** A list of steps: a job's own, or a composite action's. */
interface Frame {
  contexts: Contexts;
  /** What the steps that called this action have set. */
  env: Contexts;
  defaults: Record<string, string>;
  source: Source;
  actions: string[];
}

const HANDED_ON = /^echo\s+(.*?)\s*>>\s*"?\$\{?GITHUB_(ENV|PATH)\}?"?$/s;
const OF_THE_RUN = /\$\{?(GITHUB_(?!WORKSPACE|ACTIONS|STEP_SUMMARY)|RUNNER_(?!TEMP)|ACTIONS_)/;
const APT = /^(sudo (-\S+ )*)?(\w+=\S+ )*apt(-get)? (.* )?(install|update)( |$)/;
const SHELL_STATE = /^(export|unset|source|\.|function|\w+\(\))$/;

/** A path of the workspace as one of the tree. Undefined if it is outside, or cannot be known. */
function inTree(path: string | Unknown, { checkout }: State): string | undefined {
  if (path instanceof Unknown) return undefined;
  const inside = posix.join(path.replace(WORKSPACE, ".") || ".");
  const relative = posix.relative(posix.join("/top", checkout), posix.join("/top", inside)) || ".";
  return /^[/~]|\$/.test(inside) || relative.startsWith("..") ? undefined : relative;
}

function packagesIn(text: string): string[] | undefined {
  const lines = commandsIn(text)
    .map((words) => words.map(unquote).join(" "))
    .filter((line) => APT.test(line));
  if (lines.length === 0) return undefined;
  const words = lines.flatMap((line) => / install (.*)/.exec(line.replace(/ -[ot] \S+/g, ""))?.[1]?.split(" ") ?? []);
  return words.map((word) => word.replace(/=.*/, "")).filter((word) => /^[a-z0-9][a-z0-9.+-]+$/.test(word));
}

/** Takes note of a line that writes to `$GITHUB_ENV` or `$GITHUB_PATH`. */
function handOn({ text }: Command, env: Record<string, string>, state: State): boolean {
  const [, written, file] = HANDED_ON.exec(text) ?? [];
  if (!written) return false;
  const line = written.replace(/^(["'])(.*)\1$/s, "$2").replace(/\$\{?(\w+)\}?/g, (whole, name) => env[name] ?? whole);
  const [, name, value = ""] = file === "PATH" ? ["", "PATH", `${line}:$PATH`] : (/^(\w+)=(.*)/s.exec(line) ?? []);
  if (!name) return true;
  const isLiteral = !/[$`]/.test(value.replaceAll(WORKSPACE, ""));
  state.env[name] = isLiteral ? unquote(value) : UNKNOWN;
  if (!isLiteral && !value.includes("${{") && !OF_THE_RUN.test(value))
    state.exports.push({ name, text: `export ${name}="${value}"` });
  return true;
}

/** Why none of a step can run here, if that is so. */
function obstacle(script: string, step: Step, contexts: Contexts, { exports }: State): Reason | undefined {
  const text = textOf(script, contexts);
  const needed = Object.entries(contexts.env as Contexts).filter(
    ([name, value]) =>
      (value === SECRET && name in step.env) || (mentions(script, name) && !exports.some((one) => one.name === name)),
  );
  const unknown = [text, ...needed.map(([, value]) => value)].filter((value) => value instanceof Unknown);
  return unknown.includes(SECRET) ? "secret" : unknown[0]?.reason;
}

function readScript(script: string, step: Step, contexts: Contexts, frame: Frame, state: State): void {
  const { reading, tree } = state;
  const { source } = frame;
  const hosts = reading.instance.job.container ? reading.instance.services.map(({ name }) => name) : [];
  const local = (values: unknown): Record<string, string> =>
    Object.fromEntries(
      Object.entries(knownOf(values as Contexts)).map(([name, value]) => [name, onLoopback(value, hosts, name)]),
    );
  const [env, jobEnv] = [local(contexts.env), local(state.env)];
  const whole = onLoopback(fillIn(script, contexts), hosts)
    .replace(/\$\{?RUNNER_OS\b\}?/g, "Linux")
    .replace(/[ \t]*\\\n\s*/g, " ")
    .trim();
  const start = inTree(
    textOf(step["working-directory"] ?? frame.defaults["working-directory"] ?? ".", contexts),
    state,
  );
  const folders = [start ?? "."];
  const preamble = state.exports
    .filter(({ name, text }) => !text.includes("$(") || mentions(whole, name))
    .map(({ text }) => text);
  const entries: Entry[] = [];
  for (const command of splitScript(whole)) {
    const { words } = command;
    const dir = `${folders.at(-1)}`;
    const moved =
      words[1]?.includes(WORKSPACE) && words[0] === "cd" ? inTree(unquote(words[1]), state) : folderAfter(words, dir);
    const packages = packagesIn(command.text);
    if (handOn(command, env, state) || /^(source|\.) \S*activate\S*$/.test(command.text)) continue;
    if (moved) folders.push(moved);
    else if (/^(popd|cd -)$/.test(command.text)) folders.splice(Math.max(1, folders.length - 1));
    else if (packages) reading.packages.push(...packages.map((name) => ({ name, source })));
    else if (SHELL_STATE.test(`${words[0]}`) || words[0] === "cd" || words.every(isAssignment))
      preamble.push(command.text);
    else {
      const text = ECOSYSTEMS.reduce((line, { adapt }) => adapt?.(line) ?? line, command.text);
      const leaves = leavesOf(text, dir, tree);
      const purpose = /[^&]&$/.test(text) ? "machine" : purposeOf(leaves);
      const own = purpose === "test" ? forAllTests(text) : text;
      if (purpose !== "none" && purpose !== "report")
        entries.push({
          text: own,
          dir,
          env,
          jobEnv,
          preamble: [...preamble],
          purpose,
          leaves,
          stepName: step.name ?? "",
          source,
        });
    }
  }
  const shell = fillIn(step.shell ?? frame.defaults.shell ?? "bash", contexts);
  const isForeign = !/^(\S*\/)?(ba)?sh\b/.test(shell) && !(shell === "pwsh" && !whole.includes("$"));
  const isUnknown = !start || entries.some(({ text, preamble }) => OF_THE_RUN.test([...preamble, text].join()));
  const reason =
    entries.find(({ purpose }) => purpose === "publishes")?.purpose ??
    obstacle(script, step, contexts, state) ??
    (isForeign ? "machine" : isUnknown ? "expression" : undefined);
  if (reason && entries.length > 0) return void reading.leftOut.push({ text: whole, reason: reason as Reason, source });
  // What stands beside a download unpacks or moves it.
  const isSetup =
    entries.some(({ purpose }) => purpose === "setup") && !entries.some(({ purpose }) => purpose === "test");
  const isOptional = runsFor(step["continue-on-error"] ?? "false", contexts);
  for (const entry of entries) {
    if (entry.purpose === "machine") reading.leftOut.push({ text: entry.text, reason: "machine", source });
    else if (!isOptional || entry.purpose === "test")
      reading.entries.push(isSetup && entry.purpose === "prepare" ? { ...entry, purpose: "setup" } : entry);
  }
}

function readAction(uses: string, step: Step, contexts: Contexts, frame: Frame, state: State): void {
  const { reading, texts, tree } = state;
  const { source } = frame;
  const action = uses.toLowerCase().replace(/@.*/, "");
  const given = textsOf(step.with, contexts);
  const inputs = knownOf(given);
  const folder = uses.startsWith("./") ? inTree(uses, state) : undefined;
  const file =
    folder && ["action.yml", "action.yaml"].map((name) => posix.join(folder, name)).find((path) => texts.has(path));
  const composite = file && !frame.actions.includes(file) && parseAction(texts.get(file));
  if (composite) {
    const github = { ...(contexts.github as Contexts), action_path: posix.join(WORKSPACE, folder) };
    const inner = {
      ...contexts,
      github,
      inputs: { ...(resolve(defaultInputs(composite.inputs), contexts) as Contexts), ...given },
    };
    const env = { ...frame.env, ...textsOf(step.env, contexts) };
    const from = { ...source, file, place: reading.instance.source.place };
    const actions = [...frame.actions, file];
    readSteps(composite.runs.steps, { contexts: inner, env, defaults: {}, source: from, actions }, state);
    return;
  }
  const tools = toolsOf(uses, inputs, (path) => {
    const found = inTree(path, state) ?? path;
    return texts.get(found) ?? tree.view.texts.get(found);
  });
  const script = commandOf(action, step.with);
  if (action === "actions/checkout") {
    if (/^[\w.-]+\/[\w.-]+$/.test(`${inputs.repository}`)) reading.isDownstream = true;
    else state.checkout = inputs.path ?? ".";
  } else if (tools.length > 0) reading.toolchains.push(...tools.map((tool) => ({ ...tool, source })));
  else if (script)
    readScript(script, { ...step, "working-directory": step.with["working-directory"] ?? "." }, contexts, frame, state);
  else if (!isNeedless(action)) reading.leftOut.push({ text: uses, reason: "action", source });
}

function readSteps(steps: Step[], outer: Frame, state: State): void {
  for (const [index, step] of steps.entries()) {
    const contexts = withEnv({ ...outer.contexts, env: { ...state.env, ...outer.env } }, step.env);
    if (runsFor(step.if, contexts) === false) continue;
    const name = step.name ? `"${fillIn(step.name, contexts)}"` : index + 1;
    const frame = { ...outer, source: { ...outer.source, place: `${outer.source.place}, step ${name}` } };
    if (step.run) readScript(step.run, step, contexts, frame, state);
    else if (step.uses) readAction(step.uses, step, contexts, frame, state);
  }
}

export function readJob(instance: Instance, tree: Tree, texts: Map<string, string>): Reading {
  const { job, contexts, defaults, source } = instance;
  const reading: Reading = { instance, entries: [], toolchains: [], packages: [], leftOut: [], isDownstream: false };
  const state = { reading, tree, texts, env: { ...(contexts.env as Contexts) }, exports: [], checkout: "." };
  readSteps(job.steps, { contexts, env: {}, defaults, source, actions: [] }, state);
  return reading;
}
