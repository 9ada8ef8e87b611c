import { posix } from "node:path";
import type { Entry } from "../workspace/git/repository.ts";
import { isTestIn, isTestSupport } from "./sides.ts";

/** A tree, with the text of its manifests. */
export interface View {
  files: ReadonlyMap<string, Entry>;
  texts: Map<string, string>;
  read(wanted: (path: string) => boolean): Promise<Map<string, string>>;
}

export function isUnder(path: string, dir: string): boolean {
  return dir === "." || path === dir || path.startsWith(`${dir}/`);
}

export function pathsUnder({ files }: View, dir: string): string[] {
  return [...files.keys()].filter((path) => isUnder(path, dir));
}

export function hasTests(view: View, dir: string, extension: RegExp): boolean {
  return pathsUnder(view, dir).some((path) => extension.test(path) && isTestIn(view.files, path));
}

const ASIDE =
  /(^|\/)(\.[^/]+|_[^/]+|node_modules|vendor|third_party|examples?|samples?|docs?|website|bench(marks?|es)?|fuzz|templates?)\//;

/** Samples, docs and other people's code. */
export const isAside = (path: string): boolean => ASIDE.test(path);

/** The folders that hold one of these files, other than among samples and fixtures. */
export function foldersWith({ files }: View, name: RegExp): string[] {
  const paths = [...files.keys()].filter(
    (path) => name.test(posix.basename(path)) && !isAside(path) && !isTestSupport(path),
  );
  return [...new Set(paths.map(posix.dirname))];
}

export function outermost(dirs: string[]): string[] {
  return dirs.filter((dir) => !dirs.some((other) => other !== dir && isUnder(dir, other)));
}
