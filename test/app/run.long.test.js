import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { GATES } from "../../src/domain/gate.ts";
import { connectGitHub } from "../../src/github/client.ts";
import { Authority } from "../../src/github/read/commands/authority.ts";
import { post } from "../standins/github/app.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { quiet } from "./serve.js";
import { appStage, instanceOf } from "./stage.js";

bridgeGit();
shareTestRuns();

const CI = {
  ".github/workflows/ci.yml": `name: CI
on:
  push:
    branches: ["dg/work/**"]
  pull_request:
    types: [opened, synchronize, edited, ready_for_review]
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - run: npm test
`,
};
const FINDING = {
  ...{ file: feature.SOURCE, line: 3, severity: "Medium", category: "readability", confidence: 90 },
  impact: "The loop hides which unit was repeated",
  fix: "Name the set of units that were seen",
};
const WITH_FINDING = feature.script.map(([step, ...rest]) =>
  step === "review" ? [step, [feature.submit({ findings: [FINDING] })]] : [step, ...rest],
);

const ciRuns = ({ runs }) => runs.filter(({ name }) => name === "CI").map(({ conclusion }) => conclusion);
const gatesOn = (stage, sha) => stage.app.checkRuns(stage.github).filter((check) => check.sha === sha);

test("the App takes an issue to a pull request, with the plan approved by its button", async () => {
  const stage = await appStage({ files: CI, script: WITH_FINDING });
  const { github, app } = stage;
  for (const command of ["/dg plan", "/dg revise Keep it small"]) {
    github.comment(1, "maintainer", command);
    await quiet(app, ...stage.servers);
  }
  expect(stage.statusComments()[0]).toContain("Heard from maintainer: “Keep it small”");
  await stage.settle();
  const decision = stage.check("dg/decision");
  expect(decision).toMatchObject({ conclusion: "action_required", title: "Plan 1 is waiting for approval" });
  expect(decision.summary).toContain("T-001");
  expect(stage.lastPost()).toContain(`[press Approve](${github.serverUrl}/acme/demo/runs/${decision.id})`);

  await stage.click(decision, "Approve", "outsider");
  expect(stage.count("plan.approved")).toBe(0);
  const delivery = await stage.click(decision, "Approve");
  await app.deliver(delivery);
  await stage.click(decision, "Approve");
  expect(stage.count("plan.approved")).toBe(1);
  expect(stage.check("dg/decision").actions).toEqual([]);

  const [pull] = github.pulls;
  expect(pull.body).toMatch(/^<!--.*\n\*\*2 of 2 requirements proven/);
  expect(gatesOn(stage, pull.head.sha).map(({ name, conclusion }) => [name, conclusion])).toEqual(
    GATES.map((gate) => [`dg/${gate}`, "success"]),
  );
  expect(stage.check("dg/6-review").annotations).toMatchObject([
    { path: feature.SOURCE, start_line: 3, annotation_level: "warning", message: expect.stringContaining(FINDING.fix) },
  ]);
  expect(stage.check("dg/8-finish").text).toContain("proven");
  expect(github.statuses(pull.head.sha)).toEqual([]);
  expect(gatesOn(stage, github.git("rev-parse", "main"))).toEqual([]);
  expect(github.labels(1)).toEqual(["dg:done"]);
  const bots = github.comments(1).filter(({ user }) => user.type === "Bot");
  expect(bots.map(({ user }) => user.login)).toEqual(Array(3).fill("dev-genius[bot]"));
  expect(github.jobs.filter(({ event }) => event === "workflow_dispatch").map(({ name }) => name)).toEqual(
    Array(7).fill(expect.stringMatching(/^#1 · gate/)),
  );
  expect(pull.user.login).toBe("github-actions[bot]");
  expect(ciRuns(github)).toEqual(["action_required"]);
  expect(stage.servers[0].warnings()).toEqual(["acme/demo: outsider has no write access, so the button did nothing."]);

  // Gate 8 believes the App's record of the click, and no copy of it that a workflow could make.
  const token = github.jobToken({ checks: "write" });
  const asJob = connectGitHub({ ...github, token, repo: github.name });
  const { name, sha, external_id, id } = stage.check("dg/approval");
  const copy = await asJob.api.checks.create({
    ...asJob.repo,
    name,
    head_sha: sha,
    external_id,
    conclusion: "success",
  });
  const confirm = (check, run = "1-1", by = "maintainer") =>
    new Authority(asJob).confirmCommand(
      { run, request: {}, posts: new Map() },
      { id: `click-${check}`, by },
      () => true,
    );
  expect(await confirm(id)).toBeNull();
  expect(await confirm(copy.data.id)).toBe("the click that gave it is gone");
  expect(await confirm(id, "1-2")).toBe("the click that gave it is gone");
  expect(await confirm(id, "1-1", "outsider")).toBe("the click on record does not show outsider giving it");
});

test("with two instances and the workflows too, each command, reply and gate happens once", async () => {
  const stage = await appStage({ withWorkflows: true, files: CI });
  const { github, app, servers } = stage;
  servers.push(await instanceOf(app));
  app.send = async (_, ...rest) => (await Promise.all(servers.map(({ url }) => post(url, ...rest))))[0];
  /** The command's own job runs beside both instances. */
  async function race(body, by = "maintainer") {
    github.comment(1, by, body);
    await github.runNext(stage.executor);
    await stage.settle();
  }
  await race("/dg pause");
  await race("/dg plan", "outsider");
  await stage.say("/dg plan");
  await race("/dg status");
  // The pause was refused, and stays so.
  await app.deliver(app.deliveries.find(({ payload }) => payload.comment?.body === "/dg pause"));
  await race("/dg approve");

  const keys = [...stage.posts(), ...stage.statusComments()].map((body) => /dev-genius:(\S+)/.exec(body)[1]);
  expect(keys.map((key) => key.replace(/\d+$/, ""))).toEqual([
    ...["reply:", "reply:", "1-1:wait-", "reply:", "1-1:ready-", "1-1:status"],
  ]);
  const commands = stage.events().filter(({ type }) => type === "command.received");
  expect(commands.map(({ name }) => name)).toEqual(["plan", "status", "approve"]);
  expect(github.pulls).toHaveLength(1);
  expect(gatesOn(stage, github.pulls[0].head.sha)).toHaveLength(9);
  expect(github.statuses(github.pulls[0].head.sha)).toEqual([]);
  expect(github.jobs.filter(({ event }) => event === "workflow_dispatch")).toHaveLength(7);
  expect(github.git("for-each-ref", "refs/dg/turn")).toBe("");
  expect(servers.flatMap((server) => server.warnings())).toEqual([]);
});

test("an old plan's button approves nothing, a dead job is restarted, and Retry has a job open the pull request", async () => {
  const planning = feature.script.filter(([step]) => ["plan", "architecture", "docs"].includes(step));
  const revised = planning.map(([step, turns]) => [
    step,
    step === "plan" ? [feature.submit({ ...feature.plan, summary: "The same, said again." })] : turns,
  ]);
  const script = [...feature.script.slice(0, 4), ...revised, ...feature.script.slice(4)];
  const variables = { DEV_GENIUS_LEASE_SECONDS: "60" };
  const stage = await appStage({ files: CI, script, allowPullRequests: false, variables });
  const { github, app, servers } = stage;
  await stage.say("/dg plan");
  const first = stage.check("dg/decision");
  await stage.say("/dg revise say it again");
  await stage.click(first, "Approve");
  expect(stage.count("plan.approved")).toBe(0);

  // The click's delivery fails, and is found in the log at the next start.
  expect(await servers[0].stop()).toBe(0);
  expect(await app.click(github, stage.check("dg/decision"), "Approve")).toMatchObject({ status: 0 });
  servers[0] = await instanceOf(app, variables);
  await quiet(app, ...servers);
  expect(stage.events().find(({ type }) => type === "plan.approved")).toMatchObject({ number: 2 });

  await github.runNext(stage.executor);
  await quiet(app, ...servers);
  github.drop();
  await stage.settle();
  expect(stage.count("step.died")).toBe(1);
  expect(stage.lastPost()).toContain("Allow GitHub Actions to create");

  // Pushing the branch again would start the CI, so that too is left to the job.
  github.allowPullRequests(true);
  github.deleteBranch("dg/work/1-1");
  await stage.settle();
  await stage.click(stage.check("dg/decision"), "Retry");
  expect(github.jobs.at(-1).name).toBe("#1 · publish");
  expect(github.pulls.map(({ user }) => user.login)).toEqual(["github-actions[bot]"]);
  expect(github.runs.filter(({ name, actor }) => name === "CI" && actor === "dev-genius[bot]")).toEqual([]);
  expect(github.labels(1)).toEqual(["dg:done"]);
});

test("a setting lets the App open the pull request, which starts the CI", async () => {
  const files = { ...CI, ".github/dev-genius.yml": "app:\n  startCi: true\n" };
  const stage = await appStage({ files, allowPullRequests: false });
  await stage.say("/dg run");
  expect(stage.github.pulls.map(({ user }) => user.login)).toEqual(["dev-genius[bot]"]);
  expect(ciRuns(stage.github)).toEqual(["success"]);
});
