import { viewOf } from "../testing/ecosystems/index.ts";
import { readRecipe } from "../testing/recipe/read.ts";
import { mismatchesOn } from "../testing/toolchains/probe.ts";
import { type Finding, notChecked, ok } from "./finding.ts";
import type { TestSetup } from "./try-tests.ts";

/** A difference fails nothing: the tests may pass all the same, and jobs on GitHub set up their own. */
export async function checkToolchains({ repository, settings, hostEnv }: TestSetup, tree: string): Promise<Finding> {
  const lines = await mismatchesOn(await readRecipe(await viewOf(repository, tree), settings.commands), hostEnv);
  return lines.length === 0
    ? ok("This machine has what the repository asks for.")
    : notChecked(lines.join("\n"), "Install that if the tests fail here. Jobs on GitHub set up their own.");
}
