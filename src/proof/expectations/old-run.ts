import { distinct, groupedBy } from "../../domain/lists.ts";
import { memoized } from "../../domain/memoized.ts";
import { type ProofFinding, testsOf } from "../../domain/outputs/proof.ts";
import type { SourceFile } from "../../syntax/node.ts";
import { originOf } from "../../syntax/origin.ts";
import { is } from "../../syntax/shapes.ts";
import type { TestResult, TestRun } from "../../testing/testbed.ts";
import { count, firstOf } from "../../text/wording.ts";
import { idsWith, isBroken, type TestChange } from "../change.ts";
import { brief, lineIn } from "../failure.ts";
import { type Body, bodyFor } from "./bodies.ts";
import { isSnapshot } from "./data.ts";
import { lostTests, standingIn } from "./lost.ts";
import { wordsIn } from "./renames.ts";
import { changedExpectation, onlyIn, stacked } from "./side-by-side.ts";
import { isPreparedAs, Standing } from "./standing.ts";

type Runs = { change: TestChange; oldIsKnown?: boolean } & Record<"base" | "green" | "old", TestRun>;

/** Fewer tests with the same edit are reported one by one. */
const MANY = 3;

const WRONG_ARITY =
  /missing \d+ required \S+ argument|takes .* arguments? but|wrong number of arguments|Too few arguments/;

const wordsOf = memoized(({ text }: SourceFile) => new Set(wordsIn(text)));
const importsOf = memoized(({ root }: SourceFile) => {
  const origins = root.find((node) => is.name(node) || is.member(node)).map((node) => originOf(node));
  return new Set(origins.flatMap((origin) => (origin?.imported ? origin.names.join() : [])));
});

/** Whether the edit of a test's file follows a rename or a move, which would explain a failure on the other source. */
function follows({ before, after, code, renames }: TestChange, test: TestResult): boolean {
  if (code.before.some((file) => [...renames.outdated].some((name) => wordsOf(file).has(name)))) return true;
  const [was, now] = [before, after].map((files) => files.get(test.file)?.source);
  if (test.crashed && WRONG_ARITY.test(`${test.message}`)) return true;
  const isRedirected = !was || !now || [...importsOf(was)].some((one) => !importsOf(now).has(one));
  return test.crashed === true && isRedirected;
}

/** Tells whether a test of the head says no more than the old ones, and fails on the old source only for its names. */
export function following(change: TestChange): (test: TestResult, failure?: TestResult) => boolean {
  const earlier = memoized(
    ({ before, after }: TestChange) =>
      new Standing(
        [...before.values()].flatMap(({ bodies }) => bodies),
        after,
      ),
  );
  return (test, failure) => {
    const body = bodyFor(change.after, test);
    return (
      body !== undefined &&
      body.checks.length > 0 &&
      (!failure || follows(change, failure)) &&
      earlier(change).missing(body).length === 0
    );
  };
}

/** One finding for several tests, which shows what each of them has lost. */
function merged(findings: ProofFinding[]): ProofFinding {
  const [first, ...rest] = findings as [ProofFinding];
  const tests = [...new Set(findings.flatMap(testsOf))];
  if (rest.length === 0 || tests.length < 2) return first;
  const titles = firstOf(
    tests.slice(1).map((id) => id.replace(`${first.file} > `, "")),
    5,
    (more) => `and ${more} more`,
  );
  const message = `${first.message}\nThe same goes for ${count(tests.length - 1, "more test")}: ${titles.join("; ")}.`;
  return { ...first, message, tests, ...(first.before !== undefined && stacked(findings)) };
}

