import { join } from "node:path";
import { expect, test } from "vitest";
import { submit } from "../../examples/feature/scenario.js";
import { manifest, nodeTests } from "../proof/support.js";
import { runInLoopbackNamespace } from "../standins/github/index.js";
import { bundles } from "../support/bundles.js";
import { needs } from "../support/needs.js";
import { tempDir } from "../support/repos.js";
import { featureStage } from "../support/stage.js";
import { ANSWERING, gatesOn, headOf, NOT_CHECKED, REQUIRE_GATES, SETTINGS, VERIFY, VERIFYING } from "./support.js";

const tests = (...lines) => nodeTests('import { sum } from "./sum.js";', ...lines);
const ONE = 'test("one", () => assert.equal(sum(0, 1), 1));';
const FILES = {
  "package.json": manifest("node --test"),
  "sum.js": "export const sum = (a, b) => a + b;",
  "sum.test.js": tests(ONE, 'test("two", () => assert.equal(sum(1, 1), 2));'),
};
const UNTESTED = { "sum.js": "export const sum = (a, b) => b + a;" };

async function verifying(files, script = []) {
  const stage = await featureStage({ repo: tempDir(), files: { ...FILES, ...ANSWERING, ...VERIFYING }, script });
  const { github, drain } = stage;
  github.addRuleset("~DEFAULT_BRANCH", REQUIRE_GATES);
  const pull = github.openPull({ by: "outsider", fork: true, title: "Tidy", files });
  async function say(body, by = "maintainer") {
    github.advance(5);
    github.comment(pull.number, by, body);
    await drain();
    github.advance(5);
  }
  return { ...stage, pull, say, gates: () => gatesOn(github, pull) };
}

test("a fork's verdict is published by another job; a writer's label and a merge group follow it", async () => {
  const { github, drain, pull, gates, say } = await verifying(UNTESTED);
  const verifyRun = github.queue.find(({ path }) => path === VERIFY);
  github.queue.splice(github.queue.indexOf(verifyRun), 1);
  await drain();
  expect(gates()).toMatch(/^pending: .*dg verify is running/);
  github.queue.push(verifyRun);
  await drain();
  expect(gates()).toMatch(/^failure: .*unproven/);
  await say("/dg approve");
  await say("/dg takeover");
  expect(gates()).toMatch(/^failure: .*unproven/);

  github.label(pull.number, "maintainer", "dg:refactor");
  await drain();
  expect(gates()).toMatch(/^success: .*preserved/);
  github.editIssue(pull.number, { title: "Swap" });
  expect(await drain()).toEqual([]);
  const group = github.enqueue(pull.number);
  await drain();
  expect(gatesOn(github, group)).toMatch(/^success: .*preserved/);
});

test("a writer's approval accepts the findings for that head alone", async () => {
  const { github, drain, pull, gates, say } = await verifying({ "sum.test.js": tests(ONE) });
  await drain();
  await say("/dg approve", "outsider");
  expect(gates()).toMatch(/^failure: .*has findings/);
  await say("/dg approve");
  expect(gates()).toMatch(/^success: .*Accepted by maintainer$/);
  github.commitInFork(pull.number, { "README.md": "Sums." });
  await drain();
  expect(gates()).toMatch(/^failure: .*has findings/);
});

test("a job that the pull request has rewritten is not believed", async () => {
  const edited = VERIFYING[VERIFY].replace("timeout-minutes: 60", "timeout-minutes: 30");
  const { github, executor, pull, gates, say } = await verifying({ ...UNTESTED, [VERIFY]: edited });
  const log = `::notice title=dg verify::proven: ${pull.head.sha}, as a change to main\n`;
  await github.drain((job) => (job.run.path === VERIFY ? { conclusion: "success", log } : executor(job)));
  expect(gates()).toMatch(/^failure: .*edits the workflow that checks it/);
  await say("/dg approve");
  expect(gates()).toMatch(/^success: .*not checked.*Accepted by maintainer$/);
});

