import { distinct } from "../../domain/lists.ts";
import { CHECK_KINDS, EMPTY_RECIPE, type Recipe, type RecipeCommand } from "../../domain/outputs/recipe.ts";
import { SETTINGS_PATH, type Settings } from "../../settings/schema.ts";
import { findProjects } from "../ecosystems/index.ts";
import { splitScript } from "../script.ts";
import type { View } from "../view.ts";
import { checkIn } from "./checks.ts";
import { readCi } from "./ci/index.ts";
import { portsOf } from "./ci/services.ts";
import { installIn } from "./follow.ts";
import { sourceOf, testsOf } from "./projects.ts";
import { stepsOf } from "./steps.ts";
import { testTarget } from "./target.ts";

type Commands = Settings["commands"];

/** A build's output that git holds would pass for a fresh one, so the tests cannot show that the build is idle. */
const OUTPUT = /^(packages\/[^/]+\/)?(dist|build|out)\/.*\.[cm]?js$/;

/** The settings win, also over a recipe that was found under other settings. */
export function withSettings(recipe: Recipe, commands: Commands): Recipe {
  const own = (name: keyof Commands): RecipeCommand[] => {
    const text = commands[name];
    return text
      ? [{ text, dir: ".", source: { kind: "settings", file: SETTINGS_PATH, place: `commands.${name}` } }]
      : [];
  };
  const read = <Entry extends RecipeCommand>(entries: Entry[]): Entry[] =>
    entries.filter(({ source }) => source.kind !== "settings");
  const prepare = read(recipe.prepare).filter(({ isBuild }) => !(isBuild && commands.build));
  return {
    ...recipe,
    setup: commands.setup ? own("setup") : read(recipe.setup),
    prepare: [...prepare, ...own("build")],
    test: commands.test ? own("test") : read(recipe.test),
    checks: CHECK_KINDS.flatMap((kind) => {
      const set = kind === "format" || kind === "generate" ? [] : own(kind).map((one) => ({ ...one, kind }));
      return set.length > 0 ? set : read(recipe.checks).filter((check) => check.kind === kind);
    }),
  };
}

export async function readManifests(view: View): Promise<Recipe> {
  const found = await findProjects(view);
  const tested = found.filter(({ test }) => test);
  const toolchains = await Promise.all(
    (tested.length > 0 ? tested : found).map(({ ecosystem, dir }) => ecosystem.toolchains(view, dir)),
  );
  return {
    ...EMPTY_RECIPE,
    toolchains: distinct(toolchains.flat(), ({ name }) => name),
    prepare: tested.flatMap((project) =>
      (project.rebuild ?? []).map((command) => ({ ...command, source: sourceOf(project, view), isBuild: true })),
    ),
    test: testsOf(EMPTY_RECIPE, found, view).tests,
    checks: (await Promise.all(CHECK_KINDS.map((kind) => checkIn(view, kind)))).flatMap((check) => check ?? []),
  };
}

function withoutBuilds(recipe: Recipe): Recipe {
  return { ...recipe, prepare: recipe.prepare.filter(({ isBuild }) => !isBuild) };
}

/** Tests have no network, so an install that their script makes is set-up. */
function withInstalls(recipe: Recipe, view: View): Recipe {
  const installs = recipe.test.flatMap(({ text, dir, source }) =>
    (source.kind === "settings" ? [] : stepsOf(text, dir, view))
      .filter((step) => !step.call && installIn(splitScript(step.text)[0]?.words ?? []))
      .map((step) => ({ text: step.text, dir: step.dir, source })),
  );
  return { ...recipe, setup: [...recipe.setup, ...installs] };
}

/**
 * What the base's files say, best first: CI's commands; the manifests' commands with CI's services and variables; the
 * manifests alone; and with no tests in CI, the usual target or script. Each is tried without its builds first.
 */
export async function readRecipes(view: View, commands: Commands): Promise<[Recipe, ...Recipe[]]> {
  const [ci, manifests] = [await readCi(view), await readManifests(view)];
  const servicePorts = portsOf(ci);
  const plain: Recipe = {
    ...manifests,
    toolchains: distinct([...ci.toolchains, ...manifests.toolchains], ({ name }) => name),
    packages: ci.packages,
    checks: [
      ...ci.checks,
      ...manifests.checks.filter(
        ({ kind, text }) => !ci.checks.some((check) => check.kind === kind && (!check.isExtra || check.text === text)),
      ),
    ],
    leftOut: ci.leftOut,
    ...(servicePorts.length > 0 && { servicePorts }),
  };
  const served: Recipe = { ...plain, services: ci.services, variables: ci.variables };
  const whole: Recipe = {
    ...served,
    setup: ci.setup,
    prepare: [...ci.prepare, ...(ci.prepare.some(({ isBuild }) => isBuild) ? [] : manifests.prepare)],
    test: testsOf({ ...served, test: ci.test }, await findProjects(view), view).tests,
  };
  const holdsOutput = [...view.files.keys()].some((path) => OUTPUT.test(path));
  const target = ci.test.length === 0 && (await testTarget(view, manifests.test.length === 0));
  const all = [whole, served, plain, ...(target ? [{ ...plain, test: [target] }] : [])].flatMap((recipe) =>
    holdsOutput ? recipe : [withoutBuilds(recipe), recipe],
  );
  return distinct(all.map((recipe) => withInstalls(withSettings(recipe, commands), view))) as [Recipe, ...Recipe[]];
}

/**
 * CI's steps are written for a machine that is thrown away. A person's own gets only the builds, tests and checks that
 * stay in the checkout.
 */
export function forOwnMachine(recipe: Recipe): Recipe {
  const isInside = ({ isOutside }: RecipeCommand): boolean => !isOutside;
  const isSafe = ({ source, isBuild, isOutside }: Recipe["prepare"][number]): boolean =>
    Boolean(isBuild && !isOutside) || source.kind === "settings" || source.kind === "manifest";
  return {
    ...recipe,
    setup: recipe.setup.filter(isSafe),
    prepare: recipe.prepare.filter(isSafe),
    test: recipe.test.filter(isInside),
    checks: recipe.checks.filter(isInside),
    leftOut: [
      ...recipe.leftOut,
      ...recipe.checks.flatMap(({ text, dir, source, isOutside }) =>
        isOutside ? { text, dir, source, reason: "sandbox" as const } : [],
      ),
    ],
  };
}

/** The recipe that is tried first. Nothing is run. */
export async function readRecipe(view: View, commands: Commands): Promise<Recipe> {
  const all = await readRecipes(view, commands);
  return all.find(({ test }) => test.length > 0) ?? all[0];
}
