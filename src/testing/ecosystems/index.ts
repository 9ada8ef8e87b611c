import { memoized } from "../../domain/memoized.ts";
import { readFiles } from "../../workspace/git/blobs.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { isTaskFile } from "../tasks/index.ts";
import type { View } from "../view.ts";
import { bats } from "./bats.ts";
import { bun } from "./bun.ts";
import { cmake } from "./cmake.ts";
import { deno } from "./deno.ts";
import { dotnet } from "./dotnet.ts";
import type { Ecosystem, KnownFile, Project, Script } from "./ecosystem.ts";
import { go } from "./go.ts";
import { gradle } from "./gradle.ts";
import { maven } from "./maven.ts";
import { node } from "./node/index.ts";
import { perl } from "./perl.ts";
import { php } from "./php/index.ts";
import { python } from "./python/index.ts";
import { ruby } from "./ruby/index.ts";
import { rust } from "./rust.ts";

export const ECOSYSTEMS: Ecosystem[] = [
  node,
  bun,
  python,
  go,
  rust,
  maven,
  gradle,
  ruby,
  php,
  dotnet,
  cmake,
  deno,
  perl,
  bats,
];

/** The files that say what kind of project a repository holds, for a reader to look at first. */
export const MANIFESTS = ECOSYSTEMS.flatMap(({ manifests }) => manifests);
export const MAIN_MANIFESTS = ECOSYSTEMS.map(({ manifests }) => manifests[0]);
export const REGISTRIES = ECOSYSTEMS.flatMap(({ registry }) => registry ?? []);
/** Any set-up may reach all of these, since one ecosystem's packages often build with another's. */
export const HOSTS = ECOSYSTEMS.flatMap(({ hosts = [] }) => hosts);
export const MIRRORS = ECOSYSTEMS.flatMap(({ mirrors = [] }) => mirrors);
const PACKS = ECOSYSTEMS.flatMap(({ packs = {} }) => Object.entries(packs));
/** The files at the top of a repository that tell its pack. */
export const TELLING_FILES = PACKS.map(([path]) => path);

const patternOf = (files: KnownFile[]): RegExp =>
  new RegExp(`(^|/)(${files.map(({ name }) => name.source).join("|")})$`);
const FILES = new Map(ECOSYSTEMS.flatMap(({ files }) => files).map((file) => [file, patternOf([file])]));
const ANY_FILE = patternOf([...FILES.keys()]);

/** All that the ecosystems say of a file. It is asked of every path in a tree, so most are turned away by one pattern. */
export function knownFile(path: string): Omit<KnownFile, "name"> {
  if (!ANY_FILE.test(path)) return {};
  return Object.assign({}, ...[...FILES].flatMap(([file, pattern]) => (pattern.test(path) ? file : [])));
}

export const isLockfile = (path: string): boolean => knownFile(path).kind === "lockfile";
/** A lockfile, or a list that can be taken whole from a change. */
export const isDependencyFile = (path: string): boolean => isLockfile(path) || knownFile(path).kind === "list";
export const namesPackages = (path: string): boolean => isDependencyFile(path) || Boolean(knownFile(path).parts);

/** The same for two versions of a manifest or a lockfile that ask for the same packages. */
export function dependencyKey(path: string, content: string | null): string {
  const text = (content ?? "").replace(/^\uFEFF|\r/g, "");
  return knownFile(path).packages?.(text) ?? text;
}

export async function viewOf(repository: Repository, tree: string): Promise<View> {
  const files = await repository.files(tree);
  const read: View["read"] = (wanted) => readFiles(repository, files, wanted);
  const texts = await read((path) => {
    const { kind, parts, tests, isRead } = knownFile(path);
    return Boolean(kind === "list" || parts || tests || isRead || isTaskFile(path));
  });
  return { files, read, texts };
}

export type Found = Project & { ecosystem: Ecosystem };

/** Every project of the tree, with tests or without. */
export const findProjects = memoized(async (view: View): Promise<Found[]> => {
  const found: Found[] = [];
  for (const ecosystem of ECOSYSTEMS.toSorted((a, b) => Number(!b.isLastResort) - Number(!a.isLastResort)))
    for (const project of await ecosystem.projects(view, !found.some(({ test }) => test)))
      found.push({ ...project, ecosystem });
  return found;
});

export function scriptsIn(view: View, dir: string, command?: string): Script[] {
  return ECOSYSTEMS.flatMap(({ scripts }) => scripts?.(view, dir, command) ?? []);
}

/** `files` holds those of `TELLING_FILES` that exist. */
export function detectPack(files: Map<string, string>): string {
  return PACKS.map(([path, packOf]) => packOf(files.get(path) ?? "")).find(Boolean) || "default";
}
