import { posix } from "node:path";
import { dig, itemsOf, stringsOf } from "../../../conventions/documents.ts";
import { scriptsIn } from "../../../testing/ecosystems/index.ts";
import { isWorkflow, localPath } from "../../../testing/recipe/ci/files.ts";
import { purposeOfCommand, purposeOfName, purposeOfTool, REPORTERS } from "../../../testing/recipe/ci/programs.ts";
import { listensTo, parseAction, parseWorkflow, type Step } from "../../../testing/recipe/ci/workflow.ts";
import { follow, installIn } from "../../../testing/recipe/follow.ts";
import { RUNNERS } from "../../../testing/runners/index.ts";
import { commandsIn, folderAfter, fromProgram, splitScript, unquote } from "../../../testing/script.ts";
import type { View } from "../../../testing/view.ts";
import { dataOf } from "./formats.ts";

/** A program that CI, a script or a hook comes to start. */
export interface Command {
  /** Undefined for a program that is not known, and so may be any check. */
  purpose: string | undefined;
  /** Only the name of its script gives the purpose. */
  isGuess?: true;
  program: string;
  operands: string[];
  words: string[];
  dir: string;
  /** The file that holds it, after those that lead there. */
  files: string[];
  /** It cannot fail what started it. */
  isIdle: boolean;
}

type Context = Pick<Command, "dir" | "files" | "isIdle">;

const CHECKS = /^(test|lint|types|format|audit|coverage)$/;
const KNOWN: [purpose: string, command: RegExp][] = [
  ["audit", /^(\S+ audit|govulncheck|pip-audit|gosec|codeql)\b/],
  ["coverage", /^(coverage report|check-coverage)\b/],
  ["types", /^(vue-)?tsc\b/],
  ["lint", /^(pre-commit|prek|pyflakes|pycodestyle|jshint)\b/],
];
const FORGIVES = /\|\|\s*(true|:|exit 0|echo\b[^;|&]*)\s*\)?$/;
const ONLY_WRITES =
  / (--(watch|write)|-w)\b|^(?!.* (--check|--diff|--verify\S*|-[cdl])\b)(prettier|black|isort|\S+ (fmt|format))\b/;
const NEVER = /^\s*(\$\{\{\s*)?false\b(?!.*\|\|)|&&\s*false\s*(\}\})?\s*$/;
const HOOKS = ".pre-commit-config.yaml";

/** Null for what can be no check. */
function commandOf(written: string[], context: Context): Command | null {
  const [path = "", ...rest] = fromProgram(written);
  const runner = RUNNERS.find((one) => one.find(written) >= 0)?.name;
  const program = runner ?? posix.basename(path);
  const line = [posix.basename(path), ...rest].join(" ");
  const operands = rest.filter((word, at) => /^[\w./]/.test(word) && !/^-[^=]*$/.test(`${rest[at - 1]}`));
  const known = KNOWN.find(([, command]) => command.test(line))?.[0];
  const isOther = installIn(written) || (!runner && (!/^[\w.@-]+$/.test(program) || purposeOfCommand(line)));
  if (!known && (isOther || REPORTERS.test(program))) return null;
  const named = purposeOfName([program, ...operands.slice(0, 2).filter((word) => !/[./]/.test(word))].join(" "));
  const purpose = known ?? (runner ? "test" : (purposeOfTool(line) ?? named));
  if (purpose && !CHECKS.test(purpose)) return null;
  return {
    ...context,
    purpose,
    program,
    operands: operands.filter((word) => !program.endsWith(word) && word !== "run"),
    words: written.map(unquote),
  };
}

/** Through scripts, targets and shell files. */
function commandsOf(script: string, start: Context, view: View, active: string[] = []): Command[] {
  const steps = splitScript(script.replace(/\$\{\{.*?\}\}/g, "$$VALUE"));
  // Unless the shell stops at a failure, the last command gives the exit code.
  const isForgiven = /;\s*(true|exit 0)\s*$/.test(script) || (/^\s*set \+e/m.test(script) && !/\$\?/.test(script));
  const end = steps.findIndex(({ text }) => text === "exit 0");
  let { dir } = start;
  return steps.slice(0, end < 0 ? undefined : end).flatMap(({ text }) =>
    commandsIn(text).flatMap((words) => {
      dir = folderAfter(words, dir) ?? dir;
      const context = { ...start, dir, isIdle: start.isIdle || isForgiven || FORGIVES.test(text) };
      const path = posix.join(dir, fromProgram(words)[0] ?? "");
      const shell = /\.(ba)?sh$/.test(path) ? view.texts.get(path) : undefined;
      const followed = shell
        ? { file: path, calls: [{ name: path, dir, texts: [shell] }] }
        : follow({ text, words }, view, dir);
      if (!followed?.calls.length)
        return ONLY_WRITES.test(fromProgram(words).join(" ")) ? [] : (commandOf(words, context) ?? []);
      return followed.calls.flatMap(({ name, dir, texts }) => {
        const [key, files] = [`${dir} ${name}`, [...start.files, followed.file ?? posix.join(dir, "package.json")]];
        if (active.includes(key)) return [];
        const inner = texts.flatMap((one) => commandsOf(one, { ...context, dir, files }, view, [...active, key]));
        // The last program of a script called `lint` is a linter, if no other is.
        const [last, purpose = ""] = [inner.at(-1), purposeOfName(name)];
        if (last && CHECKS.test(purpose) && inner.every((one) => !one.purpose))
          Object.assign(last, { purpose, isGuess: true });
        return inner;
      });
    }),
  );
}

