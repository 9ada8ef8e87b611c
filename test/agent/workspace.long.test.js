import { expect, test } from "vitest";
import { replies } from "../../examples/feature/scenario.js";
import { featureStage } from "../support/stage.js";

test("a key that belongs to no workspace works once the repository's variable names one", async () => {
  const stage = await featureStage({ script: [["scan", replies.scan]] });
  stage.model.workspace.ownsKey = false;
  await stage.say("/dg plan");
  expect(stage.lastPost()).toContain("a repository variable");
  stage.configure({ vars: { ANTHROPIC_BASE_URL: stage.model.url, ANTHROPIC_WORKSPACE_ID: stage.model.workspace.id } });
  await stage.say("/dg retry");
  expect(stage.statusComments()).toEqual([expect.stringContaining("✅ `dg/0-codebase`")]);
});
