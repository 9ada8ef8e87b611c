import { expect, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import { call, edit, SOURCE, signOff, submit, TESTS, turn, usual } from "../../examples/feature/scenario.js";
import { idOf } from "../../examples/revise/scenario.js";
import { MANIFEST, quiet } from "../app/serve.js";
import { instanceOf } from "../app/stage.js";
import { eventsOf, leaveToSchedule } from "../faults/support.js";
import { GitHubApp } from "../standins/github/app.js";
import { startSite } from "../standins/github/site.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage, sharedOpening } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const WORK = "dg/work/1-1";
const answer = (replies) => (request) =>
  submit({
    summary: "Dealt with it.",
    answers: Object.entries(replies).map(([words, [outcome, reply]]) => ({
      item: idOf(request, words),
      outcome,
      reply,
    })),
  });
const QUESTION = turn(call("ask", { question: "Weeks too?", options: ["Yes", "No"] }));
const ANSWERS = {
  "this table": ["not-done", "It is used twice."],
  days: ["not-done", "Days are out of scope."],
  released: ["not-done", "On Monday."],
};
const ROUNDING = {
  ...bug.task,
  id: "T-002",
  title: "Give whole seconds",
  criteria: [{ id: "AC-2", requirement: "R-1", text: "`2h` gives 7200", check: "test" }],
};
const AMENDMENT = {
  summary: "Count in seconds.",
  tasks: [bug.task, ROUNDING],
  changedExpectations: [{ file: TESTS, reason: "Each result is in seconds" }],
  requested: [{ subject: "AC-1", quote: "Count in whole seconds" }],
};
const script = [
  ...bug.script,
  [
    "develop",
    [turn(edit("README.md", "# ", "# The ")), answer({ "no title": ["done", "It has a title."] })],
    "no title",
  ],
  ...usual("review"),
  ["develop", [answer({ ETIMEDOUT: ["not-the-change", "The registry was down."] })], "ETIMEDOUT"],
  ["develop", [QUESTION], "this table"],
  ["develop", [answer(ANSWERS)], "this table"],
  ["develop", [turn(call("blocked", { cause: "BLOCKER", reason: "AC-1 has to change." }))], "whole seconds"],
  ["plan", [submit(AMENDMENT)]],
  ["architecture", [submit({ responses: [signOff, { ...signOff, task: "T-002" }] })]],
  ...usual("docs"),
];

let site;
const delivered = sharedOpening(
  async (options) => {
    site = await startSite();
    return featureStage({ site, issue: bug.issue, files: bug.files, script, ...options });
  },
  (stage) => stage.say("/dg fix").then(() => leaveToSchedule(stage)),
);
const saidOn = ({ github }, number) =>
  github.comments(number).flatMap(({ user, body }) => (user.type === "Bot" ? body.replace(/^<!--.*\n/gm, "") : []));

test("failed CI is mended unasked twice, and what is the base's or nobody's is only said, once", async () => {
  const stage = await delivered();
  const { github, drain } = stage;
  const fail = (name, log, ref = WORK) =>
    github.ciRun(ref, { name, workflow: `${name}.yml`, conclusion: "failure", log });
  const first = github.pulls[0].head.sha;
  fail("audit", "Error: old", "main");
  fail("audit", "Error: old");
  fail("docs", "Error: README.md has no title");
  await drain();
  expect(github.git("diff", "--name-only", first, WORK)).toBe("README.md");
  expect(saidOn(stage, 2)).toEqual([
    expect.stringMatching(/^\*\*CI failed: .*audit.*`main` fails in the same way/),
    expect.stringMatching(/passed again.*About the check .*docs.*It has a title. Done in \w{10}\./s),
  ]);

  fail("stale", "Error: long gone", first);
  fail("audit", "Error: old");
  fail("smoke", "Error: ETIMEDOUT");
  await drain();
  expect(saidOn(stage, 2).slice(2)).toEqual([expect.stringMatching(/smoke.*registry was down. No code was changed/)]);

  fail("smoke", "Error: ETIMEDOUT");
  fail("lint", "Error: unused");
  await leaveToSchedule(stage);
  expect(saidOn(stage, 2).slice(3)).toEqual([
    expect.stringMatching(/^\*\*CI failed: [^,]*lint[^,]*unasked only 2 times/),
  ]);
  expect(eventsOf(stage, "feedback.received").map(({ items }) => items.map(({ title }) => title))).toEqual([
    ["docs"],
    ["smoke"],
  ]);
  expect(github.labels(1)).toEqual(["dg:done"]);
}, 600_000);

test("a review's command gathers all that is open, its question is asked there, and each item gets one answer whatever dies", async () => {
  const stage = await delivered();
  const { github, drain } = stage;
  github.comment(2, "maintainer", "When is this released?");
  github.review(2, "maintainer", {
    body: "What about days?",
    comments: ["/dg fix Inline this table", "/dg fix"].map((body) => ({ path: SOURCE, line: 1, body })),
  });
  await drain();
  expect([saidOn(stage, 2), stage.lastPost()]).toEqual([
    [expect.stringContaining("Weeks too?")],
    expect.stringContaining("Weeks too?"),
  ]);

  const deaths = [];
  const stopWatching = github.onEffect(({ description }) => {
    if (/POST .*(replies|issues\/2\/comments)$/.test(description)) deaths.push(github.snapshot());
  });
  github.review(2, "maintainer", { body: "/dg answer No" });
  await drain();
  stopWatching();
  expect(deaths).toHaveLength(2);
  for (const restore of deaths) {
    restore();
    await leaveToSchedule(stage);
    expect(github.threads(2).map(({ comments }) => comments.slice(1).map(({ body }) => body))).toEqual([
      [expect.stringContaining("It is used twice. No code was changed")],
      [],
    ]);
    expect(saidOn(stage, 2).slice(1)).toEqual([
      expect.stringMatching(/\[review].*out of scope.*\[comment].*On Monday/s),
    ]);
  }
  github.comment(2, "maintainer", "/dg fix");
  await drain();
  expect(saidOn(stage, 2).at(-1)).toContain("No review thread is open");
}, 600_000);

test("a plan that feedback changes is put up for approval on the pull request, with the criteria that it drops", async () => {
  const stage = await delivered();
  stage.github.comment(2, "maintainer", "/dg fix Count in whole seconds");
  await stage.drain();
  expect(saidOn(stage, 2)).toEqual([
    expect.stringMatching(/Plan 2.*that it drops\n\n- AC-1: .*T-002.*`\/dg approve( 2)?`/s),
  ]);
}, 600_000);

test("the App starts a mend too, unless the run is paused or the settings say no", async () => {
  const stage = await delivered();
  const { github } = stage;
  const app = new GitHubApp(site, MANIFEST);
  app.install([github]);
  const server = await instanceOf(app);
  const mendsAfter = async (act) => {
    act();
    await quiet(app, server);
    github.ciRun(WORK, { name: "docs", conclusion: "failure" });
    await quiet(app, server);
    return eventsOf(stage, "feedback.received").length;
  };
  expect(await mendsAfter(() => github.comment(2, "maintainer", "/dg pause"))).toBe(0);
  github.commit({ ".github/dev-genius.yml": "mendCi: false\n" });
  expect(await mendsAfter(() => github.comment(2, "maintainer", "/dg resume"))).toBe(0);
  expect(await mendsAfter(() => github.commit({ ".github/dev-genius.yml": null }))).toBe(1);
  expect(github.queue.filter(({ inputs }) => inputs.step?.startsWith("revise"))).toHaveLength(1);
  expect(server.warnings()).toEqual([]);
}, 600_000);
