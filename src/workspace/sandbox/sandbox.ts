import { existsSync, lstatSync } from "node:fs";
import { lstat, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { bubblewrapOptions, foldersInMemory, OFFLINE_HOSTS, usersWithHome, type View } from "./bubblewrap.ts";
import { certificatePaths, credentialFilesIn, type HostEnv, inheritedEnv } from "./environment.ts";
import { kernelLimits, type Limits, limitsFrom, watch } from "./limits.ts";
import { type Gateway, type GatewayConfig, gatewayFor } from "./network/gateway.ts";
import { type Mirror, machineMirrors } from "./network/mirrors.ts";
import { withHostPorts } from "./plain-ports.ts";
import { forwarderLine, toHostPorts, withPortSockets } from "./ports.ts";
import { cannotStart, linkedFolder, missingMount, notInstalled, portInUse, unsupportedSystem } from "./problems.ts";
import { type Launch, runProcess, withScratch } from "./process.ts";
import type { Shell, ShellOptions, ShellResult } from "./shell.ts";
import { findToolchains, isInside, privateFolders, type Toolchains } from "./toolchains.ts";

export interface ShellConfig extends GatewayConfig, Partial<Limits> {
  /** The commands' HOME. It is created, and lasts for the job. */
  home: string;
  /** Only PATH, the locale, toolchain locations and, for network commands, proxies, registries and certificates pass. */
  hostEnv: HostEnv;
  /** Further host paths that commands can read. */
  mounts: string[];
  /** Ends the running command, whose `run` then rejects with the reason. */
  signal?: AbortSignal;
}

const NOBODY = 65_534;
const REGISTRY_SETTINGS = ["etc/npmrc", ".condarc", "pip.conf"];
const APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/** A shell whose commands run in bubblewrap. It has already run one, so it is known to work. */
export async function openSandbox(config: ShellConfig): Promise<Shell> {
  if (process.platform !== "linux") throw unsupportedSystem(process.platform);
  const missing = config.mounts.find((path) => !existsSync(path));
  if (missing) throw missingMount(missing);
  await mkdir(config.home, { recursive: true });
  const toolchains = findToolchains(config.hostEnv);
  let mirrors: Promise<Mirror[]> | undefined;
  async function gatewayOf({ network, hosts = [], mirrors: finders = [] }: ShellOptions): Promise<Gateway | undefined> {
    if (!Array.isArray(network)) return undefined;
    mirrors ??= machineMirrors(finders, config.hostEnv, toolchains.env);
    return gatewayFor({ ...config, hosts: [...hosts, ...(config.hosts ?? [])] }, await mirrors, network);
  }
  const shell: Shell = {
    sandboxed: true,
    machine: config,
    async run(command, options) {
      const gateway = await gatewayOf(options);
      const result = await withScratch((scratch) =>
        runIsolated(command, options, config, toolchains, scratch, gateway),
      );
      return gateway?.refused.size ? { ...result, refused: [...gateway.refused] } : result;
    },
  };
  await probe(shell);
  return shell;
}

/** The same environment, time limit and output as the sandbox, with no isolation and no other limit. */
export async function openPlainShell(config: ShellConfig): Promise<Shell> {
  await mkdir(config.home, { recursive: true });
  const toolchains = findToolchains(config.hostEnv);
  return {
    sandboxed: false,
    machine: config,
    run(command, options) {
      // Bash changes folder itself, so that a missing one is a failed command, as it is in the sandbox.
      const args = ["-c", 'cd -- "$1" && exec bash -c "$2"', "bash", startFolder(options), command];
      const env = commandEnv(config, toolchains, options);
      const { seconds, pipes } = options;
      const launch = { program: "bash", args, env, cwd: "/", seconds, signal: config.signal, pipes };
      return withScratch((scratch) =>
        withHostPorts(
          options,
          () => runProcess(launch, scratch),
          (port) => runOnOwnLoopback(launch, options, config, port, scratch),
        ),
      );
    },
  };
}

/** Keeps a command that has no sandbox from a person's own server, which is on the `taken` port. */
async function runOnOwnLoopback(
  launch: Launch,
  options: ShellOptions,
  config: ShellConfig,
  taken: number,
  scratch: string,
): Promise<ShellResult> {
  const apart = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--"];
  const tried = await withScratch((folder) =>
    runProcess({ ...launch, program: "bwrap", args: [...apart, "true"], pipes: undefined }, folder),
  ).catch(() => null);
  config.signal?.throwIfAborted();
  if (tried?.exitCode !== 0) throw portInUse(taken);
  const mirrors = options.network ? await machineMirrors(options.mirrors ?? [], config.hostEnv, launch.env) : null;
  const gateway = mirrors && gatewayFor({ ...config, hosts: ["*", ...(config.hosts ?? [])] }, mirrors, []);
  const services = new Map([...(gateway?.services ?? toHostPorts(config.ports)), ...(options.services ?? [])]);
  const start = [services.size > 0 ? forwarderLine(services, '"$2"') : "", 'shift 2; exec bash "$@"'].join("\n");
  const args = [...apart, "bash", "-c", start, "bash", process.execPath, scratch, ...launch.args];
  const env = { ...launch.env, ...gateway?.env };
  return withPortSockets(scratch, services, () => runProcess({ ...launch, program: "bwrap", args, env }, scratch));
}

async function probe(shell: Shell): Promise<void> {
  const result = await withScratch((root) => shell.run("true", { root, seconds: 60 })).catch((error) => {
    throw error?.code === "ENOENT" && error.path === "bwrap" ? notInstalled() : error;
  });
  if (result.exitCode === 0) return;
  const restricted = await readFile(APPARMOR_SWITCH, "utf8").catch(() => "0");
  throw cannotStart(result.output.trim(), restricted.trim() === "1");
}

function startFolder({ root, cwd = "." }: ShellOptions): string {
  return resolve(root, cwd);
}

function commandEnv(config: ShellConfig, toolchains: Toolchains, options: ShellOptions): Record<string, string> {
  const inherited = inheritedEnv(config.hostEnv, Boolean(options.network));
  const own = { HOME: config.home, CI: "true" };
  return { ...inherited, ...toolchains.env, ...own, ...config.env, ...options.env };
}

async function runIsolated(
  command: string,
  options: ShellOptions,
  config: ShellConfig,
  toolchains: Toolchains,
  scratch: string,
  gateway: Gateway | undefined,
): Promise<ShellResult> {
  const forwarded = gateway?.services ?? toHostPorts(options.network ? [] : config.ports);
  const services = new Map([...forwarded, ...(options.services ?? [])]);
  const offline = { hosts: join(scratch, "hosts"), sockets: join(scratch, "ports") };
  await writeFile(offline.hosts, OFFLINE_HOSTS);
  await mkdir(offline.sockets);
  const users = join(scratch, "passwd");
  const passwd = await readFile("/etc/passwd", "utf8").catch(() => "");
  // Unlike os.userInfo, this also knows a user who has no entry.
  const { uid, gid } = await lstat(scratch);
  const nobody = options.unprivileged && uid === 0 ? NOBODY : undefined;
  await writeFile(users, usersWithHome(passwd, nobody ?? uid, gid, config.home));
  const readable = [
    ...toolchains.folders,
    ...(services.size > 0 || options.withNode ? ownNode(config.hostEnv) : []),
    ...(options.network ? certificatePaths(config.hostEnv).filter(needsMount) : []),
    ...config.mounts,
    ...(options.readable ?? []),
  ];
  const [git, github] = [await lockable(options.root, ".git"), await lockable(options.root, ".github")];
  // Set-up installs hooks and writes settings there. No git of ours reads them, and each run gets a new .git.
  const isSetUp = Array.isArray(options.network);
  const view: View = {
    etc: await readdir("/etc"),
    hiddenFolders: privateFolders(config.hostEnv).filter((folder) => isInside(folder, "/usr")),
    hiddenFiles: ["/usr", "/usr/local", ...toolchains.folders]
      .flatMap((prefix) => REGISTRY_SETTINGS.map((name) => join(prefix, name)))
      .filter((path) => existsSync(path) && !lstatSync(path).isSymbolicLink())
      .concat(credentialFilesIn(config.hostEnv, ["/usr", ...readable])),
    users,
    uid: nobody,
    links: toolchains.links,
    readable,
    writable: [config.home, options.root, ...(isSetUp ? [git] : []), ...(options.writable ?? [])],
    locked: isSetUp ? [github] : [git, github],
    network: options.network === true ? "host" : offline,
    cwd: startFolder(options),
    env: { ...commandEnv(config, toolchains, options), ...gateway?.env },
  };
  // In a file, the variables neither show in the host's process list nor, like LD_PRELOAD, act on bubblewrap itself.
  const [input, info] = [join(scratch, "options"), join(scratch, "info")];
  await writeFile(input, bubblewrapOptions(view).map(terminated));
  const limits = limitsFrom(config);
  const start = [
    kernelLimits(limits),
    ...(services.size > 0 ? [forwarderLine(services)] : []),
    ...(gateway?.prelude ?? []),
    'exec bash -c "$2"',
  ];
  const launch: Launch = {
    program: "bwrap",
    args: ["--args", "3", "--info-fd", "4", "--", "bash", "-c", start.join("\n"), "bash", process.execPath, command],
    files: [
      [input, "r"],
      [info, "w"],
    ],
    env: { PATH: toolchains.env.PATH ?? "" },
    cwd: "/",
    seconds: options.seconds,
    signal: config.signal,
    pipes: options.pipes,
    watch: (ended) => watch(info, foldersInMemory(view), limits, ended),
  };
  return withPortSockets(offline.sockets, services, () => runProcess(launch, scratch));
}

function terminated(option: string): string {
  if (option.includes("\0")) throw new Error("A path or a variable for the sandbox holds a NUL character.");
  return `${option}\0`;
}

/** The system's certificates are visible already, and are often links, which cannot be mounted over. */
function needsMount(path: string): boolean {
  return existsSync(path) && !/^\/(usr|etc\/ssl\/certs|etc\/pki\/tls\/certs)\//.test(path);
}

/** What our own scripts need to run, since the project's PATH may hold no Node. */
function ownNode(hostEnv: HostEnv): string[] {
  return [...findToolchains({ ...hostEnv, PATH: dirname(process.execPath) }).folders, process.execPath];
}

/** A missing folder is made, empty, or the command could create it. Git does not notice an empty folder. */
async function lockable(root: string, name: string): Promise<string> {
  const path = join(root, name);
  const found = await lstat(path).catch(() => null);
  // Mounting a link would show the sandbox whatever it points to on the host.
  if (found?.isSymbolicLink()) throw linkedFolder(name);
  if (!found) await mkdir(path, { recursive: true });
  return path;
}
