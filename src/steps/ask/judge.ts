import { z } from "zod";
import type { AnswerOutput, Citation } from "../../domain/outputs/answer.ts";
import { at, Location, Text } from "../../domain/outputs/plan.ts";
import { citationFaults, lastLineQuoted, lineCountOf } from "../../expert/judging/citations.ts";

const Cited = Location.extend({ quote: Text.describe("The text that begins on that line, copied exactly") });
export const Statement = z.object({ text: Text.max(4_000), citations: z.array(Cited).max(10).default([]) });
type Statement = z.infer<typeof Statement>;

const IN_PROSE = /(?<![\w./:-])(?:\.\/)?([\w./-]+\.\w+):(\d+)/g;

/** Every file that the statements point at. */
export function filesCited(statements: Statement[]): string[] {
  return statements.flatMap(({ text, citations }) => [...citations, ...placesIn(text)].map(({ file }) => file));
}

function placesIn(text: string): Location[] {
  return [...text.matchAll(IN_PROSE)].map(([, file = "", line]) => ({ file, line: Number(line) }));
}

/** The statements whose citations all hold, and what is wrong with the others. `files` has those cited that exist. */
export function checkAnswer(
  given: Statement[],
  files: Map<string, string>,
): { output: AnswerOutput; faults: string[] } {
  const counts = new Map([...files].map(([file, text]) => [file, lineCountOf(text)]));
  const checked = given.map(({ text, citations: cited }) => {
    // With no folder, a name that is no file is as likely to be a host and its port.
    const mentioned = placesIn(text).filter(({ file }) => files.has(file) || file.includes("/"));
    const faults = citationFaults([...cited, ...mentioned], counts);
    const citations = cited.flatMap(({ quote, ...location }): Citation[] => {
      if (citationFaults([location], counts).length > 0) return [];
      const lastLine = lastLineQuoted(`${files.get(location.file)}`, location.line, quote);
      if (lastLine === undefined) faults.push(`${at(location)} is cited, but its quotation does not begin there.`);
      return lastLine === undefined ? [] : [{ ...location, lastLine }];
    });
    return { text, citations, faults };
  });
  const statements = checked.flatMap(({ faults, ...statement }) => (faults.length === 0 ? statement : []));
  return {
    output: { kind: "answer", statements, dropped: given.length - statements.length },
    faults: checked.flatMap(({ faults }) => faults),
  };
}
