import { describe, expect, test } from "vitest";
import { task } from "../../examples/feature/scenario.js";
import { fold } from "../../src/pipeline/fold/fold.ts";
import { gateRows } from "../../src/pipeline/gates.ts";
import { BASELINE, CLAIM, History, OUTPUTS, PLAN } from "../support/histories.js";

const planWith = (changes) => ({ plan: { kind: "plan", plan: { ...PLAN, ...changes } } });
const TWO_TASKS = planWith({ tasks: [{ ...task, id: "T-002", dependsOn: ["T-001"] }, task] });
const unattended = (outputs) => new History({ waitsForApproval: false, outputs });
const passedGates = ({ state }) =>
  gateRows(state)
    .filter((row) => row.state === "passed")
    .map(({ gate }) => gate[0])
    .join("");

describe("going forward", () => {
  test("one task goes through the gates in order, and waits for approval after gate 3", () => {
    const history = new History();
    expect(history.passUntil()).toEqual(["scan", "plan", "architecture", "docs"]);
    expect(passedGates(history)).toBe("0123");
    history.say({ name: "approve" });
    expect(history.passUntil()).toEqual(["develop.T-001", "qa.B1", "review.B1", "rescan", "finish"]);
    expect(history.state.ready).toBeDefined();
    expect(fold(history.entries)).toEqual(history.state);
  });

  test("tasks follow their dependencies, a gate is green only for all of them, and the whole is reviewed last", () => {
    const history = unattended(TWO_TASKS);
    expect(history.passUntil("develop.T-002").slice(4)).toEqual(["develop.T-001", "qa.B1", "review.B1"]);
    expect(passedGates(history)).toBe("0123");
    history.passUntil("final-review");
    expect(passedGates(history)).toBe("012345");
    expect(history.passUntil()).toEqual(["final-review", "rescan", "finish"]);
  });

  test.each([
    ["a changed expectation", planWith({ changedExpectations: [{ file: "t.js", reason: "r" }] })],
    ["a new way to run the tests", planWith({ harnessChanges: [{ file: "package.json", reason: "r" }] })],
    ["a new dependency", planWith({ newDependencies: [{ name: "x", version: "1", dev: false, reason: "r" }] })],
    ["a dropped requirement", planWith({ requirements: [PLAN.requirements[0]] })],
    ["a test that already fails", { scan: { ...OUTPUTS.scan, baseline: { ...BASELINE, failing: ["t"] } } }],
  ])("a run that does not wait still asks a person about %s", (_, outputs) => {
    const history = unattended(outputs);
    history.passUntil();
    expect(history.state.wait).toMatchObject({ kind: "approval" });
  });
});

describe("going back", () => {
  test("a rejected expert tries twice more, and a retry renews that", () => {
    const history = new History().reject("RETRY").reject("RETRY");
    expect(history.due.live.id).toBe("scan.3");
    history.reject("RETRY");
    expect(history.state.wait).toMatchObject({ cause: "limit", detail: expect.stringContaining("Attempt 3") });
    history.say({ name: "retry" });
    expect(history.reject("RETRY").due.live.id).toBe("scan.5");
  });

  test("a bug goes to the developer three times at most", () => {
    const history = unattended();
    for (let round = 0; round < 3; round++) {
      history.passUntil("qa.B1");
      expect(history.reject("BUG").due).toMatchObject({ key: "develop.T-001", feedback: ["because BUG"] });
    }
    history.passUntil("qa.B1");
    expect(history.reject("BUG").state.wait).toMatchObject({ unit: "qa.B1", cause: "limit" });
  });

  test("a finding in the last review goes to the task at fault, whose gates all fall", () => {
    const history = unattended(TWO_TASKS);
    history.passUntil("final-review");
    history.reject("FINDING", ["T-001"]);
    expect(passedGates(history)).toBe("0123");
    expect(history.passUntil()).toEqual(["develop.T-001", "qa.B1", "review.B1", "final-review", "rescan", "finish"]);
  });

  test("a blocked task goes to the planner, and neither finished tasks nor unchanged documents are paid for again", () => {
    const history = unattended(TWO_TASKS);
    history.passUntil("develop.T-002");
    history.reject("BLOCKER");
    expect(history.passUntil("final-review")).toEqual(["plan", "develop.T-002", "qa.B3", "review.B3"]);
  });

  test("a person's push ends the verdicts about the old head, and the step under way", () => {
    const history = unattended();
    history.passUntil("rescan");
    history.add({ type: "head.moved", head: "theirs" });
    expect(passedGates(history)).toBe("01234");
    expect(history.passUntil()).toEqual(["sync", "qa.B1", "review.B1", "rescan", "finish"]);
  });
});

describe("limits", () => {
  test("no step is assigned once the budget is spent, until it is raised", () => {
    const history = new History().finish({ kind: "question", question: "?", options: [] }, 10);
    history.say({ name: "answer", text: "!" });
    expect(history.state.wait).toMatchObject({ cause: "budget" });
    expect(history.say({ name: "budget", dollars: 9 })).toBe("budget-too-low");
    history.say({ name: "budget", dollars: 12 });
    expect(history.due.key).toBe("scan");
  });

  test("runner minutes are capped too", () => {
    const history = new History({ cap: { dollars: 10, minutes: 2 } });
    expect(history.passUntil()).toEqual(["scan", "plan"]);
    expect(history.state.wait.message).toContain("2 runner minutes");
  });

  test("after three dead jobs a person is asked", () => {
    const history = new History();
    for (let job = 0; job < 3; job++) {
      const attempt = history.due.live.id;
      history.add({ ...CLAIM, attempt }, { type: "step.died", attempt, cost: { dollars: 1, minutes: 1 } });
    }
    expect(history.state).toMatchObject({ wait: { unit: "scan" }, spent: { dollars: 3 }, spendEstimated: true });
  });
});

test("an approval counts only for the plan that was shown", () => {
  const history = new History();
  expect(history.say({ name: "approve" })).toBe("nothing-to-approve");
  history.passUntil();
  expect(history.say({ name: "approve" }, "2026-12-31T23:59:59Z")).toBe("approved-unseen");
  history.say({ name: "revise", text: "smaller" });
  expect(history.say({ name: "approve", plan: 1 })).toBe("nothing-to-approve");
  history.passUntil();
  expect(history.say({ name: "approve" })).toBe("number-needed");
  expect(history.say({ name: "approve", plan: 1 })).toBe("wrong-number");
  expect(history.say({ name: "approve", plan: 2 })).toBeUndefined();
});

test.each([
  ["2", "No"],
  ["Option ２.", "No"],
  ["1, but quietly", "1, but quietly (option 1 was: Yes)"],
  ["1.5 seconds", "1.5 seconds"],
  ["7", "7"],
])("the answer %s reaches the next expert as %s", (text, expected) => {
  const history = new History().finish({ kind: "question", question: "?", options: ["Yes", "No"] });
  history.say({ name: "answer", text });
  expect(history.state.answers[0].text).toBe(expected);
});
