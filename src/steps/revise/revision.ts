import type { Grant } from "../../domain/outputs/heard.ts";
import type { Evidence, OutputOf } from "../../domain/outputs/outputs.ts";
import type { Proof } from "../../domain/outputs/proof.ts";
import { addedSecrets } from "../../expert/checks.ts";
import { proofFaults } from "../../expert/judging/allowances.ts";
import { criteriaShownBy, testEvidenceFaults } from "../../expert/judging/evidence.ts";
import type { Reason } from "../../expert/judging/reasons.ts";
import type { StepContext } from "../../expert/step.ts";
import { passedIds } from "../../expert/testbed.ts";
import { prove } from "../../proof/prove.ts";
import type { Purpose } from "../../report/commits/subject.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { count } from "../../text/wording.ts";

// Gate 4 for a change on top of the finished one, whether a developer or a reviewer's suggestion made it.

type Work = OutputOf<"work">;

export interface Revision {
  context: StepContext;
  testbed: Testbed;
  tree: string;
  /** The files that the harness has generated. */
  generated: string[];
}

export interface Proven {
  proof: Proof;
  passed: Set<string>;
  /** Whether the tests show that behaviour has changed. */
  isChange: boolean;
}

/** Why a tree may not even be run. */
export async function objectionsTo({ context, testbed, tree }: Omit<Revision, "generated">): Promise<Reason[]> {
  const { repository, state } = context;
  const changes = await repository.changes(state.head, tree);
  return [
    ...changes
      .filter(({ path }) => path.startsWith(".github/"))
      .map(({ path }) => `${path} is under .github/, which only a person may change.`),
    ...(await testbed.installChanges(state.head, tree)).map(
      (path) => `The change to ${path} alters what is installed, which needs a plan that a maintainer approves.`,
    ),
    ...(await addedSecrets(context, changes)).reasons,
  ];
}

/**
 * Nobody says what kind of change it is. It owes a red once a test has been seen to fail for it, or an earlier test no
 * longer holds. The whole suite runs, since the commit goes to a pull request that people are reading.
 */
export async function proveRevision({ context, testbed, tree, generated }: Revision, sawRed = false): Promise<Proven> {
  const { repository, state, settings } = context;
  const as = (kind: "change" | "refactor"): ReturnType<typeof prove> =>
    prove(testbed, repository, { base: state.head, head: tree, kind, scope: "all", generated, limits: settings.proof });
  const first = await as(sawRed ? "change" : "refactor");
  const owesRed = !sawRed && first.proof.verdict !== "failed" && bentIn(first.proof).length > 0;
  const { proof, green } = owesRed ? await as("change") : first;
  return { proof, passed: passedIds(green), isChange: proof.failToPass.length > 0 };
}

/** The earlier expectations that no longer hold. */
export function bentIn({ findings }: Proof): Proof["findings"] {
  return findings.filter(({ code }) => code === "changed-expectation");
}

/** Only this round's `grants` count: what was allowed before was allowed for another change. `doubted` tests must be cited anew. */
export function revisionFaults(
  { state }: StepContext,
  { proof, passed }: Proven,
  { grants, evidence = [], doubted = [] }: { grants: Grant[]; evidence?: Evidence[]; doubted?: string[] },
): Reason[] {
  const failedBefore = new Set(proof.alreadyFailing);
  const unshown = criteriaShownBy(
    state,
    (tests) => tests.some((id) => doubted.includes(id)) || !tests.some((id) => passed.has(id) || failedBefore.has(id)),
  );
  return [
    ...proofFaults(proof, state, { grants }),
    ...testEvidenceFaults(unshown, evidence, passed).map((fault) => `The tests of a criterion have changed. ${fault}`),
  ];
}

export function shownBy({ proof, isChange }: Proven): string {
  return isChange ? `${count(proof.failToPass.length, "test")} went from failing to passing` : "Behaviour is preserved";
}

export async function purposeOf(
  { context, testbed, tree }: Revision,
  { isChange }: Proven,
  title: string,
): Promise<Purpose> {
  const files = await context.repository.changedPaths(context.state.head, tree);
  const only = (["docs", "tests"] as const).find((side) => files.every((path) => testbed.sideOf(path) === side));
  return { kind: only ?? (isChange ? "bugfix" : "refactor"), title, files };
}

/** The unit's work of every round, with this one's added. */
export async function workWith(
  { context: { repository, state, unit }, tree, generated }: Revision,
  added: Pick<Work, "commits" | "summary" | "proof"> & Partial<Pick<Work, "evidence" | "reopened">>,
): Promise<Work> {
  const earlier = unit.accepted?.kind === "work" ? unit.accepted : undefined;
  const joined = <Item>(before: Item[] = [], now: Item[] = []): Item[] => [...new Set([...before, ...now])];
  return {
    kind: "work",
    task: unit.step,
    from: earlier?.from ?? state.head,
    commits: joined(earlier?.commits, added.commits),
    files: joined(earlier?.files, await repository.changedPaths(state.head, tree)),
    generated: joined(earlier?.generated, generated),
    evidence: joined(earlier?.evidence, added.evidence),
    reopened: joined(earlier?.reopened, added.reopened),
    summary: added.summary,
    proof: added.proof,
    dependencies: [],
    doubts: [],
    lines: 0,
  };
}
