import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { GATES } from "../../src/domain/gate.ts";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { appStage, instanceOf } from "./stage.js";

bridgeGit();
shareTestRuns();

const shownOn = ({ app, github }, sha) =>
  app
    .checkRuns(github)
    .filter((check) => check.sha === sha)
    .map(({ name, conclusion, title }) => [name, conclusion, title]);
const NOT_CHECKED = GATES.map((gate) => [`dg/${gate}`, "success", "not a Dev-Genius change: not checked"]);

test("a fork's pull request and its merge group get nine check runs, with no job", async () => {
  const stage = await appStage();
  const { github, app } = stage;
  const pull = github.openPull({ by: "outsider", fork: true, title: "Typo", files: { "NOTES.md": "x\n" } });
  app.deliver(app.latest);
  await stage.settle();
  expect(shownOn(stage, pull.head.sha)).toEqual(NOT_CHECKED);
  const group = github.enqueue(pull.number);
  await stage.settle();
  expect(shownOn(stage, group)).toEqual(NOT_CHECKED);
  expect(github.jobs).toEqual([]);
});

test("a pull request of which no delivery is left gets its results when the App starts", async () => {
  const stage = await appStage();
  const { github, app, servers } = stage;
  app.manifest = { ...app.manifest, default_events: [] };
  const pull = github.openPull({ by: "outsider", fork: true, title: "Typo", files: { "NOTES.md": "x\n" } });
  await stage.settle();
  expect(shownOn(stage, pull.head.sha)).toEqual([]);
  servers.push(await instanceOf(app));
  await stage.settle();
  expect(shownOn(stage, pull.head.sha)).toEqual(NOT_CHECKED);
});

test("a review with more findings than GitHub takes shows the worst, in the place of the pass", async () => {
  const findings = Array.from({ length: 60 }, (_, index) => ({
    ...{ file: "NOTES.md", line: index + 1, category: "correctness", confidence: 90, fix: "Mend it" },
    severity: index === 59 ? "High" : "Low",
    impact: `Fault ${index}: ${"長".repeat(400)}`,
  }));
  const stage = await appStage({ script: [["review", [feature.submit({ findings })]]] });
  const pull = stage.github.openPull({ title: "Notes", files: { "NOTES.md": "x\n".repeat(60) } });
  await stage.settle();
  stage.github.comment(pull.number, "maintainer", "/dg review");
  await stage.settle();
  const check = stage.check("dg/6-review");
  expect(check).toMatchObject({ conclusion: "failure", summary: expect.stringContaining("worst 50 of 60") });
  expect(check.annotations).toHaveLength(50);
  expect(check.annotations[0]).toMatchObject({ start_line: 60, annotation_level: "failure" });
  expect(stage.github.reviews(pull.number)).toHaveLength(1);
});

test("the sweep restarts a job whose end was never announced, and a stopped gate takes Retry or Re-run", async () => {
  const script = feature.script.filter(([step]) => !["qa", "review", "rescan"].includes(step));
  const stage = await appStage({ script, variables: { DEV_GENIUS_SWEEP_SECONDS: "5" } });
  const { github, app } = stage;
  github.comment(1, "maintainer", "/dg run");
  const next = async () => {
    await expect.poll(() => github.queue.length, { timeout: 120_000 }).toBe(1);
    return github.queue[0].display_title;
  };
  while (!(await next()).includes("gate 5")) await github.runNext(stage.executor);
  app.manifest = { ...app.manifest, default_events: ["check_run"] };
  github.drop();
  expect(await next()).toContain("gate 5");
  // The script has no reply for this step, which stops the run.
  await github.runNext(stage.executor);
  await expect.poll(() => github.labels(1), { timeout: 120_000 }).toEqual(["dg:needs-you"]);
  const gate = stage.check("dg/5-verify");
  expect(gate.conclusion).not.toBe("success");
  await app.click(github, gate, "Retry");
  expect(await next()).toContain("gate 5");
  await expect.poll(() => stage.check("dg/5-verify").conclusion, { timeout: 120_000 }).toBeNull();
  await github.runNext(stage.executor);
  await expect.poll(() => stage.check("dg/5-verify").conclusion, { timeout: 120_000 }).not.toBeNull();
  await app.rerun(github, stage.check("dg/5-verify"));
  expect(await next()).toContain("gate 5");
});
