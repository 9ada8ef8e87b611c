import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import { targetsIn } from "../../domain/hosts.ts";
import type { Dependency } from "../../domain/outputs/plan.ts";
import { type RecipeCommand, replacesManifests, type Source } from "../../domain/outputs/recipe.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import { paragraphs, sentences } from "../../text/wording.ts";
import { storeAs } from "../../workspace/git/attributes.ts";
import type { Edits } from "../../workspace/git/changes.ts";
import { Checkout } from "../../workspace/git/checkout.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { removeTree } from "../../workspace/remove.ts";
import type { Shell, ShellResult } from "../../workspace/sandbox/shell.ts";
import type { Places, Setup } from "../ecosystems/ecosystem.ts";
import {
  dependencyKey,
  type Found,
  HOSTS,
  isLockfile,
  knownFile,
  MIRRORS,
  namesPackages,
  REGISTRIES,
  viewOf,
} from "../ecosystems/index.ts";
import { readUntrusted } from "../files.ts";
import { describeSource } from "../recipe/describe.ts";
import { asStep } from "../recipe/detect.ts";
import { sourceOf } from "../recipe/projects.ts";
import { inFolder, onOneLine } from "../script.ts";
import { isTestSupport } from "../sides.ts";
import { isUnder, type View } from "../view.ts";
import { additionOf } from "./additions.ts";
import { intoCheckout, withGlobals } from "./globals.ts";
import { sourcesOf } from "./sources.ts";

export interface InstallOptions {
  repository: Repository;
  shell: Shell;
  scratch: string;
  /** Only this tree, and never a change, can name further hosts for set-up. */
  base: string;
  /** The limit for one command. */
  seconds: number;
  /** The recipe's. What a person or the analyst gave replaces the projects' own installs, and CI's follows them. */
  setup: RecipeCommand[];
  /** Shell lines that give the recipe's commands their variables and the projects' tools. */
  environment: string[];
  registryToken?: string;
  /** A person's own checkout, whose installed packages are used where they fit. */
  checkout?: string;
  onProgress?: (text: string) => void;
}

/** How one tree gets its dependencies. */
export interface Install {
  tree: string;
  view: View;
  parts: [project: Found, setup: Setup | null][];
  /** The projects' own installs that run. */
  installs: RecipeCommand[];
  command: string | null;
}

const replacesInstalls = ({ setup }: InstallOptions): boolean => setup.some(replacesManifests);

const exposed = new WeakSet<Shell>();

/** Call before a shell runs unapproved code. That code can leave settings in HOME, which set-up would obey. */
export function closeNetwork(shell: Shell): void {
  exposed.add(shell.beneath ?? shell);
}

function tokenVariables(value: string): Record<string, string> {
  return Object.fromEntries(REGISTRIES.flatMap(({ tokens }) => tokens.map((name) => [name, value])));
}

/** Yarn refuses to start when its settings name a variable that is not set. */
export function blankToken(token: string | undefined): Record<string, string> {
  return token ? tokenVariables("") : {};
}

export async function planInstall(o: InstallOptions, projects: Found[], tree: string): Promise<Install> {
  const view = await viewOf(o.repository, tree);
  const parts = projects.map((project): Install["parts"][number] => [project, project.setup(view)]);
  const installs = (replacesInstalls(o) ? [] : parts).flatMap(([project, setup]) =>
    setup ? { text: setup.install, dir: project.dir, source: sourceOf(project, view) } : [],
  );
  const command = [...installs, ...o.setup].map(({ text, dir }) => inFolder(dir, text)).join(" && ");
  return { tree, view, parts, installs, command: command || null };
}

/** `script` is what runs, where that is more than the command that people are told of. */
async function online(
  o: InstallOptions,
  root: string,
  command: string,
  scripts: "on" | "off",
  { source, script = command }: { source?: Source; script?: string } = {},
): Promise<void> {
  if (exposed.has(o.shell.beneath ?? o.shell))
    throw new Error("Nothing may use the network once a working copy is open or a change has run.");
  const token = o.registryToken;
  const secrets = token && scripts === "off" ? tokenVariables(token) : blankToken(token);
  const switches = scripts === "off" ? REGISTRIES.map(({ withoutScripts }) => withoutScripts) : [];
  const env = Object.assign({ ...secrets, CI: "true" }, ...switches);
  // A model's command opens no host.
  const named = o.setup.flatMap(({ text, source }) => (source.kind === "analyst" ? [] : targetsIn(text)));
  const network = o.shell.sandboxed ? [...named, ...(await sourcesOf(o.repository, o.base))] : [];
  const result = await o.shell.run(script, { root, seconds: o.seconds, network, hosts: HOSTS, mirrors: MIRRORS, env });
  const mask = (text: string): string => (token ? text.replaceAll(token, "***") : text);
  const refusal = result.refused && mask(`The sandbox refused to connect to ${listed(result.refused)}.`);
  if (result.exitCode === 0) {
    if (refusal) o.onProgress?.(`${refusal} Set-up went on; sandbox.hosts allows further hosts.`);
    return;
  }
  const [cause, fix] = causeOf(result, o);
  const origin = source && `It comes from ${describeSource(source)}.`;
  const message = sentences(`The set-up command "${onOneLine(command)}" ${cause}.`, result.exceeded, refusal, origin);
  throw new Problem("tests", message, `${fix} in ${SETTINGS_PATH}.`, mask(result.output));
}

