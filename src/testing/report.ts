import { posix } from "node:path";
import { z } from "zod";
import { orElse } from "../domain/errors/or-else.ts";
import { groupedBy } from "../domain/lists.ts";
import { withoutAnsi } from "../text/ansi.ts";
import { whyUnread } from "./files.ts";
import type { TestResult, TestRun } from "./testbed.ts";

export const NO_TESTS = { trouble: "No test ran.", cause: "no-tests" } as const;
/** The name of the failed entry that stands for an error outside any test, such as a stray rejection. */
export const OUTSIDE_TESTS = "(outside any test)";
/** The name of the one result of a program that gives only an exit code. */
export const EXIT_CODE = "(exit code)";
/** Stands for the file of the results that a command gives without one. */
export const WHOLE_COMMAND = "(test command)";

export const isExitCode = ({ id }: Pick<TestResult, "id">): boolean => id.includes(` > ${EXIT_CODE}`);

export function evidenceOf(tests: TestResult[]): TestRun["evidence"] {
  const files = tests.filter(isExitCode).map(({ file }) => file);
  if (files.length === 0) return undefined;
  return files.some((file) => file.endsWith(WHOLE_COMMAND)) ? "command" : "file";
}

/** Old runners pass on a title as it was given: a number, a class, nothing. */
const Name = z
  .unknown()
  .transform((name) => (typeof name === "object" && name ? JSON.stringify(name) : `${name ?? "(unnamed)"}`));

export const Report = z.array(
  z.object({
    file: z.string(),
    errors: z.array(z.string()),
    tests: z.array(
      z.object({
        names: z.array(Name),
        status: z.enum(["passed", "failed", "skipped"]),
        message: z.string().optional(),
        snapshot: z.boolean().optional(),
        crashed: z.boolean().optional(),
        broad: z.literal(true).optional(),
      }),
    ),
  }),
);
export type Report = z.infer<typeof Report>;

export async function unread(report: string): Promise<{ trouble: string }> {
  return { trouble: `The test runner's report ${await whyUnread(report)}.` };
}

export function parseJson<T>(schema: z.ZodType<T>, text: string | null): T | null {
  return orElse(() => schema.parse(JSON.parse(text ?? "")), null);
}

/** The tests get the environment that CI gives them, so they may print in colour. */
export function withoutColour(report: Report): Report {
  return report.map(({ file, errors, tests }) => ({
    file,
    errors: errors.map(withoutAnsi),
    tests: tests.map(({ names, message, ...test }) => ({
      ...test,
      names: names.map(withoutAnsi),
      ...(message !== undefined && { message: withoutAnsi(message) }),
    })),
  }));
}

/** Neither the report nor the exit code is believed alone. */
export function troubleWith(report: Report, exitCode: number): string | null {
  const failed = report.some(({ errors, tests }) => errors.length > 0 || tests.some((one) => one.status === "failed"));
  if (failed && exitCode === 0) return "The test runner exited with 0, but its report shows a failure.";
  if (!failed && exitCode !== 0) return "The test runner failed, but its report shows no failure.";
  return null;
}

/** Gives each name its id, with ` #2` after a repeated one. */
export function numbering(): (file: string, names: string[]) => string {
  const seen = new Map<string, number>();
  return (file, names) => {
    const id = [file, ...names].join(" > ");
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    return count === 1 ? id : `${id} #${count}`;
  };
}

function sharedFolders(one: string, other: string): number {
  const [first = [], second = []] = [one, other].map((path) => posix.dirname(path).split("/").reverse());
  const differs = first.findIndex((folder, index) => folder !== second[index]);
  return differs < 0 ? first.length : differs;
}

/** Maps a file that ran to the tracked one that it is, or was built from. */
export function origins(tracked: string[], isTest: (path: string) => boolean): (path: string) => string {
  const known = new Set(tracked);
  let byName: Map<string, string[]> | undefined;
  return (path) => {
    if (known.has(path)) return path;
    byName ??= groupedBy(
      tracked.filter((path) => /\.[cm]?[jt]sx?$/.test(path) && isTest(path)),
      (path) => posix.parse(path).name,
    );
    const sources = byName.get(posix.parse(path).name) ?? [];
    return sources.toSorted((a, b) => sharedFolders(b, path) - sharedFolders(a, path))[0] ?? path;
  };
}

/** Reads a JavaScript error. A plain `Error` is an assertion unless the project's source threw it. */
export function isCrash(message: string, isSource: (frame: string) => boolean): boolean {
  const [first = ""] = message.trimStart().split("\n");
  if (/unwanted (exception|rejection)|to not throw|timed? ?out/i.test(first)) return true;
  if (/Assertion|expect\(|assert\.\w+\(|Snapshot/.test(first)) return false;
  const frame = /^\s+at (?:.*\()?(?:file:\/\/)?([^\n()]+?):\d+:\d+/m.exec(message)?.[1];
  return !/^Error\b/.test(first) || (frame !== undefined && isSource(frame));
}

/** A file with neither a test nor an error, such as a helper that the runner loaded, leaves no trace. */
export function resultsOf(report: Report): Pick<TestRun, "tests" | "unloaded"> {
  const idOf = numbering();
  const tests: TestResult[] = [];
  const unloaded: TestRun["unloaded"] = [];
  for (const { file, errors, tests: entries } of report.toSorted((a, b) => a.file.localeCompare(b.file, "en"))) {
    for (const { names, ...result } of entries) tests.push({ id: idOf(file, names), file, ...result });
    if (errors.length === 0) continue;
    const message = errors.join("\n");
    if (entries.length === 0) unloaded.push({ file, message });
    else if (!entries.some((entry) => entry.status === "failed"))
      tests.push({ id: idOf(file, [OUTSIDE_TESTS]), file, status: "failed", message });
  }
  return { tests, unloaded };
}

export interface Failure {
  id: string;
  file: string;
  message: string;
}

/** Everything that failed, as ids: tests, and whole files that did not load. */
export function failures(run: TestRun): Failure[] {
  return [
    ...run.unloaded.map(({ file, message }) => ({ id: file, file, message })),
    ...run.tests
      .filter(({ status }) => status === "failed")
      .map(({ id, file, message }) => ({ id, file, message: message ?? "" })),
  ];
}

/** The ids of what failed, and the other steps of the test script that did, such as a linter. */
export const faultsOf = (run: TestRun): string[] => [...failures(run).map(({ id }) => id), ...run.failedSteps];
