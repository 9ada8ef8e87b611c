import { posix } from "node:path";
import type { Proof, ProofFinding } from "../../domain/outputs/proof.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Node } from "../../syntax/node.ts";
import { is } from "../../syntax/shapes.ts";
import { failures } from "../../testing/report.ts";
import { hasHung } from "../../testing/suite.ts";
import type { Executed, Testbed, TestResult, TestRun } from "../../testing/testbed.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { idsWith } from "../change.ts";
import { bodyFor } from "../expectations/bodies.ts";
import { novelty } from "../expectations/lost.ts";
import { endless } from "../red.ts";
import type { Runs } from "../runs/reversals.ts";
import type { SourceEdit } from "../source.ts";
import { type Duty, dutiesOf, type Fate, fateOf, isMet, judgeMutants } from "./judge.ts";
import { type Mutant, mutantsOf, mutated } from "./make.ts";

export interface Mutation {
  testbed: Testbed;
  repository: Repository;
  head: string;
  edits: SourceEdit[];
  runs: Runs;
  /** A run of the red tests alone. */
  control: TestRun;
  limits: Settings["proof"];
  /** What earlier proofs of this source found. Their survivors are tried again, since the tests may have grown. */
  earlier?: ProofFinding[];
  /** The run of the mutant that undoes the whole change, if that has been made. */
  undone?: TestRun;
}

/** Mutants that can only add a note get this share of the green run's time. */
const SHARE = 0.3;
/** Of a suite that takes longer, only the red tests' own files are asked about a survivor. */
const QUICK_SECONDS = 5;

export async function treeWith(repository: Repository, head: string, mutant: Mutant): Promise<string> {
  const mode = `${(await repository.files(head)).get(mutant.path)?.mode}`;
  return repository.edit(head, [[mutant.path, { mode, content: mutated(mutant) }]]);
}

/** Whether a test beside the red ones fails on a survivor, which is then worth no note. */
async function isCaught({ testbed, runs: { green } }: Mutation, tree: string, run: TestRun): Promise<boolean> {
  const passing = idsWith(green, "passed");
  const fails = (one: TestRun): boolean => [...idsWith(one, "failed")].some((id) => passing.has(id));
  const [heard, near] = [new Set(run.tests.map(({ id }) => id)), new Set(run.tests.map(({ file }) => file))];
  const rest = green.tests.filter(
    ({ id, file }) => passing.has(id) && !heard.has(id) && (green.seconds < QUICK_SECONDS || near.has(file)),
  );
  if (fails(run) || rest.length === 0) return fails(run);
  const files = [...new Set(rest.map(({ file }) => file))];
  const more = await testbed.runTests(tree, files, 1, false, endless(green));
  return fails(more) || hasHung(more);
}

/** The names that the new and edited tests use, and that their files did not use before. */
function namedInTests({ change, base, green }: Runs): Set<string> {
  const namesIn = (node: Node): string[] =>
    node
      .find(({ type, parent }) => type.endsWith("identifier") && !is.failure(parent?.parent ?? node))
      .map(({ text }) => text);
  const earlier = new Set([...change.before.values()].flatMap(({ source }) => namesIn(source.root)));
  const bodies = new Set(green.tests.filter(novelty(change, base)).map((test) => bodyFor(change.after, test)));
  return new Set(
    [...bodies].flatMap((body) => (body ? namesIn(body.declared.code) : [])).filter((name) => !earlier.has(name)),
  );
}

/** The folders whose old tests were edited and give no result on either side, such as another Go module. */
export function foldersNotRun({ change, base, green }: Runs): Set<string> {
  const results = [base, green].flatMap(({ tests }) => tests);
  if (green.tests.some(({ broad }) => broad)) return new Set();
  const heard = new Set(results.map(({ file }) => posix.dirname(file)));
  const edited = change.code.before.filter(({ path }) => change.before.get(path)?.bodies.length);
  return new Set(edited.map(({ path }) => posix.dirname(path)).filter((folder) => !heard.has(folder)));
}

/** Lines that ran come first, then one mutant of each function before the second of any. */
function inOrder(mutants: Mutant[], named: Set<string>, executed?: Executed): Mutant[] {
  const turns = new Map<string, number>();
  const keyed = mutants
    .toSorted((a, b) => a.rank - b.rank)
    .map((mutant) => {
      const missed = executed?.get(mutant.path)?.has(mutant.line) === false;
      const group = `${missed} ${mutant.path} ${mutant.owner}`;
      const turn = turns.get(group) ?? (mutant.owner ? 0 : 2);
      turns.set(group, turn + 1);
      return { mutant, key: (missed ? 1000 : 0) + turn + (named.has(mutant.owner) ? 0 : 0.5) };
    });
  return keyed.sort((a, b) => a.key - b.key).map(({ mutant }) => mutant);
}

