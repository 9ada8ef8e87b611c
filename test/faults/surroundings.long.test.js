import { beforeEach, describe, expect, test } from "vitest";
import { appStage } from "../app/stage.js";
import { ANSWERING, CONTEXTS, REQUIRE_GATES } from "../checks/support.js";
import { bridgeGit } from "../support/git-bridge.js";
import { featureStage, sharedOpening } from "../support/stage.js";
import { replaySteps } from "./replay.js";
import { leaveToSchedule, runUpTo } from "./support.js";

bridgeGit();
beforeEach(() => void replaySteps({ except: ["sync", "finish"] }));

const WORK = "dg/work/1-1";
const PULL = 2;
const USERS = { maintainer: "write", outsider: "read", stranger: "none" };

async function stageOf(door, { files, ...options } = {}) {
  const isApp = door === "App";
  const given = { users: USERS, files: { ...(!isApp && ANSWERING), ...files }, ...options };
  const stage = await (isApp ? appStage(given) : featureStage(given));
  const { github } = stage;
  const settle = stage.settle ?? stage.drain;
  const botOn = (number) => github.comments(number).flatMap(({ user, body }) => (user.type === "Bot" ? body : []));
  return Object.assign(stage, {
    settle,
    botOn,
    async on(number, body, by = "maintainer") {
      github.comment(number, by, body);
      await settle();
    },
    status: (number = 1) => botOn(number).findLast((body) => body.includes(":status -->")),
    /** The distinct results of the nine gates on the work branch. */
    gates() {
      const head = github.git("rev-parse", WORK);
      const checks = isApp ? stage.app.checkRuns(github).filter(({ sha }) => sha === head) : [];
      const newest = new Map(checks.map(({ name, conclusion }) => [name, conclusion ?? "pending"]));
      return [...new Set([...newest.values(), ...github.statuses(head).map(({ state }) => state)])];
    },
    isArchived: () => !stage.branches().includes("dg/board/1-1"),
  });
}

const openingOf = (door) =>
  sharedOpening(
    (options) => stageOf(door, options),
    (stage) => stage.on(1, "/dg plan"),
    (stage) => stage.on(1, "/dg approve"),
  );
const OPENINGS = { Action: openingOf("Action"), App: openingOf("App") };
const planned = (door) => OPENINGS[door](1);

async function delivered(door) {
  const stage = await OPENINGS[door]();
  expect(stage.gates()).toEqual(["success"]);
  return stage;
}

