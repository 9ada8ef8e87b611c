import type { State } from "../pipeline/state.ts";
import { fill, type Template, type Value } from "./template.ts";
import adr from "./templates/adr.md";
import pullRequest from "./templates/pull-request.md";

/** The documents whose layout a team can edit, as `.github/dev-genius/templates/<name>.md`. */
export const LAYOUTS = {
  "pull-request": {
    text: pullRequest,
    variables: ["title", "summary", "root_cause", "closes", "report", "run", "cost"],
    required: ["report"],
  },
  adr: { text: adr, variables: ["id", "title", "context", "options", "chosen", "consequences", "traces_to"] },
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
