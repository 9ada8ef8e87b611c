import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import type { Dependency } from "../../domain/outputs/plan.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import { storeAs } from "../../workspace/git/attributes.ts";
import { Checkout } from "../../workspace/git/checkout.ts";
import type { Edit, Repository } from "../../workspace/git/repository.ts";
import { removeTree } from "../../workspace/remove.ts";
import type { Shell, ShellResult } from "../../workspace/sandbox/shell.ts";
import { type Project, type Setup, type View, viewOf } from "../ecosystems/project.ts";
import { readUntrusted } from "../files.ts";
import { quote } from "../script.ts";
import { offerOf } from "./borrow.ts";
import { detectManager } from "./managers.ts";
import { dependencyPart, formatManifest, MANIFEST, parseManifest } from "./manifest.ts";
import { sourcesOf } from "./sources.ts";

export interface InstallOptions {
  repository: Repository;
  shell: Shell;
  scratch: string;
  /** Only this tree, and never a change, can name further hosts for set-up. */
  base: string;
  seconds: number;
  ownSetup?: string;
  registryToken?: string;
  /** A person's own checkout, whose installed packages are used where they fit. */
  checkout?: string;
  onProgress?: (text: string) => void;
}

/** How one tree gets its dependencies. */
export interface Install {
  tree: string;
  view: View;
  parts: [project: Project, setup: Setup | null][];
  command: string | null;
}

const exposed = new WeakSet<Shell>();

/** Call before a shell runs unapproved code. That code can leave settings in HOME, which set-up would obey. */
export function closeNetwork(shell: Shell): void {
  exposed.add(shell);
}

/** Yarn refuses to start when its settings name a variable that is not set. */
export function blankToken(token: string | undefined): Record<string, string> {
  return token ? { NODE_AUTH_TOKEN: "", NPM_TOKEN: "" } : {};
}

function inFolder(dir: string, command: string): string {
  return dir === "." ? command : `(cd ${quote(dir)} && ${command})`;
}

export async function planInstall(o: InstallOptions, projects: Project[], tree: string): Promise<Install> {
  const view = await viewOf(o.repository, tree);
  const parts = projects.map((project): Install["parts"][number] => [project, project.setup(view)]);
  const commands = parts.flatMap(([{ dir }, setup]) => (setup ? inFolder(dir, setup.install) : []));
  return { tree, view, parts, command: o.ownSetup ?? (commands.join(" && ") || null) };
}

async function online(o: InstallOptions, root: string, command: string, scripts: "on" | "off"): Promise<void> {
  if (exposed.has(o.shell)) throw new Error("Nothing may use the network once a desk is open or a change has run.");
  const token = o.registryToken;
  const secrets = token && scripts === "off" ? { NODE_AUTH_TOKEN: token, NPM_TOKEN: token } : blankToken(token);
  // Unlike the flag, the variable also reaches the install that npm starts inside a git dependency.
  const env = { ...secrets, CI: "true", ...(scripts === "off" && { npm_config_ignore_scripts: "true" }) };
  const network = o.shell.sandboxed ? await sourcesOf(o.repository, o.base) : [];
  const result = await o.shell.run(command, { root, seconds: o.seconds, network, env });
  const mask = (text: string): string => (token ? text.replaceAll(token, "***") : text);
  const refusal = result.refused && mask(`The sandbox refused to connect to ${listed(result.refused)}.`);
  if (result.exitCode === 0) {
    if (refusal) o.onProgress?.(`${refusal} Set-up went on; sandbox.hosts allows further hosts.`);
    return;
  }
  const [cause, fix] = causeOf(result, o);
  const message = [`The set-up command "${command}" ${cause}.`, result.exceeded, refusal].filter(Boolean).join(" ");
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

async function installPart(o: InstallOptions, root: string, dir: string, { install, halves }: Setup): Promise<void> {
  o.onProgress?.(`Setting up: ${inFolder(dir, install)}`);
  if (!o.registryToken || !halves) return online(o, root, inFolder(dir, install), "on");
  await online(o, root, inFolder(dir, halves.fetch), "off");
  // A project's own command may run any script, so it gets the filled cache and not the token.
  if (!o.ownSetup) await online(o, root, inFolder(dir, halves.finish), "on");
}

export async function install(o: InstallOptions, plan: Install, root: string): Promise<void> {
  for (const [project, setup] of plan.parts) {
    if (o.ownSetup && !(o.registryToken && setup?.halves)) continue;
    const offer =
      o.checkout && !o.ownSetup
        ? await offerOf({ shell: o.shell, checkout: o.checkout, root, view: plan.view }, project)
        : null;
    if (offer && (offer.fits || !setup)) offer.take();
    else if (setup)
      await installPart(o, root, project.dir, setup).catch((error) => {
        if (!offer || !(error instanceof Problem)) throw error;
        o.onProgress?.(`${error.message} Using what is installed in the checkout, though it may be of other versions.`);
        offer.take();
      });
  }
  if (!o.ownSetup) return;
  o.onProgress?.(`Setting up: ${o.ownSetup}`);
  await online(o, root, o.ownSetup, "on");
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
  if (!parts.some(([{ kind, dir }]) => kind === "node" && dir === ".")) {
    const fix = "Add it on the base branch yourself, and start again.";
    throw new Problem(
      "tests",
      "Dev-Genius can add a dependency only to a package.json at the top of the repository.",
      fix,
    );
  }
  const manager = detectManager((path) => view.files.has(path));
  const root = await mkdtemp(join(o.scratch, "add-"));
  try {
    await Checkout.create(o.repository, tree, root);
    for (const dev of [false, true]) {
      const packages = dependencies.filter((one) => one.dev === dev).map((one) => quote(`${one.name}@${one.version}`));
      if (packages.length > 0) await online(o, root, manager.add(packages.join(" "), dev), "off");
    }
    const text = (await o.repository.read(treeish, MANIFEST)) ?? "";
    const updated = parseManifest((await readUntrusted(join(root, MANIFEST)))?.trim() ?? null);
    const lock = manager.lockfile ? await readUntrusted(join(root, manager.lockfile)) : "";
    if (!updated || lock === null) throw new Error(`${manager.name} left no readable manifest or lockfile.`);
    const manifest = formatManifest({ ...parseManifest(text), ...dependencyPart(updated) }, text);
    const edits: [string, Edit][] = [[MANIFEST, manifest]];
    if (manager.lockfile) edits.push([manager.lockfile, await storeAs(o.repository, treeish, manager.lockfile, lock)]);
    return await o.repository.edit(treeish, edits);
  } finally {
    removeTree(root);
  }
}
