import { UiSpec } from "../../domain/documents.ts";
import { count } from "../../report/summary.ts";
import { documentStep, unknownIds, writeDocument } from "../shared/document-step.ts";
import { prdOf } from "../shared/lookups.ts";
import { promptOf } from "../shared/templates.ts";
import { passUnless } from "../step.ts";

export const ui = documentStep((context) => {
  const prd = prdOf(context.state);
  return writeDocument(context, {
    schema: UiSpec,
    kind: "ui",
    prompt: promptOf(context, "ui-designer"),
    brief: [["prd", prd]],
    judge({ screens }) {
      const faults = [
        ...unknownIds(
          screens.flatMap(({ requirements }) => requirements),
          prd.requirements,
        ),
        ...screens
          .filter(({ requirements }) => requirements.length === 0)
          .map(({ name }) => `${name} serves no requirement.`),
      ];
      return passUnless(faults, count(screens.length, "screen"), "The UI spec does not match the PRD");
    },
  });
});
