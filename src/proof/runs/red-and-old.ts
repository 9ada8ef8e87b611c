import { isDependencyFile, knownFile } from "../../testing/ecosystems/index.ts";
import { hasHung } from "../../testing/suite.ts";
import type { Testbed, TestRun } from "../../testing/testbed.ts";
import { applied } from "../../workspace/git/changes.ts";
import type { Change, Repository } from "../../workspace/git/repository.ts";
import { broadFiles, filesOn, idsWith, isBroken, NOT_RUN, runFiles, type TestChange } from "../change.ts";
import { onlyAppends } from "./appended.ts";
import { asUnloaded, unheardIn } from "./cut-off.ts";
import { inGrainOf } from "./grain.ts";
import type { Runs } from "./reversals.ts";

/** The files of a run that the change may have touched. A file with no result of its own may be behind any broad one. */
export function touched(change: TestChange, run: TestRun, tree: "before" | "after"): string[] {
  const own = new Set(filesOn(change, tree));
  const files = [...run.tests, ...run.unloaded].map(({ file }) => file);
  const broad = new Set([...own].every((file) => files.includes(file)) ? [] : broadFiles(run));
  return files.filter((file) => change.shared || own.has(file) || broad.has(file));
}

/** Whether the red run says nothing of a test that the change adds to these files. */
function lacksNewTests(red: TestRun, { base, green }: Runs, files: string[]): boolean {
  const heard = new Set([...base.tests, ...red.tests].map(({ id }) => id));
  const asked = files.filter((file) => !red.unloaded.some((one) => one.file === file));
  return green.tests.some(({ id, file }) => asked.includes(file) && !heard.has(id));
}

/** Whether the green run has already run these files' old tests as they were, with nothing new before them. */
export function greenShowsOld({ change, base, green }: Runs, files: string[]): boolean {
  const passing = idsWith(green, "passed");
  const versionOf = (side: "before" | "after", file: string) => change.code[side].find(({ path }) => path === file);
  return (
    !change.shared &&
    base.tests.every(({ id, file, status }) => status !== "passed" || !files.includes(file) || passing.has(id)) &&
    change.backward.every(([path]) => onlyAppends(versionOf("before", path), versionOf("after", path)))
  );
}

interface RedRun {
  /** The base with the head's tests. */
  tree: string;
  /** What the change does to the source. */
  changes: Change[];
  /** With no sign of life for this long, a test is in an endless loop. */
  seconds: number;
}

/** Runs the new and edited tests on the old source. The tree that it gives back is the one that they ran on. */
export async function runRed(
  testbed: Testbed,
  repository: Repository,
  runs: Runs,
  { tree, changes, seconds }: RedRun,
): Promise<Pick<Runs, "red" | "redHung"> & { tree: string }> {
  const { change, green } = runs;
  // Tests inside a new source file cannot be put on the base at all.
  const absent = filesOn(change, "after").filter(
    (file) => !change.files.get(file)?.before && !change.forward.some(([path]) => path === file),
  );
  const present = touched(change, green, "after").filter((file) => !absent.includes(file));
  const runOn = async (tree: string): ReturnType<typeof runRed> => {
    const run = (attempt: number): Promise<TestRun> => runFiles(testbed, tree, present, attempt, false, seconds);
    const first = await run(1);
    const last = isBroken(first) ? await run(0) : first;
    if (!hasHung(last)) {
      const red = inGrainOf(green, last, present);
      return { tree, redHung: false, red: asUnloaded(red, unheardIn(red, present)) };
    }
    const unloaded = [...new Set(present)].map((file) => ({ file, message: `${last.trouble}` }));
    return { tree, redHung: true, red: { ...NOT_RUN, unloaded } };
  };
  let made = await runOn(tree);
  // A test may exist only where a build file registers it. Those come second, since they may name new source too.
  const builds = changes.filter(({ path }) => knownFile(path).isBuild && !isDependencyFile(path));
  if (builds.length > 0 && lacksNewTests(made.red, runs, present))
    made = await runOn(await repository.edit(tree, applied(builds)));
  const unloadable = absent.map((file) => ({ file, message: "It is a new file." }));
  return { ...made, red: { ...made.red, unloaded: [...made.red.unloaded, ...unloadable] } };
}
