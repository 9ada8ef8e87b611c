import type { Run } from "../../coordinator/run/run.ts";
import { answerLines } from "../../report/sections/answer.ts";
import { costLine } from "../../report/sections/summary.ts";
import { stopLines } from "../../report/terminal/lines.ts";
import { EXIT } from "../exit.ts";
import { type Local, runJobs } from "./local.ts";

/** Has a question answered, and ends its run however that went. Returns the exit code. */
export async function answer(local: Local, run: Run): Promise<number> {
  await runJobs(local, run);
  const { state } = run;
  const why = state.wait?.kind === "stop" ? stopLines(state.wait) : [];
  local.terminal.print("", ...(state.ready ? answerLines(state) : [...why, `No answer. ${costLine(state)}.`]));
  const note = state.ready ? "Answered" : "Not answered";
  await run.record(({ end }) => (end ? [] : [{ type: "run.ended", outcome: "done", note }]));
  await run.flush();
  return state.ready ? EXIT.done : EXIT.needsYou;
}
