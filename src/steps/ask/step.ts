import { z } from "zod";
import { Problem } from "../../domain/errors/problem.ts";
import { requestText } from "../../expert/brief/brief.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { materialSections } from "../../expert/brief/people.ts";
import { firstReading, namesIn, repositoryMap } from "../../expert/brief/repository-map.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import { passUnless, type Step } from "../../expert/step.ts";
import { readingTools } from "../../expert/tools.ts";
import { firstOf } from "../../text/wording.ts";
import { readFiles } from "../../workspace/git/blobs.ts";
import { diffTool, fitDiffs, readDiffs } from "../shared/diff.ts";
import { verdictPage } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { checkAnswer, filesCited, Statement } from "./judge.ts";

const MAX_DIFFS = 100;
const ANSWERED = "Answered";

const Result = z.object({ statements: z.array(Statement).min(1).max(12), ...remarkFields });

/** Reads the head and runs none of it, so it is safe on a fork's. */
export const ask: Step = {
  async run(context) {
    const { repository, state } = context;
    const { head, base, request } = state;
    const question = request.asked ?? "";
    const leftOut = await leftOutOf(context);
    const files = await repository.files(head);
    const own = (paths: Iterable<string>): string[] => [...paths].filter((path) => !leftOut(path));
    const mentioning = await repository.filesHolding(head, namesIn(question));
    const changed = await repository.changedPaths(base.sha, head);
    const diffs = await readDiffs(repository, base.sha, head, changed.slice(0, MAX_DIFFS));

    const result = await consult(context, {
      prompt: promptOf(context, "codebase-analyst-question"),
      brief: [
        ["question", question],
        ["asked_on", request.issue && requestText(state)],
        ...materialSections(state),
        ["diff_of_the_pull_request", fitDiffs(diffs, leftOut)],
        ["also_changed", firstOf(changed.slice(MAX_DIFFS), MAX_DIFFS).join("\n")],
        ["repository_map", repositoryMap([...files.keys()], question, leftOut)],
        await excerpts(repository, head, firstReading(own(files.keys()), question, own(mentioning))),
      ],
      tools: [...(await readingTools(context)), ...(diffs.length > 0 ? [diffTool(diffs)] : [])],
      result: Result,
      mayAsk: false,
      async judge({ statements }) {
        const cited = new Set(filesCited(statements));
        const texts = await readFiles(repository, files, (path) => cited.has(path));
        const { output, faults } = checkAnswer(statements, texts);
        return { output, ending: passUnless(faults, ANSWERED, "No statement of the answer had citations that hold.") };
      },
    });
    const { ending, output } = result;
    if (ending.kind !== "reject") return result;
    // A question gets no second job, so what holds of the answer is given.
    if (output?.kind === "answer" && output.statements.length > 0)
      return { ...result, ending: { kind: "pass", summary: ANSWERED } };
    throw new Problem("error", ending.summary, "Put the question more narrowly.", ending.reasons.join("\n"));
  },
  render: (_, unit) => verdictPage("Answer", unit),
};
