import { posix } from "node:path";
import { readFiles } from "../../workspace/git/blobs.ts";
import type { Entry, Repository } from "../../workspace/git/repository.ts";
import { isManifest } from "../install/manifest.ts";
import { hasTestName, isTestSupport } from "../sides.ts";
import { holdsRunnerSettings, isDependencyList } from "./dependencies.ts";

/** The files that say what kind of project a repository holds, for a reader to look at first. */
export const MANIFESTS = ["package.json", "pyproject.toml", "setup.cfg", "go.mod", "Cargo.toml", "pom.xml"];

/** A tree, with the text of its manifests. */
export interface View {
  files: ReadonlyMap<string, Entry>;
  texts: Map<string, string>;
  read(wanted: (path: string) => boolean): Promise<Map<string, string>>;
}

export interface Setup {
  install: string;
  /** `install` in two halves: the first runs no script, so it may hold a token. */
  halves?: { fetch: string; finish: string };
}

/** One folder with its own dependencies and test command. */
export interface Project {
  kind: "node" | "python" | "go" | "rust" | "maven";
  dir: string;
  /** Null when nothing shows that it has tests. */
  test: string | null;
  /** Prints the version of its toolchain. */
  version: string;
  /** Shell lines, run at the top of the tree, that make commands find its tools and its source. */
  environment?: string[];
  setup(view: View): Setup | null;
}

export async function viewOf(repository: Repository, tree: string): Promise<View> {
  const files = await repository.files(tree);
  const read: View["read"] = (wanted) => readFiles(repository, files, wanted);
  const describes = (path: string): boolean =>
    isManifest(path) || isDependencyList(path) || holdsRunnerSettings(path) || path.endsWith("pnpm-workspace.yaml");
  return { files, read, texts: await read(describes) };
}

export function isUnder(path: string, dir: string): boolean {
  return dir === "." || path === dir || path.startsWith(`${dir}/`);
}

export function pathsUnder({ files }: View, dir: string): string[] {
  return [...files.keys()].filter((path) => isUnder(path, dir));
}

export function hasTests(view: View, dir: string, extension: RegExp): boolean {
  return pathsUnder(view, dir).some((path) => extension.test(path) && (hasTestName(path) || isTestSupport(path)));
}

const ASIDE =
  /(^|\/)(\.[^/]+|_[^/]+|node_modules|vendor|third_party|examples?|samples?|docs?|website|bench(marks?|es)?|fuzz|templates?)\//;

/** The folders that hold one of these files, other than among samples and fixtures. */
export function foldersWith({ files }: View, name: RegExp): string[] {
  const paths = [...files.keys()].filter(
    (path) => name.test(posix.basename(path)) && !ASIDE.test(path) && !isTestSupport(path),
  );
  return [...new Set(paths.map(posix.dirname))];
}

export function outermost(dirs: string[]): string[] {
  return dirs.filter((dir) => !dirs.some((other) => other !== dir && isUnder(dir, other)));
}
