import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessProblem } from "../../domain/errors/problem.ts";
import type { Recipe } from "../../domain/outputs/recipe.ts";
import { loadSettings } from "../../settings/parse.ts";
import { viewOf } from "../../testing/ecosystems/index.ts";
import { readRecipe } from "../../testing/recipe/read.ts";
import { starterFor } from "../../testing/starters.ts";
import { toolchainsOf } from "../../testing/toolchains/compare.ts";
import { probeToolchains } from "../../testing/toolchains/probe.ts";
import { compositeAction, planSetUp, setUpBy } from "../../testing/toolchains/set-up.ts";
import type { Remote } from "../../workspace/git/remote.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { Log } from "../host.ts";
import type { ActionJob } from "./context.ts";

/** The workflows name it. */
const FOLDER = ".dev-genius-toolchains";

export interface Sources {
  /** The commit whose recipe counts. It is never a change's. */
  base: string;
  /** The one that the run has chosen for a base with no tests. */
  starter?: string;
  /** Where a person's own steps are. */
  workflow: { commit: string; path: string };
}

async function recipeOf(repository: Repository, { base, starter: name }: Sources): Promise<Recipe> {
  const settings = await unlessProblem(loadSettings((path) => repository.read(base, path)));
  const view = await viewOf(repository, base);
  const [recipe, starter] = [await readRecipe(view, settings?.commands ?? {}), await starterFor(view, name)];
  const more = (await starter?.ecosystem.toolchains(view, starter.dir)) ?? [];
  return { ...recipe, toolchains: [...recipe.toolchains, ...more] };
}

/** Writes the action that the job's next step runs, if the runner lacks anything. */
export async function writeSetUp(job: ActionJob, remote: Remote, sources: Sources, log: Log): Promise<void> {
  const { workflow } = sources;
  const recipe = await unlessProblem(recipeOf(remote.repository, sources));
  if (!recipe) return;
  const [wanted, packages] = [toolchainsOf(recipe), recipe.packages.map(({ name }) => name)];
  const machine = await probeToolchains(wanted, job.env);
  const planWithout = (own: string[]) =>
    planSetUp(
      wanted.filter(({ name }) => !own.includes(name)),
      packages,
      machine,
    );
  const ownSteps = async (): Promise<string[]> => {
    const files = await remote.fetchPaths(workflow.commit, [workflow.path]);
    return setUpBy((await files.read(workflow.commit, workflow.path)) ?? "");
  };
  const own = planWithout([]).steps.length > 0 ? await ownSteps() : [];
  const { steps, notes } = planWithout(own);
  log(
    ...wanted.map(({ name, version = "of any version", source }) =>
      own.includes(name)
        ? `The workflow's own step sets up ${name}.`
        : `${source.file ?? "The recipe"} asks for ${name} ${version}. The runner has ${machine.get(name) ?? "none"}.`,
    ),
    ...notes,
    ...(steps.length > 0 ? steps.map(({ name }) => `Next: ${name}`) : ["There is nothing to set up."]),
  );
  if (steps.length === 0) return;
  const folder = join(job.env.GITHUB_WORKSPACE ?? ".", FOLDER);
  // It may be a link, or be left from another job.
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  await writeFile(join(folder, "action.yml"), compositeAction(steps));
  job.output("set-up", "true");
}