test("a verdict against one base counts for no other, in a second pull request or after a retarget", async () => {
  const { github, drain, pull, gates } = await verifying({ "README.md": "Sums." });
  github.closePull(pull.number);
  await drain();
  github.commit(UNTESTED, { branch: "release" });
  github.git("branch", "docs", "release");
  const sha = github.commit({ "README.md": "Sums." }, { branch: "docs" });
  const onRelease = github.propose(sha, { base: "release" });
  await drain();
  expect(gatesOn(github, sha)).toMatch(/^success: .*preserved/);

  const onMain = github.propose(sha, { by: "outsider", fork: true });
  await drain();
  expect(gatesOn(github, sha)).toMatch(/^failure: .*unproven/);
  github.closePull(onMain.number);
  github.comment(onRelease.number, "maintainer", "/dg status");
  await drain();
  expect(gatesOn(github, sha)).toMatch(/^success: .*preserved/);
  github.retarget(onRelease.number, "main");
  await drain();
  expect(gatesOn(github, sha)).toMatch(/^failure: .*unproven/);

  expect(gates()).toEqual([]);
  github.editIssue(pull.number, { state: "open" });
  await drain();
  expect(gates()).toMatch(/^success: .*preserved/);
});

test("a job that gives no verdict, or is not installed, is an error", async () => {
  const { github, drain, pull, gates } = await verifying(UNTESTED);
  github.drop(github.queue.find(({ path }) => path === VERIFY));
  await drain();
  expect(gates()).toMatch(/^error: .*gave no verdict/);
  github.commit({ [VERIFY]: null });
  const later = github.openPull({ title: "Tidy", files: UNTESTED, branch: `after-${pull.number}` });
  await drain();
  expect(gatesOn(github, later)).toMatch(/^error: .*has no dev-genius-verify.yml/);
});

test("a review takes gate 6 and keeps it; one that is cancelled gives it back", async () => {
  const finding = {
    file: "sum.js",
    line: 1,
    severity: "High",
    confidence: 90,
    category: "correctness",
    impact: "Odd",
    fix: "Undo",
  };
  const { github, drain, executor, pull, gates, say } = await verifying(UNTESTED, [
    ["review", [submit({ findings: [finding] })]],
  ]);
  github.commit({ [SETTINGS]: null, [VERIFY]: null });
  await drain();
  await say("/dg review");
  await say("/dg status");
  const failing = github.statuses(headOf(github, pull)).filter(({ state }) => state !== "success");
  expect(failing).toMatchObject([{ context: "dg/6-review", state: "failure" }]);

  // An empty commit, then a commit and its revert.
  for (const commits of [[{}], [{ "sum.js": "" }, UNTESTED]]) {
    for (const files of commits) github.commitInFork(pull.number, files);
    await drain();
    expect(github.statuses(headOf(github, pull)).filter(({ state }) => state !== "success")).toMatchObject([
      { context: "dg/6-review", state: "failure" },
    ]);
  }

  github.commitInFork(pull.number, { "README.md": "Sums." });
  await drain();
  github.comment(pull.number, "maintainer", "/dg review");
  await github.runNext(executor);
  expect(gates()).toContain("pending: Not yet checked");
  github.drop();
  await say("/dg cancel");
  expect(gates()).toBe(NOT_CHECKED);
});

test("the relay, verify, checks and schedule workflows do the same under act", async (context) => {
  needs(context, "act", "bubblewrap", "unshare");
  const { stdout } = await runInLoopbackNamespace(join(import.meta.dirname, "under-act.js"), [bundles()]);
  expect(JSON.parse(stdout)).toEqual({
    ran: ["checks", "checks", "checks", "checks", "schedule", "verify"],
    failedLogs: [],
    pull: "success: not a Dev-Genius change: proven by dg verify",
    group: "success: not a Dev-Genius change: proven by dg verify",
    relay: expect.stringContaining("act did not run the job relay"),
    scheduleEnabled: false,
  });
});
