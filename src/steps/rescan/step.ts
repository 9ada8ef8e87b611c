import { z } from "zod";
import { Fact } from "../../domain/outputs/outputs.ts";
import { Text } from "../../domain/outputs/plan.ts";
import { requestText } from "../../expert/brief/brief.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { countLines } from "../../expert/judging/citations.ts";
import { latest, planOf } from "../../expert/lookups.ts";
import { type Step, sendBack } from "../../expert/step.ts";
import { readingTools } from "../../expert/tools.ts";
import { code, inline } from "../../text/escape.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { readDiffs } from "../shared/diff.ts";
import { factLine, listed, verdictPage } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { judgeRescan, tracedSummary, traceFiles } from "./judge.ts";

const Result = z.object({
  modules: z.array(Fact),
  gaps: z.array(z.object({ requirement: Text, gap: Text })),
  ...remarkFields,
});

export const rescan: Step = {
  async run(context) {
    const { repository, state } = context;
    const { requirements, tasks } = planOf(state);
    const changed = await repository.changedPaths(state.base.sha, state.head);
    const trace = traceFiles(state, changed);
    const strays = trace
      .filter((file) => file.tasks.length === 0)
      .map(({ file }) => `${file} has changed, and no task accounts for it.`);
    if (strays.length > 0) return { ending: sendBack("GAP", "A changed file traces to no task", strays) };

    // What the analyst doubted before a revision is still for a person to judge.
    const doubted = latest(context.unit, "rescan")?.gaps.filter((gap) =>
      requirements.some(({ id }) => id === gap.requirement),
    );
    if (!context.expert)
      return {
        output: { kind: "rescan", modules: [], gaps: doubted ?? [], trace },
        ending: { kind: "pass", summary: tracedSummary(trace) },
      };

    const paths = new Set(tasks.flatMap(({ files }) => [...files.create, ...files.modify]));
    const diffs = (await readDiffs(repository, state.base.sha, state.head, paths)).map(({ text }) => text);
    return consult(context, {
      prompt: promptOf(context, "codebase-analyst-rescan"),
      brief: [
        ["request", requestText(state)],
        ["requirements", requirements.map(({ id, text }) => ({ id, text }))],
        ["changed_files", changed],
        ["diff_without_tests", cutAtLine(diffs.join("\n\n"), 16_000)],
      ],
      tools: await readingTools(context),
      result: Result,
      async judge({ modules, gaps }) {
        const output = { kind: "rescan" as const, modules, gaps, trace };
        const lines = await countLines(repository, state.head, modules);
        const ids = requirements.map(({ id }) => id);
        return { output, ending: judgeRescan(output, ids, lines) };
      },
    });
  },

  render(_, unit) {
    const output = latest(unit, "rescan");
    return verdictPage(
      "After the change",
      unit,
      listed("Modules", output?.modules, factLine),
      listed("Gaps", output?.gaps, ({ requirement, gap }) => inline(`${requirement}: ${gap}`)),
      listed("Changed files", output?.trace, ({ file, tasks }) => `${code(file)}: ${tasks.join(", ")}`),
    );
  },
};
