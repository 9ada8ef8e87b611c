import { Brief } from "../../../domain/outputs/documents.ts";
import { promptOf } from "../../templates.ts";
import { documentStep, writeDocument } from "../document-step.ts";

/** Past this, the brief states its assumptions, and the person corrects them there. */
const MOST_QUESTIONS = 5;

export const brief = documentStep((context) =>
  writeDocument(context, {
    schema: Brief,
    prompt: promptOf(context, "pm-brief"),
    brief: [],
    mayAsk: context.state.answers.length < MOST_QUESTIONS,
    judge: () => ({ kind: "pass", summary: "What, for whom and the core scenario are known" }),
  }),
);
