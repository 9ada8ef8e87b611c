import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { HostEnv } from "./environment.ts";
import { type Link, linkedPrograms } from "./links.ts";

export interface Toolchains {
  /** PATH, and the variables by which toolchains find themselves once HOME has moved. */
  env: Record<string, string>;
  /** What must be visible, besides the system's folders, for them to work. */
  folders: string[];
  /** The links by which PATH reaches them. */
  links: Link[];
}

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];

/** Variables that name a folder of programs and no credentials, with its usual place under HOME. */
const LOCATIONS: Record<string, string | null> = {
  JAVA_HOME: null,
  GOROOT: null,
  DOTNET_ROOT: null,
  PIPX_HOME: null,
  GEM_HOME: null,
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  NODENV_ROOT: ".nodenv",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
};
const VERSION_CHOICES = ["PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "RUSTUP_TOOLCHAIN"];

/** Folders under HOME that mix programs with personal files. A toolchain deeper inside is still fine. */
const PERSONAL = [
  "bin",
  ".local/bin",
  ".local/lib",
  ".local/share",
  ".config",
  ".cache",
  ".cargo",
  ".gem",
  ".local/share/gem",
];
/** What shows that a folder is an installation. A Go distribution has `pkg/tool`, and a conda environment may have no `lib`. */
const PREFIX_MARKS = ["lib", "libexec", "pkg/tool", "conda-meta"];
/** Here a program's neighbours are documents, settings or sockets, unless it is part of an installation. */
const MIXED = ["/home", "/root", "/etc", "/var", "/run", "/srv", "/mnt", "/media"];
const RUNNER_FOLDERS = ["RUNNER_TEMP", "RUNNER_WORKSPACE", "GITHUB_WORKSPACE"];
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

function existing(paths: (string | undefined)[]): string[] {
  return paths.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? [realpathSync(path)] : []));
}

/** The person's home and the runner's temporary and work folders. */
export function privateFolders(hostEnv: HostEnv): string[] {
  return existing(["HOME", ...RUNNER_FOLDERS].map((name) => hostEnv[name]));
}

export function findToolchains(hostEnv: HostEnv): Toolchains {
  const [home] = existing([hostEnv.HOME]);
  const runner = existing(RUNNER_FOLDERS.map((name) => hostEnv[name]));
  const guarded = [...runner, ...(home ? [home, ...PERSONAL.map((name) => join(home, name))] : [])];
  const mayShow = (folder: string): boolean =>
    dirname(folder) !== "/" &&
    !WINDOWS_DRIVE.test(folder) &&
    !guarded.some((path) => isInside(path, folder)) &&
    !runner.some((path) => isInside(folder, path));

  const locations = Object.entries(LOCATIONS).flatMap(([name, usual]) =>
    existing([hostEnv[name] ?? (home && usual ? join(home, usual) : undefined)])
      .filter(mayShow)
      .map((folder) => [name, folder] as const),
  );
  // pnpm's setup action installs it as a package, the one case in which node_modules/.bin is no project's.
  const [pnpm] = existing([hostEnv.PNPM_HOME]).filter(isPackageBin);
  const path = [...new Set(existing((hostEnv.PATH ?? "").split(":")))].filter(
    (entry) => entry === pnpm || !isPackageBin(entry),
  );
  const mayRun = (entry: string): boolean =>
    !inProject(entry, home) && !WINDOWS_DRIVE.test(entry) && !runner.some((folder) => isInside(entry, folder));
  const searched = new Set(path.filter(mayRun));
  const installs = [...searched].flatMap(
    (entry) => (entry === pnpm ? [dirname(entry)] : [...installationOf(entry), entry]).find(mayShow) ?? [],
  );
  const links = new Map<string, string>();
  // The set grows, since a program may need a link beside it, as a virtual environment's scripts need its Python.
  for (const folder of searched)
    for (const program of linkedPrograms(folder)) {
      const beside = dirname(program.file);
      if (!SYSTEM_FOLDERS.some((system) => isInside(beside, system))) {
        if (!mayRun(beside)) continue;
        const isMixed = [...MIXED, ...(home ? [home] : [])].some((mixed) => isInside(beside, mixed));
        const install = [...installationOf(beside), ...(isMixed ? [] : [beside])].find(mayShow);
        installs.push(install ?? program.file);
        if (install) searched.add(beside);
      }
      for (const [link, target] of program.links) links.set(link, target);
    }
  const versions = VERSION_CHOICES.flatMap((name) => (hostEnv[name] ? [[name, hostEnv[name]]] : []));
  return {
    env: { ...Object.fromEntries([...locations, ...versions]), PATH: path.join(":") },
    folders: outermost([...locations.map(([, folder]) => folder), ...installs]),
    links: [...links],
  };
}

function isPackageBin(entry: string): boolean {
  return entry.endsWith("/node_modules/.bin");
}

/** Programs in `<prefix>/bin` load files from the rest of the prefix, and those in a package from other packages. */
function installationOf(entry: string): string[] {
  const packages = /^.*?\/node_modules(?=\/)/.exec(entry);
  if (packages) return [packages[0]];
  const prefix = dirname(entry);
  const isPrefix = /^s?bin$/.test(basename(entry)) && PREFIX_MARKS.some((name) => existsSync(join(prefix, name)));
  return isPrefix ? [prefix] : [];
}

/** A home kept in git is no project, and neither are nvm and Homebrew, which are installed by cloning. */
function inProject(folder: string, home: string | undefined): boolean {
  if (folder === home || folder === "/") return false;
  if (!existsSync(join(folder, ".git"))) return inProject(dirname(folder), home);
  return !["nvm.sh", "bin/brew"].some((name) => existsSync(join(folder, name)));
}

function outermost(folders: string[]): string[] {
  const all = [...SYSTEM_FOLDERS, ...folders];
  return [...new Set(folders)].filter(
    (folder) => !SYSTEM_FOLDERS.includes(folder) && !all.some((other) => other !== folder && isInside(folder, other)),
  );
}
