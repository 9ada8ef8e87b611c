import { type AnswerOutput, type Citation, rangeOf } from "../../domain/outputs/answer.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { proseAndCode } from "../../text/blocks.ts";
import { code, fit, inline } from "../../text/escape.ts";
import { bullets, count, firstLine, paragraphs, sentences } from "../../text/wording.ts";
import { describeStop } from "../github/comments.ts";
import type { Links } from "../github/links.ts";
import { remarksOf } from "./plan.ts";
import { costLine } from "./summary.ts";

/** The one comment that a question gets: its answer, or why there is none. */
export function answerComment(state: State, links: Links): string {
  const [answer] = accepted(state, "answer");
  const asked = `> ${inline(firstLine(state.request.asked ?? ""), 200)}`;
  if (!answer) {
    const why = state.wait?.kind === "stop" && describeStop(state.wait);
    return paragraphs("## No answer", asked, why, `${costLine(state)}. To try again, repeat \`/dg ask\`.`);
  }
  const link = (citation: Citation): string => `[${code(rangeOf(citation))}](${links.lines(citation)})`;
  const statements = answer.statements.map(({ text, citations }) =>
    paragraphs(proseAndCode(text), citations.map(link).join(" · ")),
  );
  const remarks = bullets(remarksOf(state).map((remark) => inline(remark, 500)));
  return paragraphs(fit([asked, ...statements, remarks], 60_000, "The rest did not fit."), basisOf(state, answer));
}

export function answerLines(state: State): string[] {
  return accepted(state, "answer").flatMap((answer) => [
    ...answer.statements.flatMap(({ text, citations }) => [
      ...text.split(/\r?\n/),
      ...citations.map((citation) => `    ${rangeOf(citation)}`),
      "",
    ]),
    ...remarksOf(state),
    basisOf(state, answer),
  ]);
}

function basisOf(state: State, { statements, dropped }: AnswerOutput): string {
  const cites = statements.some(({ citations }) => citations.length > 0);
  return sentences(
    `From a reading of ${state.head.slice(0, 10)}; nothing was run.`,
    cites ? "Each citation was checked against that commit." : "It cites no code, so none of it was checked.",
    dropped > 0 && `Left out for a citation that did not hold: ${count(dropped, "statement")}.`,
    `${costLine(state)}.`,
  );
}
