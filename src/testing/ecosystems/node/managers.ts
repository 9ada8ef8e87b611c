import { join, posix } from "node:path";
import { dump, load } from "js-yaml";
import { formatJson } from "../../../text/json.ts";
import { type Machine, type Mirror, pick } from "../../../workspace/sandbox/network/mirrors.ts";
import { readUntrusted } from "../../files.ts";
import { quote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { Ecosystem } from "../ecosystem.ts";
import { readText, versionFile } from "../shared.ts";
import { dependencyPart, MANIFEST, manifestIn, parseManifest } from "./manifest.ts";

const ACTION = "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0";
const PNPM_FOR_LOCKFILE: Record<string, string> = { "5": "7", "6": "8" };

/** The commands of one package manager, for a project with or without a lockfile. */
interface Manager {
  name: string;
  lockfile: string | null;
  install: string;
  /** `install` in two halves: the first runs no script, so it may hold a token. */
  fetch: string;
  finish: string;
  /** Updates the manifest and the lockfile, and runs no script. */
  add(packages: string, dev: boolean): string;
}

function npm(lockfile: string | null): Manager {
  const install = `npm ${lockfile ? "ci" : "install --no-package-lock"} --no-audit --no-fund`;
  return {
    name: "npm",
    lockfile,
    install,
    fetch: `${install} --ignore-scripts`,
    finish: "npm rebuild",
    add: (packages, dev) =>
      `npm install --package-lock-only --ignore-scripts --no-audit --no-fund --save-${dev ? "dev" : "prod"} ${packages}`,
  };
}

const PNPM: Manager = {
  name: "pnpm",
  lockfile: "pnpm-lock.yaml",
  install: "pnpm install --frozen-lockfile",
  fetch: "pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile",
  finish: "pnpm rebuild --recursive --pending",
  add: (packages, dev) =>
    `pnpm add --lockfile-only --ignore-scripts --ignore-pnpmfile --ignore-workspace-root-check --save-${dev ? "dev" : "prod"} ${packages}`,
};

const YARN_CLASSIC: Manager = {
  name: "yarn",
  lockfile: "yarn.lock",
  install: "yarn install --frozen-lockfile",
  fetch: "yarn install --frozen-lockfile --ignore-scripts",
  finish: "yarn install --frozen-lockfile --offline --force",
  add: (packages, dev) => `yarn add --ignore-scripts --ignore-workspace-root-check ${dev ? "--dev " : ""}${packages}`,
};

const YARN: Manager = {
  name: "yarn",
  lockfile: "yarn.lock",
  install: "yarn install --immutable",
  fetch: "yarn install --immutable --mode=skip-build",
  finish: "yarn rebuild",
  add: (packages, dev) => `yarn add --mode=update-lockfile ${dev ? "--dev " : ""}${packages}`,
};

export function managerOf({ files }: View, dir: string): Manager {
  const has = (name: string): boolean => files.has(posix.join(dir, name));
  if (has("pnpm-lock.yaml")) return PNPM;
  if (has("yarn.lock")) return has(".yarnrc.yml") ? YARN : YARN_CLASSIC;
  return npm(["npm-shrinkwrap.json", "package-lock.json"].find(has) ?? null);
}

/** pnpm and Yarn 1 read the same files. The list shows that a token is set, and not its value. */
export async function npmMirror({ ask }: Machine): Promise<Mirror> {
  const list = await ask("npm", "config", "list");
  const registries = list.split("\n").filter((line) => /^(@[^\s:]+:)?registry = "http/.test(line));
  const needsSignIn = [...list.matchAll(/^(\/\/[^/]+|)\S*_(auth|authToken|password) =/gm)].some(([, host]) =>
    registries.some((line) => line.includes(`${host}`) && !line.includes("//registry.npmjs.org")),
  );
  return { file: ".npmrc", text: registries.join("\n"), needsSignIn };
}

export async function yarnMirror({ home }: Machine): Promise<Mirror> {
  const all = await readText(home, ".yarnrc.yml");
  const text = dump(pick(load(all), /^(npmRegistryServer|npmScopes|unsafeHttpWhitelist)$/));
  return { file: ".yarnrc.yml", text, needsSignIn: /npmAuth|\$\{/.test(all) };
}

export const add: Ecosystem["add"] = async ({ view, root, manifest, dependencies, run }) => {
  const { name, lockfile, add } = managerOf(view, ".");
  for (const dev of [false, true]) {
    const packages = dependencies.filter((one) => one.dev === dev).map((one) => quote(`${one.name}@${one.version}`));
    if (packages.length > 0) await run(add(packages.join(" "), dev));
  }
  const updated = parseManifest((await readUntrusted(join(root, MANIFEST)))?.trim() ?? null);
  const lock = lockfile ? await readUntrusted(join(root, lockfile)) : "";
  if (!updated || lock === null) throw new Error(`${name} left no readable manifest or lockfile.`);
  const text = formatJson({ ...parseManifest(manifest), ...dependencyPart(updated) }, manifest);
  return { manifest: text, lockfile: lockfile ? [lockfile, lock] : undefined };
};

async function packageManager(view: View, dir: string): Promise<string | undefined> {
  const declared = /^(pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(`${manifestIn(view, dir).packageManager}`);
  const pnpmLock = posix.join(dir, "pnpm-lock.yaml");
  if (view.files.has(pnpmLock)) {
    if (declared?.[1] === "pnpm") return declared[0];
    const lock = (await view.read((path) => path === pnpmLock)).get(pnpmLock) ?? "";
    return `pnpm@${PNPM_FOR_LOCKFILE[`${/lockfileVersion: \D?(\d+)/.exec(lock)?.[1]}`] ?? 10}`;
  }
  if (!view.files.has(posix.join(dir, "yarn.lock"))) return undefined;
  // Yarn 1 hands over to a release that the repository keeps; later ones are published under another name.
  const version = declared?.[1] === "yarn" ? `${declared[2]}` : "1";
  return Number.parseInt(version, 10) > 1 ? `@yarnpkg/cli-dist@${version}` : `yarn@${version}`;
}

export const toolchain: Ecosystem["toolchain"] = async (view, dir) => {
  const hasEngine = (manifestIn(view, ".").engines as { node?: unknown } | undefined)?.node;
  const stated: Record<string, string> = hasEngine ? { "node-version-file": MANIFEST } : { "node-version": "24" };
  const version = (await versionFile(view, "node", [".nvmrc", ".node-version"], /^node(js)? /m)) ?? stated;
  const manager = await packageManager(view, dir);
  return [
    { name: "Set up Node", uses: ACTION, with: { ...version, "package-manager-cache": false } },
    ...(manager ? [{ name: "Install the package manager", run: `npm install --global ${manager}` }] : []),
  ];
};
