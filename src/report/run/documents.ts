import type { Document } from "../../domain/outputs/documents.ts";
import { fieldsOf } from "../sections/fields.ts";

/** What a document says after its summary. */
export function documentLists(document: Document): Record<string, string[]> {
  switch (document.kind) {
    case "brief":
      return {
        What: [document.what],
        "For whom": [document.forWhom],
        "Core scenario": [document.scenario],
        "Must have": document.mustHave,
        "Left out": document.leftOut,
      };
    case "prd":
      return {
        Requirements: document.requirements.map(({ id, text, criteria }) => [`${id} ${text}`, ...criteria].join("\n")),
        "Non-goals": document.nonGoals,
      };
    case "design":
      return {
        Components: document.components.map(({ name, path, purpose }) => `${name}, \`${path}\`: ${purpose}`),
        Interfaces: document.interfaces.map(({ name, contract }) => `${name}: ${contract}`),
        Data: [document.data],
        Decisions: document.decisions.map(({ chosen, instead, why }) => `${chosen}, instead of ${instead}: ${why}`),
      };
    case "ui":
      return {
        Screens: document.screens.map(({ name, layout, states }) => [`${name}: ${layout}`, ...states].join("\n")),
        Style: [document.style],
        Accessibility: document.accessibility,
      };
    case "tech-review":
      return {
        Objections: document.objections.map((each) => `${each.document}: ${each.problem} Fix: ${each.fix}`),
        Risks: document.risks,
      };
    case "note":
      return { Sections: document.sections.map(({ heading, text }) => `${heading}\n${text}`) };
    case "deployment":
      return {
        "Health check": [document.healthy ? "passed" : "failed"],
        Product: fieldsOf(document.product),
        "Deployment files": document.files,
        "Its output": document.output ? [document.output] : [],
      };
    default:
      return { Document: fieldsOf(document) };
  }
}
