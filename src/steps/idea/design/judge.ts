import type { Design, Prd } from "../../../domain/outputs/documents.ts";
import { type Judgement, passUnless } from "../../../expert/step.ts";
import { count } from "../../../text/wording.ts";
import { unknownIds } from "../document-step.ts";

/** `starters` are those that fit the repository. There are none if it has tests. */
export function judgeDesign({ components, starter }: Design, { requirements }: Prd, starters: string[]): Judgement {
  const served = components.flatMap((component) => component.requirements);
  const faults = [
    ...unknownIds(served, requirements),
    ...requirements.filter(({ id }) => !served.includes(id)).map(({ id }) => `No component serves ${id}.`),
    ...(starters.length > 0 && !starters.includes(`${starter}`)
      ? [`The repository has no tests yet, so the design needs a starter, of ${starters.join(", ")}.`]
      : []),
  ];
  return passUnless(faults, count(components.length, "component"), "The design does not match the PRD");
}
