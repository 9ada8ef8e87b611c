import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import { call, submit, turn } from "../../examples/feature/scenario.js";
import * as parallel from "../../examples/parallel/scenario.js";
import { expectDelivered, leaveToSchedule, runUpTo } from "../faults/support.js";
import { bridgeGit } from "../support/git-bridge.js";
import { meeting } from "../support/meeting.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";
import { REQUIRE_GATES, SETTINGS } from "./support.js";

bridgeGit();
shareTestRuns();

const WORK = "dg/work/1-1";
const SIGNATURES = { type: "required_signatures" };
const MADE = {
  "bin/hours": ["100755", "#!/bin/sh\n"],
  "docs/latest.md": ["120000", "../README.md"],
  "docs/logo.bin": ["100644", "\0\xff\xfe\r\n\x80"],
  "docs/windows.txt": ["100644", "one\r\ntwo\r\n"],
};
const MAKE = String.raw`mkdir -p bin docs && printf '#!/bin/sh\n' > bin/hours && chmod +x bin/hours &&
  ln -s ../README.md docs/latest.md && printf '\0\377\376\r\n\200' > docs/logo.bin &&
  printf 'one\r\ntwo\r\n' > docs/windows.txt && rm old.txt`;

const files = { ...bug.task.files, create: Object.keys(MADE), modify: [...bug.task.files.modify, "old.txt"] };
const [[, [reproduce, ...fix]], ...checking] = bug.building;
const ODD_FILES = [
  ["plan", [submit({ summary: "Correct an hour.", expected: "`2h` is 7200000 ms", tasks: [{ ...bug.task, files }] })]],
  ...bug.planning.slice(1),
  ["develop", [reproduce, turn(call("run", { command: MAKE })), ...fix]],
  ...checking,
];

const commitsOf = (github, range) => github.git("rev-list", range).split("\n");
const unsigned = (github, range) =>
  commitsOf(github, range).filter((sha) => !existsSync(join(github.gitDir, "signed", sha)));
const leftOver = (github) => github.git("for-each-ref", "refs/dg/signing");

test("under a rule on every branch, work and board are signed, with each byte and mode as it was judged", async () => {
  const stage = await featureStage({ issue: bug.issue, files: { ...bug.files, "old.txt": "old" }, script: ODD_FILES });
  const { github } = stage;
  github.addRuleset("~ALL", SIGNATURES);
  await stage.say("/dg fix");
  expectDelivered(stage);
  expect([...unsigned(github, `main..${WORK}`), ...unsigned(github, "dg/board/1-1"), ...leftOver(github)]).toEqual([]);
  for (const [path, [mode, text]] of Object.entries(MADE)) {
    const blob = execFileSync("git", ["cat-file", "blob", `${WORK}:${path}`], {
      cwd: github.gitDir,
      encoding: "latin1",
    });
    expect([github.git("ls-tree", WORK, path).slice(0, 6), blob]).toEqual([mode, text]);
  }
  expect(github.git("ls-tree", WORK, "old.txt")).toBe("");

  const green = commitsOf(github, `main..${WORK}`).at(-1);
  const red = github.git("rev-parse", `${github.git("rev-list", "--merges", "dg/board/1-1")}^2`);
  const { output, outcome } = stage.events().find((event) => event.output?.kind === "work");
  expect(output.commits.map(({ sha }) => sha)).toEqual([red, green]);
  expect(outcome.verdict.subject).toBe(green);
  await stage.say("/dg merge");
  expect(github.pulls[0].merged).toBe(true);
});

test("under a rule on the base alone, merges of a batch are signed too, and the board is not", async () => {
  const stage = await featureStage({
    issue: parallel.issue,
    files: parallel.files,
    script: meeting(parallel.script, ["T-001", "T-002"]),
  });
  const { github } = stage;
  github.addRuleset("~DEFAULT_BRANCH", SIGNATURES, REQUIRE_GATES);
  for (const comment of parallel.comments) {
    github.comment(1, "maintainer", comment);
    while (github.queue.length > 0) await Promise.all([...github.queue].map(() => github.runNext(stage.executor)));
  }
  expectDelivered(stage);
  expect(github.git("log", "--merges", "--format=%s", WORK)).toMatch(/^Merge T-00[12]$/);
  expect(unsigned(github, `main..${WORK}`)).toEqual([]);
  // Its red commits are signed with the work.
  expect(unsigned(github, "dg/board/1-1")).toEqual(
    github.git("rev-list", "--first-parent", "dg/board/1-1").split("\n"),
  );
  github.mergePull(github.pulls[0].number);
});

test("a job that dies at each effect of signing moves no branch, and a sync keeps the base's commits", async () => {
  const [develop] = bug.building;
  const again = bug.building.slice(1);
  const script = [...bug.planning, develop, develop, develop, ...again, ...again];
  const stage = await featureStage({
    issue: bug.issue,
    files: { ...bug.files, [SETTINGS]: "signCommits: true" },
    script,
  });
  const { github } = stage;
  github.comment(1, "maintainer", "/dg fix");
  for (const effect of ["POST", "PATCH"]) {
    await runUpTo(stage, "develop");
    const stop = github.onEffect(({ token, description }) => {
      if (description.startsWith(effect) && description.includes("/git/")) github.revoke(token);
    });
    await github.runNext(stage.executor);
    stop();
    expect(stage.branches()).toEqual(["dg/board/1-1"]);
    github.tick();
  }
  await leaveToSchedule(stage);
  expectDelivered(stage);

  const tip = github.commit({ "notes.md": "Later" });
  await stage.say("/dg sync");
  expect(github.git("rev-parse", `${WORK}^{/Merge main}^2`)).toBe(tip);
  expect(unsigned(github, `main..${WORK}`)).toEqual([]);
  expect(leftOver(github)).not.toBe("");
  await stage.say("/dg cancel");
  expect(leftOver(github)).toBe("");
});

test("a rule that comes after the start refuses the push, and the work is kept with the remedy", async () => {
  const stage = await featureStage({ issue: bug.issue, files: bug.files, script: bug.script });
  const { github } = stage;
  github.comment(1, "maintainer", "/dg fix");
  await runUpTo(stage, "develop");
  const rule = github.addRuleset("~ALL", SIGNATURES);
  await stage.drain();
  expect(stage.lastPost()).toMatch(/kept on the board.*began before signatures were required/s);
  rule.conditions.ref_name.exclude.push("refs/heads/dg/work/**/*");
  await stage.say("/dg retry");
  expectDelivered(stage);
});
