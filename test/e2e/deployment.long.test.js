import { describe, expect, test } from "vitest";
import { LOG_PATH, writeLines } from "../../src/blackboard/log.ts";
import { connectGitHub } from "../../src/github/client.ts";
import { appStage } from "../app/stage.js";
import { leaveToSchedule } from "../faults/support.js";
import { runOf } from "../report/runs.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const PATH = ".github/workflows/deploy.yml";
const SETTINGS = ".github/dev-genius.yml";
const ENVIRONMENT = "environment: { name: production, url: 'https://shop.example.test/a b' }";
const WORKFLOW = `name: Deploy
on:
  workflow_dispatch:
    inputs:
      migrate: { type: boolean, required: true }
jobs:
  deploy:
    runs-on: ubuntu-24.04
    ${ENVIRONMENT}
    steps:
      - run: ./deploy
`;
const FILES = { [PATH]: WORKFLOW, [SETTINGS]: `deploy:\n  workflow: ${PATH}\n  inputs: { migrate: true }\n` };
const DEPLOYED =
  /## Deployed\n\n- production: <https:\/\/shop\.example\.test\/a%20b>\n\ndeploy\.yml succeeded.*\[the workflow run\]/s;

/** A run that has passed its gates and has its pull request open, with no model. */
async function readyRun({ files, deploys = true, open = featureStage, publisher = "action" } = {}) {
  const present = Object.entries({ ...FILES, ...files }).filter(([, text]) => text !== null);
  const stage = await open({ files: Object.fromEntries(present), script: [] });
  const { github } = stage;
  await (publisher === "app" ? stage.settle() : leaveToSchedule(stage));
  const base = { branch: "main", sha: github.git("rev-parse", "main").trim() };
  const pull = github.openPull({ title: "Shop", branch: "dg/work/1-1", files: { "shop.js": "" } });
  const flow = runOf(1).state.definition;
  const devops = { name: "devops", needs: ["finish"], each: "run", subject: "head", onReject: {} };
  const definition = { ...flow, steps: [...flow.steps, ...(deploys ? [devops] : [])] };
  const run = runOf(1, { base, definition, publisher }).work();
  const made = (key, id) => ({ type: "post.made", key, id, url: pull.html_url });
  run.add(made("pull-request", pull.number), made(`ready-${run.state.ready}`, 0), { type: "run.published" });
  const log = writeLines(run.entries).replaceAll(run.state.head, pull.head.sha);
  github.commit({ [LOG_PATH]: log }, { branch: "dg/board/1-1" });
  while (github.queue.length > 0) github.drop();
  return Object.assign(stage, {
    pull: pull.number,
    deployments: () => github.runs.filter(({ path }) => path === PATH),
    results: () => stage.posts().filter((body) => body.includes(":deployment -->")),
    archived: () => github.git("for-each-ref", "refs/dg/board/1-1") !== "",
    /** Moves the claim to dispatch, if there is one, that far into the past. */
    ageClaim(minutes) {
      const at = new Date(Date.now() - minutes * 60_000).toISOString();
      const aged = stage.events().map((entry) => (entry.type === "deployment.claimed" ? { ...entry, at } : entry));
      github.commit({ [LOG_PATH]: writeLines(aged) }, { branch: "dg/board/1-1" });
    },
    /** Runs what is queued, and leaves the deployment running. */
    async allButDeployment() {
      for (;;) {
        const index = github.queue.findIndex(({ path }) => path === PATH);
        if (index >= 0) stage.held = github.queue.splice(index, 1)[0];
        if (!(await github.runNext(stage.executor))) return;
      }
    },
  });
}

test("after /dg merge the schedule waits for the workflow, reports its URL, and only then archives", async () => {
  const stage = await readyRun();
  const { github } = stage;
  github.comment(1, "maintainer", "/dg merge");
  github.duplicate();
  await stage.allButDeployment();
  github.tick();
  await stage.allButDeployment();
  expect(stage.deployments()).toMatchObject([
    { head_sha: github.git("rev-parse", "main").trim(), inputs: { migrate: "true" } },
  ]);
  expect([stage.results(), stage.archived(), github.scheduleEnabled()]).toEqual([[], false, true]);

  github.queue.push(stage.held);
  await leaveToSchedule(stage);
  expect(stage.results()).toEqual([expect.stringMatching(DEPLOYED)]);
  expect(stage.lastPost()).toContain(`/actions/runs/${stage.held.id})`);
  expect([stage.archived(), stage.deployments().length, github.labels(1)]).toEqual([true, 1, ["dg:done"]]);
});

test("a person's merge deploys once, though two jobs race, the dispatch's answer is lost and lists are stale", async () => {
  const stage = await readyRun();
  const { github } = stage;
  github.stallRunIndex();
  github.mergePull(stage.pull);
  github.duplicate();
  github.failNext("deploy.yml/dispatches", 502, { applied: true });
  await Promise.all([github.runNext(stage.executor), github.runNext(stage.executor)]);
  await leaveToSchedule(stage);
  expect(stage.deployments()).toHaveLength(1);
  expect(stage.results()).toEqual([expect.stringMatching(DEPLOYED)]);
});

