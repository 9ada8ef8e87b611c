import { describe, expect, test } from "vitest";
import { task } from "../../examples/feature/scenario.js";
import { needsPerson } from "../../src/pipeline/approval.ts";
import { gateRows } from "../../src/pipeline/gates.ts";
import { isIdle, liveUnits } from "../../src/pipeline/state.ts";
import { BASELINE, CLAIM, History, OUTPUTS, PLAN, passing } from "../support/histories.js";

const taskOn = (id, file, more = {}) => ({ ...task, id, files: { create: [], modify: [file], test: [] }, ...more });
const planOf = (tasks, more = {}) => ({ kind: "plan", plan: { ...PLAN, tasks, ...more } });
const [A, B, C] = [taskOn("T-001", "a.js"), taskOn("T-002", "b.js"), taskOn("T-003", "c.js")];
const running = ({ state }) => liveUnits(state).map(({ key }) => key);
const rowOf = ({ state }, gate) => gateRows(state)[gate].state;
const WAIVE = { name: "waive", id: "F-1", reason: "intended" };

/** A run that needs no approval, taken as far as `stop`. */
function runTo(stop, tasks = [A], start = {}) {
  const history = new History({ waitsForApproval: false, outputs: { plan: planOf(tasks) }, ...start });
  history.passUntil(stop);
  return history;
}

function passDue(history, output, head) {
  const attempt = history.due.live.id;
  return history.add({ ...CLAIM, attempt }, passing(attempt, output, head));
}

function rejectWaivably(history, signal, waivable = ["F-1"]) {
  const reasons = waivable.map((id) => `[${id}] High`);
  const findings = waivable.map((id) => ({ id, title: "High" }));
  return history.finish({
    kind: "verdict",
    verdict: { passed: false, subject: "s", summary: "no", signal, reasons, findings, waivable },
  });
}

describe("batches", () => {
  test("tasks on different files run side by side, and gate 5 judges them together", () => {
    const history = runTo("develop.T-001", [A, taskOn("T-002", "a.js"), C], { batchSize: 3 });
    expect(running(history)).toEqual(["develop.T-001", "develop.T-003"]);
    history.passUntil("qa.B1");
    expect(history.due.tasks).toEqual(["T-001", "T-003"]);
  });

  test("no more start than the budget has whole slices for", () => {
    const history = runTo("develop.T-001", [A, B, C], { batchSize: 3, cap: { dollars: 7, minutes: 300 } });
    expect(running(history)).toEqual(["develop.T-001", "develop.T-002"]);
  });

  test("a blocked task waits for its sibling, whose work is not paid for again", () => {
    const history = runTo("develop.T-001", [A, B], { batchSize: 2 }).reject("BLOCKER");
    expect(running(history)).toEqual(["develop.T-002"]);
    expect(history.passUntil("qa.B2")).toEqual(["develop.T-002", "plan", "develop.T-001"]);
  });

  test("a checkpoint notes drift, and the planner hears of what a later task cannot live with", () => {
    const history = runTo("develop.T-001", [{ ...A, files: { create: ["b.js"], modify: [], test: [] } }, B]);
    passDue(history, { kind: "work", task: "T-001", files: [], dependencies: [], lines: 301 }, "built");
    history.passUntil("plan");
    expect(history.state.batches[0].checkpoint).toEqual({
      head: "built",
      drift: [expect.stringContaining("did not change b.js"), expect.stringContaining("301 lines")],
    });
    expect(history.due.feedback).toEqual([expect.stringContaining("T-002 is to modify b.js")]);
  });

  test("forming a batch again does not renew its limits", () => {
    const history = runTo("qa.B1");
    for (const next of ["qa.B2", "qa.B3"]) history.reject("BLOCKER").passUntil(next);
    expect(history.reject("BLOCKER").state.wait).toMatchObject({ cause: "limit", unit: "qa.B3" });
  });

  test("an earlier batch that is blocked in rework is formed again, so amended tasks share no file", () => {
    const history = runTo("final-review", [A, B, C], { batchSize: 2 });
    history.reject("FINDING", ["T-001"]).reject("BLOCKER");
    history.outputs.plan = planOf([taskOn("T-001", "x.js"), taskOn("T-002", "x.js"), C]);
    history.passUntil("develop.T-001");
    expect(running(history)).toEqual(["develop.T-001"]);
  });
});

