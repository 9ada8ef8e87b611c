import { withoutAnsi } from "../../text/ansi.ts";

const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
const FAILURE = /^\s*not ok\b|\bFAIL(?:ED)?\b|(?:Error|\berror)\b|\bpanic|[✖✗×]/;
const EXIT_CODE = /^error: Process completed with exit code/;
const LINES_AFTER_FAILURE = 8;
const MAX_LINE = 500;
const GAP = "\n[…]\n";

/** The output of a job's failed steps. If it is too long, its end, below the earlier lines that tell of a failure. */
export function tellingPart(log: string, max: number): string {
  const whole = failedOutput(log).join("\n").trim();
  if (whole.length <= max) return whole;
  const half = Math.floor(max / 2);
  const early = failureLines(whole.slice(0, -half).split("\n"))
    .join("\n")
    .slice(0, half - GAP.length);
  return early + GAP + whole.slice(early.length + GAP.length - max);
}

/** Whether it fails in the same step as an earlier log, and tells of no failure that the earlier one lacks. */
export function failsOnlyAs(log: string, earlier: string): boolean {
  // Times, counts, positions and hashes differ from run to run.
  const blurred = (line: string): string => line.replace(/\b[\da-f]{7,}\b|\d+(?:\.\d+)?(?: ?m?s\b)?/g, "0").trim();
  const known = new Set(failedOutput(earlier).map(blurred));
  const lines = failedOutput(log);
  const telling = lines.filter((line) => FAILURE.test(line) && !EXIT_CODE.test(line));
  // Where no line is worded as a failure, as with a formatter's list of files, any line may be the news.
  return (telling.length > 0 ? [`${lines[0]}`, ...telling] : lines).every((line) => known.has(blurred(line)));
}

function failedOutput(log: string): string[] {
  return failedSteps(log.split(/\r?\n/).map((line) => withoutAnsi(line.replace(TIMESTAMP, ""))))
    .filter((line) => line !== "##[endgroup]")
    .map((line) => line.replace(/^##\[group\]/, "").replace(/^##\[(\w+)\]/, "$1: "))
    .map((line) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line));
}

/** From the start of the first step with an error to the last error. Set-up and clean-up lie outside. */
function failedSteps(lines: string[]): string[] {
  const isError = (line: string): boolean => line.startsWith("##[error]");
  const first = lines.findIndex(isError);
  if (first < 0) return lines;
  const start = lines.slice(0, first).findLastIndex((line) => line.startsWith("##[group]Run "));
  return lines.slice(Math.max(start, 0), lines.findLastIndex(isError) + 1);
}

function failureLines(lines: string[]): string[] {
  let until = 0;
  return lines.filter((line, index) => {
    if (FAILURE.test(line)) until = index + LINES_AFTER_FAILURE;
    return index <= until;
  });
}
