import { narrow } from "./markdown.ts";

const RUNS_ON =
  /(?:[,([/&]|\b(?:a|an|the|and|or|of|per|see(?: also)?|cf\.|e\.g\.|i\.e\.|than|via|unlike|except|requirement|criterion|(?:as|\w+ed|given|shown|out) (?:in|by|under|at))|参见|详见|参考|按照|根据|、)$/i;
const ENDS = /(?:[.!?:;。][*_)"'”’]*|\*\*)$/;

/**
 * How a line leaves off, which tells whether an id that begins the next is a new item or a wrapped reference. People
 * leave out full stops, so most lines are only `open`.
 */
export function endingOf(line: string): "finished" | "open" | "runs-on" {
  const end = narrow(line.trimEnd().slice(-40));
  if (/\b(?:logg|sign|check|opt)ed in$/i.test(end)) return "open";
  if (RUNS_ON.test(end) || /\b(?:see|see also):$/i.test(end)) return "runs-on";
  return ENDS.test(end) ? "finished" : "open";
}
