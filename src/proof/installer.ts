import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Dependency } from "../domain/plan.ts";
import { Problem } from "../domain/problem.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import { Checkout } from "../workspace/checkout.ts";
import type { Edit, Repository } from "../workspace/repository.ts";
import type { Shell } from "../workspace/shell.ts";
import { readUntrusted } from "./files.ts";
import { detectManager, type Manager } from "./managers.ts";
import { dependencyPart, formatManifest, hasDependencies, MANIFEST, parseManifest } from "./manifest.ts";
import { quote } from "./script.ts";
import { manifestAt } from "./trees.ts";

export interface InstallOptions {
  repository: Repository;
  shell: Shell;
  scratch: string;
  seconds: number;
  ownSetup?: string;
  registryToken?: string;
}

/** How one tree gets its dependencies. */
export interface Install {
  tree: string;
  manager: Manager;
  hasPackages: boolean;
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

export async function planInstall(o: InstallOptions, tree: string): Promise<Install> {
  const files = await o.repository.files(tree);
  const manager = detectManager((path) => files.has(path));
  const hasPackages = files.has("pnpm-workspace.yaml") || hasDependencies((await manifestAt(o.repository, tree)) ?? {});
  return { tree, manager, hasPackages, command: o.ownSetup ?? (hasPackages ? manager.install : null) };
}

async function online(o: InstallOptions, root: string, command: string, scripts: "on" | "off"): Promise<void> {
  if (exposed.has(o.shell)) throw new Error("Nothing may use the network once a desk is open or a change has run.");
  const token = o.registryToken;
  const secrets = token && scripts === "off" ? { NODE_AUTH_TOKEN: token, NPM_TOKEN: token } : blankToken(token);
  // Unlike the flag, the variable also reaches the install that npm starts inside a git dependency.
  const env = { ...secrets, CI: "true", ...(scripts === "off" && { npm_config_ignore_scripts: "true" }) };
  const result = await o.shell.run(command, { root, seconds: o.seconds, network: true, env });
  if (result.exitCode === 0) return;
  const [cause, fix] = result.timedOut
    ? [`did not finish within ${o.seconds} seconds`, "Raise limits.commandMinutes"]
    : ["failed", "Make it work in a fresh clone, or set commands.setup"];
  const output = token ? result.output.replaceAll(token, "***") : result.output;
  throw new Problem("tests", `The set-up command "${command}" ${cause}.`, `${fix} in ${SETTINGS_PATH}.`, output);
}

export async function install(o: InstallOptions, plan: Install, root: string): Promise<void> {
  if (o.registryToken && plan.hasPackages) {
    await online(o, root, plan.manager.fetch, "off");
    // A project's own command may run any script, so it gets the filled cache and not the token.
    await online(o, root, o.ownSetup ?? plan.manager.finish, "on");
  } else if (plan.command) await online(o, root, plan.command, "on");
}

/** Adds packages in a checkout of the plan's tree, and carries the new lists and lockfile over to `treeish`. */
export async function addPackages(
  o: InstallOptions,
  { tree, manager }: Install,
  treeish: string,
  dependencies: Dependency[],
): Promise<string> {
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
    if (manager.lockfile) edits.push([manager.lockfile, lock]);
    return await o.repository.edit(treeish, edits);
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
