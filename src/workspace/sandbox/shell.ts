import type { Readable, Writable } from "node:stream";
import type { Target } from "../../domain/hosts.ts";
import type { MirrorFinder } from "./network/mirrors.ts";

/** What a command reads, and where its standard output goes. */
export interface Pipes {
  input: Readable;
  output: Writable;
}

export interface ShellOptions {
  /** The checkout. It is the only place, besides HOME and /tmp, that the command may write; `.git` and `.github` stay read-only. */
  root: string;
  /** A folder inside `root` to start in. */
  cwd?: string;
  seconds: number;
  /**
   * Set-up gives the hosts that the base's files name, and reaches those and the registries through a proxy.
   * `true` is the host's whole network, for an MCP server to which a person has consented.
   */
  network?: boolean | Target[];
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

/** Runs repository code. */
export interface Shell {
  readonly sandboxed: boolean;
  run(command: string, options: ShellOptions): Promise<ShellResult>;
}
