import { expect, test } from "vitest";
import { addTests, call, planning, scan, submit, turn } from "../../examples/feature/scenario.js";
import { plannedRun } from "../support/local-run.js";
import { featureStage } from "../support/stage.js";

test("in a repository of 1,000 files the first requests are small, and a second scan does not run the tests again", async () => {
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`lib/part-${n % 60}/unit-${n}.js`, ""]));
  const uncited = submit({ ...scan, stack: [{ text: "Made up", file: "absent.js", line: 1 }] });
  const stage = await featureStage({ files, script: [["scan", Array(3).fill(uncited)], ...planning] });
  const jobs = await stage.say("/dg plan");
  expect(stage.model.unused()).toEqual([]);
  const scans = jobs.filter(({ name }) => name.includes("gate 0"));
  expect(scans.map(({ log }) => log.includes("Running the tests"))).toEqual([true, false]);
  expect(Math.max(...Object.values(stage.model.firstRequests()))).toBeLessThanOrEqual(8000);
});

test("an expert who asks for the same run of the same files is given the last result, and told so", async () => {
  const runTests = call("run_tests");
  const stop = call("blocked", { reason: "Enough" });
  const local = await plannedRun({ script: [["develop", [turn(runTests, runTests, addTests, runTests), turn(stop)]]] });
  await local.next();
  const [first, second, , third] = local.told("develop");
  expect(second).toMatch(/^Not run again/);
  expect(second).toContain(first);
  expect(third).toContain("adds up several parts");
  expect(third).not.toContain("Not run again");
});
