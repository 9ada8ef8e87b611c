import { posix } from "node:path";
import type { Dependency } from "../domain/outputs/plan.ts";
import { languageOf } from "../syntax/languages/index.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { Ecosystem, Start } from "./ecosystems/ecosystem.ts";
import { ECOSYSTEMS, findProjects } from "./ecosystems/index.ts";
import type { TestbedOptions } from "./open-testbed.ts";
import { isOwnCode } from "./recipe/sliver.ts";
import { inFolder } from "./script.ts";
import { isDocs, isSignOfTests } from "./sides.ts";
import { isAside, isUnder, pathsUnder, type View } from "./view.ts";

// How tests are set up in a repository that has none. Code writes it, so no model chooses how its own work is tested.

/** A starter, as it applies to one tree. Its paths and its command are from the top of that. */
export interface Starter extends Pick<Start, "runner" | "test" | "guide"> {
  name: string;
  ecosystem: Ecosystem;
  dir: string;
  edits: [path: string, text: string][];
  /** The plan carries these, so they are approved, added and locked like any other. */
  dependencies: Dependency[];
}

export const STARTER_NAMES = ECOSYSTEMS.flatMap(({ starter }) => starter?.name ?? []);

/** What lies in a folder for tests before there is one. */
const NO_TEST = /(^|\/)(\.[^/]+|__init__\.py)$|\.(json|ya?ml|toml|txt|csv|xml|png|svg)$/;

/** By the names of its files and, where a language keeps tests inside its source, by their text. */
export async function hasNoTests(view: View): Promise<boolean> {
  const paths = [...view.files.keys()].filter((path) => !isAside(path));
  if (paths.some((path) => isSignOfTests(path) && !NO_TEST.test(path) && !isDocs(path))) return false;
  const holders = new Set(paths.filter((path) => languageOf(path)?.inlineTests));
  const texts = await view.read((path) => holders.has(path));
  return ![...texts].some(([path, text]) => languageOf(path)?.inlineTests?.sign.test(text));
}

function starterIn(view: View, ecosystem: Ecosystem, dir: string): Starter[] {
  const at = (path: string): string => posix.join(dir, path);
  const paths = pathsUnder(view, dir).flatMap((path) => (isAside(path) ? [] : posix.relative(dir, path)));
  const start = ecosystem.starter?.start({ paths, textOf: (path) => view.texts.get(at(path)) });
  if (!start || !ecosystem.starter) return [];
  const { runner, files, dependency } = start;
  const manifest = at(ecosystem.manifests[0]);
  const edits = Object.entries(files).flatMap(([path, text]): Starter["edits"] =>
    view.files.has(at(path)) ? [] : [[at(path), text]],
  );
  if (start.manifest) edits.push([manifest, start.manifest]);
  const guide = dir === "." ? start.guide : `${start.guide} These paths are under ${dir}/.`;
  const dependencies = dependency ? [{ ...dependency, dev: true, reason: "It runs the first tests", manifest }] : [];
  const test = inFolder(dir, start.test);
  return [{ name: ecosystem.starter.name, ecosystem, dir, runner, test, guide, edits, dependencies }];
}

/**
 * The starter of that name, or else the one for the project with the most code. There is none for a tree that has tests,
 * nor, unasked, for one whose code is mostly of a kind that no starter fits.
 */
export async function starterFor(view: View, name?: string): Promise<Starter | undefined> {
  if (!(await hasNoTests(view))) return undefined;
  const projects = await findProjects(view);
  const fitting = ECOSYSTEMS.filter(({ starter }) => !name || starter?.name === name).flatMap((ecosystem) => {
    const dirs = projects.flatMap((project) => (project.ecosystem === ecosystem ? project.dir : []));
    return (dirs.length > 0 ? dirs : ["."]).flatMap((dir) => starterIn(view, ecosystem, dir));
  });
  const isOf = (path: string, { ecosystem, dir }: Starter): boolean =>
    isUnder(path, dir) && Boolean(ecosystem.starter?.source.test(path));
  const code = [...view.files.keys()].filter(isOwnCode);
  const weightOf = (starter: Starter): number =>
    code.filter((path) => isOf(path, starter)).length +
    // A project with no code yet still says what it is to be.
    (view.files.has(posix.join(starter.dir, starter.ecosystem.manifests[0])) ? 0.5 : 0);
  const [best] = fitting.toSorted((one, other) => weightOf(other) - weightOf(one));
  if (name || !best) return best;
  return weightOf(best) > code.filter((path) => !fitting.some((one) => isOf(path, one))).length ? best : undefined;
}

/** `treeish` with the starter's edits of `base`, in each file that is still as it was there. */
export async function withStarter(
  repository: Repository,
  treeish: string,
  base: string,
  starter: Starter | undefined,
): Promise<string> {
  if (!starter) return treeish;
  const changed = new Set((await repository.changes(base, treeish)).map(({ path }) => path));
  const edits = starter.edits.filter(([path]) => !changed.has(path));
  return edits.length > 0 ? repository.edit(treeish, edits) : repository.treeOf(treeish);
}

type Trees = Pick<TestbedOptions, "repository" | "base" | "head" | "commands">;

/** What a testbed is opened on, once the starter has set the tests up. */
export async function started(trees: Trees, starter: Starter | undefined): Promise<Trees> {
  const { repository, base, head, commands } = trees;
  return {
    repository,
    base: await withStarter(repository, base, base, starter),
    head: await withStarter(repository, head, base, starter),
    commands: { ...(starter && { test: starter.test }), ...commands },
  };
}
