export interface Invocation {
  /** The folder that holds the runner's assets. */
  assets: string;
  /** Absolute paths of the files wanted, or null for all. More may run; their results are dropped. */
  files: string[] | null;
}

/** All that the proof knows about one test runner. `words` are a command of the test script, from the program on. */
export interface Runner {
  name: string;
  /** Files to write into the assets folder, by name. */
  assets: Record<string, string>;
  /** The position of this runner's program in a command, or -1. */
  find(words: string[]): number;
  /** The same command, made to write no snapshot, and a report in the format of report.ts to `$DG_REPORT`. */
  command(words: string[], invocation: Invocation): string[];
  /** Globs of the files that hold this runner's settings. */
  settings(words: string[]): string[];
  /** Globs of the files that it runs as tests, given the text of its settings files. */
  patterns(words: string[], settings: string[]): string[];
}
