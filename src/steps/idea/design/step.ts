import { Design } from "../../../domain/outputs/documents.ts";
import { excerpts } from "../../../expert/brief/excerpts.ts";
import { prdOf } from "../../../expert/lookups.ts";
import { MANIFESTS } from "../../../testing/ecosystems/index.ts";
import { hasNoTests } from "../../shared/starter.ts";
import { promptOf } from "../../templates.ts";
import { documentStep, writeDocument } from "../document-step.ts";
import { judgeDesign } from "./judge.ts";

export const design = documentStep(async (context) => {
  const { repository, state, settings } = context;
  const prd = prdOf(state);
  const bare = await hasNoTests(context);
  // Once a task has set the tests up, that choice stands.
  const starter = state.head === state.base.sha ? undefined : state.scan?.starter;
  return writeDocument(context, {
    schema: Design,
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
