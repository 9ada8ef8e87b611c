import { expect, test } from "vitest";
import { ciObstacles, closePull, mergePull, pullState } from "../../src/github/write/merge.ts";
import { withPull } from "./connect.js";

const files = { ".github/workflows/ci.yml": "name: CI\non: [push, pull_request]\njobs: { test: { steps: [] } }" };
const landing = { methods: ["merge", "squash", "rebase"], body: (author) => `Greets.${author ?? ""}` };

test("obstacles are what is not green, apart from Dev-Genius's own", async () => {
  const { server, github, sha } = await withPull();
  const post = (context, state) => github.api.repos.createCommitStatus({ ...github.repo, sha, context, state });
  await post("dg/8-finish", "pending");
  server.ciRun(sha, { name: "Command", pending: true, workflow: "dev-genius.yml" });
  server.ciRun(sha, { name: "docs", conclusion: "skipped" });
  expect(await ciObstacles(github, sha)).toEqual([]);
  server.ciRun(sha, { name: "test", conclusion: "failure" });
  server.ciRun(sha, { name: "scan", pending: true, app: "other-app" });
  await post("deploy", "pending");
  expect(await ciObstacles(github, sha)).toEqual([
    'The check "test" failed.',
    'The check "scan" has not finished.',
    'The status "deploy" is pending.',
  ]);
});

test("a held run is an obstacle until it has run", async () => {
  const { server, github, sha } = await withPull({ files });
  expect(await ciObstacles(github, sha)).toContain('The workflow "CI" has not finished.');
  await server.drain(async () => ({ conclusion: "success" }));
  await closePull(github, 2);
  await github.api.pulls.update({ ...github.repo, pull_number: 2, state: "open" });
  expect(await ciObstacles(github, sha)).toEqual(['The workflow "CI" is waiting for approval.']);
  server.ciRun(sha, { name: "test", conclusion: "success" });
  expect(await ciObstacles(github, sha)).toEqual([]);
});

test("a run that has no check yet is an obstacle while filtered lists of runs are stale", async () => {
  const { server, github, branch } = await withPull({ files });
  server.stallRunIndex();
  const sha = server.commit({ "b.js": "" }, { branch });
  for (let later = 0; later < 100; later++) server.ciRun("main", { name: "other", workflow: `${later}.yml` });
  expect(await ciObstacles(github, sha)).toContain('The workflow "CI" has not finished.');
});

test.for(["merge", "squash", "rebase"])("merges by %s, closes the issue and starts no workflow", async (method) => {
  const { server, github, sha } = await withPull({ files, mergeMethods: [method] });
  const runs = server.runs.length;
  server.failNext("/merge", 502, { applied: true });
  await mergePull(github, 2, sha, "main", landing);
  await mergePull(github, 2, sha, "main", landing);
  await closePull(github, 2);
  expect(await pullState(github, 2)).toBe("merged");
  expect(server.git("show", "main:a.js")).toBe("1\n2\n3");
  expect(server.git("rev-list", "--count", "main")).toBe(method === "merge" ? "3" : "2");
  expect((await github.api.issues.get({ ...github.repo, issue_number: 1 })).data.state).toBe("closed");
  expect(server.runs).toHaveLength(runs);
  if (method !== "rebase") expect(server.git("log", "-1", "--format=%B", "main")).toBe("Greet (#2)\n\nGreets.");
});

test("a change that may only be squashed is not merged where squashing is off", async () => {
  const { github, sha } = await withPull({ mergeMethods: ["merge", "rebase"] });
  await expect(mergePull(github, 2, sha, "main", { ...landing, methods: ["squash"] })).rejects.toThrow(
    "only by squash",
  );
  expect(await pullState(github, 2)).toBe("open");
});

test("another base, a moved head, a conflict and a closed pull request are not merged", async () => {
  const { server, github, sha, branch } = await withPull();
  const refused = (head, reason) =>
    expect(mergePull(github, 2, head, "main", landing)).rejects.toMatchObject({
      kind: "pull-request",
      message: expect.stringContaining(reason),
    });
  server.commit({ "c.js": "" }, { branch: "release" });
  server.retarget(2, "release");
  await refused(sha, "base is no longer main");
  server.retarget(2, "main");
  const moved = server.commit({ "b.js": "" }, { branch });
  await refused(sha, "Head branch was modified");
  server.commit({ "a.js": "other\n" });
  await refused(moved, "not mergeable");
  expect(await pullState(github, 2)).toBe("open");
  server.deleteBranch(branch);
  expect(await pullState(github, 2)).toBe("closed");
  await refused(moved, "not mergeable");
});
