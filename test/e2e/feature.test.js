import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { SOURCE, TESTS } from "../../examples/feature/scenario.js";
import { GATES } from "../../src/domain/gate.ts";
import { DUMMY_KEY } from "../demo/stage.js";
import { runInLoopbackNamespace } from "../standins/github/index.js";
import { bundles } from "../support/bundles.js";
import { needs } from "../support/needs.js";
import { cleanEnv, git, tempDir } from "../support/repos.js";

const ALL_GREEN = GATES.map((gate) => ({ context: `dg/${gate}`, state: "success" }));

describe("the demo", () => {
  test("goes from a comment to a pull request with nine green gates", async () => {
    const out = tempDir();
    const demo = join(import.meta.dirname, "../demo/main.js");
    const { stdout } = await execa("node", [demo, "--json", "--out", out], { env: cleanEnv, extendEnv: false });
    const summary = JSON.parse(stdout);
    expect(summary).toMatchObject({ outcome: "done", statuses: ALL_GREEN, pullRequest: { head: "dg/work/1-1" } });
    expect(summary.pullRequest.body).toMatch(/^<!--[^\n]*\n\*\*2 of 2 requirements proven.*\nCloses #1\n/s);
    expect(summary.jobs.map(({ name }) => name)).toContain("#1 · gate 4 · developer · T-001");
    expect(summary.jobs.length).toBeLessThanOrEqual(9);
    expect(summary.githubRequests).toBeLessThanOrEqual(100);

    const repo = join(out, "repo.git");
    expect(git(repo, "diff", "--name-only", "main", "dg/work/1-1").split("\n")).toEqual(["README.md", SOURCE, TESTS]);
    await expectRedThenGreen(repo, summary.pullRequest.body);
    expectEachCommitInOneFolder(repo);
    expect(git(repo, "log", "--patch", "dg/board/1-1")).not.toContain(DUMMY_KEY);
  });
});

test("what dg init installs in a fresh repository does the same under act, in the sandbox", async (context) => {
  needs(context, "act", "bubblewrap", "unshare");
  const { stdout } = await runInLoopbackNamespace(join(import.meta.dirname, "under-act.js"), [bundles()]);
  const summary = JSON.parse(stdout);
  expect(summary).toMatchObject({ outcome: "done", statuses: ALL_GREEN, unused: [], failedLogs: [], rulesets: 1 });
  expect(summary.jobs).toHaveLength(9);
  expect(summary).toMatchObject({
    heard: ["Dev-Genius", "Dev-Genius CI", "Dev-Genius checks"],
    replies: [expect.stringMatching(/CI failed: .*audit.*fails in the same way/), expect.stringContaining("/dg plan")],
    relays: Array(2).fill(expect.stringContaining("act did not run the job relay")),
    applied: { jobs: 1, reply: expect.stringContaining("The suggestion is applied. Done in") },
  });
  expect(summary.pullRequest.body).not.toContain("without the sandbox");
});

async function expectRedThenGreen(repo, body) {
  const clone = tempDir();
  git(clone, "clone", "--quiet", repo, ".");
  const passes = async () =>
    !(await execa("node", ["--test"], { cwd: clone, env: cleanEnv, extendEnv: false, reject: false })).failed;
  const red = git(repo, "rev-parse", `${git(repo, "rev-list", "--merges", "dg/board/1-1")}^2`);
  expect(body).toContain(red.slice(0, 10));
  git(clone, "cherry-pick", "--no-commit", red);
  expect(await passes()).toBe(false);
  for (const commit of git(repo, "rev-list", "main..dg/work/1-1").split("\n")) {
    git(clone, "checkout", "--quiet", "--force", commit);
    expect(await passes()).toBe(true);
  }
}

function expectEachCommitInOneFolder(repo) {
  const folders = git(repo, "rev-list", "--reverse", "--first-parent", "dg/board/1-1")
    .split("\n")
    .map((commit) => git(repo, "show", "--name-only", "--format=", commit).match(/(?<=blackboard\/)[^/\n]+(?=\/)/g))
    .filter(Boolean)
    .map((names) => [...new Set(names)].join(" and "));
  expect(folders).toEqual([
    "codebase-state",
    "task-queue",
    "architecture",
    "doc-state",
    "code-state",
    "test-report",
    "review-report",
    "codebase-state",
    "coverage",
  ]);
}
