import { expect, test } from "vitest";
import { QA_TESTS, qaTests, script, usual } from "../../examples/feature/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const WORK = "dg/work/1-1";

test("QA's tests that a person edits and commits are judged, and stay", async () => {
  const stage = await featureStage({
    script: [...script, ...usual("review")],
  });
  const { github } = stage;
  await stage.say("/dg run");
  const edited = github.commit({ [QA_TESTS]: `// Keep these in step with the README.\n${qaTests}` }, { branch: WORK });
  await stage.drain();
  expect(JSON.stringify(stage.model.requestsOf("review")[1])).toContain("+// Keep these in step");
  expect(github.pulls[0].head.sha).toBe(edited);
  expect(github.statuses(WORK).map(({ state }) => state)).toEqual(Array(9).fill("success"));
});
