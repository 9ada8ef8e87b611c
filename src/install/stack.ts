import { findProjects, scriptsIn, viewOf } from "../testing/ecosystems/index.ts";
import { scriptFor } from "../testing/recipe/checks.ts";
import { readRecipe } from "../testing/recipe/read.ts";
import { hasNoTests, starterFor } from "../testing/starters.ts";
import type { Repository } from "../workspace/git/repository.ts";

/** What a repository is built with. */
export interface Stack {
  /** Such as `Node and Go (in server)`. Empty when nothing is known. */
  name: string;
  hasTests: boolean;
  /** Whether its files look like tests, though nothing may say how to run them. */
  hasTestFiles: boolean;
  /** Whether it has none, and a plan would set them up. */
  hasStarter: boolean;
  /** Likely values for the settings under `commands`. */
  commands: Record<string, string>;
}

export async function detectStack(repository: Repository, tree: string): Promise<Stack> {
  const view = await viewOf(repository, tree);
  const found = await findProjects(view);
  const tested = found.filter(({ test }) => test);
  const projects = tested.length > 0 ? tested : found;
  const top = projects.find(({ dir }) => dir === ".");
  const commands: Stack["commands"] = { test: top?.test ?? "make test" };
  for (const setting of ["types", "lint", "build"] as const) {
    const command = scriptFor(setting, scriptsIn(view, ".")) ?? (setting === "lint" && top?.ecosystem.linter);
    if (command) commands[setting] = command;
  }
  const names = projects.map(({ ecosystem, dir }) => `${ecosystem.name}${dir === "." ? "" : ` (in ${dir})`}`);
  return {
    name: new Intl.ListFormat("en").format(names),
    hasTests: (await readRecipe(view, {})).test.length > 0,
    hasTestFiles: !(await hasNoTests(view)),
    hasStarter: Boolean(await starterFor(view)),
    commands,
  };
}
