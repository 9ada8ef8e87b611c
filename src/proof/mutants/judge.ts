import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { functionName } from "../../syntax/shapes.ts";
import { hasHung } from "../../testing/suite.ts";
import type { TestResult, TestRun } from "../../testing/testbed.ts";
import type { SourceEdit } from "../source.ts";
import { LITERAL_RANK, RESULT_RANK } from "./edits.ts";
import { functionsIn, type Mutant } from "./make.ts";

/** One that is `caught` passed the tests that went red, and failed another. */
export type Fate = "killed" | "survived" | "caught" | "crashed" | "hung" | "unknown";

/** Mutants of which the tests must notice at least one. */
export interface Duty {
  /** What they break, for a reader. */
  subject: string;
  mutants: Mutant[];
  /** A crash or a hang on another result shows that the tests use it, which is all that is asked of one function. */
  crashCounts?: boolean;
}

/** With fewer tried, survivors may be bad luck. */
const ENOUGH = 4;

const crashOf = ({ message = "" }: TestResult): string => `${message.split("\n")[0]}`.replace(/0x\w+|\d+/g, "0");

/** A failed assertion kills a mutant, and so does the crash or the hang that the red run showed. A load error does not. */
export function fateOf(run: TestRun, reds: TestResult[], onBase: Map<string, TestResult>, redHung = false): Fate {
  const now = new Map(run.tests.map((test) => [test.id, test]));
  const results = reds.map(({ id }) => now.get(id));
  const failed = results.filter((test) => test?.status === "failed") as TestResult[];
  const kills = (test: TestResult): boolean => {
    const red = onBase.get(test.id);
    return !test.crashed || (red?.crashed === true && crashOf(red) === crashOf(test));
  };
  if (failed.some(kills)) return "killed";
  if (failed.length > 0) return "crashed";
  if (hasHung(run)) return redHung ? "killed" : "hung";
  return !run.trouble && results.every((test) => test?.status === "passed") ? "survived" : "unknown";
}

/** The change as a whole, each new source file, and each new function that a new test names. */
export function dutiesOf(edits: SourceEdit[], mutants: Mutant[], namedInTests: Set<string>): Duty[] {
  const known = new Set(edits.flatMap(({ before }) => functionsIn(before).map(functionName)));
  const duties: Duty[] = [{ subject: "the changed lines", mutants }];
  for (const { path, before } of edits) {
    const own = mutants.filter((mutant) => mutant.path === path);
    if (!before && own.some(({ owner }) => owner)) duties.push({ subject: `the new file ${path}`, mutants: own });
    const returning = new Set(own.filter(({ rank }) => rank === RESULT_RANK).map(({ owner }) => owner));
    for (const name of [...returning].filter((name) => namedInTests.has(name) && !known.has(name))) {
      const inside = own.filter(({ owner }) => owner === name);
      duties.push({ subject: `the new function ${name}`, mutants: inside, crashCounts: true });
    }
  }
  // One mutant of a line that was only moved is too little to go on.
  const oldLines = new Set(edits.flatMap(({ before }) => before?.text.split("\n").map((line) => line.trim()) ?? []));
  const isMoved = ({ file, line }: Mutant): boolean => oldLines.has(`${file.text.split("\n")[line - 1]?.trim()}`);
  return duties.filter(({ mutants }) => mutants.length !== 1 || !mutants.every(isMoved));
}

export function isMet({ mutants, crashCounts }: Duty, fates: Map<Mutant, Fate>): boolean {
  return mutants.some(
    (mutant) =>
      fates.get(mutant) === "killed" ||
      (crashCounts && mutant.rank === RESULT_RANK && ["crashed", "hung"].includes(`${fates.get(mutant)}`)),
  );
}

export function judgeMutants(duties: Duty[], fates: Map<Mutant, Fate>): ProofFinding[] {
  const findings: ProofFinding[] = [];
  const blamed = new Set<Mutant>();
  for (const duty of duties) {
    const tried = duty.mutants.filter((mutant) => fates.has(mutant));
    // Many a literal is an option that changes nothing, so its survival says little of tests that use the result.
    const usesResult = isMet({ ...duty, crashCounts: true }, fates);
    const survivor = tried.find((one) => fates.get(one) === "survived" && !(usesResult && one.rank === LITERAL_RANK));
    const isSettled = tried.length >= Math.min(ENOUGH, duty.mutants.length, fates.size);
    if (!survivor || blamed.has(survivor) || !isSettled || isMet(duty, fates)) continue;
    for (const mutant of tried) blamed.add(mutant);
    findings.push({
      code: "tests-do-not-bite",
      level: "unproven",
      message: `No assertion of the tests that went red noticed any of ${tried.length} ways of breaking ${duty.subject}.`,
      fix: `Assert on what the new code returns or does. The tests still pass when line ${survivor.line} becomes: ${survivor.after}`,
      file: survivor.path,
      line: survivor.line,
    });
  }
  for (const [{ path, line, before, after }, fate] of fates) {
    if (fate !== "survived") continue;
    const message = `The tests that went red still pass when this line becomes: ${after}`;
    const fix = "Add an assertion that notices, if the difference matters.";
    findings.push({ code: "mutant-survived", level: "note", message, fix, file: path, line, before, after });
  }
  return findings;
}
