import { Problem } from "../../domain/errors/problem.ts";
import { SETTINGS_PATH, type Settings } from "../../settings/schema.ts";
import { scriptsOf } from "../install/manifest.ts";
import { quote } from "../script.ts";
import type { Side } from "../testbed.ts";
import { compiledProjects } from "./compiled.ts";
import { detectSides } from "./layout.ts";
import { manifestIn, needingBuild, nodeProjects } from "./node.ts";
import type { Project, View } from "./project.ts";
import { pythonProjects } from "./python.ts";
import { type SuiteStep, stepsOf } from "./steps.ts";

export const SET_COMMAND = `set commands.test in ${SETTINGS_PATH}`;

export interface Detected {
  projects: Project[];
  test: string;
  /** What must be built for the tests, and for any other command. */
  build: SuiteStep[];
  /** What makes again the files that set-up built, if it built any. */
  rebuild: SuiteStep[];
  suite: SuiteStep[];
  env: Record<string, string>;
  sideOf(path: string): Side;
}

function nothingToRun(projects: Project[]): Problem {
  if (projects.some(({ kind }) => kind === "node"))
    return new Problem(
      "tests",
      "package.json has no test script.",
      `Add one, such as "node --test", or ${SET_COMMAND}.`,
    );
  if (projects.length > 0) return new Problem("tests", "The project has no tests.", `Add a test, or ${SET_COMMAND}.`);
  const message =
    "There is no package.json, pyproject.toml, go.mod, Cargo.toml or pom.xml, so the tests cannot be found.";
  return new Problem("tests", message, `Add one, or ${SET_COMMAND}.`);
}

/** The package manager itself may not be installed, and a script needs none. */
function scriptStep(view: View, dir: string, names: string[]): SuiteStep[] {
  const name = names.find((one) => scriptsOf(manifestIn(view, dir))[one]);
  return name ? [{ text: `npm run ${name}`, dir }] : [];
}

/** Every project of the tree, with tests or without. */
export async function findProjects(view: View): Promise<Project[]> {
  const others = [...nodeProjects(view), ...compiledProjects(view)];
  return [...others, ...(await pythonProjects(view, !others.some(({ test }) => test)))];
}

export async function detect(view: View, commands: Settings["commands"]): Promise<Detected> {
  const found = await findProjects(view);
  const tested = found.filter(({ test }) => test);
  if (!commands.test && tested.length === 0) throw nothingToRun(found);
  const projects = commands.test ? found : tested;
  const suite = commands.test
    ? stepsOf(commands.test, ".", view)
    : tested.flatMap(({ test, dir }) => stepsOf(`${test}`, dir, view));

  const folders = projects.filter(({ kind }) => kind === "node").map(({ dir }) => dir);
  const unbuilt = commands.build ? [] : (await Promise.all(folders.map((dir) => needingBuild(view, dir)))).flat();
  const { name = "", version = "" } = manifestIn(view, folders[0] ?? ".");
  return {
    projects,
    test:
      commands.test ?? tested.map(({ test, dir }) => (dir === "." ? test : `(cd ${quote(dir)} && ${test})`)).join("; "),
    build: commands.build
      ? [{ text: commands.build, dir: "." }]
      : unbuilt.flatMap((dir) => scriptStep(view, dir, ["build"])),
    rebuild: folders.flatMap((dir) => scriptStep(view, dir, ["build", "prepare", "postinstall"])),
    suite,
    env: { npm_package_name: `${name}`, npm_package_version: `${version}` },
    sideOf: await detectSides(suite, view),
  };
}
