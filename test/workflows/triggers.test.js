import { afterAll, beforeAll, expect, test } from "vitest";
import { startGitHub } from "../standins/github/index.js";
import { tempDir } from "../support/repos.js";
import { installWith } from "./install.js";

let github;
beforeAll(async () => {
  github = await startGitHub({ dir: tempDir(), from: await installWith("") });
});
afterAll(() => github.close());

async function jobsStartedBy(act) {
  act(github.openIssue({ title: "Add a greeting", body: "/dg plan" }).number);
  return (await github.drain(async () => ({ conclusion: "success" }))).length;
}

test.each([
  "/dg plan",
  "/dg",
  "/DG Plan",
  " /dg plan",
  "   /dg plan",
  "\u3000/dg plan",
  "\u3000\u3000/dg\u3000plan",
  "\u3000 /dg plan",
  "\u00a0/dg plan",
  "\ufeff/dg plan",
  "／ｄｇ plan",
  "／ＤＧ ｐｌａｎ",
  "／dg plan",
  "/ｄｇ plan",
  "Looks good.\n/dg approve",
  "Looks good.\r\n\r\n/Dg approve\r\n-- \r\nSent by e-mail",
  "Looks good.\n /dg approve",
  "Looks good.\n  /dg approve",
  "Looks good.\n \t/dg approve",
  "Looks good.\n\u3000／ｄｇ approve",
])("the comment %j starts a job", async (body) => {
  expect(await jobsStartedBy((issue) => github.comment(issue, "maintainer", body))).toBe(1);
});

test.each([
  "Thanks, that works.",
  "See https://example.test/dgraph",
  "First line\nhttps://example.test/dg plan",
  "You could try /dg plan here.",
  "Type `/dg plan` to start.",
  "> /dg plan\n\nWhy?",
  "dg:plan",
  "/deploy",
])("the comment %j starts no job", async (body) => {
  expect(await jobsStartedBy((issue) => github.comment(issue, "maintainer", body))).toBe(0);
});

test.each([
  ["dg:plan", 1],
  ["dg:approved", 1],
  ["dg:bug", 1],
  ["dg:paused", 1],
  ["DG:Plan", 1],
  ["dg:running", 0],
  ["bug", 0],
])("the label %s starts %i jobs", async (name, count) => {
  expect(await jobsStartedBy((issue) => github.label(issue, "maintainer", name))).toBe(count);
});

test("a bot starts no job", async () => {
  expect(await jobsStartedBy((issue) => github.comment(issue, "other-app[bot]", "/dg plan"))).toBe(0);
  expect(await jobsStartedBy((issue) => github.label(issue, "other-app[bot]", "dg:plan"))).toBe(0);
});

test("editing a comment into a command starts no job", async () => {
  const edit = (issue) => github.editComment(github.comment(issue, "maintainer", "Hello").id, "/dg plan");
  expect(await jobsStartedBy(edit)).toBe(0);
});

test.each([
  ["dg:running", 1],
  ["dg:needs-you", 1],
  ["dg:done", 1],
  ["bug", 0],
])("closing an issue labelled %s starts %i jobs", async (name, count) => {
  const close = (issue) => {
    github.label(issue, "maintainer", name);
    github.editIssue(issue, { state: "closed" });
  };
  expect(await jobsStartedBy(close)).toBe(count);
});

/** The checks of pull requests are left out: they run for every one. */
async function events() {
  for (const name of ["verify.yml", "checks.yml"])
    for (const run of github.queue.filter(({ path }) => path.endsWith(name))) github.drop(run);
  return (await github.drain(async () => ({ conclusion: "success" }))).map(({ event }) => event);
}

test.each([
  [{ branch: "dg/work/1-1" }, ["push", "pull_request", "pull_request"]],
  [{ branch: "dg/work/2-1", fork: true, by: "outsider" }, []],
  [{ branch: "topic" }, []],
])("pushing, labelling and closing the pull request %j starts %j", async (options, started) => {
  const { number } = github.openPull({ title: "Greet", files: { "a.txt": "a" }, ...options });
  github.label(number, "maintainer", "bug");
  github.label(number, "maintainer", "dg:paused");
  github.closePull(number);
  expect(await events()).toEqual(started);
});

test("only a work branch's pushes and deletion start a job", async () => {
  for (const branch of ["dg/work/3-1", "dg/board/3-1"]) {
    github.commit({ "a.txt": "a" }, { branch });
    github.deleteBranch(branch);
  }
  expect(await events()).toEqual(["push", "push"]);
});
