import { groupedBy } from "../../domain/lists.ts";
import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { EXIT_CODE, OUTSIDE_TESTS } from "../../testing/report.ts";
import type { TestResult, TestRun } from "../../testing/testbed.ts";
import type { TestChange } from "../change.ts";
import { type Body, bodyFor, type TestFile } from "./bodies.ts";
import { HOLE, kindOf } from "./declared.ts";
import { changedExpectation, sideBySide } from "./side-by-side.ts";
import { Standing } from "./standing.ts";

/** What a title may take from one run: a temporary path, an object's address, a UUID, a time, a duration or a local port. */
const FLEETING =
  /(\/private)?\/(tmp|var\/(tmp|folders))\/[^\s'"]+|(?<=[:(]|\bat )0x[\da-f]{7,}|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d\d:\d\d:\d\d\b|(?<=\b(ms|time)=)[\d.]+|\b\d+\.\d+ ?ms\b|(?<=localhost:|127\.0\.0\.1:)\d{5}\b/gi;

const nameOf = ({ id, file }: TestResult): string => id.slice(file.length).replace(FLEETING, "…");

/** The tests of a file that did not load on the base have no result there, but they are expectations all the same. */
function unloadedTests({ before }: TestChange, base: TestRun): TestResult[] {
  return base.unloaded.flatMap(({ file }) =>
    [...(before.get(file)?.named.keys() ?? [])].map((name) => ({
      id: name.startsWith(`${file} > `) ? name : `${file} > ${name}`,
      file,
      status: "failed" as const,
    })),
  );
}

/** A changed file with no result of its own is checked as a whole, if a broad result may stand for it. */
function withSilentFiles(run: TestRun, files: Map<string, TestFile>): TestResult[] {
  if (!run.tests.some(({ broad }) => broad)) return run.tests;
  const heard = new Set([...run.tests, ...run.unloaded].map(({ file }) => file));
  const silent = [...files.keys()].filter((file) => !heard.has(file));
  return [...run.tests, ...silent.map((file) => ({ id: `${file} > ${EXIT_CODE}`, file, status: "passed" as const }))];
}

/** The tests that no result names, in files that ran. A runner may report a whole file, or make its own titles. */
function unnamed(files: Map<string, TestFile>, results: TestResult[], running: TestResult[]): Body[] {
  const named = new Set(results.map((test) => bodyFor(files, test)));
  return [...new Set(running.map(({ file }) => file))]
    .flatMap((file) => files.get(file)?.bodies ?? [])
    .filter((body) => !named.has(body));
}

const ran = ({ status, id }: TestResult): boolean => status !== "skipped" && !id.endsWith(OUTSIDE_TESTS);

/** What the tests that run on the head check. */
export function standingIn({ before, after }: TestChange, base: TestRun, green: TestRun): Standing {
  const bodiesOf = (tests: TestResult[]): Set<Body> => new Set(tests.flatMap((test) => bodyFor(after, test) ?? []));
  const idle = new Set(base.tests.filter((test) => !ran(test)).map(({ id }) => id));
  const skipping = bodiesOf(green.tests.filter((test) => !ran(test) && !idle.has(test.id)));
  return new Standing([...bodiesOf(withSilentFiles(green, after).filter(ran))], before, (body) => skipping.has(body));
}

/** The tests that ran on the base and whose checks no test makes any more. One that fails is reported as a failure. */
export function lostTests(
  change: TestChange,
  base: TestRun,
  green: TestRun,
  standing = standingIn(change, base, green),
  /** The tests that, as they were, pass on the new source. */
  sound = new Set<string>(),
): ProofFinding[] {
  const present = withSilentFiles(green, change.after);
  const heard = new Set(green.tests.map(({ file }) => file));
  // A script that the change left alone runs only when a file that it may load is asked for.
  const isAsked = ({ broad, file }: TestResult): boolean => !broad || heard.has(file) || change.files.has(file);
  const [earlier, running] = [withSilentFiles(base, change.before).filter(ran).filter(isAsked), present.filter(ran)];
  const now = new Map(present.map((test) => [test.id, test]));
  const known = new Set(base.tests.map(({ id }) => id));
  const arrived = new Set(running.filter(({ id }) => !known.has(id)).map(nameOf));
  const unloaded = new Set(green.unloaded.map(({ file }) => file));
  const before = groupedBy(earlier, (test) => bodyFor(change.before, test));
  const after = groupedBy(running, (test) => bodyFor(change.after, test));
  const bodies = [...after.keys()].filter((body) => body !== undefined);
  const signatures = new Set(bodies.map(({ signature }) => signature));
  const { missing } = standing;
  // These are judged by reading alone.
  const unheard = unnamed(change.before, base.tests, earlier).filter(
    ({ declared }) => !unloaded.has(declared.node.file.path),
  );
  const readable =
    unheard.length > 0
      ? new Standing([...bodies, ...unnamed(change.after, present, running)], change.before)
      : standing;
  const isSoundFile = ({ declared }: Body): boolean =>
    earlier.every(({ id, file }) => file !== declared.node.file.path || sound.has(id));
  const dropped = unheard
    .map((body) => ({ body, lost: readable.missing(body) }))
    .filter(({ body, lost }) => lost.length > 0 && (!isSoundFile(body) || readable.checksLess(body)));
  const [filesBefore, filesAfter] = [earlier, running].map((tests) => groupedBy(tests, ({ file }) => file));
  /** Its title may have been made from that of a group, which was renamed. */
  const isRetitled = ({ file }: TestResult): boolean =>
    unheard.some(({ declared }) => declared.node.file.path === file && declared.names.at(-1) === "") &&
    (filesAfter?.get(file)?.length ?? 0) >= (filesBefore?.get(file)?.length ?? 0);

  function loss(test: TestResult, body: Body | undefined): string | null {
    const current = now.get(test.id);
    const absence = current ? "is now skipped" : "no longer runs";
    const runs = current !== undefined && current.status !== "skipped";
    if (!body) return runs || arrived.has(nameOf(test)) || (!current && isRetitled(test)) ? null : absence;
    // It checked nothing.
    if (test.status === "passed" && body.checks.length === 0 && body.isHollow) return null;
    const isSound = before.get(body)?.every(({ id }) => sound.has(id));
    const lost = isSound && missing(body).length > 0 && !standing.checksLess(body) ? [] : missing(body);
    if (runs) return lost.length === 0 ? null : "no longer checks what it did";
    if (lost.length > 0) return `${absence}, and no other test checks what it did`;
    const holdsTests = body.declared.code.some((node) => kindOf(node) === "test");
    if (body.checks.length === 0) return signatures.has(body.signature) || holdsTests ? null : absence;
    // The rows of a table share one body, so a row that is kept from running shows only in their number.
    const each = body.checks.map((check) => standing.heirs(check));
    const heirs = new Set(each.flat());
    // It has been unfolded row by row, or its rows are now the turns of a loop inside one test.
    const isGenerated = ({ declared }: Body): boolean => declared.names.join().includes(HOLE);
    if (each.some((some) => some.length === 0) || (isGenerated(body) && ![...heirs].some(isGenerated))) return null;
    const count = [...heirs].reduce((sum, heir) => sum + (after.get(heir)?.length ?? 0), 0);
    if (count >= (before.get(body)?.length ?? 1)) return null;
    const { hasSubtests } = body.declared.node.file.language;
    return !current && hasSubtests && !body.checks.some(({ hazards }) => hazards.size > 1) ? null : absence;
  }

  const reported = new Set<Body>();
  /** The rows of a table share one body. The one to name is a row that is gone, if there is one. */
  const isBystander = ({ id }: TestResult, body: Body | undefined): boolean =>
    body !== undefined && isThere(id) && (before.get(body)?.some((row) => !isThere(row.id)) ?? false);
  const isThere = (id: string): boolean => (now.get(id)?.status ?? "skipped") !== "skipped";
  const byResult = [...earlier, ...unloadedTests(change, base)].flatMap((test) => {
    const body = bodyFor(change.before, test);
    if (isBystander(test, body)) return [];
    const how = !unloaded.has(test.file) && !(body && reported.has(body)) && loss(test, body);
    if (!how) return [];
    if (body) reported.add(body);
    const shown = body && sideBySide(body, missing(body), bodyFor(change.after, test), standing.changed);
    return [changedExpectation(test.file, `${test.id} ${how}.`, { test: test.id, ...shown })];
  });
  const byReading = dropped.map(({ body, lost }) => {
    const { names, node } = body.declared;
    const { path } = node.file;
    const title = names.map((name) => name.replaceAll(HOLE, "…") || "…").join(" > ");
    const namesakes = (files: Map<string, TestFile>): Body[] =>
      files.get(path)?.bodies.filter(({ declared }) => `${declared.names}` === `${names}`) ?? [];
    const current = namesakes(change.after)[namesakes(change.before).indexOf(body)];
    const test = `${path} > ${title}`;
    return changedExpectation(path, `${test} no longer checks what it did.`, {
      test,
      ...sideBySide(body, lost, current, readable.changed),
    });
  });
  return [...byResult, ...byReading];
}

/** Tells whether a test of the head is new or edited, and not just renamed, moved or reformatted. */
export function novelty(change: TestChange, base: TestRun): (test: TestResult) => boolean {
  const signatures = new Set(
    [...change.before.values()].flatMap(({ bodies }) => bodies.map(({ signature }) => signature)),
  );
  const names = new Set(base.tests.map(nameOf));
  return (test) => {
    if (!change.files.has(test.file)) return test.broad === true && !names.has(nameOf(test));
    const body = bodyFor(change.after, test);
    return body ? !signatures.has(body.signature) : !names.has(nameOf(test));
  };
}
