import { vi } from "vitest";
import * as proving from "../../src/proof/prove.ts";

const { prove } = proving;
const proofs = new Map();

/**
 * For a file whose tests are not about the proof: one that has been made in this process, of the same two trees in the
 * same way, is not made again. That spares most of a run's test runs.
 */
export function shareProofs() {
  vi.spyOn(proving, "prove").mockImplementation(async (testbed, repository, options) => {
    const [base, head] = [await repository.treeOf(options.base), await repository.treeOf(options.head)];
    const key = JSON.stringify([testbed.recipe, { ...options, base, head }]);
    if (proofs.has(key)) return structuredClone(proofs.get(key));
    const made = await prove(testbed, repository, options);
    // One that was interrupted says nothing of the trees.
    if (made.proof.verdict === "proven") proofs.set(key, structuredClone(made));
    return made;
  });
}
