import { UiSpec } from "../../../domain/outputs/documents.ts";
import { prdOf } from "../../../expert/lookups.ts";
import { passUnless } from "../../../expert/step.ts";
import { count } from "../../../text/wording.ts";
import { promptOf } from "../../templates.ts";
import { documentStep, unknownIds, writeDocument } from "../document-step.ts";

export const ui = documentStep((context) => {
  const prd = prdOf(context.state);
  return writeDocument(context, {
    schema: UiSpec,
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
