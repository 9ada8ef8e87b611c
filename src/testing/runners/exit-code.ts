import { join } from "node:path";
import { EXIT_CODE, type Report, troubleWith, WHOLE_COMMAND } from "../report.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";
import { filesMatching } from "./shared/flags.ts";
import { readReports } from "./shared/junit-xml.ts";
import { admitsFailure, failureOf, printedBy } from "./shared/printed.ts";
import { entryOf, parseTap } from "./shared/tap.ts";

/** The finest results that any program gives: JUnit XML that it left, TAP that it printed, or its exit code. */
export async function readAny(output: RunOutput): Promise<Report | Unread> {
  const { cwd, exitCode, file = join(cwd, WHOLE_COMMAND) } = output;
  const xml = output.file ? null : await readReports(output, cwd);
  if (xml && !Array.isArray(xml)) return xml;
  if (xml?.length) {
    const trouble = troubleWith(xml, exitCode);
    return trouble ? { trouble } : xml;
  }
  const printed = await printedBy(output);
  const tap = await parseTap(printed.out);
  // A program that dies leaves its TAP unfinished. One that ends well and does so was printing something else.
  if (tap && (tap.isComplete ? tap.points.length > 0 : exitCode !== 0 || /^(TAP version|1\.\.)/m.test(printed.out)))
    return [entryOf(file, tap, printed, exitCode)];
  const result =
    exitCode === 0 && !admitsFailure(printed)
      ? { status: "passed" as const }
      : { status: "failed" as const, ...failureOf(printed, exitCode) };
  return [{ file, errors: [], tests: [{ names: [EXIT_CODE], ...result }] }];
}

/** Any command. It is never found by name, only fallen back on. */
export const wholeCommand: Runner = {
  name: "the test command",
  opaque: true,
  captures: true,
  // TAP is the judge of a program that prints it, and such a program often exits with 0 whatever it found.
  lenient: true,
  find: () => -1,
  command: (words) => words,
  read: readAny,
};

/** A command that is run once for each test file that these words of it named. */
export function fileByFile(globs: string[]): Runner {
  return { ...wholeCommand, name: "test scripts", split: (_, paths) => filesMatching(globs, paths) };
}
