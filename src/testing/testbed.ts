import type { Dependency } from "../domain/outputs/plan.ts";
import type { Recipe, RecipeCommand } from "../domain/outputs/recipe.ts";
import type { Change } from "../workspace/git/repository.ts";
import type { Shell, ShellOptions, ShellResult } from "../workspace/sandbox/shell.ts";

export type Side = "tests" | "harness" | "docs" | "source";

export interface TestResult {
  /** `file > suite > name`, with ` #2` after a repeated one. */
  id: string;
  file: string;
  status: "passed" | "failed" | "skipped";
  message?: string;
  /** It failed on a recorded snapshot, which never counts as red. */
  snapshot?: boolean;
  /** It failed on an error from the code under test, and not on an assertion. */
  crashed?: boolean;
  /** It may come from other test files too: its file is a script that can load them, or it has no file. */
  broad?: true;
  /** The project's own command does not run it. */
  isUnlisted?: boolean;
}

/** The lines that ran, for each file that was measured. */
export type Executed = Map<string, Set<number>>;

export interface TestRun {
  tests: TestResult[];
  /** Test files that did not load, so their tests are absent. */
  unloaded: { file: string; message: string }[];
  /** Why the run cannot be believed: no report, a time-out, an early exit, a report at odds with the exit code. */
  trouble: string | null;
  /** Set for the troubles that callers treat apart from the rest. */
  cause?: "missing-runner" | "hang" | "no-tests";
  /** Set when some results are only exit codes, each of one test file or of a whole command. The coarsest is named. */
  evidence?: "file" | "command";
  /** Other commands of the test script that failed, such as a linter or a build. The tests run all the same. */
  failedSteps: string[];
  output: string;
  seconds: number;
  executed?: Executed;
  /** Measuring took the place of the project's own, so its thresholds were not checked. */
  displaced?: boolean;
}

/** Gives a run as it stands once its failures have been repeated, with those of the measured run before it. */
export type Settle = (...runs: [TestRun, ...TestRun[]]) => Promise<TestRun>;

/** A checkout with its dependencies in place, for an agent to work in. */
export interface WorkingCopy {
  root: string;
  /** Shell lines that put the project's own tools and packages in reach, as they are for its tests. */
  prelude: string[];
  /** The working copy's files as a tree, less ignored files and whatever set-up left behind. Files under a git filter stay as they were. */
  snapshot(): Promise<string>;
  /** The same, with a sentence on each change that a git filter kept out of it. */
  store(): Promise<{ tree: string; leftOut: string[] }>;
  /** Writes the files of another tree over its own. */
  switchTo(tree: string): Promise<void>;
  /** Runs the tests on the working copy as it stands. For the agent's benefit; never evidence. `unchanged` is the last run over again. */
  runTests(files?: string[]): Promise<TestRun & { unchanged?: true }>;
}

export interface CommandOptions extends Pick<ShellOptions, "readable" | "writable" | "withNode"> {
  /** A build that the command makes itself, so it is not made first. */
  ownBuild?: string;
  withoutBuilds?: boolean;
  /** A limit below the usual one. */
  seconds?: number;
}

/** With what the command did to the files that git would store. */
export interface Rewritten extends ShellResult {
  changes: Change[];
}

/** Where one job runs repository code. Judged runs happen in checkouts that no agent has touched. */
export interface Testbed {
  project: { runner: string; setup: string | null; test: string };
  /** As it applies to the base, with the projects' own installs. */
  recipe: Recipe & { installs: RecipeCommand[] };
  /** Whether results name each test file that ran, and what a manifest's command that is judged whole can have run. */
  reach: { namesFiles: boolean; mayRun?: (path: string) => boolean };
  /** Its commands find the recipe's services. */
  shell: Shell;
  /** A sentence or two on each submodule, LFS file or the like that checkouts have had to do without. */
  missingParts: string[];
  /** The same for each project that set-up could not install in the usual way. Empty if set-up has failed or not begun. */
  detours(): Promise<string[]>;
  /** Sets up, and gives a digest that is equal for two recipes that come to the same. */
  effect(): Promise<string>;
  sideOf(path: string): Side;
  /** Once set, these test files are run even where the test script names its files and not them. */
  isGuest?: (path: string) => boolean;
  /**
   * Runs the test files, or all of them, on a commit or tree. The same tree, files and `attempt` run once. By default the
   * test script's linters run only with all of them, since they often take longer than a few tests.
   */
  runTests(
    treeish: string,
    files?: string[],
    attempt?: number,
    withLinters?: boolean,
    seconds?: number,
  ): Promise<TestRun>;
  /** Runs little more than the given tests, and no linter, each time it is asked. `cover` names source files to measure. */
  probe(treeish: string, tests: TestResult[], options?: { seconds?: number; cover?: string[] }): Promise<TestRun>;
  /** The whole suite, with the lines of `cover` that it ran. A failure that only measuring causes is not held against it. */
  measure(treeish: string, cover: string[], holds: (run: TestRun) => boolean, settle?: Settle): Promise<TestRun>;
  /** A part of set-up: runs a package manager among these files and the base's registry settings, with scripts off. Returns its standard output. */
  askRegistry(files: Record<string, string>, command: string): Promise<string>;
  runCommand(treeish: string, command: string, options?: CommandOptions): Promise<ShellResult>;
  /** The same for a command that writes files, such as a formatter. */
  rewrite(treeish: string, command: string, options?: CommandOptions): Promise<Rewritten>;
  openWorkingCopy(treeish: string): Promise<WorkingCopy>;
  /** Installs approved dependencies, and returns `treeish` with the regenerated manifest and lockfile. */
  addDependencies(treeish: string, dependencies: Dependency[]): Promise<string>;
  /** The files, between two trees, whose change alters what gets installed: lockfiles, dependency lists, install scripts, registry settings. */
  installChanges(from: string, to: string): Promise<string[]>;
}
