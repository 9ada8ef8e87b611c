import { expect, test } from "vitest";
import { call, turn } from "../../examples/feature/scenario.js";
import { featureRepo } from "../support/local-run.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { machine } from "./machine.js";

shareTestRuns();

test("--base starts from that branch, whatever is checked out, and a tag starts nothing", async () => {
  const { dg } = await machine([["scan", [turn(call("blocked", { reason: "Enough" }))]]]);
  const dir = featureRepo();
  git(dir, "branch", "Next/1.x");
  git(dir, "tag", "v1");
  const sha = git(dir, "rev-parse", "HEAD");
  commitFiles(dir, { "later.txt": "later" });

  expect((await dg(dir, ["build", "--quick", "--base", "v1", "a shop"])).all).toContain('"v1" is a tag');
  const { all } = await dg(dir, ["plan", "--no-sandbox", "--base", "Next/1.x", "add up parts"]);
  expect(all).toContain(`Run local-1, from Next/1.x at ${sha.slice(0, 10)}.`);
  expect(git(dir, "branch", "--show-current")).toBe("main");
});