function inSteps(steps: Step[], outer: Context, view: View): Command[] {
  return steps.flatMap((step) => {
    const isIdle =
      outer.isIdle || NEVER.test(step.if ?? "") || /^(\$\{\{\s*)?true\b/.test(`${step["continue-on-error"]}`);
    const context = { ...outer, isIdle, dir: posix.join(step["working-directory"] ?? outer.dir, ".") };
    if (!step.uses) return commandsOf(step.run ?? "", context, view);
    const local = ["yml", "yaml"].map((ending) => `${localPath(`${step.uses}`)}/action.${ending}`);
    const file = local.find((path) => view.texts.has(path) && !outer.files.includes(path));
    if (file)
      return inSteps(
        parseAction(view.texts.get(file))?.runs.steps ?? [],
        { ...context, files: [...outer.files, file] },
        view,
      );
    const name = step.uses.replace(/@.*|\/action\b|[-_]action\b/g, "");
    if (/setup|cache|checkout|artifact|install|toolchain|^\./.test(name)) return [];
    const given = [step.with.run, step.with.command].flatMap((text) => commandsOf(text ?? "", context, view));
    const own = commandOf([name.split("/")[1] ?? name, ...(step.with.args?.split(/\s+/) ?? [])], context);
    // A workflow of another repository may run anything.
    return [...given, ...(own ? [name.includes("/workflows/") ? { ...own, purpose: undefined } : own] : [])];
  });
}

/** `isEarly` leaves out a workflow that only a push to certain branches starts. */
function inWorkflow(file: string, isEarly: boolean, view: View): Command[] {
  const workflow = parseWorkflow(view.texts.get(file));
  const isLate = isEarly && !/\*/.test(`${workflow?.on.push?.branches ?? "*"}`);
  const events = ["pull_request", "pull_request_target", "merge_group", "workflow_call", ...(isLate ? [] : ["push"])];
  if (!workflow || !events.some((event) => listensTo(workflow, event))) return [];
  return Object.values(workflow.jobs).flatMap((job) => {
    const isIdle = NEVER.test(job.if ?? "") || job["continue-on-error"] === "true";
    const dir = job.defaults.run["working-directory"] ?? workflow.defaults.run["working-directory"] ?? ".";
    return inSteps(
      job.uses ? [{ uses: job.uses, with: {}, env: {} }] : job.steps,
      { dir, files: [file], isIdle },
      view,
    );
  });
}

async function inHooks(view: View): Promise<Command[]> {
  const data = await dataOf(HOOKS, view.texts.get(HOOKS) ?? "");
  const hooks = itemsOf(dig(data, "repos")).flatMap((repo) => itemsOf(dig(repo, "hooks")));
  return hooks.flatMap((hook) => {
    const excluded = stringsOf([dig(data, "exclude"), dig(hook, "exclude")]).map((one) => `--exclude=${one}`);
    const context = { dir: ".", files: [HOOKS], isIdle: `${dig(hook, "stages")}` === "manual" };
    const words = [...`${dig(hook, "entry") ?? dig(hook, "id")}`.split(" "), ...stringsOf(dig(hook, "args"))];
    const command = /^check-/.test(`${words[0]}`) ? null : commandOf(words, context);
    return command ? { ...command, words: [...words, ...excluded] } : [];
  });
}

/** The files that hold commands, besides those that a view has read. */
export const holdsCommands = (path: string): boolean =>
  isWorkflow(path) ||
  path === HOOKS ||
  /^\.github\/.*action\.ya?ml$|^(\.?[\w-]+\/)?[\w.-]+\.(ba)?sh$|^\.husky\/pre-/.test(path);

/** What each script, CI and the hooks run, by the name that a message gives them. */
export async function commandsBy(view: View, dirs: string[]): Promise<Map<string, Command[]>> {
  const starters = new Map<string, Command[]>();
  for (const dir of dirs) {
    const targets = Object.entries({ make: "Makefile", just: "justfile" }).flatMap(([program, file]) =>
      [...(view.texts.get(posix.join(dir, file)) ?? "").matchAll(/^(\w[\w-]*) *:(?!=)/gm)].map(([, name = ""]) => ({
        name,
        command: `${program} ${name}`,
      })),
    );
    if (view.texts.has(posix.join(dir, "tox.ini"))) targets.push({ name: "tox", command: "tox" });
    for (const { name, command } of [...scriptsIn(view, dir), ...targets]) {
      const isCheck = CHECKS.test(`${purposeOfName(name)}`) || /^(ci$|tox$|cov)/.test(name);
      if (!isCheck || /fix|watch|update|debug|build|gen/.test(name)) continue;
      const commands = commandsOf(command, { dir, files: [], isIdle: false }, view);
      starters.set(`The script "${posix.join(dir, name)}"`, commands);
    }
  }
  const paths = [...view.texts.keys()];
  const inCi = (isEarly: boolean): Command[] =>
    paths.filter(isWorkflow).flatMap((file) => inWorkflow(file, isEarly, view));
  const husky = paths
    .filter((path) => path.startsWith(".husky/"))
    .flatMap((file) => commandsOf(`${view.texts.get(file)}`, { dir: ".", files: [file], isIdle: false }, view));
  return starters
    .set("CI", inCi(false))
    .set("CI, before a merge,", inCi(true))
    .set("The commit hook", [...(await inHooks(view)), ...husky]);
}
