import { TechReview } from "../../../domain/outputs/documents.ts";
import type { Section } from "../../../expert/brief/brief.ts";
import { type Judgement, passUnless, sendBack } from "../../../expert/step.ts";
import { revisable } from "../../../pipeline/documents.ts";
import { count } from "../../../text/wording.ts";
import { promptOf } from "../../templates.ts";
import { documentStep, writeDocument } from "../document-step.ts";

export const techReview = documentStep((context) => {
  const { state, unit } = context;
  const names = revisable(state, unit);
  return writeDocument(context, {
    schema: TechReview,
    prompt: promptOf(context, "tech-lead"),
    brief: [...names.map((name): Section => [name, state.documents.get(name)]), ["you_can_send_back", names]],
    judge: (review) => judgeReview(review, names),
  });
});

function judgeReview({ objections, risks }: TechReview, names: string[]): Judgement {
  const documents = [...new Set(objections.map(({ document }) => document))];
  const unknown = documents.filter((name) => !names.includes(name));
  if (unknown.length > 0 || objections.length === 0) {
    const faults = unknown.map((name) => `${name} is not one of ${names.join(", ")}.`);
    return passUnless(faults, `No objection; ${count(risks.length, "risk")}`, "An objection names no document");
  }
  const reasons = objections.map(({ document, problem, fix }) => `${document}: ${problem} Fix: ${fix}`);
  return { ...sendBack("REVISION_NEEDED", `${documents.join(" and ")} must change`, reasons), documents };
}
