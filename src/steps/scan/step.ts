import { z } from "zod";
import { connect } from "../../agent/client.ts";
import { page } from "../../blackboard/pages.ts";
import { Scan } from "../../domain/outputs.ts";
import { at } from "../../domain/plan.ts";
import { code, inline } from "../../report/text.ts";
import { excerpts, requestText } from "../shared/brief.ts";
import { countLines } from "../shared/citations.ts";
import { consult, remarkFields } from "../shared/consult.ts";
import { factLine, latest, listed, verdictLine } from "../shared/pages.ts";
import { firstReading, namesIn, repositoryMap } from "../shared/repository-map.ts";
import { readingTools } from "../shared/tools.ts";
import type { Step } from "../step.ts";
import { runBaseline } from "./baseline.ts";
import { citedIn, judgeScan } from "./judge.ts";
import prompt from "./prompt.md";

const Result = z.object({ ...Scan.omit({ kind: true, baseline: true }).shape, ...remarkFields });

export const scan: Step = {
  async run(context) {
    const { repository, state } = context;
    // A missing key should not cost a whole test run to find.
    connect(context.model);
    const baseline = await runBaseline(context);
    const request = requestText(state);
    const paths = [...(await repository.files(state.base.sha)).keys()];
    const mentioning = await repository.filesHolding(state.base.sha, namesIn(request));
    return consult(context, {
      expert: "codebase-analyst",
      prompt,
      brief: [
        ["request", request],
        ["tests_today", { ...baseline, failing: baseline.failing.slice(0, 20) }],
        ["repository_map", repositoryMap(paths, request)],
        await excerpts(repository, state.base.sha, ["package.json", ...firstReading(paths, request, mentioning)]),
      ],
      tools: await readingTools(context),
      result: Result,
      async judge({ stack, modules, patterns, requirements }) {
        const output: Scan = { kind: "scan", stack, modules, patterns, requirements, baseline };
        return {
          output,
          ending: judgeScan(output, request, await countLines(repository, state.base.sha, citedIn(output))),
        };
      },
    });
  },

  render(_, unit) {
    const output = latest(unit, "scan");
    const requirements = output?.requirements.map(
      ({ id, status, text, evidence }) =>
        `**${id}** ${status}: ${inline(text)}${evidence ? ` (${code(at(evidence))})` : ""}`,
    );
    return {
      index: page(
        "The codebase",
        verdictLine(unit),
        output &&
          `Tests run with ${code(output.baseline.test)}; set-up is ${code(output.baseline.setup ?? "not needed")}.`,
        listed("Requirements", requirements),
        listed("Stack", output?.stack.map(factLine)),
        listed("Modules", output?.modules.map(factLine)),
        listed("Patterns", output?.patterns.map(factLine)),
        listed("Already failing", output?.baseline.failing.map(code)),
      ),
    };
  },
};
