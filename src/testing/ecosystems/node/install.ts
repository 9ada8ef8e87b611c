import { posix } from "node:path";
import { inFolder, quote } from "../../script.ts";
import type { View } from "../../view.ts";
import { foldersAbove } from "../adding.ts";
import type { Adding, Mend, Setup } from "../ecosystem.ts";
import { TOOLS } from "../shared.ts";
import { type Manager, managerOf, npm, unlocked } from "./managers.ts";
import { toolchains } from "./toolchains.ts";
import { membersOf } from "./workspaces.ts";

// A strict install comes first. After a failure that a person would get round, it is tried again in their way.

const BINARIES = `${TOOLS}/node_modules/.bin`;

/** Puts first the package manager that set-up fetched, if it did. */
export const withOwnManager = (dir: string): string => `export PATH="$PWD"/${quote(posix.join(dir, BINARIES))}:"$PATH"`;

/** A shell that runs each script and forgives its failure, so that those which work still do their part. */
const FORGIVING = [
  `mkdir -p ${TOOLS} && printf '#!/bin/sh\\nsh "$@" || true\\n' > ${TOOLS}/sh && chmod +x ${TOOLS}/sh`,
  `export {npm,pnpm}_config_script_shell="$PWD/${TOOLS}/sh"`,
].join(" && ");

type Commands = Pick<Manager, "install"> & Partial<Pick<Manager, "fetch" | "finish">>;

interface Obstacle {
  sign: RegExp;
  cause: string;
  remedy: string;
  /** Null where there is no way round. */
  round(commands: Commands, view: View, dir: string): Commands | null | Promise<Commands | null>;
}

function each({ install, fetch, finish }: Commands, change: (command: string) => string): Commands {
  return { install: change(install), fetch: fetch && change(fetch), finish: finish && change(finish) };
}

const after = (line: string) => (commands: Commands) => each(commands, (command) => `${line} && ${command}`);

async function withFetchedManager(commands: Commands, view: View, dir: string): Promise<Commands> {
  const { name, published } = managerOf(view, dir);
  const stated = (await toolchains(view, dir)).find((one) => one.name === name)?.version ?? "";
  const [source, usual] = published ?? [name, "latest"];
  const wanted = quote(`${source}@${/^[\d^~<>][\w .|^~<>=*-]*$/.test(stated) ? stated : usual}`);
  const get = `npm install --prefix ${TOOLS} --no-save --ignore-scripts --no-audit --no-fund ${wanted}`;
  return after(`{ [ -e ${BINARIES}/${name} ] || ${get}; } && ${withOwnManager(".")}`)(commands);
}

function obstaclesOf({ name, lockfile, stranger, skipsBuilds }: Manager): Obstacle[] {
  const missing = new RegExp(`\\b${name}: (command )?not found`);
  return [
    {
      sign: stranger ? new RegExp(`${missing.source}|${stranger.source}`, "m") : missing,
      cause: `The machine has no ${name} of a version that the project takes.`,
      remedy: stranger ? "Fetching one from the registry." : "Trying npm, which does not keep to the lockfile.",
      // Only an install has halves. To add a package, the lockfile's own manager is needed.
      round: (commands, view, dir) =>
        stranger ? withFetchedManager(commands, view, dir) : commands.fetch ? npm(null) : null,
    },
    {
      sign: /\bERESOLVE\b(?! overriding)|ERR_PNPM_PEER_DEP_ISSUES/,
      cause: "Some peer dependencies conflict.",
      remedy: "Installing all the same.",
      round: after("export npm_config_legacy_peer_deps=true {npm,pnpm}_config_strict_peer_dependencies=false"),
    },
    {
      sign: /code EBAD(DEV)?ENGINES?|ERR_PNPM_UNSUPPORTED_ENGINE|The engine "\w+" is incompatible/,
      cause: "The machine does not meet the engines that a package.json asks for.",
      remedy: "Installing all the same.",
      round: (commands) =>
        each(commands, (command) =>
          `export {npm,pnpm}_config_engine_strict=false && ${command}`
            .replace(/\bnpm (ci|install|rebuild)\b/g, "$& --force")
            .replace(/\byarn (install|add)\b/g, "$& --ignore-engines"),
        ),
    },
    {
      sign: /`npm ci` (command )?can only install|ERR_PNPM_(OUTDATED_LOCKFILE|LOCKFILE_(CONFIG_MISMATCH|MISSING_DEP))|lockfile needs to be updated|YN0028|lockfile had changes/,
      cause: `${lockfile} is out of date.`,
      remedy: "Installing what package.json asks for, and leaving the lockfile as it is.",
      round: unlocked,
    },
    {
      sign: /npm (error|ERR!) command (sh|failed)|ELIFECYCLE|ERR_PNPM_IGNORED_BUILDS|Command failed( with exit code|\.$)|YN0009|script from ".*" exited/m,
      cause: "An install script failed.",
      remedy: "Going on without what it would have made.",
      round: (commands) =>
        skipsBuilds && commands.fetch
          ? {
              ...commands,
              install: `${commands.fetch} && { ${commands.finish} || true; }`,
              finish: `${commands.finish} || true`,
            }
          : after(`${FORGIVING} pnpm_config_strict_dep_builds=false`)(commands),
    },
  ];
}

