import { join } from "node:path";
import { expect, test } from "vitest";
import { runInLoopbackNamespace } from "../standins/github/index.js";
import { bundles } from "../support/bundles.js";
import { needs } from "../support/needs.js";

test("the base's toolchain is set up, and a step that fails stops the run at once, and the issue says where to look", async (context) => {
  needs(context, "act", "bubblewrap", "unshare");
  const { stdout } = await runInLoopbackNamespace(join(import.meta.dirname, "toolchain/under-act.js"), [bundles()]);
  expect(JSON.parse(stdout)).toEqual({
    said: expect.stringMatching(/Stopped.*sets up the toolchain.*\/actions\/runs\/\d+.*\/dg retry/s),
    jobs: [expect.stringMatching(/^node-version: 18\.1$.*Set up Rust/ms)],
    modelCalls: 0,
  });
});
