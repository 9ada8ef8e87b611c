import type { Document } from "../../domain/outputs/documents.ts";
import { shownAt } from "../../pipeline/documents.ts";
import { accepted, type State, type Wait } from "../../pipeline/state.ts";
import { details, inline } from "../../text/escape.ts";
import { bullets, sentences } from "../../text/wording.ts";
import type { Links } from "../github/links.ts";
import { documentText } from "./document-text.ts";
import { remarkLines } from "./remarks.ts";

// The documents of a run, where people are asked to read them.

const NAMES: Record<Exclude<Document["kind"], "note">, string> = {
  brief: "brief",
  prd: "PRD",
  design: "design",
  ui: "UI spec",
  "tech-review": "technical review",
  deployment: "deployment report",
};

function nameOf([step, { kind }]: [string, Document]): string {
  return kind === "note" ? step : NAMES[kind];
}

/** `the PRD, design, and UI spec` */
export function shownNames(state: State, { unit = "" }: Wait): string {
  const names = shownAt(state, unit).filter(([, { kind }]) => kind !== "tech-review");
  return `the ${new Intl.ListFormat("en-GB").format(names.map(nameOf))}`;
}

/** What is being agreed to stands open. The rest shows its summary, and folds away. */
export function documentSections(state: State, { unit = "" }: Wait): string[] {
  const sections = shownAt(state, unit).flatMap(([step, document]) => {
    const [heading = "", ...rest] = documentText(state, step, document).map(demoted);
    if (["brief", "prd", "tech-review"].includes(document.kind)) return [heading, ...rest];
    return [heading, ...rest.slice(0, 1), details(`The whole ${nameOf([step, document])}`, rest.slice(1).join("\n\n"))];
  });
  const remarks = remarksAt(state, unit).map((remark) => inline(remark, 500));
  return remarks.length > 0 ? [...sections, `### Concerns and assumptions\n\n${bullets(remarks)}`] : sections;
}

export function documentLines(state: State, { unit = "" }: Wait): string[] {
  const texts = shownAt(state, unit).flatMap(([step, document]) => documentText(state, step, document));
  return [...texts, ...remarksAt(state, unit)].join("\n\n").split("\n");
}

/** Links to the documents that stand. With no board to link to, only what the deployment report found. */
export function documentLinks(state: State, links: Links | null): string {
  const reports = accepted(state, "document").flatMap(({ document }) =>
    document.kind === "deployment" && state.units.get("devops")?.status === "passed" ? [document] : [],
  );
  const all = [...state.documents, ...reports.map((report): [string, Document] => ["devops", report])];
  const linked = links ? all.map((entry) => `[${nameOf(entry)}](${links.document(entry[0])})`) : [];
  return sentences(
    ...reports.map(({ summary }) => inline(summary, 500)),
    linked.length > 0 && `Documents: ${linked.join(" · ")}`,
  );
}

function remarksAt(state: State, unit: string): string[] {
  return shownAt(state, unit).flatMap(([step]) => remarkLines(state.units.get(step)?.remarks));
}

function demoted(section: string): string {
  return section.replace(/^(#{1,4}) /, "$1## ");
}
