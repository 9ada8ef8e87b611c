import { expect, test } from "vitest";
import { TestLock } from "../../src/steps/develop/lock.ts";

test("the lock holds every expected output that can make a test red, and no snapshot that cannot", () => {
  const lock = new TestLock({ testbed: { sideOf: () => "tests" } });
  lock.restore("red", true, []);
  const paths = ["a.test.js.snap", "a.test.js.snapshot", "__snapshots__/test_a.ambr", "testdata/a.golden"];
  expect(paths.filter((path) => lock.guards(path))).toEqual(paths.slice(2));
});
