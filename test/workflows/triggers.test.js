import { afterAll, beforeAll, expect, test } from "vitest";
import { startGitHub } from "../standins/github/index.js";
import { tempDir } from "../support/repos.js";
import { installWith } from "./install.js";

let github;
beforeAll(async () => {
  github = await startGitHub({
    dir: tempDir(),
    from: await installWith(""),
    users: { maintainer: "write", outsider: "read", stranger: "none" },
  });
});
afterAll(() => github.close());

async function jobsStartedBy(act, by) {
  act(github.openIssue({ title: "Add a greeting", body: "/dg plan", by }).number);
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

test.each([
  ["NONE", 0],
  ["FIRST_TIMER", 0],
  ["FIRST_TIME_CONTRIBUTOR", 0],
  ["MANNEQUIN", 0],
  // A member whose membership is private can look like this.
  ["CONTRIBUTOR", 1],
  ["COLLABORATOR", 1],
  ["MEMBER", 1],
  ["OWNER", 1],
])("a command from someone whose association is %s starts %i jobs", async (association, count) => {
  github.associations.outsider = association;
  expect(await jobsStartedBy((issue) => github.comment(issue, "outsider", "/dg plan"))).toBe(count);
  github.associations.outsider = undefined;
});

test.each([
  ["stranger", "dg:needs-you", "/dg answer 2", 1],
  ["stranger", "dg:needs-you", "／ｄｇ ａｎｓｗｅｒ 2", 1],
  ["stranger", "dg:needs-you", "/dg approve", 0],
  ["stranger", "dg:running", "/dg answer 2", 0],
  ["maintainer", "dg:needs-you", "/dg answer 2", 0],
])("on an issue by %s, labelled %s, a stranger's %j starts %i jobs", async (author, label, body, count) => {
  const say = (issue) => {
    github.label(issue, "maintainer", label);
    github.comment(issue, "stranger", body);
  };
  expect(await jobsStartedBy(say, author)).toBe(count);
});

test("a stranger starts no job by closing their issue or by a template's label, and a writer does on that issue", async () => {
  const actAs = (by) => (issue) => {
    github.label(issue, "maintainer", "dg:running");
    github.label(issue, by, "dg:plan");
    github.editIssue(issue, { state: "closed", by });
  };
  expect(await jobsStartedBy(actAs("stranger"), "stranger")).toBe(0);
  expect(await jobsStartedBy(actAs("maintainer"), "stranger")).toBe(2);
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
  const jobs = await github.drain(async () => ({ conclusion: "success" }));
  return jobs.filter(({ workflow }) => workflow === "Dev-Genius").map(({ event }) => event);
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

const workflowsRun = async () =>
  (await github.drain(async () => ({ conclusion: "success" }))).map(({ workflow, event }) => `${workflow} on ${event}`);

test("a command in a review starts one job, from the default branch's file, and other reviews start none", async () => {
  const { number } = github.openPull({ title: "Greet", files: { "b.txt": "b" }, fork: true, by: "outsider" });
  await workflowsRun();
  const inline = (body) => ({ comments: [{ path: "b.txt", line: 1, body }] });
  for (const [by, review, jobs] of [
    ["maintainer", { body: "Nearly.\r\n\r\n/DG fix" }, 1],
    ["maintainer", inline("／ｄｇ fix"), 1],
    ["maintainer", { ...inline("Rename it"), body: "Nearly", state: "CHANGES_REQUESTED" }, 0],
    ["stranger", { ...inline("/dg fix"), body: "/dg fix" }, 0],
    ["other-app[bot]", { ...inline("/dg fix"), body: "/dg fix" }, 0],
  ]) {
    github.review(number, by, review);
    expect(await workflowsRun()).toEqual(Array(jobs).fill("Dev-Genius on workflow_run"));
  }
});

test("only the failure of the repository's own CI on a run's branch starts the job that mends it", async () => {
  const headOf = (options) =>
    github.openPull({ title: "Greet", files: { "c.txt": options.branch }, ...options }).head.sha;
  const own = headOf({ branch: "dg/work/4-1" });
  const others = [headOf({ branch: "other" }), headOf({ branch: "dg/work/5-1", fork: true, by: "outsider" }), "main"];
  await workflowsRun();
  const mends = async (ref, options) => {
    github.ciRun(ref, { name: "test", conclusion: "failure", ...options });
    return (await workflowsRun()).filter((job) => job.startsWith("Dev-Genius CI")).length;
  };
  for (const ref of others) expect(await mends(ref)).toBe(0);
  for (const conclusion of ["success", "cancelled"]) expect(await mends(own, { conclusion })).toBe(0);
  expect(await mends(own, { workflow: "dev-genius-verify.yml" })).toBe(0);
  expect(await mends(own)).toBe(1);
});