describe.each(["Action", "App"])("under the %s", (door) => {
  test("a retargeted pull request is not green and is not merged, until it has its base back", async () => {
    const stage = await delivered(door);
    const { github } = stage;
    const release = github.commit({ a: "a" }, { branch: "release" });
    github.retarget(PULL, "release");
    await stage.settle();
    expect([stage.gates(), github.labels(1)]).toEqual([["failure"], ["dg:needs-you"]]);
    expect(stage.status()).toMatch(/Next:.*#2.*`main`.*\/dg takeover/);
    await stage.on(PULL, "/dg merge");
    expect(stage.botOn(PULL).at(-1)).toContain("judged it against `main`");
    expect(github.git("rev-parse", "release")).toBe(release);

    github.retarget(PULL, "main");
    await stage.settle();
    expect([stage.gates(), github.labels(1)]).toEqual([["success"], ["dg:done"]]);
    await stage.on(PULL, "/dg merge");
    expect(github.pulls[0]).toMatchObject({ merged: true, base: { ref: "main" } });
  });

  test("a pull request that is closed and reopened has its run again, which judges what was pushed meanwhile", async () => {
    const stage = await delivered(door);
    const { github } = stage;
    github.closePull(PULL);
    await stage.settle();
    expect(stage.isArchived()).toBe(true);
    expect(stage.status()).toMatch(/Next:.*reopen/);

    const pushed = github.commit({ "NOTES.md": "By hand\n" }, { branch: WORK });
    await stage.settle();
    github.reopenPull(PULL);
    await stage.settle();
    expect([stage.isArchived(), github.labels(1), stage.gates()]).toEqual([false, ["dg:done"], ["success"]]);
    expect(stage.events().filter(({ type }) => type === "head.moved")).toMatchObject([{ head: pushed }]);
    await stage.on(PULL, "/dg merge");
    expect([github.git("show", "main:NOTES.md"), stage.isArchived()]).toEqual(["By hand", true]);
  });

  test("an outsider who closes their issue ends nothing, and a writer who does ends the run", async () => {
    const stage = await planned(door);
    const { github } = stage;
    github.editIssue(1, { state: "closed", by: "outsider" });
    await stage.settle();
    await stage.on(1, "/dg approve");
    expect([github.pulls.length, stage.gates()]).toEqual([1, ["success"]]);

    github.editIssue(1, { state: "open" });
    github.editIssue(1, { state: "closed", by: "maintainer" });
    await stage.settle();
    expect(stage.isArchived()).toBe(true);
  });

  test("a run whose issue is transferred goes on at its pull request, where its approval is asked for again", async () => {
    const stage = await delivered(door);
    const { github } = stage;
    github.transferIssue(1, { readable: door === "App" });
    await stage.settle();
    expect(stage.status(PULL)).toContain("`/dg merge`");
    github.commit({ "NOTES.md": "By hand\n" }, { branch: WORK });
    await stage.settle();
    expect(stage.botOn(PULL).at(-1)).toMatch(/approval cannot be confirmed.*`\/dg approve`/s);
    await stage.on(PULL, "/dg approve");
    expect(github.pulls[0].body).not.toContain("Closes #");
    await stage.on(PULL, "/dg merge");
    expect([github.pulls[0].merged, stage.isArchived()]).toEqual([true, true]);
  });

  test("a renamed base is followed by the gates, by a sync and by the merge", async () => {
    const stage = await delivered(door);
    const { github } = stage;
    github.renameBranch("main", "trunk");
    await stage.settle();
    expect(stage.gates()).toEqual(["success"]);
    const tip = github.commit({ "NOTES.md": "Later\n" });
    await stage.on(PULL, "/dg sync");
    expect([github.git("merge-base", WORK, "trunk"), stage.gates()]).toEqual([tip, ["success"]]);
    await stage.on(PULL, "/dg merge");
    expect(github.pulls[0]).toMatchObject({ merged: true, base: { ref: "trunk" } });
  });
});

describe("with no event to say so", () => {
  const loseEvents = ({ queue, drop }) => {
    while (queue.length > 0) drop();
  };

  test("a command finds a retarget, a reopening and a second pull request for another base", async () => {
    const stage = await delivered("Action");
    const { github } = stage;
    github.commit({ a: "a" }, { branch: "release" });
    github.closePull(PULL);
    await stage.settle();
    github.reopenPull(PULL);
    github.retarget(PULL, "release");
    loseEvents(github);
    await stage.on(PULL, "/dg merge");
    expect([github.pulls[0].merged, stage.gates()]).toEqual([false, ["failure"]]);

    github.retarget(PULL, "main");
    const second = github.propose(github.pulls[0].head.sha, { base: "release" });
    await stage.settle();
    expect(stage.gates()).toEqual(["failure"]);
    github.closePull(second.number);
    github.addRuleset("~DEFAULT_BRANCH", REQUIRE_GATES);
    await stage.on(PULL, "/dg merge");
    expect(github.pulls[0].merged).toBe(true);
  });

  test("a job that was queued before the base was renamed starts the next, and the pull request opens", async () => {
    const stage = await planned("Action");
    const { github } = stage;
    github.comment(1, "maintainer", "/dg approve");
    await runUpTo(stage, "review");
    github.beforeNext("/dispatches", () => github.renameBranch("main", "trunk"));
    await stage.settle();
    expect([github.pulls[0]?.base.ref, stage.gates()]).toEqual(["trunk", ["success"]]);
  });

  test.for(["deleteIssue", "transferIssue"])(
    "%s before the pull request ends the run, and a new issue says where the work is",
    async (removal) => {
      const stage = await planned("Action");
      const { github } = stage;
      github.comment(1, "maintainer", "/dg approve");
      await runUpTo(stage, "qa");
      github[removal](1, { readable: true });
      for (const run of github.queue.filter(({ event }) => event === "issues")) github.drop(run);
      await leaveToSchedule(stage);
      expect(stage.branches()).toEqual([WORK]);
      expect(github.jobs.filter(({ conclusion }) => conclusion !== "success")).toEqual([]);
      const opened = github.requests.filter(({ method, path }) => method === "POST" && path.endsWith("/issues"));
      expect(opened.map(({ body }) => body.body)).toEqual([expect.stringContaining(`\`${WORK}\``)]);
    },
  );
});

test("an outsider's pull request from the work branch does not become the run's, for them to close", async () => {
  const stage = await planned("Action");
  const { github } = stage;
  github.comment(1, "maintainer", "/dg approve");
  await runUpTo(stage, "review");
  const theirs = github.propose(github.git("rev-parse", WORK), { by: "outsider", branch: WORK });
  await stage.settle();
  github.closePull(theirs.number, "outsider");
  await stage.settle();
  expect([stage.isArchived(), github.pulls.map(({ state }) => state)]).toEqual([false, ["closed", "open"]]);
});

test("results that the pull request's own CI has posted merge nothing, and are replaced when it ends", async () => {
  const ci = { ".github/workflows/ci.yml": "name: CI\non: pull_request\njobs: { test: { steps: [] } }" };
  const stage = await stageOf("Action", { files: ci });
  const { github } = stage;
  await stage.on(1, "/dg run");
  await stage.on(1, "/dg pause");
  const sha = github.commit({ "NOTES.md": "Not judged\n" }, { branch: WORK });
  const held = github.queue.splice(
    github.queue.findIndex(({ name }) => name === "CI"),
    1,
  );
  await stage.settle();
  github.postStatuses(sha, CONTEXTS);
  github.queue.push(...held);
  await github.runNext(async () => ({ conclusion: "success" }));
  await stage.settle();
  expect(stage.gates()).toContain("pending");

  github.postStatuses(sha, CONTEXTS);
  await stage.on(PULL, "/dg merge");
  expect([github.pulls[0].merged, stage.gates()]).toEqual([false, expect.arrayContaining(["pending"])]);
});

test.for(["Action", "App"])(
  "under the %s, those without write access are told each reason once, and strangers nothing",
  async (door) => {
    const stage = await planned(door);
    const { github } = stage;
    const [replies, requests] = [stage.botOn(1).length, github.requests.length];
    for (const body of ["/dg cancel", "/dg help", "/dg answer 1"]) await stage.on(1, body, "stranger");
    expect(stage.botOn(1)).toHaveLength(replies);
    expect(github.requests.slice(requests).filter(({ path }) => !path.endsWith("/permission"))).toEqual([]);

    const events = stage.events().length;
    for (const body of ["/dg cancel", "/dg answer 1", "/dg aprove", "/dg answer 2"])
      await stage.on(1, body, "outsider");
    expect(stage.botOn(1).slice(replies)).toEqual([
      expect.stringContaining("Only people with write access"),
      expect.stringContaining("No question is open"),
    ]);
    expect(stage.events()).toHaveLength(events);
  },
);