describe("waivers", () => {
  test("a gate passes once every reason for its refusal is waived", () => {
    const history = rejectWaivably(runTo("finish"), "GAP", ["F-1", "F-2"]);
    expect(history.say({ ...WAIVE, id: "F-9" })).toBe("not-waivable");
    history.say(WAIVE);
    expect(history.state.wait).toMatchObject({ unit: "finish" });
    history.say({ ...WAIVE, id: "F-2" });
    expect(history.state.ready).toBeDefined();
  });

  test("a waiver does not pass a head that the reviewer never saw", () => {
    const history = runTo("final-review", [A, B]).reject("FINDING", ["T-001"]);
    history.passUntil("review.B1");
    rejectWaivably(history, "DISPUTED").add({ type: "head.moved", head: "theirs" }).say(WAIVE);
    expect(history.state.units.get("review.B1").status).toBe("open");
  });
});

describe("steering", () => {
  test("a goal goes to the planner, and again while gate 8 finds it unmet", () => {
    const history = runTo();
    history.say({ name: "goal", text: "faster" });
    history.outputs.plan = planOf([A, B]);
    expect(history.passUntil("finish")).toContain("develop.T-002");
    expect(history.state.goal.planned).toBe(true);
    expect(history.reject("GOAL_UNMET").due).toMatchObject({ key: "plan", feedback: ["because GOAL_UNMET"] });
  });

  test("a loop rests between batches, and the schedule must wake it", () => {
    const history = runTo("develop.T-001", [A, B]);
    history.say({ name: "loop", minutes: 10 });
    expect(history.passUntil()).toEqual(["develop.T-001", "qa.B1", "review.B1"]);
    expect(isIdle(history.state)).toBe(false);
    history.now = "2027-01-01T00:09:59.000Z";
    expect(running(history.add())).toEqual([]);
    history.now = "2027-01-01T00:10:00.000Z";
    expect(running(history.add())).toEqual(["develop.T-002"]);
  });

  test("a pause lets the running step finish, and starts no other", () => {
    const history = runTo("plan");
    history.say({ name: "pause" });
    expect(history.passUntil()).toEqual(["plan"]);
    history.say({ name: "resume" });
    expect(running(history)).toEqual(["architecture"]);
    expect(history.say({ name: "resume" })).toBe("not-paused");
  });

  test.each([
    ["budget", { name: "budget", dollars: 20 }],
    ["error", { name: "sync" }],
    ["approval", { name: "approve" }],
  ])("a pause outlasts the command that ends a stop for %s", (cause, command) => {
    const history = runTo("finish").finish({ kind: "stop", cause, message: "m", fix: "f" });
    history.say({ name: "pause" });
    history.say(command);
    expect(history.state.wait).toBeUndefined();
    expect(running(history)).toEqual([]);
  });

  test("a gate can be asked again, and what is unchanged after it is not paid for", () => {
    const history = runTo("qa.B1");
    expect(history.say({ name: "retry", gate: 4 })).toBe("busy");
    history.passUntil();
    history.say({ name: "retry", gate: 5 });
    expect(rowOf(history, 8)).toBe("pending");
    expect(history.passUntil()).toEqual(["qa.B1"]);
    expect(rowOf(history, 8)).toBe("passed");
  });

  test("a step that runs out of time continues in up to five jobs", () => {
    const history = new History();
    for (let job = 0; job < 4; job++) history.finish({ kind: "continue" });
    expect(history.due.live.id).toBe("scan.5");
    expect(history.finish({ kind: "continue" }).state.wait.message).toContain("5 jobs");
  });
});

