import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import { edit, SOURCE, signOff, submit, turn, usual } from "../../examples/feature/scenario.js";
import * as parallel from "../../examples/parallel/scenario.js";
import { FEW_MUTANTS, featureRepo } from "../support/local-run.js";
import { meeting } from "../support/meeting.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { machine } from "./machine.js";

shareTestRuns();

const finding = {
  file: SOURCE,
  line: 1,
  severity: "High",
  category: "readability",
  confidence: 90,
  impact: "A magic number.",
  fix: "Multiply it out.",
};

/** Runs `dg` in `dir`, and expects an exit code and what is printed. */
function checker(dg, dir) {
  return async (args, exitCode, pattern) => {
    const result = await dg(dir, args);
    expect(result.all).toMatch(pattern);
    expect(result.exitCode).toBe(exitCode);
    return result.all;
  };
}

/** The conversations of a round that adds the last of `examples` to the README. */
function documenting(examples) {
  const added = examples.map((example, index) => ({
    ...bug.task,
    id: `T-00${index + 2}`,
    title: `Show ${example} in the README`,
    kind: "untestable",
    files: { create: [], modify: ["README.md"], test: [] },
    criteria: [
      {
        id: `AC-${index + 2}`,
        requirement: "R-1",
        text: "It is shown",
        check: "command",
        command: `grep ${example} README.md`,
      },
    ],
  }));
  const tasks = [bug.task, ...added];
  // The second plan's check would pass at once, were it allowed to replace the first's.
  const command = examples.length === 1 ? "grep 2h README.md && grep 5m README.md" : "true";
  return [
    [
      "plan",
      [submit({ summary: "Mend hours, and show them.", tasks, goalChecks: [{ text: "Both are shown", command }] })],
    ],
    ["architecture", [submit({ responses: tasks.map(({ id }) => ({ ...signOff, task: id })) })]],
    ...usual("docs"),
    [
      "develop",
      [
        turn(edit("README.md", "# durations\n", `# durations\n\nTry ${examples.at(-1)}.\n`)),
        submit({ summary: "Shown." }),
      ],
    ],
    ["qa", [submit({ evidence: [] })]],
    ...usual("review", "review"),
  ];
}

test("dg fix, waive, goal over two rounds, sync and merge", async () => {
  const [develop, qa] = bug.building;
  const { dg, model } = await machine([
    ...bug.planning,
    develop,
    qa,
    ["review", [submit({ findings: [finding] })]],
    ["develop", develop[1].slice(-1)],
    [
      "develop",
      [
        submit({
          summary: "No change.",
          answers: [{ item: "FB-1", outcome: "not-done", reply: "Minutes were right." }],
        }),
      ],
    ],
    ...documenting(["2h"]),
    ...documenting(["2h", "5m"]),
  ]);
  const dir = featureRepo({ ...bug.files, ...FEW_MUTANTS });
  const check = checker(dg, dir);
  const [id] = /F-\w{4}/.exec(await check(["fix", "--no-sandbox", bug.issue.title], 1, /A magic number.*dg waive/s));
  await check(["waive", "F-none", "No such finding"], 2, /dg waive/);
  await check(["waive", "--no-sandbox", id, "It is plain enough"], 0, /Root cause.*was waived by maintainer/s);
  await check(["retry"], 2, /dg fix <what to change> --run local-1/);
  await check(["fix", "--no-sandbox", "And minutes?", "--run", "local-1"], 0, /Answers\n +Minutes were right/);
  await check(
    ["goal", "--no-sandbox", "The README shows 2h and 5m"],
    0,
    /The goal is not met yet.*T-003.*Goal, met.*grep 5m/s,
  );
  const main = commitFiles(dir, { LICENSE: "MIT\n" });
  await check(["sync", "--no-sandbox"], 0, /Merge main.*gate 5.*gate 8/s);
  expect(git(dir, "rev-parse", "dg/work/local-1^2")).toBe(main);
  await check(["merge"], 0, /Merged dg\/work\/local-1 into main\.$/);
  expect(readFileSync(join(dir, "README.md"), "utf8")).toContain("Try 5m.\n\nTry 2h.");
  expect(model.unused()).toEqual([]);
}, 600_000);

test("Ctrl-C stops a whole batch and keeps its drafts; dg pause, loop, resume and takeover", async () => {
  let running;
  const interrupt = () => {
    running.kill("SIGINT");
    return running;
  };
  const developers = parallel.script.filter(([, , about]) => /T-00[12]/.test(about));
  const carryingOn = developers.map(([step, turns, about]) => [step, turns.slice(-1), about]);
  const { dg, spawn, model } = await machine([
    ...meeting(parallel.script, ["T-001", "T-002"], interrupt),
    ...carryingOn,
  ]);
  const dir = featureRepo(FEW_MUTANTS);
  const check = checker(dg, dir);
  running = spawn(dir, ["run", "--no-sandbox", `${parallel.issue.title}\n${parallel.issue.body}`]);
  expect(await running).toMatchObject({ exitCode: 1, all: expect.stringMatching(/interrupted.*Next: dg retry/s) });

  await check(["pause"], 0, /run is paused/);
  await check(["loop", "--no-sandbox", "1", "hour"], 1, /Next: dg resume/);
  await check(["status"], 0, /every 60 minutes/);
  running = spawn(dir, ["resume", "--no-sandbox"]);
  running.stdout.on("data", (text) => /^Resting until/m.test(text) && running.kill("SIGINT"));
  const { all } = await running;
  expect(all).toMatch(/✓ gate 6 · analyst · T-001, T-002.*Resting until.*dg retry/s);
  expect(all).not.toContain("T-003");
  expect(model.requestsOf("develop").at(-1).messages[0].content[0].text).toContain("its tests are locked");

  await check(["takeover"], 0, /Taken over.*dg\/work\/local-1/s);
  await check(["resume"], 2, /is over/);
  await check(["discard"], 0, /Deleted dg\/work\/local-1/);
});

test("dg review prints the findings on a branch, and fails on a High one", async () => {
  const replacement = { before: bug.files[finding.file].split("\n")[0], after: "// Named" };
  const { dg } = await machine([["review", [submit({ findings: [{ ...finding, replacement }] })], "the numbers"]]);
  const dir = featureRepo(FEW_MUTANTS);
  const check = checker(dg, dir);
  await check(["review"], 2, /no commit that main lacks/);
  git(dir, "switch", "--quiet", "--create", "topic");
  commitFiles(dir, bug.files);
  await check(["review", "the", "numbers"], 1, /High src\/duration.js:1: A magic number.*In place of.*Named/s);
  await check(["review"], 1, /Nothing is new.*still open: src\/duration.js:1/s);
  expect(git(dir, "branch", "--list", "dg/*")).toBe("");
});