test("a dispatch that the rate limit refused is tried again, and another merge's run is not taken for its own", async () => {
  const stage = await readyRun();
  const { github } = stage;
  github.mergePull(stage.pull);
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.round(Date.now() / 1000) + 3600}` };
  github.failNext("deploy.yml/dispatches", 403, { message: "API rate limit exceeded for installation.", headers });
  await stage.allButDeployment();
  expect(stage.events().map(({ type }) => type)).toContain("deployment.released");
  github.beforeNext("deploy.yml/dispatches", () =>
    connectGitHub({
      ...github,
      repo: github.name,
      token: github.jobToken({ actions: "write" }),
    }).api.actions.createWorkflowDispatch({
      ...{
        owner: github.owner,
        repo: github.name,
        workflow_id: "deploy.yml",
        ref: "main",
        inputs: { migrate: "false" },
      },
    }),
  );
  await leaveToSchedule(stage);
  const [other, own, ...more] = stage.deployments();
  expect([other.inputs, own.inputs, more]).toEqual([{ migrate: "false" }, { migrate: "true" }, []]);
  expect(stage.results()).toEqual([expect.stringContaining(`/actions/runs/${own.id})`)]);
});

test("a server that refuses to name the run still deploys", async () => {
  const stage = await readyRun();
  stage.github.mergePull(stage.pull);
  stage.github.failNext("deploy.yml/dispatches", 422, { message: '"return_run_details" is not a permitted key.' });
  await leaveToSchedule(stage);
  expect([stage.deployments().length, stage.results()]).toEqual([1, [expect.stringMatching(DEPLOYED)]]);
});

test("jobs that die after any push or API write dispatch at most once, and the issue hears once", async () => {
  const stage = await readyRun();
  const { github } = stage;
  github.mergePull(stage.pull);
  const points = [];
  const stopWatching = github.onEffect(({ description }) => points.push({ description, restore: github.snapshot() }));
  await leaveToSchedule(stage);
  stopWatching();

  const undispatched = [];
  for (const { description, restore } of points) {
    restore();
    if (!stage.archived()) stage.ageClaim(10);
    await leaveToSchedule(stage);
    const { length } = stage.deployments();
    expect(length, description).toBeLessThanOrEqual(1);
    expect(stage.results(), description).toEqual([expect.stringMatching(length ? DEPLOYED : /never dispatched twice/)]);
    expect(stage.archived(), description).toBe(true);
    if (length === 0) undispatched.push(description);
  }
  // Only a death between the claim and the dispatch loses it.
  expect(undispatched).toHaveLength(1);
});

describe("the one comment", () => {
  test.for([
    ["no setting", { [SETTINGS]: null }, /Not deployed.*name no workflow.*deploy\.workflow/s],
    ["no such workflow", { [PATH]: null }, /Not deployed.*has no \.github\/workflows\/deploy\.yml/s],
    [
      "no dispatch trigger",
      { [PATH]: WORKFLOW.replace(/^on:.*(?=^jobs)/ms, "on: release\n") },
      /Not deployed.*does not have 'workflow_dispatch' trigger/s,
    ],
    ["an input left out", { [SETTINGS]: "deploy: { workflow: deploy.yml }" }, /Required input 'migrate'/],
    ["no environment", { [PATH]: WORKFLOW.replace(ENVIRONMENT, "") }, /## Deployed.*reported no URL/s],
    ["not a web address", { [PATH]: WORKFLOW.replace("https:", "javascript:") }, /reported no URL/],
  ])("%s", async ([, files, comment]) => {
    const stage = await readyRun({ files });
    stage.github.mergePull(stage.pull);
    await leaveToSchedule(stage);
    expect([stage.results(), stage.archived()]).toEqual([[expect.stringMatching(comment)], true]);
  });

  test("a failure, which does not borrow the URL of another run of the same commit", async () => {
    const stage = await readyRun();
    const { github } = stage;
    github.mergePull(stage.pull);
    await stage.allButDeployment();
    github.queue.push(stage.held);
    github.duplicate();
    await github.runNext(async () => ({ conclusion: "failure", log: "" }));
    await leaveToSchedule(stage);
    expect(stage.results()).toEqual([expect.stringMatching(/deployment failed.*"failure"\. It reported no URL/s)]);
  });

  test("a missing permission", async () => {
    const stage = await readyRun();
    stage.github.mergePull(stage.pull);
    for (const _try of [1, 2]) stage.github.failNext(/GET \S+\/deployments$/, 403);
    await leaveToSchedule(stage);
    expect(stage.results()).toEqual([expect.stringMatching(/## Deployed.*`deployments: read`/s)]);
  });

  test("a run that has not ended after a day", async () => {
    const stage = await readyRun();
    stage.github.mergePull(stage.pull);
    await stage.allButDeployment();
    stage.ageClaim(25 * 60);
    await leaveToSchedule(stage);
    expect(stage.results()).toEqual([expect.stringMatching(/not known.*after 24 hours.*the workflow run/s)]);
  });
});

test.for([
  ["a flow with no devops step", false, "mergePull"],
  ["a pull request that is closed", true, "closePull"],
])("%s deploys nothing", async ([, deploys, ending]) => {
  const stage = await readyRun({ deploys });
  stage.github[ending](stage.pull);
  await leaveToSchedule(stage);
  expect([stage.deployments(), stage.results(), stage.archived()]).toEqual([[], [], true]);
});

test("the App deploys, and reports when the workflow ends", async () => {
  const stage = await readyRun({ open: appStage, publisher: "app" });
  stage.github.mergePull(stage.pull);
  await stage.settle();
  expect(stage.deployments()).toHaveLength(1);
  expect([stage.results(), stage.archived()]).toEqual([[expect.stringMatching(DEPLOYED)], true]);
});
