import type { ProofFinding } from "../domain/proof.ts";
import { type Body, bodyFor } from "./bodies.ts";
import { idsWith, type TestChange } from "./change.ts";
import type { TestResult, TestRun } from "./lab.ts";

const FIX = "Keep the earlier expectation, or have a maintainer approve the change.";

export function changedExpectation(file: string, message: string, test?: string): ProofFinding {
  return { code: "changed-expectation", level: "needs-approval", message, fix: FIX, file, ...(test && { test }) };
}

/** How many passing tests each body gave. */
function tally(files: TestChange["after"], run: TestRun): Map<Body, number> {
  const counts = new Map<Body, number>();
  for (const test of run.tests) {
    const body = test.status === "passed" && bodyFor(files, test);
    if (body) counts.set(body, (counts.get(body) ?? 0) + 1);
  }
  return counts;
}

/** Counts the passing tests that hold all the given statements or assertions. */
function holders(passing: Map<Body, number>): (parts: string[]) => number {
  const index = new Map<string, Set<Body>>();
  for (const body of passing.keys())
    for (const part of [...body.statements, ...body.assertions])
      index.set(part, (index.get(part) ?? new Set()).add(body));
  return (parts) => {
    const [rarest, ...others] = parts.map((part) => index.get(part) ?? new Set<Body>()).sort((a, b) => a.size - b.size);
    if (!rarest) return Number.POSITIVE_INFINITY;
    const bodies = [...rarest].filter((body) => others.every((set) => set.has(body)));
    return bodies.reduce((sum, body) => sum + (passing.get(body) ?? 0), 0);
  };
}

/** The tests that passed on the base and whose checks no passing test makes any more. */
export function lostTests(change: TestChange, base: TestRun, green: TestRun): ProofFinding[] {
  const now = new Map(green.tests.map((test) => [test.id, test]));
  const unloaded = new Set(green.unloaded.map(({ file }) => file));
  const before = tally(change.before, base);
  const holding = holders(tally(change.after, green));

  function loss(test: TestResult): string | null {
    const current = now.get(test.id);
    const body = bodyFor(change.before, test);
    // A failure is reported as one.
    if (current?.status === "failed" || unloaded.has(test.file)) return null;
    if (current?.status === "passed") {
      if (!body || !bodyFor(change.after, current)) return null;
      const checks = body.assertions.length > 0 ? body.assertions : body.statements;
      return checks.every((check) => holding([check]) > 0) ? null : "no longer makes one of its assertions";
    }
    // The rows of a table share one body, so a lost row shows only in their number.
    if (body && holding(body.statements) >= (before.get(body) ?? 1)) return null;
    return current ? "is now skipped" : "is gone, and no passing test has its body";
  }

  return base.tests.flatMap((test) => {
    const how = test.status === "passed" && loss(test);
    return how ? [changedExpectation(test.file, `${test.id} ${how}.`, test.id)] : [];
  });
}

/** Tells whether a test of the head is new or edited, and not just renamed, moved or reformatted. */
export function novelty(change: TestChange, base: TestRun): (test: TestResult) => boolean {
  const known = [...change.before.values()].flatMap((file) => [...file.named.values(), ...file.generated]);
  const bodies = new Set(known.map((body) => body.statements.join()));
  const nameOf = ({ id, file }: TestResult): string => id.slice(file.length);
  const names = new Set(base.tests.map(nameOf));
  const passed = idsWith(base, "passed");
  return (test) => {
    if (!change.after.has(test.file)) return false;
    const body = bodyFor(change.after, test);
    if (!body) return !passed.has(test.id) && !names.has(nameOf(test));
    return !bodies.has(body.statements.join()) || (body.pieces !== null && !names.has(nameOf(test)));
  };
}