const DEAD_ENDS: [sign: RegExp, cause: string][] = [
  [
    /\bE40[13]\b|ERR_PNPM_FETCH_40[13]|YN0041|\b401 Unauthorized/,
    "The registry refused access, so a token is missing or wrong.",
  ],
  [
    /\bE(404|TARGET)\b|ERR_PNPM_(FETCH_404|NO_MATCHING)|YN00(35|82)|Couldn't find (any versions|package)/,
    "The registry lacks a package or a version.",
  ],
  [/\bE(NOTFOUND|AI_AGAIN|CONNREFUSED|TIMEDOUT|NETUNREACH)\b/, "A host cannot be reached."],
  [/\bEINTEGRITY\b|ERR_PNPM_TARBALL_INTEGRITY|YN0018/, "A package does not match its checksum in the lockfile."],
];

function attempt(commands: Commands, view: View, dir: string, left = obstaclesOf(managerOf(view, dir))): Setup {
  const { install, fetch, finish } = commands;
  return {
    install,
    halves: fetch && finish ? { fetch, finish } : undefined,
    async mend(output): Promise<Mend | undefined> {
      const met = left.find(({ sign }) => sign.test(output));
      const cause = met?.cause ?? DEAD_ENDS.find(([sign]) => sign.test(output))?.[1];
      const next = await met?.round(commands, view, dir);
      if (!met || !next) return cause ? { cause } : undefined;
      const others = left.filter((one) => one !== met);
      return { cause: met.cause, remedy: met.remedy, next: attempt(next, view, dir, others) };
    },
  };
}

export const setupOf = (view: View, dir: string): Setup => attempt(managerOf(view, dir), view, dir);

/** The folder whose lockfile covers a package: the outermost workspace that has it as a member, or its own. */
function rootOf(view: View, folder: string): string {
  return foldersAbove(folder).find((dir) => membersOf(view, dir).includes(folder)) ?? folder;
}

export const adding: Adding = {
  manifests: /(^|\/)package\.json$/,
  names: /^(@[a-z0-9][a-z0-9._-]*\/)?[A-Za-z0-9][\w.-]*$/,
  example: "left-pad",
  add(view, manifest, { name, version, dev }) {
    const folder = posix.dirname(manifest);
    const dir = rootOf(view, folder);
    const { add, lockfile } = managerOf(view, dir);
    if (lockfile === "bun.lockb") return { refusal: "bun.lockb is binary, so a person must add it" };
    const command = add(quote(`${name}@${version}`), dev);
    return { dir, setup: attempt({ install: inFolder(posix.relative(dir, folder) || ".", command) }, view, dir) };
  },
};
