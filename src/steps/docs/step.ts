import { z } from "zod";
import { Contradiction } from "../../domain/outputs/outputs.ts";
import { requestText, writeBrief } from "../../expert/brief/brief.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { specOf } from "../../expert/brief/spec.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { referenceFaults } from "../../expert/judging/references.ts";
import { planOf } from "../../expert/lookups.ts";
import { type Step, sendBack } from "../../expert/step.ts";
import { readingTools } from "../../expert/tools.ts";
import { verdictPage } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { judgeDocs, textOf } from "./judge.ts";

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

    const documents = Object.entries({ request: requestText(state), plan, architecture });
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
          plan.tasks,
        ),
      ],
      tools: await readingTools(context),
      result: Result,
      async judge({ contradictions }) {
        for (const { source } of contradictions.flatMap(({ first, second }) => [first, second])) {
          if (!sources.has(source)) sources.set(source, (await repository.read(state.head, source)) ?? "");
        }
        return { output: { kind: "docs", contradictions }, ending: judgeDocs(contradictions, sources) };
      },
    });
  },
  render: (_, unit) => verdictPage("Consistency of the documents", unit),
};
