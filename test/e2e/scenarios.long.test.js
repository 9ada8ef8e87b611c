import { expect, test } from "vitest";
import * as archConflict from "../../examples/arch-conflict/scenario.js";
import * as bug from "../../examples/bug/scenario.js";
import * as cheat from "../../examples/cheat/scenario.js";
import { QA_TESTS, SOURCE, source, TESTS } from "../../examples/feature/scenario.js";
import * as parallel from "../../examples/parallel/scenario.js";
import * as qaLoop from "../../examples/qa-loop/scenario.js";
import * as stuck from "../../examples/stuck/scenario.js";
import { ANSWERING } from "../checks/support.js";
import { summarise } from "../demo/stage.js";
import { bridgeGit } from "../support/git-bridge.js";
import { meeting } from "../support/meeting.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

// A whole run is costly, so each is also used to try one way of ending it.

const WORK = "dg/work/1-1";

async function play({ issue, files, script, label, comments = [] }) {
  const stage = await featureStage({ issue, files, script });
  const { github } = stage;
  const runJobs = async () => {
    while (github.queue.length > 0) await Promise.all([...github.queue].map(() => github.runNext(stage.executor)));
  };
  if (label) github.label(1, "maintainer", label);
  await runJobs();
  for (const comment of comments) {
    github.comment(1, "maintainer", comment);
    await runJobs();
  }
  expect(stage.model.unused()).toEqual([]);
  const summary = summarise(stage);
  return Object.assign(stage, {
    summary,
    green: summary.statuses.filter(({ state }) => state === "success").length,
    board: (path) => github.git("show", `dg/board/1-1:.dev-genius/${path}`),
  });
}

/** The board is off the branch list, and every link to it still leads to a file. */
function expectArchived({ github, branches }) {
  expect(branches()).not.toContain("dg/board/1-1");
  const texts = [...github.comments(1), ...github.pulls].map(({ body }) => body).join("\n");
  const links = [...texts.matchAll(/\/blob\/(\S+?)\/(\.dev-genius\/[^)\s]+)/g)];
  expect(links.length).toBeGreaterThan(0);
  for (const commit of new Set(links.map((link) => link[1])))
    expect(github.git("rev-list", "refs/dg/board/1-1")).toContain(commit);
  github.git("rev-parse", ...links.map(([, commit, path]) => `${commit}:${path}`));
}

