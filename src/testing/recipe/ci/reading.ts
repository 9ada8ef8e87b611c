import { posix } from "node:path";
import type { Recipe, Source } from "../../../domain/outputs/recipe.ts";
import { unquote } from "../../script.ts";
import { commandOf, isNeedless, toolsOf, toolsOfImage } from "./actions.ts";
import { type Contexts, fillIn, resolve, SECRET, textOf, textsOf, UNKNOWN, Unknown } from "./expressions.ts";
import { localPath } from "./files.ts";
import { type Instance, runsFor, withEnv } from "./jobs.ts";
import type { Tree } from "./purpose.ts";
import { readScript, type Sorted } from "./run-step.ts";
import { knownOf, onLoopback } from "./services.ts";
import { mentions, WORKSPACE } from "./shell.ts";
import { defaultInputs, parseAction, type Step } from "./workflow.ts";

export interface Entry extends Sorted {
  /** The part of `env` that is not the step's own. */
  jobEnv: Record<string, string>;
  stepName: string;
  /** Its job later asks git whether it has changed a file. */
  isCompared?: boolean;
  source: Source;
}

/** What one job does. */
export interface Reading extends Pick<Recipe, "toolchains" | "packages" | "leftOut"> {
  instance: Instance;
  entries: Entry[];
  /** Steps that are not run, and that the job's tests do not miss. */
  aside: Recipe["leftOut"];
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
  exports: [name: string, value: string][];
  /** Where in the workspace the repository is checked out. */
  checkout: string;
}

/** Where a step stands: in a job, or in a composite action. */
interface Frame {
  contexts: Contexts;
  /** What the steps that called this action have set. */
  env: Contexts;
  defaults: Record<string, string>;
  source: Source;
  actions: string[];
}

