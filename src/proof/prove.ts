import type { Proof, ProofFinding } from "../domain/outputs/proof.ts";
import type { Settings } from "../settings/schema.ts";
import { isDependencyFile } from "../testing/ecosystems/index.ts";
import { flakyNote, outcomeIn, settle } from "../testing/flaky.ts";
import { copiedPackages, harnessEdits } from "../testing/install/trees.ts";
import { type Failure, failures } from "../testing/report.ts";
import { hasHung } from "../testing/suite.ts";
import type { Testbed, TestRun } from "../testing/testbed.ts";
import { applied } from "../workspace/git/changes.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { filesOn, isBroken, NOT_RUN, readTestChange, runFiles, type TestChange } from "./change.ts";
import { coverageOf } from "./coverage.ts";
import { difference } from "./expectations/side-by-side.ts";
import { judge, verdictOf } from "./judge.ts";
import { type Mutation, runMutants } from "./mutants/run.ts";
import { endless } from "./red.ts";
import { asUnloaded, unheardIn } from "./runs/cut-off.ts";
import { inGrainOf } from "./runs/grain.ts";
import { greenShowsOld, runRed, touched } from "./runs/red-and-old.ts";
import { repeatReversals } from "./runs/repeat.ts";
import { flakyTests, type Runs, reversals } from "./runs/reversals.ts";
import { fittedSource } from "./shortcuts/fitted/index.ts";
import { idleTests } from "./shortcuts/idle/index.ts";
import { scan } from "./shortcuts/scan.ts";
import { leftUndone } from "./shortcuts/undone.ts";
import { onlyRaisesFloors } from "./shortcuts/weakened/dropped.ts";
import { readSource } from "./source.ts";
import { uncheckedSource } from "./unchecked.ts";

export interface ProveOptions {
  /** Commits or trees. */
  base: string;
  head: string;
  kind: "change" | "refactor";
  scope: "affected" | "all";
  limits: Settings["proof"];
  /** Runs the base, if that has other dependencies than the head. */
  baseTestbed?: Testbed;
  /** All that failed in an earlier run of the base. Any other failure there is repeated before it is believed. */
  knownFailing?: string[];
  /** What a generator wrote owes no test of its own. */
  generated?: string[];
  /** The findings of earlier proofs of the same source. */
  earlier?: ProofFinding[];
}

function isWhole(o: ProveOptions, change: TestChange): boolean {
  return o.scope === "all" || change.shared || filesOn(change, "after").length === 0;
}

const unchangedFiles = ({ files }: TestChange, { tests }: TestRun): string[] =>
  tests.map(({ file }) => file).filter((file) => !files.has(file));

async function baseAndGreen(
  testbed: Testbed,
  o: ProveOptions,
  change: TestChange,
): Promise<Pick<Runs, "base" | "green">> {
  const [before, after] = [filesOn(change, "before"), filesOn(change, "after")];
  if (isWhole(o, change)) {
    const base = await (o.baseTestbed ?? testbed).runTests(o.base);
    return { base, green: hasHung(base) ? NOT_RUN : await testbed.runTests(o.head) };
  }
  const green = await testbed.runTests(o.head, after, 1, true);
  // A failed step is blamed on the change only if it passed on the base, so the base must run then.
  const base = await runFiles(testbed, o.base, before, 1, true);
  if (green.failedSteps.every((step) => base.failedSteps.includes(step))) return { green, base };
  return { green, base: { ...base, failedSteps: (await testbed.runTests(o.base)).failedSteps } };
}

/** The manifest of a new package, or of a fuzzer, an example or a benchmark, with no old test under it. */
export function isApart(path: string, oldFiles: string[], base: TestRun, { sideOf }: Pick<Testbed, "sideOf">): boolean {
  const folder = path.replace(/[^/]*$/, "");
  const isAside = !oldFiles.includes(path) || /(^|\/)(fuzz|example|bench)[^/]*\//.test(folder);
  const tests = [...base.tests.map(({ file }) => file), ...oldFiles.filter((file) => sideOf(file) === "tests")];
  return folder !== "" && sideOf(path) === "source" && isAside && !tests.some((file) => file.startsWith(folder));
}

async function harnessChanged(repository: Repository, o: ProveOptions, file: string): Promise<ProofFinding[]> {
  const [was, is] = [await repository.read(o.base, file), await repository.read(o.head, file)];
  if (onlyRaisesFloors(was ?? "", is ?? "")) return [];
  const message = `${file} changes how the tests are run.`;
  const fix = "Undo that, or have a maintainer approve it.";
  return [{ code: "harness-changed", level: "needs-approval", message, fix, file, ...difference(was ?? "", is ?? "") }];
}

/** Adds what coverage and mutants show to a proof in which something went red. */
async function sharpen(proof: Proof, mutation: Mutation): Promise<Proof> {
  const { edits, runs, control } = mutation;
  const { executed } = control;
  const ids = new Set(proof.failToPass);
  const reds = runs.green.tests.filter(({ id }) => ids.has(id));
  const { mutants, findings: survivors } = await runMutants(mutation, reds, executed);
  const { coverage, findings: gaps } = coverageOf(edits, executed);
  const findings = [...proof.findings, ...survivors, ...gaps];
  return { ...proof, verdict: verdictOf(findings, proof.failToPass), findings, mutants, coverage };
}

