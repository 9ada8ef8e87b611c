import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { call, issue, replies, SOURCE, script, source, turn } from "../../examples/feature/scenario.js";
import { startGitHub } from "../standins/github/index.js";
import { featureRepo } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { commitFiles, git, tempDir, writeFiles } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { DG, machine } from "./machine.js";

shareTestRuns();

const REQUEST = `${issue.title}\n\n${issue.body}`;

function copyOf(dir) {
  const copy = tempDir();
  git(copy, "clone", "--quiet", "--mirror", dir, ".git");
  git(copy, "config", "core.bare", "false");
  git(copy, "remote", "remove", "origin");
  git(copy, "fetch", "--quiet", "--update-head-ok", dir, "refs/heads/*:refs/heads/*");
  git(copy, "reset", "--quiet", "--hard");
  return copy;
}

test("dg run builds beside uncommitted work, and each of the four endings does what it says", async () => {
  const { dg, home } = await machine();
  const dir = featureRepo();
  commitFiles(dir, { "docs/PULL_REQUEST_TEMPLATE.md": "## Summary\n\n## Checks\n\n- [ ] Tests pass\n" });
  writeFiles(dir, { [SOURCE]: "half-written", "notes.txt": "mine", "staged.txt": "staged" });
  git(dir, "add", "staged.txt");
  const uncommitted = () => [git(dir, "status", "--porcelain"), git(dir, "diff", "HEAD"), git(dir, "stash", "list")];
  const before = uncommitted();

  const run = await dg(join(dir, "src"), ["run", "--no-sandbox", REQUEST]);
  expect(run.all).toMatch(
    /uncommitted work.*\[\$0\.\d\d\] T-001 lock_tests.*2 of 2 requirements proven.*without the sandbox.*dg finish merge.*dg finish pr.*dg finish keep.*dg finish discard/s,
  );
  expect(run.exitCode).toBe(0);
  const head = git(dir, "rev-parse", "dg/work/local-1");

  expect((await dg(dir, ["finish", "keep"])).all).toContain("The change is on dg/work/local-1");
  expect((await dg(dir, ["finish", "merge"])).all).toContain("Not merged");
  expect(uncommitted()).toEqual(before);

  const merging = copyOf(dir);
  commitFiles(merging, { "other.txt": "newer" });
  writeFiles(merging, { "other.txt": "edited", ".git/hooks/post-merge": "#!/bin/sh\ntouch hook-ran\n" });
  await execa("chmod", ["+x", join(merging, ".git/hooks/post-merge")]);
  expect((await dg(merging, ["finish", "merge"])).all).toContain("Merged dg/work/local-1 into main");
  expect(readFileSync(join(merging, SOURCE), "utf8")).toBe(source);
  expect(git(merging, "status", "--porcelain")).toBe(" M other.txt");

  git(merging, "branch", "--force", "dg/work/local-1", "HEAD");
  expect((await dg(merging, ["discard"])).all).toContain("has moved since the run ended");

  const conflicting = copyOf(dir);
  commitFiles(conflicting, { [SOURCE]: "rewritten" });
  expect((await dg(conflicting, ["finish", "merge"])).all).toContain("does not merge cleanly");
  expect(existsSync(join(conflicting, ".git/MERGE_HEAD"))).toBe(false);

  const opening = copyOf(dir);
  const github = await startGitHub({ dir: tempDir(), from: opening });
  onTestFinished(github.close);
  const token = github.tokenFor("maintainer");
  git(opening, "remote", "add", "origin", github.cloneUrl);
  git(
    home,
    "config",
    "--file",
    ".gitconfig",
    "http.extraHeader",
    `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
  );
  expect((await dg(opening, ["finish", "pr"])).all).toMatch(
    /GH_ENTERPRISE_TOKEN is not set.*compare\/main\.\.\.dg\/work\/local-1-\w{7}/s,
  );
  expect((await dg(opening, ["finish", "pr"], { GITHUB_TOKEN: token, GITHUB_API_URL: github.apiUrl })).all).toMatch(
    /Opened .*\/pull\/1/,
  );
  expect(github.pulls[0].body).toMatch(/^## Summary\n\nMatch the text.*\[x\] Tests pass.*2 of 2 requirements proven/s);
  expect(github.statuses(head).map(({ state }) => state)).toEqual(Array(9).fill("success"));

  expect((await dg(dir, ["finish", "discard"])).all).toContain(`git branch dg/work/local-1 ${head}`);
  expect(git(dir, "branch", "--list", "dg/work/*")).toBe("");
  expect(uncommitted()).toEqual(before);
});

test("at a terminal it asks for approval and for the ending", async (context) => {
  needs(context, "script", "bubblewrap");
  const { options } = await machine();
  const dir = featureRepo();
  const terminal = execa("script", ["-qec", `node ${DG} plan "$REQUEST"`, "/dev/null"], options(dir, { REQUEST }));
  terminal.stdout.on("data", (text) => {
    if (text.includes("Approve? ")) terminal.stdin.write("y\r");
    if (text.includes("Which? ")) terminal.stdin.write("1\r");
  });
  expect((await terminal).stdout).toMatch(/Plan 1: Match the text.*Merged dg\/work\/local-1 into main/s);
  expect(readFileSync(join(dir, SOURCE), "utf8")).toBe(source);
});

test("Ctrl-C keeps what is finished, and dg retry carries on from there", async () => {
  let running;
  const interrupt = () => {
    running.kill("SIGINT");
    return running.then(() => ({ text: "too late" }));
  };
  const { dg, spawn, model } = await machine([["scan", replies.scan], ["plan", [interrupt]], ...script.slice(1)]);
  const dir = featureRepo();
  running = spawn(dir, ["plan", "--no-sandbox", REQUEST]);
  expect(await running).toMatchObject({ exitCode: 1, all: expect.stringMatching(/interrupted.*Next: dg retry/s) });
  expect((await dg(dir, ["finish", "merge"])).all).toContain("has not passed its gates");
  expect(await dg(dir, ["retry", "--no-sandbox"])).toMatchObject({
    exitCode: 0,
    all: expect.stringContaining("Next: dg approve"),
  });
  expect(model.requestsOf("scan")).toHaveLength(replies.scan.length);
  expect((await dg(dir, ["status"])).all).toContain("Plan 1 is waiting for approval");
});

test("bad input is named, and leaves no branch behind", async () => {
  const { dg } = await machine([]);
  const unborn = tempDir();
  git(unborn, "init", "--quiet");
  const dir = featureRepo();
  const clashing = featureRepo();
  git(clashing, "branch", "dg");
  const misspelt = featureRepo({ ".github/dev-genius.yml": "comands: {}" });
  for (const [cwd, args, env, message] of [
    [tempDir(), ["run", "x"], {}, "not in a git checkout"],
    [unborn, ["run", "x"], {}, "no commit yet"],
    [dir, ["run", " "], {}, "The request is empty"],
    [dir, ["run", "x"], { ANTHROPIC_API_KEY: "" }, "ANTHROPIC_API_KEY"],
    [dir, ["aprove"], {}, "Did you mean approve?"],
    [dir, ["approve"], {}, "has no run"],
    [clashing, ["run", "x"], {}, "git branch -m dg"],
    [misspelt, ["run", "x"], {}, "commands"],
  ]) {
    expect(await dg(cwd, args, env)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  }
  expect(git(dir, "branch", "--list", "dg/*") + git(misspelt, "branch", "--list", "dg/*")).toBe("");
});

test("a reader that closes the pipe early causes no crash", async () => {
  const { spawn } = await machine([]);
  const help = spawn(tempDir(), ["--help"]);
  help.stdout.destroy();
  expect(await help).toMatchObject({ exitCode: 0, stderr: "" });
});

test("dg revise steers the dg in another terminal, and the day's cap holds in a clone", async () => {
  const dir = featureRepo();
  let second;
  const steered = async () => {
    second = await dg(dir, ["revise", "Call it parseUnit"]);
    return turn(call("read_file", { path: SOURCE }));
  };
  const { dg, model } = await machine([
    ["scan", [steered, turn(call("ask", { question: "Days?", options: ["y", "n"] }))]],
  ]);
  await dg(dir, ["plan", "--no-sandbox", REQUEST]);
  expect([second.exitCode, second.all]).toEqual([0, expect.stringContaining("Heard from maintainer")]);
  expect(JSON.stringify(model.requestsOf("scan")[1].messages.at(-1))).toContain("Call it parseUnit");

  commitFiles(dir, { ".github/dev-genius.yml": "budget: { dailyDollars: 0.001 }\n" });
  expect((await dg(dir, ["answer", "--no-sandbox", "y"])).all).toMatch(/for one day.*Next: dg retry/s);
  expect(model.requests).toHaveLength(2);
});
