import { expect, test } from "vitest";
import { statusLines } from "../../src/report/terminal/lines.ts";
import { CLAIM, History, passing } from "../support/histories.js";

const REVISE = { name: "revise", text: "Call it parseUnit" };
const PLANNING = ["plan", "architecture", "docs"];

function runningStep(key, start) {
  const run = new History({
    outputs: { develop: { kind: "work", task: "T-001", files: [], lines: 1, dependencies: [], doubts: [] } },
    ...start,
  });
  run.passUntil(key);
  if (!run.due) run.say({ name: "approve" });
  run.passUntil(key);
  const { live, step } = run.due;
  run.add({ ...CLAIM, attempt: live.id });
  expect(run.say(REVISE)).toBeUndefined();
  expect(statusLines(run.state).join("\n")).toMatch(/Heard from maintainer: “Call it parseUnit” The experts get it/);
  const finish = (revisionsHeard) => run.add({ ...passing(live.id, run.outputs[step]), revisionsHeard });
  return Object.assign(run, { pass: finish });
}

test.each([
  ["scan", undefined, PLANNING],
  ["plan", 1, ["architecture", "docs"]],
  ["plan", undefined, PLANNING],
  ["docs", 1, ["plan"]],
])("a revision during %s, heard %s, is planned for once before the first approval", (key, heard, steps) => {
  const run = runningStep(key).pass(heard);
  expect(run.passUntil()).toEqual(steps);
  expect([run.state.proposal.number, run.state.revisions[0].takenBy]).toEqual([1, "plan"]);
});

test("a developer who has heard it needs no planner and no approval", () => {
  const run = runningStep("develop.T-001").pass(1);
  expect(run.passUntil()).toEqual(["qa.B1", "review.B1", "rescan", "finish"]);
  expect(statusLines(run.state).join("\n")).toContain("Taken up in develop.T-001");
});

test.each([
  ["develop.T-001", undefined],
  ["qa.B1", 1],
  ["finish", undefined],
])(
  "one that no developer took during %s goes to the planner and for approval, and nothing is built twice",
  (key, heard) => {
    const run = runningStep(key).pass(heard);
    expect([run.passUntil(), run.state.wait.kind]).toEqual([["plan"], "approval"]);
    run.say({ name: "approve", plan: 2 });
    expect(run.passUntil()).not.toContain("develop.T-001");
    expect(run.state.ready).toBeDefined();
  },
);

test("a run that waits for no approval goes on by itself", () => {
  const run = runningStep("review.B1", { waitsForApproval: false }).pass();
  expect(run.passUntil()).toEqual(["plan", "rescan", "finish"]);
});

test("during a revision of the finished change it goes back to that developer, once, even if nothing is changed", () => {
  const run = runningStep("develop.T-001").pass(1);
  run.passUntil();
  run.say({ name: "fix", text: "Tidy up" });
  const answers = [{ item: "FB-1", outcome: "not-done", reply: "It is tidy" }];
  const attempt = run.due.live.id;
  run.add({ ...CLAIM, attempt }).say(REVISE);
  run.add({ ...passing(attempt), heard: { answers } });
  expect(run.passUntil().filter((key) => ["plan", "revise"].includes(key))).toEqual(["revise"]);
  expect([run.state.revisions[1].takenBy, run.state.ready]).toEqual(["revise", expect.any(Number)]);
});
