import type { Proof, ProofFinding } from "../../domain/outputs/proof.ts";
import { hashOf } from "../../pipeline/hash.ts";
import type { State } from "../../pipeline/state.ts";
import { planOf } from "../lookups.ts";
import { type Reason, waivableId } from "./reasons.ts";

/** The id by which a person waives something. It stays the same for as long as `parts` do. */
export function findingId(...parts: unknown[]): string {
  return `F-${hashOf(parts).slice(0, 4)}`;
}

/** The files whose expectations, or whose way to run the tests, may change. */
type Allowed = Record<"expectations" | "harness", string[]>;

/** By the approved plan, and by writers' feedback. */
function allowedIn(state: State): Allowed {
  const { changedExpectations, harnessChanges } = planOf(state);
  const asked = state.grants.flatMap(({ kind, subject }) => (kind === "expectation" ? subject : []));
  return {
    expectations: [...changedExpectations.map(({ file }) => file), ...asked],
    harness: harnessChanges.map(({ file }) => file),
  };
}

/** What stands against a proof, once the exceptions and people's waivers are allowed. */
export function proofFaults(proof: Proof, state: State, allowed = allowedIn(state)): Reason[] {
  const planned = ({ code, file = "" }: ProofFinding): boolean =>
    (code === "changed-expectation" && allowed.expectations.includes(file)) ||
    (code === "harness-changed" && allowed.harness.includes(file));
  const faults = proof.findings.flatMap((finding) => {
    const { code, level, file, test, message, fix } = finding;
    const id = level === "needs-approval" ? findingId(code, file, test) : undefined;
    if (level === "note" || planned(finding) || (id && state.waivers.has(id))) return [];
    return { id, text: `${file && !message.includes(file) ? `${file}: ` : ""}${message} ${fix}` };
  });
  const bad = proof.verdict === "failed" || proof.verdict === "unproven";
  return bad && faults.every(waivableId) ? [...faults, `The proof's verdict is ${proof.verdict}.`] : faults;
}
