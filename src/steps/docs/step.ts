import { z } from "zod";
import { isWritersWord } from "../../domain/feedback.ts";
import { Contradiction } from "../../domain/outputs/outputs.ts";
import { criteriaOf, type Plan } from "../../domain/outputs/plan.ts";
import { requestText, writeBrief } from "../../expert/brief/brief.ts";
import { citedBy, excerpts } from "../../expert/brief/excerpts.ts";
import { specOf } from "../../expert/brief/spec.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { quotesFrom } from "../../expert/judging/citations.ts";
import { referenceFaults } from "../../expert/judging/references.ts";
import { planOf } from "../../expert/lookups.ts";
import { type Step, sendBack } from "../../expert/step.ts";
import { readingTools } from "../../expert/tools.ts";
import type { State } from "../../pipeline/state.ts";
import { verdictPage } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { isOverruled, judgeDocs, textOf } from "./judge.ts";

const Result = z.object({ contradictions: z.array(Contradiction), ...remarkFields });

export const docs: Step = {
  async run(context) {
    const { repository, state } = context;
    const { architecture } = state;
    if (!architecture) throw new Error("The step needs an architecture, and the run has none");
    const plan = planOf(state);
    const dangling = referenceFaults(architecture, plan, new Set((await repository.files(state.head)).keys()));
    if (dangling.length > 0)
      return { ending: sendBack("ARCH_CONFLICT", "The architecture has dangling references", dangling) };
    if (!context.expert) {
      const summary = "No dangling reference. Contradictions: not checked";
      return { output: { kind: "docs", contradictions: [] }, ending: { kind: "pass", summary } };
    }

    const standing = { ...plan, tasks: plan.tasks.map((task) => ({ ...task, criteria: criteriaOf(plan, task) })) };
    const documents = Object.entries({ request: requestText(state), plan: standing, architecture });
    const sources = new Map(
      documents.map(([name, content]) => [name, `${textOf(content)}\n${writeBrief([[name, content]])}`]),
    );
    // The checkout may hold an older spec, or text in it that has been superseded.
    const live = new Map<string, string>();
    for (const { file, text } of (await specOf(context))?.parts ?? [])
      live.set(file, `${live.get(file) ?? ""}\n${text}`);
    for (const [file, text] of live) sources.set(file, text);
    return consult(context, {
      prompt: promptOf(context, "doc-validator"),
      brief: [
        ...documents,
        await excerpts(
          repository,
          state.head,
          plan.tasks.flatMap(({ files }) => [...files.modify, ...files.test]),
          citedBy(plan.tasks),
        ),
      ],
      tools: await readingTools(context),
      result: Result,
      async judge({ contradictions: reported }) {
        const words = wordsByAge(state, standing, [...live.values()]);
        const contradictions = reported.filter((contradiction) => !isOverruled(contradiction, words));
        for (const { source } of contradictions.flatMap(({ first, second }) => [first, second])) {
          if (!sources.has(source)) sources.set(source, (await repository.read(state.head, source)) ?? "");
        }
        return { output: { kind: "docs", contradictions }, ending: judgeDocs(contradictions, sources) };
      },
    });
  },
  render: (_, unit) => verdictPage("Consistency of the documents", unit),
};

function wordsByAge(state: State, plan: Plan, spec: string[]): Record<"earlier" | "later", string> {
  const feedback = state.feedback.filter(isWritersWord);
  const said = feedback.map(({ text }) => text).join("\n");
  const asked = plan.requirements.filter(({ quote }) => quotesFrom(said)(quote));
  const before = state.batches.filter(({ id }) => Number(id.slice(1)) <= (feedback.at(-1)?.arrival.batches ?? 0));
  const built = plan.tasks.filter(({ id }) => before.some(({ tasks }) => tasks.includes(id)));
  const criteria = plan.tasks
    .flatMap((task) => task.criteria)
    .filter((each) => asked.some(({ id }) => id === each.requirement));
  // A criterion that still counts has to be retired, so it is not among what gives way.
  const descriptions = built.map(({ criteria: _, ...task }) => task);
  return { earlier: textOf([state.request, spec, descriptions]), later: textOf([said, asked, criteria]) };
}
