import type { Grant } from "../../domain/outputs/heard.ts";
import type { Plan } from "../../domain/outputs/plan.ts";
import type { Proof, ProofFinding } from "../../domain/outputs/proof.ts";
import { hashOf } from "../../pipeline/hash.ts";
import { type State, staysWithoutTests } from "../../pipeline/state.ts";
import { WHOLE_COMMAND } from "../../testing/report.ts";
import { planOf } from "../lookups.ts";

/** The id by which a person waives something. It stays the same for as long as `parts` do. */
export function findingId(...parts: unknown[]): string {
  return `F-${hashOf(parts).slice(0, 4)}`;
}

/** What may change: any expectation or the way to run the tests in the plan's files, and the tests that `grants` name. */
interface Allowed {
  plan?: Pick<Plan, "changedExpectations" | "harnessChanges">;
  grants?: Grant[];
}

/** A person can judge a piece of code. No judgement makes up for a failing test, a run that broke or a missing red. */
function isWaivable({ level, file, code }: ProofFinding): boolean {
  return level === "needs-approval" || (level === "unproven" && file !== undefined && code !== "no-red");
}

/** What stands against a proof, once the exceptions and people's waivers are allowed. */
export function proofFaults(
  proof: Proof,
  state: State,
  { plan, grants = [] }: Allowed = { plan: planOf(state) },
): { id?: string; text: string; file?: string }[] {
  const planned = ({ code, file, test = "", tests: all = [test] }: ProofFinding): boolean => {
    const lists = (exceptions: { file: string }[] = []): boolean => exceptions.some((each) => each.file === file);
    if (code === "no-tests") return staysWithoutTests(state);
    if (code === "harness-changed") return lists(plan?.harnessChanges);
    // One exit code names no file. An edit of a file that the plan does not list has a finding of its own.
    if (code === "changed-expectation" && file?.endsWith(WHOLE_COMMAND))
      return Boolean(plan?.changedExpectations.length);
    const isGranted = grants.some(({ subject, tests }) => subject === file && all.every((one) => tests?.includes(one)));
    return code === "changed-expectation" && (isGranted || lists(plan?.changedExpectations));
  };
  const faults = proof.findings.flatMap((finding) => {
    const { code, level, file, test, tests, message, fix } = finding;
    const id = isWaivable(finding) ? findingId(code, file, tests ?? test) : undefined;
    if (level === "note" || planned(finding) || (id && state.waivers.has(id))) return [];
    return { id, file, text: `${file && !message.includes(file) ? `${file}: ` : ""}${message} ${fix}` };
  });
  const bad = proof.verdict === "failed" || proof.verdict === "unproven";
  const isExplained = proof.findings.some(({ level }) => level === proof.verdict);
  return bad && !isExplained ? [...faults, { text: `The proof's verdict is ${proof.verdict}.` }] : faults;
}