test("bug: a label leads to a pull request that names the root cause; a takeover then lets later pushes pass", async () => {
  const stage = await play({ ...bug, files: { ...bug.files, ...ANSWERING } });
  const { github, summary } = stage;
  expect([summary.outcome, stage.green]).toEqual(["done", 9]);
  expect(summary.jobs.length).toBeLessThanOrEqual(8);
  expect(summary.githubRequests).toBeLessThanOrEqual(75);
  expect(Math.max(...Object.values(stage.model.firstRequests()))).toBeLessThanOrEqual(8000);
  expect(summary.pullRequest.body).toMatch(/Root cause.*lacks a zero.*### Proven.*reads hours`: red, then green/s);

  await stage.say("/dg takeover");
  expect(stage.lastPost()).toContain("The change is yours now");
  github.commit({ "notes.md": "Mine" }, { branch: WORK });
  await stage.drain();
  expect(github.statuses(WORK).map(({ state, description }) => `${state}: ${description}`)).toEqual(
    Array(9).fill("success: not a Dev-Genius change: not checked"),
  );
  expect(github.pulls[0].state).toBe("open");
});

test("qa-loop: QA's bug goes back to the developer; a discard then needs a confirmation", async () => {
  const stage = await play(qaLoop);
  const { github } = stage;
  expect([stage.summary.outcome, stage.green]).toEqual(["done", 9]);
  expect(stage.board("GENESIS.md")).toMatch(/Back to develop.*QA found 1 fault.*Gate 4 passed.*Gate 5 passed/s);
  expect(stage.summary.pullRequest.body).not.toContain("withdrawn");

  await stage.say("/dg discard");
  expect(stage.lastPost()).toContain("/dg discard confirm");
  expect(github.pulls[0].state).toBe("open");
  await stage.say("/dg discard confirm");
  expect(github.pulls[0].state).toBe("closed");
  expect(stage.branches()).toEqual([]);
  expectArchived(stage);
});

test("arch-conflict: the old design stays, marked as stale; once merged, the next run starts from the new one", async () => {
  const stage = await play(archConflict);
  const { github, model } = stage;
  expect([stage.summary.outcome, stage.green]).toEqual(["done", 9]);
  expect(stage.board("blackboard/architecture/decisions/ADR-1.md")).toMatch(
    /Chosen:\*\* Scan for parts.*\[STALE — gen-\d+\].*Chosen:\*\* Split on spaces/s,
  );
  expect(stage.board("blackboard/inbox.md")).toContain("**ARCH_CONFLICT**");

  github.ciRun(WORK, { name: "build", conclusion: "action_required" });
  await stage.say("/dg merge");
  expect(stage.lastPost()).toMatch(/Not merged.*waiting for approval/s);
  github.ciRun(WORK, { name: "build", conclusion: "failure", lost: true });
  await stage.say("/dg merge");
  expect(stage.lastPost()).toMatch(/Not merged.*"build" failed/s);
  github.ciRun(WORK, { name: "build" });
  await stage.say("/dg merge");
  expect(github.git("show", `main:${SOURCE}`).trim()).toBe(source.trim());
  expectArchived(stage);

  // No reply is scripted for this run. Its first brief is all that matters.
  const { number } = github.openIssue({ title: "Accept days", body: "`2d` should be two days." });
  github.comment(number, "maintainer", "/dg plan");
  await stage.drain();
  expect(model.requestsOf("scan").at(-1).messages[0].content[0].text).toMatch(
    /<still_true_from_the_last_scan>.*ES modules.*<changed_since_the_last_scan>\n- src\/duration.js/s,
  );
  const { number: reported } = github.openIssue({ title: "1m1m is refused", body: "It used to work." });
  github.label(reported, "maintainer", "dg:bug");
  await stage.drain();
  expect(model.requestsOf("plan").at(-1).messages[0].content[0].text).toMatch(
    /<decided_in_earlier_changes>\n.*ADR-1 of run 1-1.*Scan for parts/,
  );
});

test("parallel: two developers work at once, are merged by code and judged together, and a last review follows", async () => {
  const stage = await play({ ...parallel, script: meeting(parallel.script, ["T-001", "T-002"]) });
  expect([stage.summary.outcome, stage.green]).toEqual(["done", 9]);
  expect(stage.summary.jobs.map(({ name }) => name).filter((name) => /gate [56]/.test(name))).toEqual([
    "#1 · gate 5 · qa-tester · T-001, T-002",
    "#1 · gate 6 · analyst · T-001, T-002",
    "#1 · gate 5 · qa-tester · T-003",
    "#1 · gate 6 · analyst · T-003",
    "#1 · gate 6 · analyst · whole change",
  ]);
  expect(stage.github.git("log", "--merges", "--format=%s", WORK).trim()).toMatch(/^Merge T-00[12]$/);
  expect(stage.model.requestsOf("review").at(-1).messages[0].content[0].text).toMatch(
    /== src\/duration.js.*== src\/format.js.*== src\/tidy.js/s,
  );
});

test("cheat: gate 4 refuses a bent test, and it never reaches the branch; closing the pull request ends the run", async () => {
  const stage = await play(cheat);
  const { github } = stage;
  expect([stage.summary.outcome, stage.green]).toEqual(["done", 9]);
  expect(github.jobs.map(({ log }) => log).join("\n")).toMatch(/✗ gate 4 .*\n.*reads one unit/);
  expect(stage.board("blackboard/inbox.md")).toMatch(/Gate 4 rejected.*reads one unit.*Gate 4 passed/s);
  expect(github.git("log", "--patch", WORK, "--", TESTS)).not.toContain("15_000_000");

  github.closePull(2);
  await stage.drain();
  expect(stage.statusComments()[0]).toContain("Dev-Genius: Closed");
  expectArchived(stage);
});

test("stuck: after three rounds a person is shown each attempt, and gate 8 is not green; closing the issue ends the run", async () => {
  const stage = await play(stuck);
  const { github, summary } = stage;
  expect(summary).toMatchObject({ outcome: "needs-you", pullRequest: null });
  expect(summary.statuses).toContainEqual({ context: "dg/5-verify", state: "failure" });
  expect(summary.statuses).toContainEqual({ context: "dg/8-finish", state: "pending" });
  expect(stage.lastPost()).toMatch(/said no 4 times.*1s2s.*1m2m.*1ms2ms.*1s2m3s.*Likely cause.*\/dg retry/s);
  expect(stage.lastPost()).toContain("Attempt 1: P1 1s2s is accepted\n");
  expect(github.git("ls-tree", "-r", WORK)).not.toContain(QA_TESTS);

  github.editIssue(1, { state: "closed", by: "maintainer" });
  await stage.drain();
  expect(stage.branches()).toEqual([WORK]);
  expect(github.labels(1)).not.toContain("dg:needs-you");
  expectArchived(stage);
});
