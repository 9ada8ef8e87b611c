import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { onOneLine } from "../../testing/script.ts";
import type { Testbed } from "../../testing/testbed.ts";
import type { Change, Repository } from "../../workspace/git/repository.ts";
import type { Runs } from "../runs/reversals.ts";
import type { Versions } from "./scan.ts";
import { readProduct, unfinished, unused } from "./unfinished/find.ts";
import { findWeakened, type Weakened, weakenedCheck } from "./weakened/find.ts";
import { blanketSuppressions } from "./weakened/suppressions.ts";

/** The parts of the test script that pass only under the change's own settings. */
async function underOldSettings(
  testbed: Testbed,
  head: string,
  { files: [file = ""], tree }: NonNullable<Weakened["doubt"]>,
  { base, green }: Runs,
): Promise<ProofFinding[]> {
  // One file of tests is enough to have the other steps run.
  const one = green.tests.slice(0, 1).map((test) => test.file);
  const failing = async (on: string): Promise<string[]> => (await testbed.runTests(on, one, 1, true)).failedSteps;
  const failed = one.length > 0 ? (await failing(tree)).filter((step) => !base.failedSteps.includes(step)) : [];
  const anyway = failed.length > 0 ? await failing(head) : [];
  return failed
    .filter((step) => !anyway.includes(step))
    .map((step) => weakenedCheck(`"${onOneLine(step)}" fails on the new source with ${file} as it was.`, file));
}

interface Subject {
  base: string;
  head: string;
  scope: "affected" | "all";
  /** The changes of source, and those of its files that have been parsed. */
  written: Change[];
  source: Versions;
}

/** What a change leaves undone: checks that it weakens in place of meeting them, and work that it does not finish. */
export async function leftUndone(
  testbed: Testbed,
  repository: Repository,
  o: Subject,
  runs: Runs,
): Promise<ProofFinding[]> {
  const product = await readProduct(repository, o.written, o.source);
  const testText = runs.change.code.after.map(({ text }) => text).join("\n");
  const { findings, doubt } = await findWeakened(repository, o.base, o.head);
  return [
    ...findings,
    ...(doubt ? await underOldSettings(testbed, o.head, doubt, runs) : []),
    ...blanketSuppressions(product),
    ...unfinished(product, testText),
    // A later task may call what this one adds.
    ...(o.scope === "all" ? await unused(repository, o.head, product, testText) : []),
  ];
}
