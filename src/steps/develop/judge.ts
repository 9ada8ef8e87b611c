import { posix } from "node:path";
import type { ExtraFile } from "../../domain/outputs/draft.ts";
import type { Evidence } from "../../domain/outputs/outputs.ts";
import { type Criterion, filesOf, owesRed, type Task } from "../../domain/outputs/plan.ts";
import type { Proof } from "../../domain/outputs/proof.ts";
import { proofFaults } from "../../expert/judging/allowances.ts";
import { testEvidenceFaults } from "../../expert/judging/evidence.ts";
import { worded } from "../../expert/judging/reasons.ts";
import { type Judgement, passUnless, sendBack } from "../../expert/step.ts";
import type { State } from "../../pipeline/state.ts";
import { count } from "../../text/wording.ts";

/** The task's files, those granted since, and the snapshots that runners keep for their tests. */
export function inScope(task: Task, path: string, extraFiles: ExtraFile[] = []): boolean {
  const granted = extraFiles.map((file) => file.path);
  const snapshots = [...task.files.test, ...granted].flatMap((file) => [
    `${file}.snapshot`,
    posix.join(posix.dirname(file), "__snapshots__", `${posix.basename(file)}.snap`),
  ]);
  return [...filesOf(task), ...granted, ...snapshots].includes(path);
}

export function scopeFaults(task: Task, changed: string[], installChanges: string[]): string[] {
  const way = "Undo that, or call `blocked` with SCOPE_EXPANSION.";
  return [
    ...changed
      .filter((path) => !inScope(task, path))
      .map(
        (path) =>
          `${path} has changed, and is not one of the task's files. ${way} To be granted it, make the change with edit_file or write_file, and say \`why\`.`,
      ),
    ...installChanges.map(
      (path) => `The change to ${path} alters what is installed, which needs a maintainer's approval. ${way}`,
    ),
  ];
}

export interface Delivery {
  task: Task;
  state: State;
  proof: Proof;
  /** The tests that passed in the green run. */
  passed: Set<string>;
  evidence: Evidence[];
  rootCause?: string;
  /** The findings that the developer holds to be wrong. */
  mistaken?: { ids: string[]; why: string };
  /** Criteria of earlier tasks whose every test this change has renamed or removed. */
  orphans: Criterion[];
}

/** Gate 4, for a change that is already known to be in scope. */
export function judgeWork({ task, state, proof, passed, evidence, rootCause, orphans, mistaken }: Delivery): Judgement {
  const red = proof.failToPass.length;
  const faults = [
    ...proofFaults(proof, state),
    ...testEvidenceFaults(orphans, evidence, passed).map((fault) => `An earlier task's tests have changed. ${fault}`),
    ...(owesRed(task) && red === 0 ? ["No test fails without the change and passes with it."] : []),
    ...(owesRed(task) ? testEvidenceFaults(task.criteria, evidence, passed) : []),
    ...(task.kind === "bugfix" && !rootCause ? ["A bugfix needs its rootCause."] : []),
  ];
  const shown = owesRed(task) ? `${count(red, "test")} went from failing to passing` : "Behaviour is preserved";
  const distinct = [...new Map(faults.map((fault) => [worded(fault), fault])).values()];
  const refused = `The proof does not hold for ${task.id}`;
  const disputed = distinct.flatMap((fault) =>
    typeof fault !== "string" && mistaken?.ids.includes(fault.id ?? "")
      ? { ...fault, text: `${fault.text}\nThe developer says: ${mistaken.why}` }
      : [],
  );
  // Another try, on a dearer model, would only meet the same findings.
  if (disputed.length > 0 && disputed.length === distinct.length) return sendBack("DISPUTED", refused, disputed);
  return passUnless(distinct, shown, refused);
}
