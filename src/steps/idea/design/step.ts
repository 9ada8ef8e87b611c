import { z } from "zod";
import { Design } from "../../../domain/outputs/documents.ts";
import { excerpts } from "../../../expert/brief/excerpts.ts";
import { prdOf } from "../../../expert/lookups.ts";
import { MANIFESTS, viewOf } from "../../../testing/ecosystems/index.ts";
import { hasNoTests, STARTER_NAMES, starterFor } from "../../../testing/starters.ts";
import { promptOf } from "../../templates.ts";
import { documentStep, writeDocument } from "../document-step.ts";
import { judgeDesign } from "./judge.ts";

export const design = documentStep(async (context) => {
  const { repository, state, settings } = context;
  const prd = prdOf(state);
  const view = await viewOf(repository, state.base.sha);
  // A team that names a test command knows of some.
  const bare = !settings.commands.test && (await hasNoTests(view));
  const starters = bare
    ? (await Promise.all(STARTER_NAMES.map((name) => starterFor(view, name)))).flatMap((one) => one ?? [])
    : [];
  const usual = bare && (await starterFor(view))?.name;
  // Once a task has set the tests up, that choice stands.
  const starter = state.head === state.base.sha ? undefined : state.scan?.starter;
  return writeDocument(context, {
    schema: Design.extend({
      starter: z.enum(STARTER_NAMES).optional().describe("Only for a repository that has no tests yet"),
    }),
    prompt: promptOf(context, "architect-design"),
    brief: [
      ["prd", prd],
      ["tests", bare ? "The repository has none yet, so name a starter." : "The repository has its own."],
      ["starters", starters.map(({ name, runner, guide }) => `${name}: ${runner}. ${guide}`)],
      ["starter_that_fits_the_code", usual],
      ["how_the_product_starts", settings.product],
      await excerpts(repository, state.head, MANIFESTS),
    ],
    fixed: { ...(settings.product && { product: settings.product }), ...((starter || !bare) && { starter }) },
    judge: (document) =>
      judgeDesign(
        document,
        prd,
        starters.map(({ name }) => name),
      ),
  });
});