function listed(hosts: string[]): string {
  return `${hosts.slice(0, 10).join(", ")}${hosts.length > 10 ? " and more" : ""}`;
}

function causeOf({ timedOut, exceeded, refused }: ShellResult, o: InstallOptions): [cause: string, fix: string] {
  const cause = timedOut ? `did not finish within ${o.seconds} seconds` : "failed";
  if (exceeded) return [cause, "Raise that limit"];
  if (refused) return [cause, "Add each host that set-up needs to sandbox.hosts"];
  if (timedOut) return [cause, "Raise limits.commandMinutes"];
  const hosts = o.shell.sandboxed ? "list a host that it cannot reach in sandbox.hosts, " : "";
  return [cause, `Make it work in a fresh clone, ${hosts}or set commands.setup`];
}

type Run = (setup: Setup) => Promise<void>;

/** Runs a set-up, and after each failure what its ecosystem would try next. Gives the causes that it got round. */
async function persevere(o: InstallOptions, setup: Setup, run: Run, causes: string[] = []): Promise<string[]> {
  try {
    await run(setup);
    return causes;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const { cause, remedy, next } = (await setup.mend?.(error.detail ?? "")) ?? {};
    const all = cause ? [...causes, cause] : causes;
    if (!next) throw new Problem(error.kind, sentences(error.message, ...new Set(all)), error.fix, error.detail);
    o.onProgress?.(sentences(cause, remedy));
    return persevere(o, next, run, all);
  }
}

async function installPart(o: InstallOptions, root: string, from: RecipeCommand, setup: Setup): Promise<string[]> {
  const run = (text: string, scripts: "on" | "off"): Promise<void> => runSetup(o, root, from, setup, text, scripts);
  o.onProgress?.(`Setting up: ${inFolder(from.dir, from.text)}`);
  let isFetched = false;
  return persevere(o, setup, async ({ install, halves }) => {
    if (!o.registryToken || !halves) return run(install, "on");
    // Once scripts have run, the token stays away.
    if (!isFetched) await run(halves.fetch, "off");
    isFetched = true;
    // A project's own command may run any script, so it gets the filled cache and not the token.
    if (!replacesInstalls(o)) await run(halves.finish, "on");
  });
}

/** People are told of the usual command, and not of the longer ones that get round a failure. */
function runSetup(
  o: InstallOptions,
  root: string,
  { dir, source }: { dir: string; source?: Source },
  { install, halves, environment }: Setup,
  text: string,
  scripts: "on" | "off",
): Promise<void> {
  const told = [halves?.fetch, halves?.finish].includes(text) ? text : install;
  const script = inFolder(dir, environment ? `${environment} && { ${text}; }` : text);
  return online(o, root, inFolder(dir, told), scripts, { source, script });
}

/** After a failed install, makes do with the packages that the machine has, if those are enough. */
async function makeDo(
  o: InstallOptions,
  root: string,
  from: RecipeCommand,
  setup: Setup,
  failure: Problem,
): Promise<void> {
  if (!setup.offline) throw failure;
  await runSetup(o, root, from, setup, setup.offline, "on").catch((error) => {
    if (!(error instanceof Problem)) throw error;
    const message = `${failure.message} The machine's own packages are not enough.`;
    throw new Problem(failure.kind, message, failure.fix, paragraphs(failure.detail?.trimEnd(), error.detail));
  });
  o.onProgress?.(`${failure.message} Using the machine's own packages, though they may be of other versions.`);
}

/** Whether the person's checkout has the same dependency files as the tree. */
function hasSameLists({ checkout, root, view }: Places, dir: string): boolean {
  const keyIn = (folder: string, path: string): string =>
    dependencyKey(path, existsSync(join(folder, path)) ? readFileSync(join(folder, path), "utf8") : null);
  const lists = [...view.files.keys()].filter(
    (path) => isUnder(path, dir) && !isTestSupport(path) && namesPackages(path),
  );
  return lists.every((path) => keyIn(root, path) === keyIn(checkout, path));
}

