import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import { targetsIn } from "../../domain/hosts.ts";
import type { Dependency } from "../../domain/outputs/plan.ts";
import type { RecipeCommand, Source } from "../../domain/outputs/recipe.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import { sentences } from "../../text/wording.ts";
import { storeAs } from "../../workspace/git/attributes.ts";
import { Checkout } from "../../workspace/git/checkout.ts";
import type { Edit, Repository } from "../../workspace/git/repository.ts";
import { removeTree } from "../../workspace/remove.ts";
import type { Shell, ShellResult } from "../../workspace/sandbox/shell.ts";
import type { Places, Setup } from "../ecosystems/ecosystem.ts";
import {
  dependencyKey,
  type Found,
  GROWING_MANIFESTS,
  MIRRORS,
  namesPackages,
  REGISTRIES,
  viewOf,
} from "../ecosystems/index.ts";
import { readUntrusted } from "../files.ts";
import { describeSource } from "../recipe/describe.ts";
import { asStep } from "../recipe/detect.ts";
import { sourceOf } from "../recipe/projects.ts";
import { inFolder } from "../script.ts";
import { isTestSupport } from "../sides.ts";
import { isUnder, type View } from "../view.ts";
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

const replacesInstalls = ({ setup }: InstallOptions): boolean => setup.some(({ source }) => source.kind !== "ci");

const exposed = new WeakSet<Shell>();

/** Call before a shell runs unapproved code. That code can leave settings in HOME, which set-up would obey. */
export function closeNetwork(shell: Shell): void {
  exposed.add(shell);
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
  if (exposed.has(o.shell))
    throw new Error("Nothing may use the network once a working copy is open or a change has run.");
  const token = o.registryToken;
  const secrets = token && scripts === "off" ? tokenVariables(token) : blankToken(token);
  const switches = scripts === "off" ? REGISTRIES.map(({ withoutScripts }) => withoutScripts) : [];
  const env = Object.assign({ ...secrets, CI: "true" }, ...switches);
  // A model's command opens no host.
  const named = o.setup.flatMap(({ text, source }) => (source.kind === "analyst" ? [] : targetsIn(text)));
  const network = o.shell.sandboxed ? [...named, ...(await sourcesOf(o.repository, o.base))] : [];
  const result = await o.shell.run(script, { root, seconds: o.seconds, network, mirrors: MIRRORS, env });
  const mask = (text: string): string => (token ? text.replaceAll(token, "***") : text);
  const refusal = result.refused && mask(`The sandbox refused to connect to ${listed(result.refused)}.`);
  if (result.exitCode === 0) {
    if (refusal) o.onProgress?.(`${refusal} Set-up went on; sandbox.hosts allows further hosts.`);
    return;
  }
  const [cause, fix] = causeOf(result, o);
  const origin = source && `It comes from ${describeSource(source)}.`;
  const message = sentences(`The set-up command "${command}" ${cause}.`, result.exceeded, refusal, origin);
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

async function installPart(o: InstallOptions, root: string, from: RecipeCommand, { halves }: Setup): Promise<void> {
  const run = (text: string, scripts: "on" | "off"): Promise<void> =>
    online(o, root, inFolder(from.dir, text), scripts, from);
  o.onProgress?.(`Setting up: ${inFolder(from.dir, from.text)}`);
  if (!o.registryToken || !halves) return run(from.text, "on");
  await run(halves.fetch, "off");
  // A project's own command may run any script, so it gets the filled cache and not the token.
  if (!replacesInstalls(o)) await run(halves.finish, "on");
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

export async function install(o: InstallOptions, plan: Install, root: string): Promise<void> {
  const isReplaced = replacesInstalls(o);
  for (const [project, setup] of plan.parts) {
    if (isReplaced && !(o.registryToken && setup?.halves)) continue;
    const places = o.checkout && !isReplaced ? { shell: o.shell, checkout: o.checkout, root, view: plan.view } : null;
    if (places && !project.borrow) continue;
    const local = places && (await project.borrow?.(places));
    if (local && (!setup || (local.isComplete && hasSameLists(places, project.dir)))) local.link();
    else if (setup)
      await installPart(
        o,
        root,
        { text: setup.install, dir: project.dir, source: sourceOf(project, plan.view) },
        setup,
      ).catch((error) => {
        if (!local || !(error instanceof Problem)) throw error;
        o.onProgress?.(`${error.message} Using what is installed in the checkout, though it may be of other versions.`);
        local.link();
      });
  }
  for (const { text, dir, source } of o.setup) {
    o.onProgress?.(`Setting up: ${inFolder(dir, text)}`);
    const script = source.kind === "settings" ? text : [...o.environment, inFolder(dir, asStep(text))].join("\n");
    await online(o, root, inFolder(dir, text), "on", { source, script });
  }
}

/** What `command` prints on standard output, whatever its exit code. It runs in a new folder that holds only `files`. */
export async function askRegistry(o: InstallOptions, files: Record<string, string>, command: string): Promise<string> {
  const root = await mkdtemp(join(o.scratch, "ask-"));
  for (const [name, text] of Object.entries(files)) await writeFile(join(root, name), text);
  await online(o, root, `{ ${command}; } > answer || true`, "off");
  const answer = (await readUntrusted(join(root, "answer"))) ?? "";
  return o.registryToken ? answer.replaceAll(o.registryToken, "***") : answer;
}

/** Adds packages in a checkout of the plan's tree, and carries the new lists and lockfile over to `treeish`. */
export async function addPackages(
  o: InstallOptions,
  { tree, view, parts }: Install,
  treeish: string,
  dependencies: Dependency[],
): Promise<string> {
  const ecosystem = parts.find(([{ ecosystem, dir }]) => ecosystem.add && dir === ".")?.[0].ecosystem;
  if (!ecosystem?.add) {
    const message = `Dev-Genius can add a dependency only to a ${GROWING_MANIFESTS.join(" or ")} at the top of the repository.`;
    throw new Problem("tests", message, "Add it on the base branch yourself, and start again.");
  }
  const [path] = ecosystem.manifests;
  const root = await mkdtemp(join(o.scratch, "add-"));
  try {
    await Checkout.create(o.repository, tree, root);
    const run = (command: string): Promise<void> => online(o, root, command, "off");
    const before = (await o.repository.read(treeish, path)) ?? "";
    const { manifest, lockfile } = await ecosystem.add({ view, root, manifest: before, dependencies, run });
    const edits: [string, Edit][] = [[path, manifest]];
    if (lockfile) edits.push([lockfile[0], await storeAs(o.repository, treeish, ...lockfile)]);
    return await o.repository.edit(treeish, edits);
  } finally {
    removeTree(root);
  }
}
