import type { State } from "../../pipeline/state.ts";
import adr from "./adr.md";
import brief from "./brief.md";
import deployment from "./deployment.md";
import design from "./design.md";
import prd from "./prd.md";
import pullRequest from "./pull-request.md";
import techReview from "./tech-review.md";
import { fill, type Template, type Value } from "./template.ts";
import ui from "./ui.md";

/** The documents whose layout a team can edit, as `.github/dev-genius/templates/<name>.md`. */
export const LAYOUTS = {
  "pull-request": {
    text: pullRequest,
    variables: ["title", "summary", "why", "root_cause", "closes", "report", "run", "cost"],
    required: ["report"],
  },
  adr: { text: adr, variables: ["id", "title", "context", "options", "chosen", "consequences", "traces_to"] },
  brief: { text: brief, variables: ["summary", "what", "for_whom", "scenario", "must_have", "left_out"] },
  prd: { text: prd, variables: ["summary", "requirements", "non_goals"], required: ["requirements"] },
  design: {
    text: design,
    variables: ["summary", "running", "components", "interfaces", "data", "decisions"],
    required: ["running"],
  },
  ui: { text: ui, variables: ["summary", "screens", "style", "accessibility"] },
  "tech-review": { text: techReview, variables: ["summary", "objections", "risks"], required: ["risks"] },
  deployment: { text: deployment, variables: ["summary", "running", "files", "output"], required: ["summary"] },
} as const satisfies Record<string, Template>;

type Name = keyof typeof LAYOUTS;
type Values<N extends Name> = Record<(typeof LAYOUTS)[N]["variables"][number], Value>;

/** A document's sections, in the layout that the run began with. The values have been through `text.ts`. */
export function layOut<N extends Name>({ layouts }: Pick<State, "layouts">, name: N, values: Values<N>): string[] {
  return fill(layouts?.[name] ?? LAYOUTS[name].text, values);
}

/** The same, as a file. */
export function layOutPage<N extends Name>(state: Pick<State, "layouts">, name: N, values: Values<N>): string {
  return `${layOut(state, name, values).join("\n\n")}\n`;
}