/** The words that an edit takes out and puts in, whatever the numbers and texts. */
function editOf({ before = "", after = "" }: ProofFinding): string {
  const [was = [], now = []] = [before, after].map((text) => wordsIn(text.replace(/(["'`]).*?\1|\b\d+\b/g, " value ")));
  return after === ""
    ? "gone"
    : JSON.stringify([onlyIn(was, now, String), onlyIn(now, was, String)].map((words) => [...new Set(words)].sort()));
}

/** A test that fails can take those after it along, as Go's panic does. They are still there. */
function cutOffBy({ change, base, green }: Runs): (loss: ProofFinding) => boolean {
  const heard = new Set(green.tests.map(({ id }) => id));
  const isSame = (test: TestResult): boolean =>
    bodyFor(change.before, test)?.signature === bodyFor(change.after, test)?.signature;
  const silent = new Set(base.tests.filter((test) => !heard.has(test.id) && isSame(test)).map(({ id }) => id));
  return ({ test = "" }) => silent.has(test);
}

/**
 * What the change does to the expectations that were there. `failed` passed on the base, and fail in the old run.
 * With `hasFailure` the change fails anyway.
 */
export async function bentExpectations(runs: Runs, failed: TestResult[], hasFailure: boolean): Promise<ProofFinding[]> {
  const { change, base, green } = runs;
  const standing = standingIn(change, base, green);
  const isCutOff = cutOffBy(runs);
  const sound = idsWith(runs.oldIsKnown ? base : runs.old, "passed");
  // A run that was cut short has lost tests that the change has not.
  const lost = (isBroken(green) ? [] : lostTests(change, base, green, standing, sound)).filter(
    (loss) => !(hasFailure && isCutOff(loss)),
  );
  const findings = withOldRun(runs, failed, lost, standing);
  const files = lost.length > 0 ? await change.loosely() : undefined;
  if (!files) return findings;
  const loose = { ...change, ...files };
  const second = standingIn(loose, base, green);
  const still = new Set(lostTests(loose, base, green, second, sound).map(({ test }) => test));
  const left = lost.filter(({ test }) => still.has(test));
  return left.length === lost.length ? findings : withOldRun({ ...runs, change: loose }, failed, left, second);
}

function withOldRun(
  { change, base, green, old }: Runs,
  failed: TestResult[],
  lost: ProofFinding[],
  standing: Standing,
): ProofFinding[] {
  const results = new Map(base.tests.map((test) => [test.id, test]));
  const bodyOf = (id = ""): Body | undefined => {
    const test = results.get(id);
    return test && bodyFor(change.before, test);
  };
  const losses = new Map(lost.map((finding) => [bodyOf(finding.test) ?? finding.test, finding]));
  const lossOf = ({ id }: TestResult): ProofFinding | undefined => losses.get(bodyOf(id) ?? id);
  const removedFor = ({ test }: ProofFinding): string[] => {
    const code = bodyOf(test)?.declared.code.text ?? "";
    return [...new Set(wordsIn(code))].filter((word) => change.renames.removed.has(word));
  };
  // The rows of a table share their answer.
  const answers = new Map<string, boolean>();
  /** All that it says is still said, so it does not matter that it no longer runs as it was. */
  const stands = (test: TestResult): boolean => {
    const [file, body] = [change.before.get(test.file), bodyOf(test.id)];
    if (!file || lossOf(test) || isBroken(green)) return false;
    if (!body)
      return follows(change, { ...test, crashed: false }) && !change.lostData.some((one) => one.file === test.file);
    const isUntouched = change.after.get(test.file)?.source.text === file.source.text && test.status === "passed";
    const key = `${test.file} ${body.declared.node.start} ${isUntouched}`;
    // Its helpers and hooks may have changed all the same.
    const answer =
      answers.get(key) ??
      (isUntouched
        ? (bodyFor(change.after, test)?.unfolded ?? []).every((check) => isPreparedAs(file, check))
        : standing.standsAsItWas(body, file));
    answers.set(key, answer);
    return answer;
  };
  const isExcused = (test: TestResult): boolean => {
    const body = bodyOf(test.id);
    return (follows(change, test) || (body !== undefined && standing.grows(body))) && stands(test);
  };

  // What fails in the green run too is a failure, not a changed expectation.
  const failing = idsWith(green, "failed");
  const wentWithSource = (test: TestResult): boolean =>
    removedFor(lossOf(test) ?? changedExpectation("", "")).length > 0;
  const bent = failed.filter((test) => !failing.has(test.id) && !wentWithSource(test) && !isExcused(test));
  const explained = new Set(bent.map(lossOf));
  const passedIn = groupedBy(
    base.tests.filter(({ status }) => status === "passed"),
    ({ file }) => file,
  );
  const broken = new Set(green.unloaded.map(({ file }) => file));
  const edited = new Set(change.code.before.map(({ path }) => path));
  const unloaded = old.unloaded
    .filter(({ file }) => !broken.has(file) && passedIn.get(file)?.some((test) => !lossOf(test) && !stands(test)))
    .sort((a, b) => Number(edited.has(b.file)) - Number(edited.has(a.file)));

  // The rows of a table share their code, and so their finding.
  const failures = [...groupedBy(bent, ({ id }) => bodyOf(id) ?? id).values()].map((tests) =>
    merged(
      tests.map((test) => {
        const { line = lineIn(test), before, after } = lossOf(test) ?? {};
        const message = `${test.id}, as it was, fails on the new source: ${brief(test.message)}`;
        return changedExpectation(test.file, message, { test: test.id, line, before, after });
      }),
    ),
  );
  const ofTests = [...failures, ...lost.filter((finding) => !explained.has(finding))];
  const alike = groupedBy(ofTests, (one) =>
    JSON.stringify([one.file, failures.includes(one), removedFor(one).length > 0, editOf(one)]),
  );
  return [
    ...[...alike.values()].flatMap((group) => {
      const removed = [...new Set(group.flatMap(removedFor))];
      if (removed.length === 0) return group.length < MANY ? group : merged(group);
      const finding = merged(group);
      return {
        ...finding,
        message: `The change removes ${firstOf(removed, 8, (more) => `${more} more`).join(", ")} from the source. ${finding.message}`,
      };
    }),
    // One compile error takes down every file of a package, and is worth one finding.
    ...distinct(unloaded, ({ message }) => message).map(({ file, message }) =>
      changedExpectation(file, `${file}, as it was, does not load on the new source: ${brief(message)}`),
    ),
    // A snapshot that an old test fails on has been reported under that test.
    ...change.lostData.filter(({ file }) => !(isSnapshot(`${file}`) && bent.some(({ snapshot }) => snapshot))),
  ];
}
