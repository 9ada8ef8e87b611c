import type { Dependency } from "../../domain/outputs/plan.ts";
import type { Toolchain } from "../../domain/outputs/recipe.ts";
import type { MirrorFinder } from "../../workspace/sandbox/network/mirrors.ts";
import type { Shell } from "../../workspace/sandbox/shell.ts";
import type { Step } from "../script.ts";
import type { Followed } from "../tasks/task-runner.ts";
import type { Testbed } from "../testbed.ts";
import type { View } from "../view.ts";

/** All that is known of one kind of project. What is optional can wait until the ecosystem needs it. */
export interface Ecosystem {
  /** As users call it. */
  name: string;
  /** The files that say what a project is, for a reader to look at. Messages name the first. */
  manifests: [string, ...string[]];
  files: KnownFile[];
  /** Its files of code, where a manifest may give a test command that hides its runner. */
  code?: RegExp;
  /** Prints the version of its toolchain. */
  version: string;
  /** `isAlone` says that no ecosystem has found tests so far. */
  projects(view: View, isAlone: boolean): Project[] | Promise<Project[]>;
  /** Its tests need no manifest, so it is asked after the others. */
  isLastResort?: boolean;
  /** What to say of a project that has no test command. */
  untested?: { message: string; fix: string };
  /** The programs that the project in `dir` needs on the machine, at the versions that its files state. */
  toolchains(view: View, dir: string): Promise<Toolchain[]>;
  /** Its commands that need the network: a project's `own` install, that of a `toolchain`, and any `other`. */
  installs?: { own: RegExp; toolchain?: RegExp; other?: RegExp };
  /** Commands that install a tool for the whole machine, and the variables that turn them to `<folder>/bin`. */
  globals?: { sign: RegExp; into(folder: string): string };
  /** A command of CI as it must be worded here, where its project is installed already and has no network. */
  adapt?(command: string, view: View, dir: string): string;
  /** What an install leaves that does not depend on the project's source. */
  installed?: RegExp;
  /** Whether its tools, run by hand, would leave this new file among those of a tree. */
  isLitter?(path: string, files: ReadonlyMap<string, unknown>): boolean;
  /** Programs that start a project's tools, and may install or change packages on the way. */
  launchers?: string[];
  /** The scripts that a folder's manifest names, or only those that `command` reaches. */
  scripts?(view: View, dir: string, command?: string): Script[];
  /** The scripts that one command runs, each with its hooks. Null if it calls none. */
  follow?(step: Step, view: View, dir: string): Followed | null;
  /** What its tests expect in their environment, given the folders of its projects. */
  variables?(view: View, dirs: string[]): Record<string, string>;
  checks?: Partial<Record<CommandCheck, Sign[]>>;
  /** The linter that a new settings file suggests. */
  linter?: string;
  /** The built-in pack that the text of a file at the top calls for. */
  packs?: Record<string, (text: string) => "web-app" | "api-only" | false>;
  starter?: StarterKit;
  registry?: Registry;
  /** Its public registries, and where they send downloads. */
  hosts?: string[];
  mirrors?: MirrorFinder[];
  adding?: Adding;
  audit?: Audit;
}

/** One folder with its own dependencies and test command. */
export interface Project {
  dir: string;
  /** Null when nothing shows that it has tests. */
  test: string | null;
  /** Shell lines, run at the top of the tree, that make commands find its tools and its source. */
  environment?: string[];
  setup(view: View): Setup | null;
  /** What must be built for the tests, and for any other command. */
  build?(): Promise<Command[]>;
  /** What makes again the files that set-up built. */
  rebuild?: Command[];
  /** Without this, its tools are taken to use the person's caches, and to fetch what those lack. */
  borrow?(places: Places): LocalInstall | null | Promise<LocalInstall | null>;
}

export interface Command {
  text: string;
  dir: string;
}

export interface Setup {
  install: string;
  /** `install` in two halves: the first runs no script, so it may hold a token. */
  halves?: { fetch: string; finish: string };
  /** A shell line to run before `install` and `offline`. */
  environment?: string;
  /** Makes do with what the machine has, when `install` has failed. */
  offline?: string;
  /** What the output of a failed `install` shows. */
  mend?(output: string): Mend | undefined | Promise<Mend | undefined>;
}

/** The cause of a failure and, if a person would get round it, how. */
export interface Mend {
  cause: string;
  remedy?: string;
  next?: Setup;
}