describe("amendments", () => {
  function approvedThenAmended(amended) {
    const history = runTo(undefined, [A], { waitsForApproval: true });
    history.say({ name: "approve" });
    history.outputs.plan = amended;
    history.reject("SCOPE_EXPANSION").passUntil("develop.T-001");
    return history;
  }

  test("one that only needs other files rides on the earlier approval", () => {
    expect(running(approvedThenAmended(planOf([taskOn("T-001", "b.js")])))).toEqual(["develop.T-001"]);
  });

  test.each([
    ["adds a dependency", planOf([A], { newDependencies: [{ name: "x", version: "1", dev: false, reason: "r" }] })],
    ["drops or alters an approved criterion", planOf([{ ...A, criteria: A.criteria.slice(1) }])],
  ])("one that %s waits for a person", (reason, amended) => {
    const { state } = approvedThenAmended(amended);
    expect(state).toMatchObject({ wait: { kind: "approval" }, proposal: { number: 2, needsPerson: [reason] } });
  });

  test("one that moves an approved dependency to another manifest waits for a person", () => {
    const { state } = approvedThenAmended(planOf([A]));
    const withOne = (manifest) => ({ ...state.plan, newDependencies: [{ name: "x", version: "1", manifest }] });
    const consent = { ...state.consent, plan: withOne("package.json") };
    expect(needsPerson({ ...state, consent, plan: withOne("package.json") })).toEqual([]);
    expect(needsPerson({ ...state, consent, plan: withOne("Gemfile") })).toEqual(["adds a dependency"]);
  });

  test("a revised plan is shown again even if it comes back unchanged", () => {
    const history = runTo(undefined, [A], { waitsForApproval: true });
    history.say({ name: "approve" });
    history.passUntil();
    history.say({ name: "revise", text: "smaller" });
    history.passUntil();
    expect(history.state).toMatchObject({ wait: { kind: "approval" }, proposal: { number: 2 } });
  });
});

describe("a branch that moves", () => {
  test("a sync that changes nothing leaves the verdicts, and one that merges has the head judged again", () => {
    const history = runTo();
    history.say({ name: "sync" });
    expect(history.passUntil()).toEqual(["sync"]);
    history.say({ name: "sync" });
    passDue(history, { ...OUTPUTS.sync, base: "newer", baseline: BASELINE }, "merged");
    expect(history.passUntil()).toEqual(["qa-again", "review-again", "rescan", "finish"]);
  });

  test("tests that fail on the new base need a person", () => {
    const history = runTo();
    history.say({ name: "sync" });
    passDue(history, { ...OUTPUTS.sync, base: "newer", baseline: { ...BASELINE, failing: ["t"] } }, "merged");
    expect(history.state.wait).toMatchObject({ kind: "approval" });
  });

  test("a request to sync is not lost to the sync that takes in a person's push", () => {
    const history = runTo().add({ type: "head.moved", head: "theirs" });
    history.add({ ...CLAIM, attempt: "sync.1" }).say({ name: "sync" });
    expect(history.due.live.id).toBe("sync.2");
  });

  test("a task that a push reopened, and that the planner then amends, is built again", () => {
    const history = runTo();
    history.say({ name: "goal", text: "more" });
    history.add({ type: "head.moved", head: "theirs" });
    history.outputs.plan = planOf([taskOn("T-001", "b.js")]);
    expect(history.passUntil()).toContain("develop.T-001");
  });

  test("a push is verified and reviewed even if the batch that was to judge it leaves the plan", () => {
    const history = runTo("develop.T-002", [A, B]).add({ type: "head.moved", head: "theirs" });
    history.passUntil("develop.T-002");
    history.outputs.plan = planOf([A]);
    expect(history.reject("BLOCKER").passUntil().slice(-4)).toEqual(["qa.B1", "review.B1", "rescan", "finish"]);
  });
});
