import { Design } from "../../domain/documents.ts";
import { MANIFESTS } from "../../proof/projects/project.ts";
import { documentStep, writeDocument } from "../shared/document-step.ts";
import { excerpts } from "../shared/expert/excerpts.ts";
import { prdOf } from "../shared/lookups.ts";
import { hasNoTests } from "../shared/starter.ts";
import { promptOf } from "../shared/templates.ts";
import { judgeDesign } from "./judge.ts";

export const design = documentStep(async (context) => {
  const { repository, state, settings } = context;
  const prd = prdOf(state);
  const bare = await hasNoTests(context);
  // Once a task has set the tests up, that choice stands.
  const starter = state.head === state.base.sha ? undefined : state.scan?.starter;
  return writeDocument(context, {
    schema: Design,
    kind: "design",
    prompt: promptOf(context, "architect-design"),
    brief: [
      ["prd", prd],
      ["tests", bare ? "The repository has none yet, so name a starter." : "The repository has its own."],
      ["how_the_product_starts", settings.product],
      await excerpts(repository, state.head, MANIFESTS),
    ],
    fixed: { ...(settings.product && { product: settings.product }), ...((starter || !bare) && { starter }) },
    judge: (document) => judgeDesign(document, prd, bare),
  });
});
