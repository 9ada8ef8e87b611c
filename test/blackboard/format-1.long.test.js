// Each bundle is a repository as `dg` of commit 2ce646a left it. They stand for users' boards, so they are never made again.
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, qaTests, SOURCE, source, submit, turn, usual, work, write } from "../../examples/feature/scenario.js";
import * as qaLoop from "../../examples/qa-loop/scenario.js";
import { machine } from "../cli/machine.js";
import { commitFiles, git, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

shareTestRuns();

const WORK = "dg/work/local-1";
const logOf = (dir) => git(dir, "show", "dg/board/local-1:.dev-genius/events.jsonl");

async function stored(name, script) {
  const dir = tempDir();
  git(dir, "init", "--quiet", "--initial-branch=main", "--object-format=sha1");
  git(
    dir,
    "fetch",
    "--quiet",
    "--update-head-ok",
    join(import.meta.dirname, `format-1/${name}.bundle`),
    "refs/*:refs/*",
  );
  git(dir, "reset", "--quiet", "--hard");
  const { dg, model } = await machine(script);
  const old = logOf(dir);
  expect(old).not.toContain('"v":2');
  const say = async (...args) => (await dg(dir, args)).all;
  const carryOn = async (...args) => {
    expect(await say(...args, "--no-sandbox")).toContain("2 of 2 requirements proven");
    expect(model.unused()).toEqual([]);
    const log = logOf(dir);
    expect(log.startsWith(old)).toBe(true);
    expect(log.match(/"plan\.(proposed|approved)"/g)).toHaveLength(2);
  };
  return { dir, say, carryOn, model };
}

test("a plan that waits is shown, and can be approved", async () => {
  const { say, carryOn } = await stored("approval", usual("develop", "qa", "review", "rescan"));
  expect(await say("status")).toContain("Plan 1 is waiting for approval");
  expect(await say("report", "--json")).toContain("Parse durations of several parts");
  await carryOn("approve");
});

test("a saved draft comes back with its tests locked, merged with a person's edit, under the old approval", async () => {
  const { dir, say, carryOn } = await stored("draft", [
    ["develop", [submit(work)]],
    ...usual("qa", "review", "rescan"),
  ]);
  expect(await say("status")).toContain("May the parts come in any order?");
  expect(await say("report", "--json")).toMatch(/Unfinished work.*README\.md/s);
  git(dir, "switch", "--quiet", "--create", WORK);
  commitFiles(dir, { [SOURCE]: `// By hand\n${git(dir, "show", `main:${SOURCE}`)}\n` });
  git(dir, "switch", "--quiet", "main");
  await carryOn("answer", "Yes");
  expect(`${git(dir, "show", `${WORK}:${SOURCE}`)}\n`).toBe(`// By hand\n${source}`);
});

test("QA's tests that have yet to pass come back", async () => {
  const { dir, say, carryOn } = await stored("qa-tests", qaLoop.script.slice(6));
  expect(await say("report", "--json")).toContain(qaLoop.bug.title);
  await carryOn("answer", "Yes");
  expect(
    logOf(dir)
      .split("\n")
      .findLast((line) => line.includes('"written"')),
  ).toContain(JSON.stringify(qaTests));
});

test("a finished run reports, syncs with no model, takes feedback, and merges", async () => {
  const answers = [{ item: "FB-1", outcome: "done", reply: "It is TABLE now." }];
  const renaming = [turn(write(SOURCE, source.replaceAll("UNITS", "TABLE"))), submit({ summary: "Renamed.", answers })];
  const { dir, say, model } = await stored("finished", [["develop", renaming], ...usual("review")]);
  expect(await say("report")).toContain("2 of 2");
  commitFiles(dir, { LICENSE: "MIT\n" });
  expect([await say("sync", "--no-sandbox"), model.requests]).toEqual([
    expect.stringContaining("2 of 2 requirements"),
    [],
  ]);
  expect(await say("fix", "Rename UNITS", "--run", "local-1", "--no-sandbox")).toMatch(/2 of 2.*It is TABLE now/s);
  expect(git(dir, "show", `${WORK}:${SOURCE}`)).toContain("TABLE[unit]");
  const before = git(dir, "rev-parse", "main");
  expect(await say("finish", "merge")).toContain(`Merged ${WORK} into main`);
  // Its work branch has a red commit, so it lands as one.
  expect(git(dir, "log", "--format=%P %T", `${before}..main`)).toBe(
    `${before} ${git(dir, "rev-parse", `${WORK}^{tree}`)}`,
  );
});

test("a draft whose base has been rewritten away is shown to the developer", async () => {
  const { dir, say, model } = await stored("draft", [
    ["develop", [turn(call("ask", { question: "?", options: ["a", "b"] }))]],
  ]);
  git(dir, "commit", "--quiet", "--amend", "--message", "Start again");
  await say("sync", "--no-sandbox");
  await say("answer", "Yes", "--no-sandbox");
  expect(JSON.stringify(model.requestsOf("develop")[0])).toContain("is given twice: ");
});
