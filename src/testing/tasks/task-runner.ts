import type { View } from "../view.ts";

/** A script or a target, and the shell texts that it runs. Each starts afresh in `dir`. */
export interface ScriptCall {
  name: string;
  dir: string;
  texts: string[];
}

/** What one command runs, as far as the repository's files tell. */
export interface Followed {
  /** Variables and wrappers in front of the program. */
  prefix: string[];
  calls: ScriptCall[];
  /** The texts show what kind of thing it does, but cannot be run in its place. */
  isRough?: boolean;
  /** The file that holds the texts, unless that is a manifest. */
  file?: string;
  /** Run whole, it makes an environment of its own, which takes the network. */
  isIsolated?: boolean;
}

export interface Invocation {
  /** The words after the program, with their quotes. */
  words: string[];
  /** The variables that are set in front of it. */
  env: Record<string, string>;
  dir: string;
  view: View;
}

/** A program that runs commands which a file of the repository names. */
export interface TaskRunner {
  program: RegExp;
  /** The names of its files, in the order in which it looks for them. */
  files: string[];
  /** Null when its file is missing, or lacks what the command asks for. */
  follow(invocation: Invocation): Omit<Followed, "prefix"> | null;
}
