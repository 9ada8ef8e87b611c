import { posix } from "node:path";
import { dump, load } from "js-yaml";
import { type Machine, type Mirror, pick } from "../../../workspace/sandbox/network/mirrors.ts";
import type { View } from "../../view.ts";
import { readText } from "../shared.ts";
import { manifestIn } from "./manifest.ts";

/** The commands of one package manager, for a project with or without a lockfile. */
export interface Manager {
  name: string;
  lockfile: string | null;
  /** Runs the test script. */
  test: string;
  install: string;
  /** `install` in two halves: the first runs no script, so it may hold a token. */
  fetch: string;
  finish: string;
  /** Updates the manifest and the lockfile, and runs no script. */
  add(packages: string, dev: boolean): string;
  /** What is printed when the machine has another version of it than the project takes. Without this, none can be fetched. */
  stranger?: RegExp;
  /** The package that holds it, and the version for a project that states none. */
  published?: [name: string, version: string];
  /** It runs scripts in a shell of its own, which cannot be made to forgive them. */
  skipsBuilds?: boolean;
}

export function npm(lockfile: string | null): Manager {
  const install = `npm ${lockfile ? "ci" : "install --no-package-lock"} --no-audit --no-fund`;
  return {
    name: "npm",
    lockfile,
    test: "npm test",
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
  test: "pnpm test",
  install: "pnpm install --frozen-lockfile",
  fetch: "pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile",
  finish: "pnpm rebuild --recursive --pending",
  add: (packages, dev) =>
    `pnpm add --lockfile-only --ignore-scripts --ignore-pnpmfile --ignore-workspace-root-check --config.catalog-mode=manual --save-${dev ? "dev" : "prod"} ${packages}`,
  stranger:
    /ERR_PNPM_(BAD_PM_VERSION|LOCKFILE_BREAKING_CHANGE|FROZEN_LOCKFILE_WITH_OUTDATED)|not compatible lockfile|Your pnpm version is incompatible|(switch|configured) to (use v|pnpm)|version of pnpm requires|[Cc]orepack/,
};

const YARN_CLASSIC: Manager = {
  name: "yarn",
  lockfile: "yarn.lock",
  test: "yarn test",
  // A newer Yarn refuses the last flag, and would else convert the project.
  install: "yarn install --frozen-lockfile --no-progress",
  fetch: "yarn install --frozen-lockfile --ignore-scripts",
  finish: "yarn install --frozen-lockfile --offline --force",
  add: (packages, dev) => `yarn add --ignore-scripts --ignore-workspace-root-check ${dev ? "--dev " : ""}${packages}`,
  stranger: /YN\d{4}|(Usage|Syntax) Error|The engine "yarn"|[Cc]orepack/,
  published: ["yarn", "1"],
  skipsBuilds: true,
};

const YARN: Manager = {
  name: "yarn",
  lockfile: "yarn.lock",
  test: "yarn test",
  install: "yarn install --immutable",
  fetch: "yarn install --immutable --mode=skip-build",
  finish: "yarn rebuild",
  add: (packages, dev) => `yarn add --mode=update-lockfile ${dev ? "--dev " : ""}${packages}`,
  stranger: /^yarn (install|add) v1|YN0087|[Cc]orepack/,
  published: ["@yarnpkg/cli-dist", "4"],
  skipsBuilds: true,
};

function bun(lockfile: string): Manager {
  return {
    name: "bun",
    lockfile,
    // `bun test` is Bun's own runner, and not the script.
    test: "npm test",
    install: "bun install --frozen-lockfile",
    fetch: "bun install --frozen-lockfile --ignore-scripts",
    finish: "bun install --frozen-lockfile --force",
    add: (packages, dev) => `bun add --lockfile-only --ignore-scripts ${dev ? "--dev " : ""}${packages}`,
    skipsBuilds: true,
  };
}

export function managerOf(view: View, dir: string): Manager {
  const has = (name: string): boolean => view.files.has(posix.join(dir, name));
  const declared = `${manifestIn(view, dir).packageManager}`;
  const npmLock = ["npm-shrinkwrap.json", "package-lock.json"].find(has) ?? null;
  const yarn =
    /^yarn@[2-9]/.test(declared) || (has(".yarnrc.yml") && !declared.startsWith("yarn@1.")) ? YARN : YARN_CLASSIC;
  const bunLock = ["bun.lock", "bun.lockb"].find(has);
  // A lockfile may be left over from a manager that the project no longer uses.
  if (npmLock && declared.startsWith("npm@")) return npm(npmLock);
  if (bunLock && declared.startsWith("bun@")) return bun(bunLock);
  if (has("pnpm-lock.yaml") && !(has("yarn.lock") && declared.startsWith("yarn@"))) return PNPM;
  if (has("yarn.lock")) return yarn;
  if (npmLock) return npm(npmLock);
  if (bunLock) return bun(bunLock);
  if (has("pnpm-workspace.yaml") || declared.startsWith("pnpm@")) return unlocked(PNPM);
  return declared.startsWith("yarn@") ? unlocked(yarn) : npm(null);
}

/** The manager, where it may resolve packages anew. */
export function unlocked<Commands extends Partial<Manager>>(commands: Commands): Commands {
  const free = (command?: string): string | undefined =>
    command
      ?.replace(/\bnpm ci\b/, "npm install")
      .replace(/\b(pnpm install) --frozen-lockfile/, "$1 --no-frozen-lockfile")
      .replaceAll(" --frozen-lockfile", "")
      .replace("--immutable", "--no-immutable");
  return { ...commands, install: free(commands.install), fetch: free(commands.fetch), finish: free(commands.finish) };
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
