import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { LOG_PATH, writeLines } from "../../src/blackboard/log.ts";
import { runOf } from "../report/runs.js";
import { needs } from "../support/needs.js";
import { commitFiles, git, makeRepo, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { DG, machine } from "./machine.js";

shareTestRuns();

/** Returns a function that pushes the run's log as it then stands. */
function boardFor(run, target) {
  const dir = tempDir();
  git(dir, "init", "--quiet");
  return (ref = `refs/heads/dg/board/${run.state.run}`, ...more) => {
    commitFiles(dir, { [LOG_PATH]: writeLines(run.entries) });
    git(dir, "push", "--quiet", target, `HEAD:${ref}`, ...more);
  };
}

async function localRun() {
  const dir = makeRepo({ "README.md": "" });
  const run = runOf(1, { run: "local-10", publisher: "cli" }).work();
  boardFor(run, dir)();
  boardFor(runOf(1, { run: "local-9" }), dir)();
  return { dir, run, ...(await machine([])) };
}

test("dg log and dg report show the latest local run, now or at any event", async () => {
  const { dg, dir, run } = await localRun();
  const lines = (await dg(dir, ["log"])).stdout.split("\n");
  expect(lines).toHaveLength(run.entries.length);
  expect(lines[0]).toMatch(/^ {3}1 {2}2027-01-01T00:00:00Z {2}run.started +maintainer started the feature flow/);
  const proposed = `${run.entries.findIndex(({ type }) => type === "plan.proposed") + 1}`;
  expect((await dg(dir, ["log", "--at", proposed])).stdout).toMatch(
    /is proposed\n\nRun local-10: Plan 1 is waiting for approval.*✓ dg\/3-docs.*· dg\/4-tdd.*Spent \$0\.40.*T-001/s,
  );
  expect((await dg(dir, ["report"])).stdout).toMatch(
    /^\*\*1 of 1 requirement proven.*\| R-001 \|.*✅ proven by 1 test.*`test for R-001`: red, then green/s,
  );
  expect(JSON.parse((await dg(dir, ["report", "--json", "--at", proposed])).stdout)).toMatchObject({
    version: 1,
    run: "local-10",
    status: "waiting",
    next: ["dg approve", "dg revise <what to change>"],
  });
  for (const [args, message] of [
    [["report", "--run", "local-9"], "has not reached gate 8"],
    [["log", "--at", "999"], `from 1 to ${run.entries.length}`],
    [["log", "--at", "1.5"], "an event's number"],
    [["log", "--run", "*"], "is not a run's id"],
    [["log", "--run", "12-1"], "has no run 12-1"],
    [["log", "--run", "12-1", "--remote", "upstream"], "no remote upstream"],
    [["report", "--json", "--html"], "cannot be used with"],
  ]) {
    expect(await dg(dir, args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  }
});

test("the page goes down a pipe, and at a terminal into a file", async (context) => {
  needs(context, "script");
  const { dg, dir, options } = await localRun();
  const piped = (await dg(dir, ["report", "--html"])).stdout;
  expect(piped).toMatch(/^<!doctype html>.*All gates have passed.*<\/html>$/s);
  const { stdout } = await execa("script", ["-qec", `node ${DG} report --html`, "/dev/null"], options(dir));
  expect(stdout).toContain("Saved dg-local-10.html");
  expect(readFileSync(join(dir, "dg-local-10.html"), "utf8").trim()).toBe(piped);
});

test("a run on GitHub is followed into the archive, and no ref of the user's changes", async () => {
  const { dg, options } = await machine([]);
  const dir = makeRepo({ "README.md": "" });
  const origin = makeRepo({ "README.md": "" });
  git(dir, "remote", "add", "origin", origin);
  const run = runOf(1, { run: "12-1" });
  const push = boardFor(run, origin);
  push();
  git(dir, "fetch", "--quiet", "--no-write-fetch-head", "origin", "dg/board/12-1:dg/board/12-1");
  const refs = git(dir, "for-each-ref");

  const following = execa("node", [DG, "log", "--run", "#12", "--follow"], options(dir));
  onTestFinished(() => following.kill());
  await new Promise((resolve) => following.stdout.once("data", resolve));
  run.work().add({ type: "run.ended", outcome: "merged", note: "It was merged" }, { type: "run.published" });
  push("refs/dg/board/12-1", "--atomic", ":refs/heads/dg/board/12-1");
  const { stdout, exitCode } = await following;
  expect(exitCode).toBe(0);
  expect(stdout.split("\n").map((line) => Number.parseInt(line, 10))).toEqual(run.entries.map((_, index) => index + 1));
  expect(JSON.parse((await dg(dir, ["report", "--json", "--run", "12-1"])).stdout).status).toBe("merged");
  expect(git(dir, "for-each-ref")).toBe(refs);

  git(dir, "remote", "set-url", "origin", join(origin, "gone"));
  expect((await dg(dir, ["log", "--run", "12-1"])).stderr).toContain("could not be read from origin");
});
