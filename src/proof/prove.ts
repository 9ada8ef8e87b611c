import type { Proof } from "../domain/proof.ts";
import type { Change, Repository } from "../workspace/repository.ts";
import { filesOf, NOT_RUN, readTestChange, runFiles } from "./change.ts";
import { flips, judge, type Runs } from "./judge.ts";
import type { Lab, TestResult, TestRun } from "./lab.ts";
import { isLockfile } from "./managers.ts";
import { entryPart, harnessPart, isManifest, MANIFEST } from "./manifest.ts";
import { applied, harnessEdit, partDiffers, undone } from "./trees.ts";

interface ProveOptions {
  /** Commits or trees. */
  base: string;
  head: string;
  kind: "change" | "refactor";
  scope: "affected" | "all";
}

/** A version bump or a new dependency is no change of source; a new entry point is. */
async function changesSource(repository: Repository, o: ProveOptions, source: Change[]): Promise<boolean> {
  for (const { path } of source) {
    if (isManifest(path) ? await partDiffers(repository, [o.base, o.head], path, entryPart) : !isLockfile(path))
      return true;
  }
  return false;
}

/** Makes the base, green, red and old runs, repeats what flipped, and judges them. */
export async function prove(
  lab: Lab,
  repository: Repository,
  o: ProveOptions,
): Promise<{ proof: Proof; green: TestRun }> {
  const changes = await repository.changes(o.base, o.head);
  const source = changes.filter(({ path }) => lab.sideOf(path) === "source");
  const harness = changes.filter(({ path }) => lab.sideOf(path) === "harness");
  const change = await readTestChange(lab, repository, o);
  const { before, after, shared } = change;

  const whole = o.scope === "all" || shared || after.size === 0;
  const green = await lab.runTests(o.head, whole ? undefined : [...after.keys()]);
  // A failed step is blamed on the change only if it passed on the base, so the base must run then.
  const needsBase = whole || (before.size === 0 && green.failedSteps.length > 0);
  const base = needsBase ? await lab.runTests(o.base) : await runFiles(lab, o.base, before.keys());

  // The lab takes the head's harness only as far as it is approved.
  const scripts = await harnessEdit(repository, o.base, o.head, lab.project.test);
  const redTree = await repository.edit(o.base, [...applied([...change.changes, ...harness]), ...scripts]);
  const oldTree = await repository.edit(o.head, undone(change.changes));
  // With the source unchanged, the red and old runs would repeat green and base.
  const same = source.length === 0;
  const runs: Runs = {
    change,
    base: whole || before.size > 0 ? base : { ...NOT_RUN, failedSteps: base.failedSteps },
    green,
    red: same ? { ...green, trouble: null } : await runFiles(lab, redTree, shared ? filesOf(green) : after.keys()),
    old: same ? NOT_RUN : await runFiles(lab, oldTree, shared ? filesOf(base) : before.keys()),
  };

  const flipped = flips(runs);
  const repeat = (tree: string, tests: TestResult[]): Promise<TestRun> =>
    runFiles(lab, tree, new Set(tests.map(({ file }) => file)), 2);
  const again = {
    green: await repeat(o.head, flipped.green),
    red: await repeat(redTree, flipped.red),
    old: await repeat(oldTree, flipped.old),
  };

  const harnessChanges = harness.map(({ path }) => path);
  if (await partDiffers(repository, [o.base, o.head], MANIFEST, (manifest) => harnessPart(manifest, lab.project.test)))
    harnessChanges.push(MANIFEST);
  const owesRed = o.kind === "change" && (await changesSource(repository, o, source));
  return { proof: judge({ ...runs, again, owesRed, harnessChanges }), green };
}
