import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import { SOURCE, submit, TESTS, turn, usual, write } from "../../examples/feature/scenario.js";
import { machine } from "../cli/machine.js";
import { bridgeGit } from "../support/git-bridge.js";
import { FEW_MUTANTS, featureRepo } from "../support/local-run.js";
import { commitFiles, git, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const WORK = "dg/work/1-1";
const CI = ".github/workflows/ci.yml";
const workflow = (name, command) =>
  `name: ${name}\non: workflow_dispatch\njobs:\n  test:\n    runs-on: ubuntu-24.04\n    steps:\n      - run: ${command}\n`;
const judgingAgain = [["qa", bug.building[1][1].slice(1)], ...usual("review")];
const isGreen = (github) => github.statuses(WORK).filter(({ state }) => state === "success").length === 9;

function bugStage(script, files) {
  return featureStage({ issue: bug.issue, files: { ...bug.files, ...files }, script });
}

/** The script, with `act` done as the first reply of a step is asked for. */
function during(name, act) {
  return bug.script.map(([step, [first, ...rest]]) => [
    step,
    [step === name ? () => [act(), first][1] : first, ...rest],
  ]);
}

/** Puts another commit in the place of the base's last. */
function rewriteBase(github, files) {
  const parent = github.git("rev-parse", "main~");
  github.git("update-ref", "refs/heads/main", parent);
  return github.commit(files);
}

test.for([
  [
    "amended",
    (dir) => [git(dir, "rm", "--quiet", "dropped.txt"), git(dir, "commit", "--amend", "--allow-empty", "-m", "Again")],
  ],
  ["reset", (dir) => git(dir, "reset", "--hard", "HEAD~")],
])("dg merge does not bring back a commit that was %s away, and dg sync leads on", async ([, drop]) => {
  const { dg } = await machine(bug.script);
  const dir = featureRepo({ ...bug.files, ...FEW_MUTANTS });
  const dropped = commitFiles(dir, { "dropped.txt": "oops" });
  await dg(dir, ["fix", "--no-sandbox", `${bug.issue.title}\n\n${bug.issue.body}`]);
  const subjects = git(dir, "log", "--format=%s", "main..dg/work/local-1");
  drop(dir);
  const tip = git(dir, "rev-parse", "HEAD");
  expect((await dg(dir, ["merge"])).all).toMatch(/Not merged: main no longer has.*dg sync/s);
  expect((await dg(dir, ["sync", "--no-sandbox", "--finish", "merge"])).all).toContain("Merged dg/work/local-1");
  expect(git(dir, "log", "--format=%s", `${tip}..`)).toBe(subjects);
  expect(git(dir, "rev-list", "HEAD")).not.toContain(dropped);
  expect(git(dir, "ls-files", "dropped.txt")).toBe("");
  expect(readFileSync(join(dir, SOURCE), "utf8")).toContain("3_600_000");
});

test("a base that is force-pushed under a pull request is not merged into, and a sync moves every commit", async () => {
  const commented = (text) => text.replace("const UNITS", "// In milliseconds.\nconst UNITS");
  const resolve = turn(write(SOURCE, commented(bug.files[SOURCE]).replace("360_000", "3_600_000")));
  const resolving = ["sync", [resolve, submit({ summary: "Kept both." })]];
  const stage = await bugStage([...bug.script, ...usual("review"), resolving, ...usual("review")]);
  const { github } = stage;
  const dropped = [github.commit({ "first.txt": "oops" }), github.commit({ "second.txt": "oops" })];
  await stage.say("/dg fix");
  const tip = rewriteBase(github, { "new.txt": "new" });
  await stage.say("/dg merge");
  expect(stage.lastPost()).toMatch(/main no longer has.*command sync/s);

  // A person's push must not make the dropped commit part of the change.
  github.commit({ "NOTES.md": "Mine\n", [CI]: workflow("CI", "true") }, { branch: WORK, message: "By hand" });
  await stage.drain();
  expect(stage.lastPost()).toMatch(/main no longer has.*`\/dg sync`/s);
  const authorship = () => github.git("log", "--format=%an %aI %s", `main..${WORK}`);
  const before = authorship().split("\n").slice(0, -1).join("\n");
  await stage.say("/dg sync");
  expect([authorship(), github.git("merge-base", "main", WORK), isGreen(github)]).toEqual([before, tip, true]);

  github.git("update-ref", "refs/heads/main", dropped[0]);
  rewriteBase(github, { [SOURCE]: commented(bug.files[SOURCE]).replace("360_000", "36e4") });
  await stage.say("/dg sync");
  await stage.say("/dg merge");
  expect(github.pulls[0].merged).toBe(true);
  for (const commit of [...dropped, tip]) expect(github.git("rev-list", "main")).not.toContain(commit);
  expect(github.git("ls-tree", "--name-only", "main").match(/.*\.txt|NOTES.md/g)).toEqual(["NOTES.md"]);
  expect(stage.branches()).not.toContain("dg/board/1-1");
  expect(stage.model.unused()).toEqual([]);
});

test("a base that is force-pushed before there is any work costs no new plan", async () => {
  const stage = await bugStage(during("docs", () => rewriteBase(github, { "new.txt": "new" })));
  const { github } = stage;
  github.commit({ "dropped.txt": "oops" });
  await stage.say("/dg fix");
  expect(stage.lastPost()).toMatch(/main no longer has.*`\/dg sync`/s);
  await stage.say("/dg sync");
  expect(isGreen(github)).toBe(true);
  expect(github.git("ls-tree", "--name-only", WORK).match(/.*\.txt/g)).toEqual(["new.txt"]);
  expect(stage.model.unused()).toEqual([]);
});

test("a workflow that the base edits before the first push stops nothing", async () => {
  const edit = () => github.commit({ [CI]: workflow("CI", "npm test") });
  const stage = await bugStage(during("develop", edit), { [CI]: workflow("CI", "true") });
  const { github } = stage;
  await stage.say("/dg fix");
  expect(stage.events().map(({ type }) => type)).not.toContain("run.stopped");
  expect(isGreen(github)).toBe(true);
  expect(stage.model.unused()).toEqual([]);
});

test("a workflow that both sides edited is left to a person, whose merge leads on", async () => {
  const stage = await bugStage([...bug.script, ...usual("review")], { [CI]: workflow("CI", "true") });
  const { github } = stage;
  await stage.say("/dg fix");
  github.commit({ [CI]: workflow("Tests", "true") }, { branch: WORK });
  github.commit({ [CI]: workflow("CI", "npm test") });
  await stage.drain();
  await stage.say("/dg sync");
  expect(stage.lastPost()).toMatch(/ci\.yml.*Update branch.*`\/dg retry`/s);
  const merged = github.updateBranch(2);
  await stage.say("/dg retry");
  expect([github.git("rev-parse", WORK), isGreen(github)]).toEqual([merged, true]);
});

test("commits that wait on the board are joined with what a person pushed meanwhile", async () => {
  let lift;
  const refuse = () => {
    lift = github.refusePushes("dg/work/*");
  };
  // The developer cites a test that never failed, so QA has one to commit.
  const weak = submit({
    summary: "Mended.",
    rootCause: "A zero.",
    evidence: [{ criterion: "AC-1", tests: [`${TESTS} > reads one unit`] }],
  });
  const script = during("qa", refuse).map(([step, turns]) => [step, step === "develop" ? turns.with(-1, weak) : turns]);
  const stage = await bugStage([...script, ...judgingAgain]);
  const { github } = stage;
  await stage.say("/dg fix");
  expect(stage.lastPost()).toContain("was refused");
  lift();
  github.commit({ "NOTES.md": "Mine\n" }, { branch: WORK });
  await stage.say("/dg retry");
  expect(github.git("diff", "main", WORK)).toMatch(/NOTES\.md.*each unit is 60/s);
  expect(isGreen(github)).toBe(true);
});

test("a person may rebase the work branch onto a force-pushed base themselves", async () => {
  const stage = await bugStage(bug.script);
  const { github } = stage;
  const dropped = github.commit({ "dropped.txt": "oops" });
  await stage.say("/dg fix");
  const tip = rewriteBase(github, { "new.txt": "new" });
  const clone = tempDir();
  git(clone, "clone", "--quiet", "--branch", WORK, github.gitDir, ".");
  git(clone, "rebase", "--quiet", "--onto", tip, dropped);
  git(clone, "push", "--quiet", "--force");
  await stage.say("/dg status");
  expect([github.git("rev-parse", WORK), isGreen(github)]).toEqual([git(clone, "rev-parse", "HEAD"), true]);
});

test("dg sync needs none of the files that a partial clone skipped in a pull", async () => {
  const { dg } = await machine(bug.script);
  const [origin, dir] = [featureRepo({ ...bug.files, ...FEW_MUTANTS }), tempDir()];
  git(origin, "config", "uploadpack.allowFilter", "true");
  git(dir, "clone", "--quiet", "--filter=blob:none", `file://${origin}`, ".");
  await dg(dir, ["fix", "--no-sandbox", `${bug.issue.title}\n\n${bug.issue.body}`]);
  for (const text of ["skipped", "kept"]) commitFiles(origin, { "notes.txt": text });
  git(dir, "pull", "--quiet");
  expect((await dg(dir, ["sync", "--no-sandbox", "--finish", "merge"])).all).toContain("Merged dg/work/local-1");
});
