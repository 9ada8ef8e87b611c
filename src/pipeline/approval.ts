import { createHash } from "node:crypto";
import type { State } from "./state.ts";

export function hashOf(value: unknown): string {
  const sorted = (_: string, part: unknown): unknown =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  return createHash("sha256").update(JSON.stringify(value, sorted)).digest("hex").slice(0, 16);
}

/** Covers everything that a person is shown and agrees to. */
export function planHash(state: State): string {
  return hashOf([state.plan, state.architecture, state.scan?.baseline.failing]);
}

/** What in the plan only a person may allow. */
export function needsPerson({ plan, scan }: State): string[] {
  const needs: [number | undefined, string][] = [
    [plan?.changedExpectations.length, "changes what existing tests expect"],
    [plan?.harnessChanges.length, "changes how the tests run"],
    [plan?.newDependencies.length, "adds a dependency"],
    [scan?.baseline.failing.length, "starts from tests that already fail"],
  ];
  return needs.filter(([count]) => count).map(([, reason]) => reason);
}
