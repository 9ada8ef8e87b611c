import { expect, test } from "vitest";
import { settle } from "../../src/testing/flaky.ts";
import { failures } from "../../src/testing/report.ts";

const result = (name, passes) => ({ id: `a.js > ${name}`, file: "a.js", status: passes ? "passed" : "failed" });

/** `play` gives the results of a run. The first run of each side is the whole suite, and takes `seconds`. */
async function settled(seconds, play) {
  const asked = [];
  const run = (tree, files, attempt) => ({ unloaded: [], seconds: files ? 1 : seconds, ...play(tree, files, attempt) });
  const testbed = {
    async runTests(tree, files, attempt) {
      asked.push(`${tree} ${files ?? "whole"}`);
      return run(tree, files, attempt);
    },
  };
  const [head, base] = ["head", "base"].map((tree) => ({ testbed, tree, runs: [run(tree, undefined, 1)] }));
  const { run: after, flaky } = await settle(failures(head.runs[0]), head, base);
  return {
    failed: failures(after).map(({ id }) => id),
    flaky: flaky.map(({ test }) => test),
    whole: asked.filter((run) => run.endsWith("whole")).length,
  };
}

test.each([
  ["a broken test is shown by its file alone", (tree) => tree === "base", ["a.js > t"], 0],
  ["a test that only the whole suite breaks is blamed", (tree, files) => tree === "base" || files, ["a.js > t"], 6],
  ["a single failure is cleared by one more whole run", (tree, _, n) => tree === "base" || n > 1, [], 2],
])("in a slow suite, %s", async (_, passes, failed, whole) => {
  const play = (...run) => ({ tests: [result("t", passes(...run))] });
  expect(await settled(400, play)).toEqual({ failed, flaky: failed.length > 0 ? [] : ["a.js > t"], whole });
});

test("a flaky crash does not hide a broken test behind it", async () => {
  const play = (tree, _, n) => ({
    tests: tree === "head" && n === 1 ? [result("t", false)] : [result("t", true), result("later", tree === "base")],
  });
  expect(await settled(1, play)).toMatchObject({ failed: ["a.js > later"], flaky: ["a.js > t"] });
});

test("a file that once fails to load is flaky", async () => {
  const play = (tree, _, n) =>
    tree === "head" && n === 1 ? { tests: [], unloaded: [{ file: "a.js" }] } : { tests: [result("t", true)] };
  expect(await settled(1, play)).toMatchObject({ failed: [], flaky: ["a.js"] });
});
