import { Problem } from "../../domain/errors/problem.ts";
import { groupedBy } from "../../domain/lists.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import { breakTest } from "../../syntax/break-test.ts";
import { sentences } from "../../text/wording.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { type Failure, failures } from "../report.ts";
import { onOneLine } from "../script.ts";
import { hasTestName, isDocs } from "../sides.ts";
import type { Testbed, TestRun } from "../testbed.ts";
import { isAside } from "../view.ts";
import { describeSource } from "./describe.ts";
import { describeSliver, isOwnTest, loadsOthers, type Sliver, sliverOf } from "./sliver.ts";

export interface Base {
  repository: Repository;
  base: string;
  /** A proof has a red run of its own. */
  isForProof?: boolean;
}

/** A recipe's run of the base. With a `problem` it cannot be trusted, and with no `run` its set-up failed. */
export interface Replay {
  testbed: Testbed;
  run?: TestRun;
  sliver?: Sliver;
  /** It runs a minority of the test files. */
  isPartial?: boolean;
  problem?: Problem;
}

const MOST_BROKEN = 50;
const MOST_ENTRIES = 10;
/** Fewer failures than this say nothing of the set-up, however small the suite. */
const MANY_FAILURES = 5;

function distrust(testbed: Testbed, cause: string, detail = ""): Problem {
  const sources = new Set(testbed.recipe.test.map(({ source }) => describeSource(source)));
  const message = sentences(
    `The repository's tests cannot be run with \`${onOneLine(testbed.project.test)}\`.`,
    cause,
    `The command comes from ${[...sources].join(" and ")}.`,
  );
  return new Problem(
    "tests",
    message,
    `Mend that, or set commands.test in ${SETTINGS_PATH}.`,
    detail.trim().slice(-3_000),
  );
}

/** The first failure, whose reason is often that of all, and is lost in a long output. */
function firstFailure([first]: Failure[]): string | undefined {
  const reason = first?.message.trim().split("\n").slice(0, 2).join(" ").replace(/\s+/g, " ").slice(0, 200);
  return first && `The first to fail is ${first.id}${reason && ` (${reason})`}.`;
}

/** So many failures are the set-up's and not the repository's: most, or a fifth after an install that was not the usual one. */
async function unsound(testbed: Testbed, run: TestRun): Promise<Problem | undefined> {
  const failing = failures(run);
  const all = failing.length + run.tests.filter(({ status }) => status === "passed").length;
  if (failing.length < MANY_FAILURES) return undefined;
  const share = (await testbed.detours()).length > 0 ? 1 / 5 : 1 / 2;
  if (failing.length <= all * share) return undefined;
  const cause = sentences(`${failing.length} of ${all} tests fail before any change.`, firstFailure(failing));
  return distrust(testbed, cause, run.output);
}

function problemWith(testbed: Testbed, run: TestRun): Problem | undefined {
  if (run.cause === "missing-runner") {
    const { message, detail } = distrust(testbed, `${run.trouble}`, run.output);
    const fix = `Install it and put it on PATH, or name its folder in sandbox.mounts, or set commands.test in ${SETTINGS_PATH}.`;
    return new Problem("sandbox", message, fix, detail);
  }
  const failing = failures(run);
  const [step] = run.failedSteps;
  const failedStep = step && `\`${onOneLine(step)}\`, a part of the test script, fails before any change.`;
  if (!run.trouble && run.tests.some(({ status }) => status === "passed")) return undefined;
  const none =
    run.evidence === "command" ? "It fails before any change, and gives no result for each test." : "No test passes.";
  const cause = run.trouble ?? (failing.length > 0 ? sentences(none, firstFailure(failing)) : "No test was found.");
  const detail = [...failing.slice(0, 5).map(({ id, message }) => `${id}\n${message}`), run.output].join("\n");
  return distrust(testbed, sentences(cause, failedStep), detail);
}

