import { expect, test } from "vitest";
import { parseCommand } from "../../src/github/read/commands/parse-command.ts";
import { gapsNamed } from "../../src/pipeline/deferrals.ts";
import { gateRows } from "../../src/pipeline/gates.ts";
import { scopeLines } from "../../src/report/sections/plan.ts";
import { History, OUTPUTS } from "../support/histories.js";

const GAPS = ["FR-1", "FR-10", "1.2", "export/CSV and JSON output"];

test.each([
  ["/dg defer fr-1 debt", ["FR-1"]],
  ["/dg defer FR-10 1.2 IGNORE.", ["FR-10", "1.2"]],
  ["/dg defer `FR-1`，ＦＲ-10 and 1.2: next", ["FR-1", "FR-10", "1.2"]],
  ["/dg defer export/CSV and JSON output, FR-1 debt", ["export/CSV and JSON output", "FR-1"]],
  ["/dg defer all debt", GAPS],
  ["/dg defer FR-1 FR-2 debt", null],
])("%s names %j", (comment, expected) => {
  expect(gapsNamed(parseCommand(comment).command.ids, GAPS)).toEqual(expected);
});

test.each(["/dg defer", "/dg defer FR-1", "/dg defer debt"])("%s is a mistake", (comment) => {
  expect(parseCommand(comment).mistake).toContain("Nothing was deferred");
});

function withGaps(outputs) {
  const history = new History({ waitsForApproval: false, outputs });
  expect(history.say({ name: "defer", ids: "R-1", decision: "debt" })).toBe("no-gap");
  history.passUntil("finish");
  const verdict = {
    passed: false,
    subject: "s",
    summary: "0 of 2",
    signal: "GAP",
    reasons: ["no"],
    gaps: ["R-1", "R-2"],
  };
  return history.finish({ kind: "verdict", verdict });
}

test("gate 8 is pending until every gap has a decision, and then judges again", () => {
  const history = withGaps();
  history.say({ name: "defer", ids: "R-1", decision: "ignore" });
  expect([gateRows(history.state).at(-1).state, history.due]).toEqual(["pending", undefined]);
  expect(history.say({ name: "merge" })).toBe("not-ready");
  history.say({ name: "defer", ids: "all", decision: "debt" });
  expect([...history.state.deferrals.values()].map(({ decision }) => decision)).toEqual(["ignore", "debt"]);
  expect(history.passUntil()).toEqual(["finish"]);
});

test("another round goes to the planner, and settles nothing for good", () => {
  const history = withGaps();
  history.say({ name: "defer", ids: "R-1", decision: "next" });
  history.say({ name: "defer", ids: "R-2", decision: "ignore" });
  expect(history.due).toMatchObject({ key: "plan", feedback: [expect.stringContaining("another round for R-1")] });
  expect([...history.state.deferrals.keys()]).toEqual(["R-2"]);
});

test("a push to the draft is judged, and the old gaps wait no longer", () => {
  expect(withGaps().add({ type: "head.moved", head: "theirs" }).passUntil()).toEqual([
    "sync",
    "qa-again",
    "review-again",
    "rescan",
    "finish",
  ]);
});

test("another round is a round even when it replaces a decision that could not be confirmed", () => {
  const history = withGaps();
  history.say({ name: "defer", ids: "all", decision: "debt" });
  history.finish({ kind: "stop", cause: "deferral", message: "gone", fix: "again" });
  history.say({ name: "defer", ids: "all", decision: "next" });
  expect([history.due.key, history.state.deferrals.size]).toEqual(["plan", 0]);
});

test("a rewording ends its requirement's deferral and gate 3's pass, but not the approval of an unchanged plan", () => {
  const spec = { ref: {}, commit: "a", hash: "1", listed: ["R-1", "R-2"], leftOut: [], notes: [] };
  const history = withGaps({ scan: { ...OUTPUTS.scan, spec }, docs: { kind: "docs", contradictions: [] } });
  history.say({ name: "defer", ids: "R-1", decision: "ignore" });
  history.add({
    type: "spec.changed",
    commit: "b",
    hash: "2",
    listed: ["R-1", "R-2", "R-3"],
    added: [],
    reworded: [{ id: "R-1" }],
    removed: [],
  });
  expect(history.passUntil()).toEqual(["plan", "docs", "finish"]);
  expect(history.state).toMatchObject({ deferrals: new Map(), specChangedSinceConsent: false });
  expect(scopeLines(history.state, { name: String, prose: String })[1]).toBe("Out of scope (1): R-3.");
});
