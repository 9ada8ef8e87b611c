import { Problem } from "../../domain/errors/problem.ts";
import { type Recipe, type RecipeCommand, replacesManifests } from "../../domain/outputs/recipe.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import { ECOSYSTEMS, type Found, findProjects, MAIN_MANIFESTS } from "../ecosystems/index.ts";
import { withGlobals } from "../install/globals.ts";
import { inFolder, quote } from "../script.ts";
import { WITH_BINARIES } from "../suite-script.ts";
import type { Side, Testbed } from "../testbed.ts";
import { isUnder, type View } from "../view.ts";
import { detectSides } from "./layout.ts";
import { testsOf } from "./projects.ts";
import { callsOf, type SuiteStep, stepsOf } from "./steps.ts";

export interface Detected {
  recipe: Recipe;
  projects: Found[];
  test: string;
  /** What must be run before the tests, and before any other command. */
  build: SuiteStep[];
  /** What makes again the files that set-up built, if it built any. */
  rebuild: SuiteStep[];
  suite: SuiteStep[];
  env: Record<string, string>;
  sideOf(path: string): Side;
}

function nothingToRun(projects: Found[]): Problem {
  const manifests = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(MAIN_MANIFESTS);
  const { message, fix } =
    projects.find(({ ecosystem }) => ecosystem.untested)?.ecosystem.untested ??
    (projects.length > 0
      ? { message: "The project has no tests.", fix: "Add a test" }
      : { message: `There is no ${manifests}, so the tests cannot be found.`, fix: "Add one" });
  return new Problem("tests", message, `${fix}, or set commands.test in ${SETTINGS_PATH}.`);
}

/** Several lines fail at the first that does, as in CI, and leave the folder as it was. */
export const asStep = (text: string): string => (/\n|\bcd\s/.test(text) ? `(set -e\n${text}\n)` : text);

export function reachOf({ suite, recipe, projects }: Detected): Testbed["reach"] {
  const runners = callsOf(suite).map(({ runner }) => runner);
  const owners = recipe.test.map(({ text, dir }) => projects.find((one) => one.test === text && one.dir === dir));
  const isBounded = runners.some(({ opaque }) => opaque) && owners.every((one) => one?.ecosystem.code);
  const mayRun = (path: string): boolean =>
    owners.some((one) => one?.ecosystem.code?.test(path) && isUnder(path, one.dir));
  return { namesFiles: runners.every(({ namesFiles }) => namesFiles), ...(isBounded && { mayRun }) };
}

/** Shell lines that give commands their variables and tools. `own` names the variables that the settings give. */
export function environmentOf({ recipe, projects }: Detected, own: string[] = []): string[] {
  const variables = recipe.variables.filter(({ name }) => !own.includes(name));
  return [
    ...withGlobals(recipe.setup),
    WITH_BINARIES,
    ...variables.map(({ name, value }) => `export ${quote(`${name}=${value}`)}`),
    ...projects.flatMap((project) => project.environment ?? []),
  ];
}

/** Applies a recipe to a tree. */
export async function detect(view: View, recipe: Recipe): Promise<Detected> {
  const found = await findProjects(view);
  const { tests, projects } = testsOf(recipe, found, view);
  if (tests.length === 0) throw nothingToRun(found);
  const isLeftOut = ({ text, dir }: SuiteStep): boolean =>
    recipe.leftOut.some((one) => one.reason === "fails" && one.text === text && one.dir === dir);
  const isSetUp = ({ text, dir, call }: SuiteStep): boolean =>
    !call && recipe.setup.some((one) => one.text === text && one.dir === dir);
  const suite = tests.flatMap(({ text, dir }) =>
    stepsOf(text, dir, view, recipe.byExitCode).filter(
      (step) => !isSetUp(step) && (step.dir === dir || !isLeftOut(step)),
    ),
  );
  const steps = (commands: RecipeCommand[]): SuiteStep[] =>
    commands.map(({ text, dir, source }) => ({ text: source.kind === "manifest" ? text : asStep(text), dir }));
  const given = recipe.prepare.filter(({ source }) => source.kind !== "manifest");
  const isBuilt = given.some((command) => command.isBuild || replacesManifests(command));
  const builds = isBuilt ? [] : (await Promise.all(projects.map(({ build }) => build?.() ?? []))).flat();
  const variables = ECOSYSTEMS.map((one) =>
    one.variables?.(
      view,
      projects.flatMap(({ ecosystem, dir }) => (ecosystem === one ? dir : [])),
    ),
  );
  return {
    recipe: { ...recipe, test: tests },
    projects,
    test: tests.map(({ text, dir }) => inFolder(dir, text)).join("; "),
    build: [...steps(given), ...builds],
    rebuild: isBuilt || builds.length > 0 ? [] : steps(recipe.prepare.filter((command) => !given.includes(command))),
    suite,
    env: Object.assign({}, ...variables),
    sideOf: await detectSides(suite, view),
  };
}
