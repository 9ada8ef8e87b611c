import { Prd } from "../../../domain/outputs/documents.ts";
import { documentOf } from "../../../pipeline/documents.ts";
import { promptOf } from "../../templates.ts";
import { documentStep, writeDocument } from "../document-step.ts";
import { judgePrd } from "./judge.ts";

export const prd = documentStep((context) => {
  const { state } = context;
  return writeDocument(context, {
    schema: Prd,
    prompt: promptOf(context, "pm"),
    brief: [
      ["confirmed_brief", documentOf(state, "brief")],
      ["already_planned", state.plan?.requirements.map(({ id }) => id)],
    ],
    judge: (document) => judgePrd(document, state),
  });
});
