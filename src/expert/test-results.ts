import { EXIT_CODE, faultsOf, WHOLE_COMMAND } from "../testing/report.ts";
import type { TestResult, TestRun } from "../testing/testbed.ts";
import { gist } from "../text/shorten.ts";
import type { Repository } from "../workspace/git/repository.ts";

// What an expert is told of a test run. It is paid for again on each later turn.

const SHOWN_TESTS = 120;
const SHOWN_UNPLACED = 5;
const SHOWN_MESSAGES = 8;
const BY_EXIT_CODE = `A result named ${EXIT_CODE} stands for all the checks of its file or command: cite its id for any of them. A check counts only if its failure makes the exit code non-zero, and a new file only if the test command runs it.`;
const ON_BASE = " (fails on the base too)";
const FRAME = /^\s+(at .*(:\d+|<anonymous>|native|index \d+|Native Method|Unknown Source)\)?( \{)?|❯ .*:\d+:\d+)$/;

export type Wanted = (test: TestResult) => boolean;

/** The failures, and those other tests that are `wanted`. `known` is what fails on the base. */
export function describeRun(run: TestRun, wanted: Wanted = () => false, known: string[] = []): string {
  const { tests, unloaded, trouble, failedSteps, output } = run;
  if (trouble) return `${trouble}\n${output.slice(-4_000)}`;
  const failed = tests.filter(({ status }) => status === "failed");
  const others = tests.filter(({ status }) => status !== "failed");
  const passed = others.filter(({ status }) => status === "passed").length;
  const told = new Map<string, string>();
  const failure = (test: TestResult): string => {
    const isOld = known.includes(test.id);
    const heading = `FAILED ${test.id}${isOld ? ON_BASE : ""}`;
    if (isOld && !wanted(test)) return heading;
    const message = essence(test.message ?? "", 800);
    if (told.has(message)) return `${heading} (same message as ${told.get(message)})`;
    return told.size < SHOWN_MESSAGES && told.set(message, `${test.id.split(" > ").at(-1)}`)
      ? `${heading}\n${message}`
      : heading;
  };
  // New tests usually stand at the end of their file.
  const shown = others.filter(wanted).slice(-SHOWN_TESTS);
  return [
    `${passed} passed, ${failed.length} failed, ${others.length - passed} skipped`,
    ...(run.evidence ? [BY_EXIT_CODE] : []),
    ...failedSteps.map(
      (step) => `FAILED STEP of the test script: ${step}${known.includes(step) ? ON_BASE : ". Run it to see why."}`,
    ),
    ...unloaded.map(({ file, message }) =>
      known.includes(file)
        ? `DID NOT LOAD ${file}${ON_BASE}\n${essence(message, 300)}`
        : `DID NOT LOAD ${file}\n${essence(message, 1_500)}`,
    ),
    ...failed
      .toSorted((a, b) => Number(known.includes(a.id)) - Number(known.includes(b.id)))
      .slice(0, SHOWN_TESTS)
      .map(failure),
    ...shown.map(({ id, status }) => `${status} ${id}`),
  ].join("\n");
}

export function hasNewFailure(run: TestRun, known: string[]): boolean {
  return Boolean(run.trouble) || faultsOf(run).some((name) => !known.includes(name));
}

/** Of a stack, the first two of the project's frames say where it was thrown and from which test. */
function essence(message: string, max: number): string {
  let frames = 0;
  const lines = gist(message, max * 5).split("\n");
  return gist(lines.filter((line) => line.trim() && (!FRAME.test(line) || ++frames <= 2)).join("\n"), max);
}

/** Picks the tests of a run that were added or edited between two trees. */
export async function editedTests(repository: Repository, from: string, to: string, run: TestRun): Promise<Wanted> {
  const ran = new Set(run.tests.map(({ file }) => file));
  const edited = new Set<string>();
  for (const path of (await repository.changedPaths(from, to)).filter((changed) => ran.has(changed))) {
    const diff = await repository.diff(from, to, { paths: [path], context: 0 });
    const isEdited = editedIn((await repository.read(to, path)) ?? "", diff);
    const unplaced: string[] = [];
    for (const { id } of run.tests.filter(({ file }) => file === path)) {
      const answer = isEdited(id.slice(path.length).split(" > ").slice(1));
      if (answer) edited.add(id);
      else if (answer === undefined) unplaced.push(id);
    }
    // Tests that are made from a file of cases come by the hundred, and are seldom the new ones.
    for (const id of unplaced.slice(-SHOWN_UNPLACED)) edited.add(id);
  }
  return ({ id, file }) => file.endsWith(WHOLE_COMMAND) || edited.has(id);
}

/**
 * Whether a diff with no context touches the test of these names: the line that names it, or one indented under that.
 * A computed name goes by the suite around it, and a test that cannot be found has no answer.
 */
export function editedIn(text: string, diff: string): (names: string[]) => boolean | undefined {
  // Go writes a subtest's spaces as underscores.
  const spaced = (words: string): string => words.replaceAll("_", " ");
  const lines = spaced(text).split("\n");
  const changed = [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? /gm)].map(([, line, length = "1"]) =>
    // A removal lies between two lines.
    length === "0" ? [Number(line) - 0.5, Number(line) - 0.5] : [Number(line) - 1, Number(line) + Number(length) - 2],
  );
  const indent = (index: number): number => lines[index]?.search(/\S/) ?? 0;
  const linesWith = (pattern: RegExp): number[] => lines.flatMap((line, index) => (pattern.test(line) ? index : []));
  const isTouched = (named: number, withHeading: boolean): boolean => {
    let [first, last] = [named, named];
    while (withHeading && first > 0 && indent(first - 1) >= 0) first--;
    for (let next = named + 1; next < lines.length; next++) {
      if (indent(next) > indent(named) || lines[next]?.trim() === "{") last = next;
      else if (indent(next) >= 0) break;
    }
    return changed.some(([start = 0, end = 0]) => start <= last && end >= first);
  };
  return (names) => {
    for (const name of names.toReversed()) {
      // The parameters of test_name[3] stand above it.
      const [, bare = name, parameters] = /^(\w+)([[(].*)$/.exec(name) ?? [];
      const literal = spaced(bare.replace(/ #\d+$/, "")).replace(/[^\w ]/g, "\\$&");
      const quoted = linesWith(new RegExp(`["'\`]${literal}["'\`]`));
      const found = quoted.length > 0 ? quoted : linesWith(new RegExp(`(?<!\\w)${literal}(?!\\w| \\w)`));
      if (found.length > 0) return found.some((line) => isTouched(line, parameters !== undefined));
    }
    return undefined;
  };
}