/** The next mutant of the unmet duty that has had the fewest tries. Once four have failed it, the kinds take turns. */
export function owed(duties: Duty[], fates: Map<Mutant, Fate>): Mutant | undefined {
  const tries = ({ mutants }: Duty): number => mutants.filter((mutant) => fates.has(mutant)).length;
  const open = duties.filter((duty) => !isMet(duty, fates) && tries(duty) < duty.mutants.length);
  const [duty] = open.sort((a, b) => Math.floor(tries(a) / 4) - Math.floor(tries(b) / 4));
  const untried = duty?.mutants.filter((mutant) => !fates.has(mutant)) ?? [];
  if (!duty || tries(duty) < 4) return untried[0];
  const turns = ({ rank }: Mutant): number => [...fates.keys()].filter((one) => one.rank === rank).length;
  return untried.sort((a, b) => turns(a) - turns(b))[0];
}

/** `reds` are the tests that went red, and `executed` the lines that they run. */
export async function runMutants(
  mutation: Mutation,
  reds: TestResult[],
  executed: Executed | undefined,
): Promise<Pick<Proof, "findings" | "mutants">> {
  const { testbed, repository, head, edits, runs, control, limits, earlier = [], undone } = mutation;
  const named = namedInTests(runs);
  const unrun = foldersNotRun(runs);
  const mutants = inOrder(
    edits.filter(({ path }) => !unrun.has(posix.dirname(path))).flatMap(mutantsOf),
    named,
    executed,
  );
  // Tests that failed on the base, and are as they were, cannot have been written to pass whatever happens.
  const failedBefore = new Set(failures(runs.base).map(({ id }) => id));
  const isNew = novelty(runs.change, runs.base);
  const areOld = reds.every((test) => !isNew(test) && (failedBefore.has(test.id) || failedBefore.has(test.file)));
  const duties = dutiesOf(edits, mutants, named).filter((duty) => !areOld || duty.mutants !== mutants);
  const onBase = new Map([...runs.base.tests, ...runs.red.tests].map((test) => [test.id, test]));
  const fates = new Map<Mutant, Fate>();
  const survivors: [Mutant, string, TestRun][] = [];
  const seconds = Math.ceil(3 + 3 * control.seconds);
  const survivedBefore = ({ path, before, after }: Mutant): boolean =>
    earlier.some((note) => note.file === path && note.before === before && note.after === after);
  let spent = 0;
  while (fates.size < limits.mutants && spent < limits.mutantMinutes * 60) {
    const hasTime = fates.size < (limits.minMutants ?? 0) || spent + control.seconds < SHARE * runs.green.seconds;
    const untried = mutants.filter((one) => !fates.has(one));
    const known = undone && untried.find(({ isWhole }) => isWhole);
    const mutant = known ?? owed(duties, fates) ?? untried.find(survivedBefore) ?? (hasTime ? untried[0] : undefined);
    if (!mutant) break;
    const tree = await treeWith(repository, head, mutant);
    const run = known ? undone : await testbed.probe(tree, reds, { seconds });
    spent += run.seconds;
    fates.set(mutant, fateOf(run, reds, onBase, runs.redHung));
    if (fates.get(mutant) === "survived") survivors.push([mutant, tree, run]);
  }
  const unmet = duties.filter((duty) => !isMet(duty, fates));
  const isLone = (mutant: Mutant): boolean =>
    unmet.some(({ mutants }) => mutants.length === 1 && mutants[0] === mutant);
  for (const [mutant, tree, run] of survivors.filter(([mutant]) => unmet.length === 0 || isLone(mutant))) {
    // To ask the other tests takes as long as the red run did, and can only spare a note, unless a verdict rests on one mutant.
    spent += runs.red.seconds;
    const hasTime =
      isLone(mutant) || limits.minMutants || runs.green.seconds < QUICK_SECONDS || spent < SHARE * runs.green.seconds;
    if (hasTime && (await isCaught(mutation, tree, run))) fates.set(mutant, "caught");
  }
  const count = (fate: Fate): number => [...fates.values()].filter((one) => one === fate).length;
  const counts = {
    possible: mutants.length,
    tried: fates.size,
    killed: count("killed") + count("caught"),
    survived: count("survived"),
  };
  return { findings: judgeMutants(duties, fates), mutants: fates.size > 0 ? counts : undefined };
}
