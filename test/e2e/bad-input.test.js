import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { replies } from "../../examples/feature/scenario.js";
import { DUMMY_KEY } from "../demo/stage.js";
import { tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

shareTestRuns();

const SETTINGS = ".github/dev-genius.yml";

test("broken settings and tests that cannot run are named before any model sees the request", async () => {
  const stage = await featureStage({ files: { [SETTINGS]: "budjet:\n  dollars: 5\n", "package.json": "{}" } });
  await stage.say("/dg plan");
  expect(stage.lastPost()).toMatch(/budjet.*budget/);
  expect(stage.branches()).toEqual([]);

  stage.github.commit({ [SETTINGS]: null });
  await stage.say("/dg plan");
  expect(stage.lastPost()).toMatch(/## Stopped.*test script.*`\/dg plan`/s);
  // Tests that nothing says how to run are for the analyst, and broken code is not.
  const repairs = stage.model.requestsOf("repair").length;
  expect(repairs).toBeGreaterThan(0);

  stage.github.commit({
    "package.json": '{"type":"module","scripts":{"test":"node --test"}}',
    "src/duration.js": "syntax error",
  });
  await stage.say("/dg plan");
  expect(stage.lastPost()).toMatch(/tests cannot be run.*SyntaxError/s);
  expect(stage.events("1-1").filter(({ type }) => type === "run.ended")).toMatchObject([
    { note: "Replaced by run 1-2" },
  ]);
  expect(stage.model.requests).toHaveLength(repairs);
  expect(stage.github.labels(1)).toEqual(["dg:needs-you"]);
});

test("a missing key, a missing sandbox, a rejected key and a spent budget each stop the run until mended", async () => {
  const stage = await featureStage({
    files: { [SETTINGS]: "budget:\n  dollars: 0.001\n" },
    script: [["scan", replies.scan]],
  });
  stage.configure({ secrets: {} });
  await stage.say("/dg plan");
  expect(stage.lastPost()).toMatch(/ANTHROPIC_API_KEY.*`\/dg retry`/s);

  const onlyGit = tempDir();
  symlinkSync(execaSync("sh", ["-c", "command -v git"]).stdout, join(onlyGit, "git"));
  stage.configure({ inputs: {}, env: { PATH: onlyGit } });
  await stage.say("/dg retry");
  expect(stage.lastPost()).toMatch(/bubblewrap/);

  stage.configure({});
  await stage.say("/dg retry");
  expect(stage.lastPost()).toMatch(/budget cannot pay.*`\/dg budget 1`/s);
  expect(stage.model.requests).toEqual([]);

  stage.configure({ secrets: { ANTHROPIC_API_KEY: "sk-ant-revoked-key" } });
  await stage.say("/dg budget 5");
  expect(stage.lastPost()).toMatch(/rejected.*ANTHROPIC_API_KEY/s);

  stage.configure({});
  await stage.say("/dg retry");
  expect(stage.statusComments()[0]).toContain("✅ `dg/0-codebase`");
  const everything = JSON.stringify([stage.github.comments(1), stage.github.jobs, stage.events()]);
  expect(everything).not.toMatch(new RegExp(`sk-ant-revoked-key|${DUMMY_KEY}`));
});

test("a model that returns nonsense is tried three times, each on a stronger setting, and then a person is asked", async () => {
  const nonsense = ["scan", Array(4).fill({ text: "::error::purple monkey" })];
  const stage = await featureStage({ script: [nonsense, nonsense, nonsense] });
  await stage.say("/dg run");
  expect(stage.lastPost()).toMatch(/Gate 0 said no 3 times.*without a tool call/s);
  const openings = stage.model.requestsOf("scan").filter(({ messages }) => messages.length === 1);
  expect(new Set(openings.map(({ model, output_config }) => `${model} ${output_config.effort}`)).size).toBe(3);
  expect(stage.statusComments()[0]).toContain("❌ `dg/0-codebase`");
});

test("a board branch that may not be pushed is reported with the setting to change", async () => {
  const stage = await featureStage();
  stage.github.refusePushes("dg/board/*");
  await stage.say("/dg plan");
  expect(stage.lastPost()).toMatch(/could not be pushed.*GH013.*Rulesets/s);
});
