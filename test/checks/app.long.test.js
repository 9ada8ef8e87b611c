import { expect, test } from "vitest";
import { SOURCE } from "../../examples/feature/scenario.js";
import { appStage } from "../app/stage.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { ANSWERING, gatesOn, REQUIRE_GATES, VERIFYING } from "./support.js";

shareTestRuns();

/** What the App's check runs on a commit say, oldest first, with the nine of one answer as one. */
function answersOn({ app, github }, sha) {
  const checks = app.checkRuns(github).filter((check) => check.sha === sha);
  expect(checks.length % 9).toBe(0);
  return [...new Set(checks.map(({ conclusion, title }) => `${conclusion}: ${title}`))];
}

test("beside the workflows, the App alone answers for a fork, a conflict and a merge group", async () => {
  const stage = await appStage({ withWorkflows: true, files: ANSWERING });
  const { github, app, settle } = stage;
  github.addRuleset("~DEFAULT_BRANCH", REQUIRE_GATES);
  const clashing = github.commit({ a: "mine" }, { branch: "clash" });
  github.commit({ a: "base" });
  github.propose(clashing);
  const fork = github.openPull({ by: "outsider", fork: true, title: "Tidy", files: { b: "b" } });
  await settle();
  const group = github.enqueue(fork.number);
  await settle();
  for (const sha of [clashing, fork.head.sha, group]) {
    expect(answersOn(stage, sha)).toEqual(["success: not a Dev-Genius change: not checked"]);
    expect(gatesOn(github, sha)).toEqual([]);
  }
  expect(app.checkRuns(github)).toHaveLength(27);
  github.mergePull(fork.number);
});

test("the App publishes the verdict of the unprivileged job", async () => {
  const stage = await appStage({ files: VERIFYING });
  const files = { [SOURCE]: "export const parseDuration = () => 0;\n" };
  const pull = stage.github.openPull({ by: "outsider", fork: true, title: "Tidy", files });
  await stage.settle();
  expect(answersOn(stage, pull.head.sha).at(-1)).toMatch(/^failure: .*dg verify found a failing test/);
});
