import { Note } from "../../../domain/outputs/documents.ts";
import type { Section } from "../../../expert/brief/brief.ts";
import { stepOf } from "../../../pipeline/flows/flows.ts";
import { count } from "../../../text/wording.ts";
import { promptOf } from "../../templates.ts";
import { documentStep, writeDocument } from "../document-step.ts";

/** An expert that a pack or a plugin adds. It is given in full the documents that it needs directly. */
export const note = documentStep((context) => {
  const { state, unit } = context;
  const { prompt = "", needs } = stepOf(state, unit);
  return writeDocument(context, {
    schema: Note,
    prompt: `${promptOf(context, "specialist")}\n## Your assignment\n\n${prompt}\n`,
    brief: needs.map((name): Section => [name, state.documents.get(name)]),
    judge: ({ sections }) => ({ kind: "pass", summary: count(sections.length, "section") }),
  });
});
