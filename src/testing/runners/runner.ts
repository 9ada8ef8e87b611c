import type { Report } from "../report.ts";
import type { Executed, TestResult, TestRun } from "../testbed.ts";
import type { View } from "../view.ts";

/** Stands for the one file in the command of a runner that is `split`. */
export const EACH_FILE = '"$DG_FILE"';

export interface Invocation {
  /** The folder that holds the runner's assets. */
  assets: string;
  /** Absolute paths of the files wanted, or null for all. More may run; their results are dropped. */
  files: string[] | null;
  /** This command has run each of `files` before, so they can take the place of its own patterns. */
  exact: boolean;
  /** The command is to run `EACH_FILE` alone. */
  isSplit?: boolean;
  /** The only tests whose results are wanted. */
  tests?: TestResult[];
  /** The folder to write coverage into, when it is wanted. */
  coverage?: string;
}

/** What a runner has left behind. Anything in it was written by repository code. */
export interface RunOutput {
  /** The path that `$DG_REPORT` held. */
  report: string;
  root: string;
  /** The folder that the command ran in. */
  cwd: string;
  tracked: string[];
  /** Absolute paths of the files on the tests' side, under `cwd`. */
  testFiles(): string[];
  /** The absolute path of the one file that ran, for a runner that is `split`. */
  file?: string;
  exitCode: number;
}

/** Why a run gave no report. */
export type Unread = { trouble: string } & Pick<TestRun, "cause">;

/** All that the proof knows about one test runner. `words` are a command of the test script, from the program on. */
export interface Runner {
  name: string;
  /** Runners of one kin are ways to start the same tests, so CI's choice of one stands for a manifest's of another. */
  kin?: string;
  /** What tests import it by. Source that asks for one of these, or alters it, is taking a short cut. */
  modules?: string[];
  /** Files to write into the assets folder, by name. */
  assets?: Record<string, string>;
  /** It adds to `$DG_REPORT` or to `$DG_RUN_FOLDER/pulse` with each test, so silence means a hang. */
  pulses?: boolean;
  /** Its standard output is written to `$DG_REPORT`, and its standard error to `$DG_REPORT.log`. */
  captures?: boolean;
  /** Its results name each test file that it runs. */
  namesFiles?: boolean;
  /** It may exit with 0 though a test has failed. */
  lenient?: boolean;
  /** It stands for a whole command: the first word is not its program, and its results need not name a file. */
  opaque?: boolean;
  /** The key of its settings in a package.json. */
  manifestKey?: string;
  /** For an ecosystem whose manifest names no test command: the package to install, and the command if these are its tests. */
  project?: {
    ecosystem: string;
    package?: string;
    command(view: View, dir: string, tests: string[]): string | null | Promise<string | null>;
  };
  /** The position of this runner's program in a command, or -1. */
  find(words: string[]): number;
  /** For a runner that is started once for each file: which of these paths, from its folder, it runs. Null to start it once. */
  split?(words: string[], paths: string[]): string[] | null;
  /** The same command, made to write no snapshot, and to report to `$DG_REPORT`. */
  command(words: string[], invocation: Invocation): string[];
  /** The report, with absolute paths, or why there is none. Without this, `$DG_REPORT` is in the format of report.ts. */
  read?(output: RunOutput): Promise<Report | Unread>;
  /** The lines that ran, of the files with these absolute paths. */
  executed?(coverage: string, paths: string[], output: RunOutput): Promise<Executed>;
  /** Globs of the files that hold this runner's settings. */
  settings?(words: string[]): string[];
  /** Globs of the files on the tests' side that the command names. */
  patterns?(words: string[]): string[];
}

/** A command that starts a runner. `prefix` is the variables and wrappers in front of its program. */
export interface Call {
  runner: Runner;
  prefix: string[];
  words: string[];
}
