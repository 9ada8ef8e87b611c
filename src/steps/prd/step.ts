import { Prd } from "../../domain/documents.ts";
import { documentOf } from "../../pipeline/documents.ts";
import { documentStep, writeDocument } from "../shared/document-step.ts";
import { promptOf } from "../shared/templates.ts";
import { judgePrd } from "./judge.ts";

export const prd = documentStep((context) => {
  const { state } = context;
  return writeDocument(context, {
    schema: Prd,
    kind: "prd",
    prompt: promptOf(context, "pm"),
    brief: [
      ["confirmed_brief", documentOf(state, "brief")],
      ["already_planned", state.plan?.requirements.map(({ id }) => id)],
    ],
    judge: (document) => judgePrd(document, state),
  });
});
