import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fold } from "../../src/pipeline/fold/fold.ts";
import { timelineOf } from "../../src/report/html/timeline.ts";
import { evidenceOf } from "../../src/report/run/evidence.ts";
import { recordOf } from "../../src/report/run/record.ts";
import { narrator } from "../../src/report/sections/events.ts";
import { AT, CLAIM } from "../support/histories.js";
import { runOf, stoppedRun } from "./runs.js";

const record = ({ state, entries }) => recordOf(state, entries);
const states = ({ steps }) => Object.fromEntries(steps.map(({ name, state }) => [name, state]));

test("the docs name every field of the JSON", () => {
  const docs = readFileSync(join(import.meta.dirname, "../../docs/reports.md"), "utf8");
  const run = runOf(1).work("qa.B1").reject("BUG").work();
  const names = new Set();
  JSON.stringify(record(run), (name, value) => {
    if (/^\D/.test(name)) names.add(name);
    return value;
  });
  expect([...names].filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});

test("every dollar goes to an expert, a dead job's and a cancelled one's too", () => {
  const run = runOf(1).work("qa.B1");
  const dead = run.due.live.id;
  run.add({ ...CLAIM, attempt: dead }, { type: "step.died", attempt: dead, cost: { dollars: 3, minutes: 1 } });
  const attempt = run.due.live.id;
  run.add({ ...CLAIM, attempt }).say({ name: "cancel" });
  expect(record(run).attempts.at(-1)).toMatchObject({ result: "discarded", dollars: 0 });
  run.add({ type: "step.discarded", attempt, cost: { dollars: 0.5, minutes: 2 } });

  const { cost, status, ...rest } = record(run);
  expect(cost.byExpert[0]).toEqual({ expert: "qa-tester", attempts: 2, dollars: 3.5, minutes: 3 });
  expect(cost.byExpert.reduce((sum, { dollars }) => sum + dollars, 0)).toBeCloseTo(cost.dollars);
  expect([status, cost.estimated]).toEqual(["cancelled", true]);
  expect(states(rest)).toMatchObject({ develop: "passed", qa: "unchecked", finish: "unchecked" });
});

test("a specialist's cost is its own, and a check that did not run is not shown as passed", () => {
  const run = runOf(1);
  const quality = [{ check: "lint", status: "not-run", summary: "No linter" }];
  run.state.plan.tasks[0].role = "frontend-developer";
  run.outputs.qa = { kind: "verification", evidence: [], bugs: [], checks: [], passed: 1, withdrawn: [], quality };
  const { cost, ...rest } = record(run.work());
  expect(cost.byExpert.map(({ expert }) => expert)).toContain("frontend-developer");
  expect(rest.quality).toEqual(quality);
  expect(record(run.add({ type: "head.moved", head: "pushed" })).quality).toEqual([]);
});

test("a stopped run names the step, the reasons and what to do", () => {
  const stopped = record(stoppedRun());
  expect(stopped).toMatchObject({ status: "stopped", next: expect.arrayContaining(["/dg retry"]) });
  expect(states(stopped)).toMatchObject({ approval: "passed", qa: "failed", review: "pending" });
  expect(stopped.attempts.at(-1)).toMatchObject({ result: "rejected", reasons: ["because RETRY"] });
});

test("nothing shows as proven or passed once the code has moved on", () => {
  const run = runOf(2).work();
  expect(record(run).coverage.summary).toBe("2 of 2 requirements proven");
  expect(states(record(run))).toMatchObject({ "final-review": "skipped", finish: "passed" });
  run.add({ type: "head.moved", head: "pushed" });
  expect(record(run).coverage).toMatchObject({ head: null, requirements: Array(2).fill({ status: "unchecked" }) });
  expect(states(record(run))).toMatchObject({ sync: "running", finish: "pending" });
});

test("the state after any event has a record that makes sense", () => {
  const { entries } = runOf(4).work("qa.B1").reject("BUG").work();
  for (let length = 1; length <= entries.length; length++) {
    const past = entries.slice(0, length);
    expect(JSON.stringify(recordOf(fold(past), past))).not.toMatch(/undefined|NaN|1970/);
  }
});

test("the timeline leaves out the night in which the plan waited", () => {
  const { idle, working, bars } = timelineOf(record(runOf(3).work()));
  expect(idle).toEqual([{ at: 4 * 70_000, length: 8 * 3_600_000 }]);
  expect(working).toBe(9 * 70_000);
  expect(bars.filter(({ attempt }) => attempt.step === "develop")).toMatchObject(
    Array(3).fill({ from: 280_000, began: 290_000, to: 350_000 }),
  );
});

test("an event or an output with no wording is shown by its fields", () => {
  const entry = { type: "kettle.boiled", at: AT, writer: "1", cups: 2, for: ["qa", "review"], note: "" };
  expect(narrator(runOf(1).state)(entry)).toBe("kettle boiled · cups: 2 · for: qa, review");
  expect(evidenceOf({ output: { kind: "tea", pots: [{ hot: true }] } })).toEqual([
    { heading: "Output", items: ["kind: tea", "pots: (hot: true)"] },
  ]);
});
