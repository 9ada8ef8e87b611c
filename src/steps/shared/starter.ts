import type { Starter } from "../../domain/outputs/documents.ts";
import type { StepContext } from "../../expert/step.ts";
import { documentOf } from "../../pipeline/documents.ts";
import { languageOf } from "../../syntax/languages/index.ts";
import { isSignOfTests } from "../../testing/sides.ts";

/** How the run must set the tests up, if the base has none. */
export async function starterFor(context: StepContext): Promise<Starter | undefined> {
  const starter = documentOf(context.state, "design")?.starter;
  return starter && (await hasNoTests(context)) ? starter : undefined;
}

/** Some languages keep tests inside their source, and a team that names a test command knows of some. */
export async function hasNoTests({ repository, state, settings }: StepContext): Promise<boolean> {
  const paths = [...(await repository.files(state.base.sha)).keys()].filter((path) => !path.startsWith(".github/"));
  return !settings.commands.test && !paths.some((path) => isSignOfTests(path) || languageOf(path)?.inlineTests);
}
