import { expect, test } from "vitest";
import { TestLock } from "../../src/steps/develop/lock.ts";
import { LINK_VITEST, manifest, open, vitestTests } from "../proof/support.js";

test("the lock holds every expected output that can make a test red, and no snapshot that cannot", () => {
  const lock = new TestLock({ testbed: { sideOf: () => "tests" } });
  lock.restore("red", true, []);
  const paths = ["a.test.js.snap", "a.test.js.snapshot", "__snapshots__/test_a.ambr", "testdata/a.golden"];
  expect(paths.filter((path) => lock.guards(path))).toEqual(paths.slice(2));
});

test("a developer whose new tests fail only on snapshots is told that those do not count", async () => {
  const change = { "a.test.js": vitestTests('test("a", () => expect(1).toMatchInlineSnapshot(`2`));') };
  const { testbed, repository, base, head } = await open(
    { "package.json": manifest("vitest run") },
    { change, commands: { setup: LINK_VITEST } },
  );
  const place = { testbed, repository, start: base, snapshot: async () => head, faultsOf: async () => [] };
  await expect(new TestLock(place).tools()[0].run({})).rejects.toThrow("a snapshot never counts as red");
});
