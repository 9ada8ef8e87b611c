import { join, posix } from "node:path";
import { dump, load } from "js-yaml";
import { formatJson } from "../../../text/json.ts";
import { type Machine, type Mirror, pick } from "../../../workspace/sandbox/network/mirrors.ts";
import { readUntrusted } from "../../files.ts";
import { quote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { Ecosystem } from "../ecosystem.ts";
import { readText } from "../shared.ts";
import { dependencyPart, MANIFEST, parseManifest } from "./manifest.ts";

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
