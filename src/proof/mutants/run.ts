import type { Proof } from "../../domain/outputs/proof.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Node } from "../../syntax/node.ts";
import { is } from "../../syntax/shapes.ts";
import type { Executed, Testbed, TestResult, TestRun } from "../../testing/testbed.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { bodyFor } from "../expectations/bodies.ts";
import { novelty } from "../expectations/lost.ts";
import type { Runs } from "../reversals.ts";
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
}

/** Past this many, mutants that can only add a note get this share of the green run's time. */
const ALWAYS = 6;
const SHARE = 0.3;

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

/** The next mutant of the unmet duty that has had the fewest tries. */
function owed(duties: Duty[], fates: Map<Mutant, Fate>): Mutant | undefined {
  const tries = ({ mutants }: Duty): number => mutants.filter((mutant) => fates.has(mutant)).length;
  const open = duties.filter((duty) => !isMet(duty, fates) && tries(duty) < duty.mutants.length);
  return open
    .sort((a, b) => Math.floor(tries(a) / 4) - Math.floor(tries(b) / 4))[0]
    ?.mutants.find((mutant) => !fates.has(mutant));
}

/** `reds` are the tests that went red, and `executed` the lines that they run. */
export async function runMutants(
  { testbed, repository, head, edits, runs, control, limits }: Mutation,
  reds: TestResult[],
  executed: Executed | undefined,
): Promise<Pick<Proof, "findings" | "mutants">> {
  const named = namedInTests(runs);
  const mutants = inOrder(edits.flatMap(mutantsOf), named, executed);
  const duties = dutiesOf(edits, mutants, named);
  const onBase = new Map([...runs.base.tests, ...runs.red.tests].map((test) => [test.id, test]));
  const files = await repository.files(head);
  const fates = new Map<Mutant, Fate>();
  const seconds = Math.ceil(3 + 3 * control.seconds);
  let spent = 0;
  while (fates.size < limits.mutants && spent < limits.mutantMinutes * 60) {
    const hasTime = fates.size < ALWAYS || spent < SHARE * runs.green.seconds;
    const mutant = owed(duties, fates) ?? (hasTime ? mutants.find((one) => !fates.has(one)) : undefined);
    if (!mutant) break;
    const file = { mode: `${files.get(mutant.path)?.mode}`, content: mutated(mutant) };
    const tree = await repository.edit(head, [[mutant.path, file]]);
    const run = await testbed.probe(tree, reds, { seconds });
    spent += run.seconds;
    fates.set(mutant, fateOf(run, reds, onBase));
  }
  const count = (fate: Fate): number => [...fates.values()].filter((one) => one === fate).length;
  const counts = { possible: mutants.length, tried: fates.size, killed: count("killed"), survived: count("survived") };
  return { findings: judgeMutants(duties, fates), mutants: fates.size > 0 ? counts : undefined };
}
