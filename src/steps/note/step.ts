import { Note } from "../../domain/documents.ts";
import { stepOf } from "../../pipeline/flows.ts";
import { count } from "../../report/summary.ts";
import { documentStep, writeDocument } from "../shared/document-step.ts";
import type { Section } from "../shared/expert/brief.ts";
import { promptOf } from "../shared/templates.ts";

/** An expert that a pack or a plugin adds. It is given in full the documents that it needs directly. */
export const note = documentStep((context) => {
  const { state, unit } = context;
  const { prompt = "", needs } = stepOf(state, unit);
  return writeDocument(context, {
    schema: Note,
    kind: "note",
    prompt: `${promptOf(context, "specialist")}\n## Your assignment\n\n${prompt}\n`,
    brief: needs.map((name): Section => [name, state.documents.get(name)]),
    judge: ({ sections }) => ({ kind: "pass", summary: count(sections.length, "section") }),
  });
});
