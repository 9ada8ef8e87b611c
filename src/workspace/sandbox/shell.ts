import type { Readable, Writable } from "node:stream";
import type { Target } from "../../domain/hosts.ts";
import type { HostEnv } from "./environment.ts";
import type { Limits } from "./limits.ts";
import type { MirrorFinder } from "./network/mirrors.ts";
import type { Services } from "./ports.ts";

/** What a command reads, and where its standard output goes. */
export interface Pipes {
  input: Readable;
  output: Writable;
}

export interface ShellOptions {
  /** The checkout. It is the only place, besides HOME and /tmp, that the command may write; `.github` stays read-only, and so does `.git` after set-up. */
  root: string;
  /** A folder inside `root` to start in. */
  cwd?: string;
  seconds: number;
  /**
   * Set-up gives the hosts that the base's files name, and reaches those and the registries through a proxy.
   * `true` is the host's whole network, for an MCP server to which a person has consented.
   */
  network?: boolean | Target[];
  /** The public registries, for set-up. */
  hosts?: string[];
  /** How set-up finds where this machine's package managers fetch from. */
  mirrors?: MirrorFinder[];
  env?: Record<string, string>;
  /** Further host folders that the command sees at the same path, such as a reporter and its output folder. */
  readable?: string[];
  writable?: string[];
  /** For a command that is talked to. Its result then holds standard error alone. */
  pipes?: Pipes;
  /** Lets the command run `process.execPath`, since the project's PATH may hold no Node. */
  withNode?: boolean;
  /** In the sandbox, root becomes nobody. */
  unprivileged?: boolean;
  /** Further ports of the command's loopback. */
  services?: Services;
  /** Ports at which the command must find nothing, though it has no sandbox. */
  closedPorts?: number[];
  /** The command may well need none of the recipe's services, so each starts only when it is connected to. */
  servicesOnDemand?: boolean;
}

export interface ShellResult {
  /** Null when a signal or a limit ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** Names the limit on memory or processes that ended it. The output closes with the same sentences. */
  exceeded?: string;
  /** The hosts that the proxy refused, if any. */
  refused?: string[];
  /** Both streams in order. The middle of very long output is cut. */
  output: string;
}

/** What a shell was opened with, as far as it concerns what runs beside its commands. */
export interface Machine extends Partial<Limits> {
  hostEnv: HostEnv;
  ports: number[];
  signal?: AbortSignal;
}

/** Runs repository code. */
export interface Shell {
  readonly sandboxed: boolean;
  readonly machine?: Machine;
  /** The shell that this one adds to, and shares its HOME with. */
  readonly beneath?: Shell;
  /** Only in a shell with services. It rejects if one cannot be had. */
  ready?(): Promise<unknown>;
  run(command: string, options: ShellOptions): Promise<ShellResult>;
}