/** One file often holds the dependencies, the runner's settings and much else, so each function picks a part. */
export interface KnownFile {
  /** Matches the whole of a file's name, in any folder. */
  name: RegExp;
  kind?: "list" | "lockfile";
  /** It names the packages of the tests, so it is no fixture though it lies among them. */
  isAmongTests?: boolean;
  /** Any change of it alters the install. */
  isInstallSettings?: boolean;
  /** Its text is in every view, as that of a list is. */
  isRead?: boolean;
  /** The same for two versions that ask for the same packages. By default, all of it. */
  packages?(text: string): string;
  /** Where packages come from. By default, all of a list or lockfile but its remarks. */
  sources?(text: string): string;
  /** The folders, from its own, that hold copies of other people's packages. */
  copies?(text: string): string[];
  /** Which tests run, and how. */
  tests?(text: string): string;
  /** The tree cannot be built without its own version, so a change of `tests` is only reported. */
  isBuild?: boolean;
  parts?: Parts;
}

/** For a manifest that holds scripts too, which is never taken whole from a change. */
export interface Parts {
  /** What an install reads and runs. */
  install(text: string | null): unknown;
  /** What decides which code an import of the package loads. */
  entries(text: string | null): string;
  /** The settings that it holds for runners, as JSON. */
  runners(text: string): string | null;
  /** `text` with the dependencies of `from`. Null if that is broken. */
  withPackages(text: string | null, from: string | null): string | null;
  /** `text` with the runner settings of `from`, and the scripts that its tests or `command` reach. Null if it has them. */
  withHarness(text: string | null, from: string | null, command: string): string | null;
}

export interface Script {
  name: string;
  text: string;
  /** What runs it. */
  command: string;
}

export type CommandCheck = "types" | "lint" | "build";
/** A file at the top of the repository, what it must say, and the command that this calls for. */
export type Sign = [file: string, says: RegExp, command: string];

/** How tests are set up in a repository that has none. */
export interface StarterKit {
  /** Boards hold it, so it never changes. */
  name: string;
  /** Matches the files of code that it can test. */
  source: RegExp;
  /** Files at the top, besides its manifests, that show a project of this kind. */
  signs?: string[];
  /** Null for a project that it does not fit. Paths are from the project's folder, and only manifests have a text. */
  start(project: { paths: string[]; textOf(path: string): string | undefined }): Start | null;
}

export interface Start {
  runner: string;
  test: string;
  /** Tells the planner where tests go. */
  guide: string;
  /** Each is written unless it is there. */
  files: Record<string, string>;
  /** A new text for the first of its manifests. */
  manifest?: string;
  /** The runner's package, if the project lacks it. */
  dependency?: Pick<Dependency, "name" | "version">;
}

interface Registry {
  /** The file at the top that names the project's registries. */
  settings: string;
  /** The variables in which that file expects a token. */
  tokens: string[];
  /** The variables that turn install scripts off. */
  withoutScripts: Record<string, string>;
}

export interface Places {
  shell: Shell;
  /** The person's checkout, which is only read. */
  checkout: string;
  /** Where `view` is checked out. */
  root: string;
  view: View;
}

/** What is installed on a person's machine already, and could stand in for set-up. */
export interface LocalInstall {
  /** It lacks nothing that the dependency files name. */
  isComplete: boolean;
  link(): void;
}

/** How an ecosystem takes an approved dependency. */
export interface Adding {
  /** Matches the paths of the files that can list one. */
  manifests: RegExp;
  /** Matches a registry's names, and no path, address or flag. */
  names: RegExp;
  example: string;
  add(view: View, manifest: string, dependency: Dependency): Addition | { refusal: string };
}

export interface Addition {
  /** The manifest's new text, where no package manager edits it. */
  text?: string;
  /** What then runs in `dir` to update the manifest and the lockfile. */
  setup?: Setup;
  dir?: string;
  /** New files that are kept too. */
  creates?: string[];
}

export interface Package {
  /** `name@version`, or `name@range` where no lockfile says more. */
  spec: string;
  isPinned: boolean;
}

export interface Advisory {
  name: string;
  title: string;
  url: string;
  severity: string;
  range: string;
}

export interface Audit {
  /** Where the packages that it knows come from. */
  source: string;
  /** What a change of one file adds, in a tree of these paths. `hasOthers` says that it may add more. Null for a file that it cannot read. */
  added(path: string, before: string | null, after: string | null, paths: string[]): Added | null;
  advisories(packages: Package[], testbed: Pick<Testbed, "askRegistry">): Promise<Advisory[] | { refusal: string }>;
}

type Added = { packages: Package[]; hasOthers?: boolean };
