import { posix } from "node:path";
import { type Recipe, type RecipeCommand, replacesManifests, type Source } from "../../domain/outputs/recipe.ts";
import type { Found } from "../ecosystems/index.ts";
import type { Runner } from "../runners/runner.ts";
import { isUnder, type View } from "../view.ts";
import { type SuiteStep, stepsOf } from "./steps.ts";

export function sourceOf({ ecosystem, dir }: Found, view: View): Source {
  const file = ecosystem.manifests.map((name) => posix.join(dir, name)).find((path) => view.files.has(path));
  return { kind: "manifest", ...(file && { file }) };
}

/** A command that hides its runner is taken to test all beneath its folder. */
function covers(suite: SuiteStep[], { test, dir }: Found, view: View): boolean {
  const own = stepsOf(`${test}`, dir, view).flatMap(({ call }) => call?.runner ?? []);
  const isOwn = (runner: Runner): boolean => own.some((one) => one === runner || (one.kin && one.kin === runner.kin));
  return suite.some(({ call, dir: at }) =>
    call?.runner.opaque || own.every(({ opaque }) => opaque)
      ? call && isUnder(dir, at)
      : call && isOwn(call.runner) && (isUnder(at, dir) || (isUnder(dir, at) && names(call.words, dir))),
  );
}

/** Whether a runner that starts further up is pointed at the folder. */
function names(words: string[], dir: string): boolean {
  return words.some((word) => word.includes(posix.basename(dir)));
}

/**
 * The commands that test a tree, and the projects to install for them. The manifests' commands are read afresh, so that
 * a project which a change adds is tested too. They fill in what CI leaves out, but not what a person or the analyst did.
 */
export function testsOf(recipe: Recipe, found: Found[], view: View): { tests: RecipeCommand[]; projects: Found[] } {
  const own = recipe.test.filter(({ source }) => source.kind !== "manifest");
  if (own.some(replacesManifests)) return { tests: own, projects: found };
  const suite = own.flatMap(({ text, dir }) => stepsOf(text, dir, view));
  const tested = found.filter(
    ({ test, dir }) => test && !recipe.leftOut.some((one) => one.text === test && one.dir === dir),
  );
  const others = tested.filter((project) => !covers(suite, project, view));
  const covered = tested.filter((project) => !others.includes(project));
  // CI may test a project whose manifest names no tests.
  const isHome = (project: Found): boolean =>
    !project.test && own.some(({ dir }) => isUnder(dir, project.dir) && !covered.some((one) => isUnder(dir, one.dir)));
  return {
    tests: [...own, ...others.map((one) => ({ text: `${one.test}`, dir: one.dir, source: sourceOf(one, view) }))],
    projects: found.filter((project) => tested.includes(project) || isHome(project)),
  };
}