const OF_THE_RUN = /\$\{\{|\$\{?(GITHUB_(?!WORKSPACE|ACTIONS)|RUNNER_(?!TEMP)|ACTIONS_)/;

/** A path of the workspace as one of the tree. Undefined if it is outside, or cannot be known. */
function inTree(path: string | Unknown, { checkout }: State): string | undefined {
  if (path instanceof Unknown) return undefined;
  const inside = posix.join(path.replace(WORKSPACE, "."));
  const relative = posix.relative(posix.join("/top", checkout), posix.join("/top", inside)) || ".";
  return /^[/~]|\$/.test(inside) || relative.startsWith("..") ? undefined : relative;
}

/** What a step needs that cannot be had here. A secret of the whole job is needed only by a step that names it. */
function lacking(run: string, step: Step, { contexts, env }: Frame, { exports }: State): Unknown["reason"] | undefined {
  const needed = Object.entries(contexts.env as Contexts).filter(
    ([name, value]) =>
      (value === SECRET && (name in step.env || name in env)) ||
      (mentions(run, name) && !exports.some(([own]) => own === name)),
  );
  const unknown = [textOf(run, contexts), ...needed.map(([, value]) => value)].filter((one) => one instanceof Unknown);
  return unknown.includes(SECRET) ? "secret" : unknown[0]?.reason;
}

function readRun(run: string, step: Step, frame: Frame, state: State): void {
  const { contexts, defaults, source } = frame;
  const { reading, tree } = state;
  const hosts = reading.instance.job.container ? reading.instance.services.map(({ name }) => name) : [];
  const here = (text: string, name?: string): string =>
    onLoopback(text, hosts, name).replaceAll(posix.join(WORKSPACE, state.checkout), WORKSPACE);
  const local = (values: unknown): Record<string, string> =>
    Object.fromEntries(Object.entries(knownOf(values as Contexts)).map(([name, value]) => [name, here(value, name)]));
  const [env, jobEnv] = [local(contexts.env), local(state.env)];
  const text = here(fillIn(run, contexts))
    .replace(/\$\{?RUNNER_OS\b\}?/g, "Linux")
    .replace(/[ \t]*\\\n\s*/g, " ")
    .trim();
  const dir = inTree(textOf(step["working-directory"] ?? defaults["working-directory"] ?? ".", contexts), state);
  const preamble = state.exports
    .filter(([name, value]) => !value.includes("$(") || mentions(text, name))
    .map(([name, value]) => `export ${name}="${value}"`);
  const { commands, packages, handedOn } = readScript(text, {
    tree,
    dir: dir ?? ".",
    env,
    preamble,
    inTree: (path) => inTree(path.replace(WORKSPACE, state.checkout), state),
  });

  const shell = fillIn(step.shell ?? defaults.shell ?? "bash", contexts);
  const isForeign = !/^(\S*\/)?(ba)?sh\b/.test(shell) && !(shell === "pwsh" && !text.includes("$"));
  const isOfTheRun = (one: Sorted): boolean => OF_THE_RUN.test([...one.preamble, one.text].join());
  const needed = commands.filter(({ isAside }) => !isAside);
  const isUnknown = !dir || needed.some(isOfTheRun);
  const reason = commands.some(({ purpose }) => purpose === "publishes")
    ? "publishes"
    : (lacking(run, step, frame, state) ?? (isForeign ? "machine" : isUnknown && "expression"));
  reading.packages.push(...packages.map((name) => ({ name, source })));
  for (const [name, value] of handedOn) {
    const isLiteral = !/[$`]/.test(value.replaceAll(WORKSPACE, ""));
    state.env[name] = isLiteral ? unquote(value) : reason === "secret" ? SECRET : UNKNOWN;
    if (!isLiteral && !reason && !OF_THE_RUN.test(value)) state.exports.push([name, value]);
  }
  if (reason && commands.length > 0) reading[needed.length > 0 ? "leftOut" : "aside"].push({ text, reason, source });
  const isOptional = runsFor(step["continue-on-error"] ?? "false", contexts);
  for (const command of reason ? [] : commands) {
    if (command.purpose === "machine") reading.leftOut.push({ text: command.text, reason: "machine", source });
    else if (isOfTheRun(command)) reading.aside.push({ text: command.text, reason: "expression", source });
    else if (isOptional && command.purpose !== "test")
      reading.aside.push({ text: command.text, reason: "optional", source });
    else reading.entries.push({ ...command, jobEnv, stepName: step.name ?? "", source });
  }
}

/** False unless it is a composite action of this repository. */
function readComposite(uses: string, step: Step, frame: Frame, state: State): boolean {
  const { contexts, source } = frame;
  const folder = uses.startsWith("./") ? inTree(uses, state) : localPath(uses);
  const file = ["action.yml", "action.yaml"]
    .map((name) => posix.join(`${folder}`, name))
    .find((path) => state.texts.has(path));
  const action = file && !frame.actions.includes(file) && parseAction(state.texts.get(file));
  if (!action) return false;
  const github = { ...(contexts.github as Contexts), action_path: posix.join(WORKSPACE, `${folder}`) };
  const inputs = { ...(resolve(defaultInputs(action.inputs), contexts) as Contexts), ...textsOf(step.with, contexts) };
  const inner = {
    contexts: { ...contexts, github, inputs },
    env: { ...frame.env, ...textsOf(step.env, contexts) },
    defaults: {},
    source: { ...source, file, place: state.reading.instance.source.place },
    actions: [...frame.actions, file],
  };
  readSteps(action.runs.steps, inner, state);
  return true;
}

function readAction(uses: string, step: Step, frame: Frame, state: State): void {
  const { reading, texts, tree } = state;
  const { contexts, source } = frame;
  const action = uses.toLowerCase().replace(/@.*/, "");
  const inputs = knownOf(textsOf(step.with, contexts));
  const tools = toolsOf(uses, inputs, (path) => {
    const found = inTree(path, state) ?? path;
    return texts.get(found) ?? tree.view.texts.get(found);
  });
  const run = commandOf(action, step.with);
  if (action === "actions/checkout") {
    if (/^[\w.-]+\/[\w.-]+$/.test(`${inputs.repository}`)) reading.isDownstream = true;
    else state.checkout = inputs.path ?? ".";
  } else if (tools.length > 0) reading.toolchains.push(...tools.map((tool) => ({ ...tool, source })));
  else if (run) readRun(run, { ...step, "working-directory": step.with["working-directory"] ?? "." }, frame, state);
  else if (!isNeedless(action)) reading.leftOut.push({ text: uses, reason: "action", source });
}

/** What a step that only writes plain values to `$GITHUB_OUTPUT` gives to later ones. */
function outputsOf(run: string, contexts: Contexts): Contexts | undefined {
  const lines = fillIn(run, contexts)
    .trim()
    .split(/\s*\n\s*/);
  const pairs = lines.map((line) =>
    /^echo "?([\w-]+)=([^"'`]*?)"? *>> *"?\$\{?GITHUB_OUTPUT\}?"?$/.exec(line)?.slice(1),
  );
  const isPlain = pairs.every((pair) => pair && !`${pair[1]}`.replaceAll(WORKSPACE, "").includes("$"));
  return isPlain ? Object.fromEntries(pairs as string[][]) : undefined;
}

function readSteps(steps: Step[], outer: Frame, state: State): void {
  const ended = { ...(outer.contexts.steps as Contexts) };
  for (const [index, step] of steps.entries()) {
    const contexts = withEnv({ ...outer.contexts, steps: ended, env: { ...state.env, ...outer.env } }, step.env);
    if (runsFor(step.if, contexts) === false) continue;
    const name = step.name ? `"${fillIn(step.name, contexts)}"` : index + 1;
    const frame = { ...outer, contexts, source: { ...outer.source, place: `${outer.source.place}, step ${name}` } };
    const outputs = step.id && step.run && outputsOf(step.run, contexts);
    if (outputs) ended[`${step.id}`] = { ...(ended["*"] as Contexts), outputs };
    else if (step.run) readRun(step.run, step, frame, state);
    else if (step.uses && !readComposite(step.uses, step, frame, state)) readAction(step.uses, step, frame, state);
  }
}

export function readJob(instance: Instance, tree: Tree, texts: Map<string, string>): Reading {
  const { job, contexts, defaults, source } = instance;
  const toolchains = toolsOfImage(fillIn(job.container?.image ?? "", contexts)).map((tool) => ({ ...tool, source }));
  const reading: Reading = {
    instance,
    entries: [],
    toolchains,
    packages: [],
    leftOut: [],
    aside: [],
    isDownstream: false,
  };
  const state = { reading, tree, texts, env: { ...(contexts.env as Contexts) }, exports: [], checkout: "." };
  readSteps(job.steps, { contexts, env: {}, defaults, source, actions: [] }, state);
  return reading;
}