/** Makes the base, green, red and old runs, repeats the tests whose result changed, judges them, and tries the mutants. */
export async function prove(
  testbed: Testbed,
  repository: Repository,
  o: ProveOptions,
): Promise<{ proof: Proof; green: TestRun }> {
  const changes = (await repository.changes(o.base, o.head)).filter(({ path }) => testbed.sideOf(path) === "source");
  const written = changes.filter(({ path }) => !o.generated?.includes(path));
  const source = await readSource(repository, written, o.head);
  const change = await readTestChange(testbed, repository, o, source.edits);
  const { base: earlier, green: first } = await baseAndGreen(testbed, o, change);
  // A change may mend a base that gave no results. What it does to the tests there is then judged by reading.
  const isSound = !first.trouble && failures(first).length === 0;
  const concerned = [...filesOn(change, "before"), ...(source.edits.length > 0 ? unchangedFiles(change, first) : [])];
  const base = inGrainOf(first, isSound ? asUnloaded(earlier, unheardIn(earlier, concerned)) : earlier);
  const isSuspect = (failure: Failure): boolean => {
    const before = outcomeIn(base, failure);
    return before === "passed" || (before === "failed" && o.knownFailing?.includes(failure.id) === false);
  };
  const notes: ProofFinding[] = [];
  /** A run of `files` on `tree`, less the failures of old tests that are only flaky. */
  const settled = async (run: TestRun, tree: string, files?: string[], besides = NOT_RUN): Promise<TestRun> => {
    const suspects = failures(run).filter((one) => isSuspect(one) && outcomeIn(besides, one) !== "failed");
    const onBase = {
      testbed: o.baseTestbed ?? testbed,
      tree: o.base,
      files: files && touched(change, base, "before"),
      runs: [base],
    };
    const result = await settle(suspects, { testbed, tree, files, runs: [run] }, onBase);
    notes.push(...result.flaky);
    return result.run;
  };
  const green = await settled(first, o.head, isWhole(o, change) ? undefined : filesOn(change, "after"));

  // The testbed takes the head's harness only as far as it is approved.
  const harness = await harnessEdits(repository, testbed, o.base, o.head);
  const isCopied = await copiedPackages(repository, changes);
  const lists = applied(changes.filter(({ path }) => isDependencyFile(path) || isCopied(path)));
  let redTree = await repository.edit(o.base, [...change.forward, ...lists, ...harness]);
  const oldTree = await repository.edit(o.head, change.backward);
  const runs: Runs = {
    change,
    base,
    green,
    red: { ...green, trouble: null },
    old: NOT_RUN,
    oldIsKnown: changes.length === 0,
  };
  // With the source unchanged, the red and old runs would repeat green and base.
  if (changes.length > 0 && !hasHung(base) && !hasHung(green)) {
    // The head has run more than this, so much more time is an endless loop.
    const seconds = o.limits.quietSeconds ?? endless(base, green);
    const { tree, ...red } = await runRed(testbed, repository, runs, { tree: redTree, changes, seconds });
    Object.assign(runs, red);
    redTree = tree;
    const files = touched(change, base, "before");
    if (!greenShowsOld(runs, files)) {
      const old = await settled(inGrainOf(base, await runFiles(testbed, oldTree, files), files), oldTree, files, green);
      runs.old = asUnloaded(old, files);
    }
  }

  const all = reversals(runs);
  const reversed = {
    green: all.green.filter((test) => !outcomeIn(base, test)),
    red: all.red.filter(({ id }) => !notes.some(({ test }) => test === id)),
  };
  const owesRed = o.kind === "change" && source.edits.length > 0;
  const mayUndo = changes.length === 1 && o.limits.mutants > 0;
  const { repeats, control, undone } = await repeatReversals(
    { testbed, repository, head: o.head, runs, edits: owesRed ? source.edits : [], redTree, mayUndo },
    reversed,
  );
  for (const test of flakyTests(reversed, repeats))
    notes.push(flakyNote(test, "It both passed and failed on the same code."));

  const oldFiles = [...(await repository.files(o.base)).keys()];
  const ofOldTests = harness.filter(([path]) => !isApart(path, oldFiles, base, testbed));
  const proof = await judge({
    ...runs,
    repeats,
    flaky: new Map(notes.map((note) => [note.test, note])),
    unproven: owesRed ? source.edits : [],
    edits: source.edits,
    harnessChanges: (await Promise.all(ofOldTests.map(([path]) => harnessChanged(repository, o, path)))).flat(),
    suspicions: [
      ...scan(source, change.code),
      ...fittedSource(source, change.code),
      ...idleTests(source, runs),
      ...(await leftUndone(testbed, repository, { ...o, written, source }, runs)),
    ],
  });
  const unchecked = [...uncheckedSource(written, source.edits, owesRed), ...change.unchecked];
  if (unchecked.length > 0) proof.unchecked = unchecked;
  const isWorthIt =
    control && owesRed && proof.failToPass.length > 0 && proof.verdict !== "failed" && ![base, green].some(isBroken);
  if (!isWorthIt) return { proof, green };
  return {
    proof: await sharpen(proof, { ...o, testbed, repository, runs, edits: source.edits, control, undone }),
    green,
  };
}
