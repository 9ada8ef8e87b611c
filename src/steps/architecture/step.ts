import { z } from "zod";
import { Architecture } from "../../domain/outputs/architecture.ts";
import { requirementsFor } from "../../expert/brief/brief.ts";
import { citedBy, excerpts } from "../../expert/brief/excerpts.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { referenceFaults } from "../../expert/judging/references.ts";
import { latest, planOf } from "../../expert/lookups.ts";
import { passUnless, type Step } from "../../expert/step.ts";
import { readingTools } from "../../expert/tools.ts";
import { promptOf } from "../templates.ts";
import { judgeArchitecture, signOff } from "./judge.ts";
import { architecturePages, renderArchitecture } from "./render.ts";

const Result = z.object({
  responses: Architecture.shape.responses,
  contracts: Architecture.shape.contracts.default([]),
  decisions: Architecture.shape.decisions.default([]),
  ...remarkFields,
});

export const architecture: Step = {
  async run(context) {
    const { repository, state, unit } = context;
    const plan = planOf(state);
    if (!context.expert) return signOff(plan.tasks);
    const files = new Set((await repository.files(state.head)).keys());
    return consult(context, {
      prompt: promptOf(context, "architect"),
      brief: [
        ["goal", plan.summary],
        ["requirements", requirementsFor(state, plan.tasks)],
        ["tasks", plan.tasks],
        ["decided_in_earlier_changes", state.scan?.precedents],
        ["new_dependencies", plan.newDependencies],
        ["codebase", { modules: state.scan?.modules, patterns: state.scan?.patterns }],
        await excerpts(
          repository,
          state.head,
          plan.tasks.flatMap((task) => task.files.modify),
          citedBy(plan.tasks),
        ),
        ["your_previous_answer", latest(unit, "architecture")?.architecture],
      ],
      tools: await readingTools(context),
      result: Result,
      async judge({ responses, contracts, decisions }) {
        const answer = { responses, contracts, decisions };
        const judgement = judgeArchitecture(answer, plan.tasks);
        // Gate 3 would send these back, at the price of two more jobs.
        const ending =
          judgement.kind === "pass"
            ? passUnless(
                referenceFaults(answer, plan, files),
                judgement.summary,
                "The architecture has dangling references",
              )
            : judgement;
        return { output: { kind: "architecture", architecture: answer }, ending };
      },
    });
  },
  render: renderArchitecture,
  documents: architecturePages,
};