/** How much of the repository a run tests. */
async function extentOf(
  { reach }: Testbed,
  run: TestRun,
  { repository, base }: Base,
  isChosen: boolean,
): Promise<Pick<Replay, "sliver" | "isPartial">> {
  const tracked = await repository.files(base);
  const paths = [...tracked.keys()];
  const ran = [...new Set([...run.tests, ...run.unloaded].map(({ file }) => file))];
  // A result that names no file may stand for any that its command can run.
  if (run.evidence === "command" || !ran.every((file) => tracked.has(file))) {
    const possible = paths.filter((path) => ran.includes(path) || (reach.mayRun?.(path) && isOwnTest(path)));
    return { sliver: reach.mayRun && sliverOf(paths, possible) };
  }
  const isExact = reach.namesFiles && !isChosen;
  const [sliver, minority] = [sliverOf(paths, ran, isExact), sliverOf(paths, ran, isExact, 1 / 2)];
  const isPartial = minority?.of === "tests";
  if (isExact && sliver?.of === "tests")
    for (const file of ran.slice(0, MOST_ENTRIES))
      if (loadsOthers((await repository.read(base, file)) ?? "", sliver.missed))
        return { sliver: sliverOf(paths, ran), isPartial };
  return { sliver, isPartial };
}

export async function replay(testbed: Testbed, where: Base): Promise<Replay> {
  const run = await testbed.runTests(where.base);
  const isChosen = testbed.recipe.test.some(({ source }) => source.kind === "settings");
  const { sliver, isPartial } = await extentOf(testbed, run, where, isChosen);
  const leavesTests = sliver?.of === "tests" && !isChosen ? distrust(testbed, describeSliver(sliver)) : undefined;
  const problem = problemWith(testbed, run) ?? leavesTests ?? (isChosen ? undefined : await unsound(testbed, run));
  return { testbed, run, sliver, isPartial, problem };
}

/** Why a recipe cannot be trusted, if a test that is broken on purpose leaves its result as it was. */
export async function missesBrokenTest(
  testbed: Testbed,
  run: TestRun,
  { repository, base }: Base,
): Promise<Problem | undefined> {
  const tracked = await repository.files(base);
  // A page with examples in it runs them whatever else it says, so it cannot be broken.
  const sound = [...groupedBy(run.tests, ({ file }) => file)]
    .filter(([file, tests]) => tracked.has(file) && tests.some(({ status }) => status === "passed"))
    .filter(([, tests]) => !tests.some(({ status }) => status === "failed"))
    .filter(([file]) => !isDocs(file))
    .sort(([a, one], [b, other]) => Number(hasTestName(b)) - Number(hasTestName(a)) || one.length - other.length);
  const named = run.evidence === "command" ? [] : sound.slice(0, 1).map(([file]) => file);
  // Where results name no file, nothing says which tests run, so all that may be one are broken.
  const likely = [...tracked.keys()]
    .filter((path) => testbed.sideOf(path) === "tests" && !isAside(path))
    .sort((one, other) => Number(hasTestName(other)) - Number(hasTestName(one)));
  const edits: [string, string][] = [];
  for (const path of named.length > 0 ? named : likely.slice(0, MOST_BROKEN)) {
    const text = await breakTest(path, (await repository.read(base, path)) ?? "");
    if (text) edits.push([path, text]);
  }
  if (!edits[0]) return distrust(testbed, "No file can be told to be a test, so none can be seen to fail.");
  const broken = await testbed.runTests(await repository.edit(base, edits), named.length > 0 ? named : undefined);
  const known = new Set(failures(run).map(({ id }) => id));
  if (
    broken.trouble ||
    broken.failedSteps.length > run.failedSteps.length ||
    failures(broken).some(({ id }) => !known.has(id))
  )
    return undefined;
  return distrust(testbed, `It still passes with ${edits[0][0]} broken on purpose.`, broken.output);
}
