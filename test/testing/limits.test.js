import { expect, test } from "vitest";
import { nodeTests } from "../proof/support.js";
import { labWith, setUp } from "./sandboxed.js";

const sandbox = { memoryMegabytes: 200 };
const HOLD = "const held = Buffer.alloc(300 * 2 ** 20, 1); setTimeout(() => held, 20_000);";
const NAMED = /limit of 200 MB.*sandbox\.memoryMegabytes/;

test("a test run that meets a limit is not believed, and names the setting", async (context) => {
  const files = { "a.test.js": nodeTests('test("passes", () => {});', HOLD) };
  const { testbed, base } = await labWith(context, { files, sandbox });
  expect((await testbed.runTests(base)).trouble).toMatch(NAMED);
});

test("a set-up that meets a limit names the setting", async (context) => {
  await expect(setUp(context, { setup: `node -e '${HOLD}'`, sandbox })).rejects.toThrow(NAMED);
});
