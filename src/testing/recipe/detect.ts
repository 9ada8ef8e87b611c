import { Problem } from "../../domain/errors/problem.ts";
import { SETTINGS_PATH, type Settings } from "../../settings/schema.ts";
import { ECOSYSTEMS, type Found, findProjects, MAIN_MANIFESTS } from "../ecosystems/index.ts";
import { inFolder } from "../script.ts";
import type { Side } from "../testbed.ts";
import type { View } from "../view.ts";
import { detectSides } from "./layout.ts";
import { type SuiteStep, stepsOf } from "./steps.ts";

export const SET_COMMAND = `set commands.test in ${SETTINGS_PATH}`;

export interface Detected {
  projects: Found[];
  test: string;
  /** What must be built for the tests, and for any other command. */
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
  return new Problem("tests", message, `${fix}, or ${SET_COMMAND}.`);
}

export async function detect(view: View, commands: Settings["commands"]): Promise<Detected> {
  const found = await findProjects(view);
  const tested = found.filter(({ test }) => test);
  if (!commands.test && tested.length === 0) throw nothingToRun(found);
  const projects = commands.test ? found : tested;
  const suite = commands.test
    ? stepsOf(commands.test, ".", view)
    : tested.flatMap(({ test, dir }) => stepsOf(`${test}`, dir, view));
  const variables = ECOSYSTEMS.map((one) =>
    one.variables?.(
      view,
      projects.flatMap(({ ecosystem, dir }) => (ecosystem === one ? dir : [])),
    ),
  );
  return {
    projects,
    test: commands.test ?? tested.map(({ test, dir }) => inFolder(dir, `${test}`)).join("; "),
    build: commands.build
      ? [{ text: commands.build, dir: "." }]
      : (await Promise.all(projects.map(({ build }) => build?.() ?? []))).flat(),
    rebuild: projects.flatMap(({ rebuild = [] }) => rebuild),
    suite,
    env: Object.assign({}, ...variables),
    sideOf: await detectSides(suite, view),
  };
}
