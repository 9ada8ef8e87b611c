import { expect, test } from "vitest";
import { replies, script } from "../../examples/feature/scenario.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

shareTestRuns();

test("a refused push, a deleted approval and a refused pull request lose no work and pay for no step twice", async () => {
  const stage = await featureStage({ allowPullRequests: false });
  const { github, model } = stage;
  const lift = github.refusePushes("dg/work/*");
  const start = github.comment(1, "maintainer", "/dg run");
  await stage.drain();
  expect(stage.lastPost()).toMatch(
    /push to dg\/work\/1-1 was refused.*GH013.*Rulesets.*compare\/main\.\.\.dg\/work\/1-1/s,
  );
  expect(stage.branches()).toEqual(["dg/board/1-1"]);

  await stage.say("/dg retry");
  expect(stage.lastPost()).toContain("was refused");

  lift();
  github.editComment(start.id, "Never mind.");
  await stage.say("/dg retry");
  expect(stage.lastPost()).toMatch(/approval cannot be confirmed.*`\/dg approve`/s);
  expect(github.statuses("dg/work/1-1").find(({ context }) => context === "dg/8-finish").state).toBe("error");

  await stage.say("/dg approve");
  expect(stage.lastPost()).toMatch(
    /Allow GitHub Actions to create and approve pull requests.*compare\/main\.\.\.dg\/work\/1-1/s,
  );
  expect(github.pulls).toEqual([]);

  github.allowPullRequests(true);
  github.failNext(/^POST .*\/pulls$/, 502, { applied: true });
  github.failNext(/^POST .*\/comments$/, 502, { applied: true });
  await stage.say("/dg retry");
  expect(github.pulls).toHaveLength(1);
  expect(github.pulls[0].body).toMatch(/2 of 2 requirements proven.*Commands ran without the sandbox/s);
  expect(github.statuses("dg/work/1-1").map(({ state }) => state)).toEqual(Array(9).fill("success"));
  expect(stage.posts().filter((body) => body.includes("ready for review"))).toHaveLength(1);
  expect(github.labels(1)).toEqual(["dg:done"]);
  expect(model.unused()).toEqual([]);
  expect(model.requestsOf("develop")).toHaveLength(3);
});

test("a step that ends while the board is refused is not paid for again", async () => {
  let lift;
  const refuse = () => {
    lift = stage.github.refusePushes("dg/**");
    return replies.develop[2];
  };
  const stage = await featureStage({
    script: script.map(([step, turns]) => [step, step === "develop" ? turns.with(2, refuse) : turns]),
  });
  await stage.say("/dg run");
  expect(stage.lastPost()).toMatch(/board branch could not be pushed.*\/dg retry/s);

  lift();
  await stage.say("/dg retry");
  expect(stage.github.statuses("dg/work/1-1").map(({ state }) => state)).toEqual(Array(9).fill("success"));
  expect(stage.model.requestsOf("develop")).toHaveLength(3);
  expect(stage.events().filter(({ type }) => type === "step.died")).toEqual([]);
  expect(stage.github.git("for-each-ref", "refs/dg/held")).toBe("");
  expect(stage.posts().filter((body) => /nothing/i.test(body))).toEqual([]);
});
