import { expect, test } from "vitest";
import { submit } from "../../examples/feature/scenario.js";
import * as idea from "../../examples/idea/scenario.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { appStage } from "./stage.js";

shareTestRuns();

test("the button approves the version of the documents that it was made for", async () => {
  const brief = ["brief", [submit(idea.brief)]];
  const stage = await appStage({ issue: idea.issue, script: [brief, brief, ["prd", [idea.question]]] });
  await stage.say("/dg build");
  const first = stage.check("dg/decision");
  await stage.say("/dg revise for a wedding");
  await stage.click(first, "Approve");
  expect(stage.count("documents.approved")).toBe(0);
  await stage.click(stage.check("dg/decision"), "Approve");
  expect(stage.count("documents.approved")).toBe(1);
  expect(stage.check("dg/approval").external_id).toBe("approval 1-1 2 maintainer");
});
