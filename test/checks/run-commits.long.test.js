import { expect, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";
import { ANSWERING, gatesOn, NOT_CHECKED, REQUIRE_GATES } from "./support.js";

bridgeGit();
shareTestRuns();

const WORK = "dg/work/1-1";

async function delivered() {
  const stage = await featureStage({ issue: bug.issue, files: { ...bug.files, ...ANSWERING }, script: bug.script });
  const { github } = stage;
  github.addRuleset("~DEFAULT_BRANCH", REQUIRE_GATES);
  await stage.say("/dg fix");
  const onTop = (branch, from = WORK) => {
    github.git("branch", branch, from);
    return github.commit({ "notes.md": branch }, { branch });
  };
  return { ...stage, own: github.pulls[0], onTop };
}

test("a live run's commits get no pass elsewhere; its head keeps its verdicts, in a merge group too", async () => {
  const { github, drain, say, own, onTop } = await delivered();
  const verdicts = gatesOn(github, own);
  expect(verdicts.join()).not.toMatch(/not a Dev-Genius|pending|failure/);
  github.approveRun(github.runs.find(({ conclusion }) => conclusion === "action_required"));
  github.propose(own.head.sha, { by: "outsider", fork: true });
  const group = github.enqueue(own.number);
  await drain();
  expect(gatesOn(github, own)).toEqual(verdicts);
  expect(gatesOn(github, group)).toEqual(Array(9).fill(expect.stringMatching(/^success: Before the merge: /)));

  const copied = github.propose(onTop("copied"));
  const stacked = github.propose(onTop("stacked"), { base: WORK });
  const posing = github.propose(
    github.commit({ a: "a" }, { branch: "posing", message: "Pose\n\nDev-Genius-Run: 1-1" }),
  );
  github.comment(copied.number, "maintainer", "/dg takeover");
  await drain();
  for (const pull of [copied, stacked])
    expect(gatesOn(github, pull)).toMatch(/^failure: .*run 1-1.*\/dg takeover on #1$/);
  expect(gatesOn(github, posing)).toBe(NOT_CHECKED);

  await say("/dg takeover");
  expect(gatesOn(github, own)).toBe(NOT_CHECKED);
  github.comment(stacked.number, "maintainer", "/dg status");
  const pushed = github.commit({ a: "mine" }, { branch: WORK });
  await drain();
  expect([gatesOn(github, stacked), gatesOn(github, pushed)]).toEqual([NOT_CHECKED, NOT_CHECKED]);
});

test("an archived run still claims its commits, until a writer takes the pull request over", async () => {
  const { github, drain, say, own, onTop, branches } = await delivered();
  const verdicts = gatesOn(github, own);
  const sha = onTop("mine");
  await say("/dg cancel");
  expect(branches()).toEqual([WORK]);
  const pull = github.propose(sha);
  github.comment(pull.number, "outsider", "/dg takeover");
  await say("/dg takeover");
  expect(gatesOn(github, own)).toEqual(verdicts);
  expect(gatesOn(github, pull)).toMatch(/^failure: .*\/dg takeover here$/);
  expect(() => github.mergePull(pull.number)).toThrow("Required status checks");

  github.comment(pull.number, "maintainer", "/dg takeover");
  await drain();
  expect(gatesOn(github, pull)).toBe(NOT_CHECKED);
  github.mergePull(pull.number);
});