/** Gives a sentence or two on each project that was not installed in the usual way. */
export async function install(o: InstallOptions, plan: Install, root: string): Promise<string[]> {
  const detours: string[] = [];
  const isReplaced = replacesInstalls(o);
  let isMakingDo = false;
  for (const [project, setup] of plan.parts) {
    if (isReplaced && !(o.registryToken && setup?.halves)) continue;
    const places = o.checkout && !isReplaced ? { shell: o.shell, checkout: o.checkout, root, view: plan.view } : null;
    if (places && !project.borrow) continue;
    const local = places && (await project.borrow?.(places));
    if (local && (!setup || (local.isComplete && hasSameLists(places, project.dir)))) local.link();
    else if (setup) {
      const from = { text: setup.install, dir: project.dir, source: sourceOf(project, plan.view) };
      const what = `${project.ecosystem.name}'s packages${project.dir === "." ? "" : ` in ${project.dir}`}`;
      try {
        const causes = await installPart(o, root, from, setup);
        if (causes.length > 0)
          detours.push(sentences(`${what} were installed, but not in the usual way.`, ...new Set(causes)));
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        if (local) {
          o.onProgress?.(
            `${error.message} Using what is installed in the checkout, though it may be of other versions.`,
          );
          local.link();
        } else await makeDo(o, root, from, setup, error);
        isMakingDo = true;
        detours.push(
          `${what} could not be installed, so the machine's own were used. Some may be missing or of other versions.`,
        );
      }
    }
  }
  for (const { text, dir, source } of o.setup) {
    o.onProgress?.(`Setting up: ${onOneLine(inFolder(dir, text))}`);
    const lines =
      source.kind === "settings" ? [...withGlobals(o.setup), text] : [...o.environment, inFolder(dir, asStep(text))];
    const script = [...intoCheckout(text), ...lines].join("\n");
    await online(o, root, inFolder(dir, text), "on", { source, script }).catch((error) => {
      // CI's further installs fail as the project's own did. The replay shows whether the tests need them.
      if (!isMakingDo || !(error instanceof Problem)) throw error;
      o.onProgress?.(`${error.message} Going on without it.`);
    });
  }
  return detours;
}

/** What `command` prints on standard output, whatever its exit code. It runs in a new folder that holds only `files`. */
export async function askRegistry(o: InstallOptions, files: Record<string, string>, command: string): Promise<string> {
  const root = await mkdtemp(join(o.scratch, "ask-"));
  for (const [name, text] of Object.entries(files)) await writeFile(join(root, name), text);
  await online(o, root, `{ ${command}; } > answer || true`, "off");
  const answer = (await readUntrusted(join(root, "answer"))) ?? "";
  return o.registryToken ? answer.replaceAll(o.registryToken, "***") : answer;
}

/** `tree` with one more dependency. Of what the package manager does in a checkout, only lists and lockfiles are kept. */
async function addPackage(o: InstallOptions, tree: string, dependency: Dependency): Promise<string> {
  const { repository } = o;
  const view = await viewOf(repository, tree);
  const addition = additionOf(view, dependency);
  if ("refusal" in addition)
    throw new Problem("tests", addition.refusal, "Revise the plan, or add it on the base branch and start again.");
  const { manifest, ecosystem, text, setup, dir = ".", creates = [] } = addition;
  const edited = text ? await repository.edit(tree, [[manifest, text]]) : tree;
  if (!setup) return edited;
  const root = await mkdtemp(join(o.scratch, "add-"));
  // The way to a file may have become a link to elsewhere.
  const read = async (path: string): Promise<string | null> =>
    (await realpath(join(root, path)).catch(() => null)) === join(root, path) ? readUntrusted(join(root, path)) : null;
  try {
    await Checkout.create(repository, edited, root);
    const before = new Map<string, string | null>();
    for (const path of [...[...view.files.keys()].filter(namesPackages), ...creates])
      before.set(path, await read(path));
    // Only where scripts can be turned off for certain does the token go.
    const scripts = ecosystem.registry ? "off" : "on";
    await persevere(o, setup, ({ install }) => runSetup(o, root, { dir }, setup, install, scripts));
    const edits: Edits = [];
    for (const [path, old] of before) {
      const now = await read(path);
      if (now !== null && now !== old) edits.push([path, await storeAs(repository, tree, path, now)]);
    }
    // npm does nothing, and exits with 0, in a workspace's member that its lockfile lacks.
    const isListed =
      text || edits.some(([path]) => !isLockfile(path)) || before.get(manifest)?.includes(dependency.name);
    if (!isListed) {
      const message = `The command "${setup.install}" did not add ${dependency.name} to ${manifest}.`;
      throw new Problem("tests", message, "Bring the lockfile up to date on the base branch, and start again.");
    }
    return await repository.edit(edited, edits);
  } finally {
    removeTree(root);
  }
}

/** Adds packages to `tree`, the one that set-up runs on, and carries the new lists and lockfiles over to `treeish`. */
export async function addPackages(
  o: InstallOptions,
  { tree }: Install,
  treeish: string,
  dependencies: Dependency[],
): Promise<string> {
  const { repository } = o;
  let grown = tree;
  for (const dependency of dependencies) grown = await addPackage(o, grown, dependency);
  const edits: Edits = [];
  for (const { path, after } of await repository.changes(tree, grown)) {
    const texts = [await repository.read(treeish, path), await repository.read(grown, path)] as const;
    edits.push([path, knownFile(path).parts?.withPackages(...texts) ?? after]);
  }
  return repository.edit(treeish, edits);
}
