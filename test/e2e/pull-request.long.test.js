import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import {
  addTest,
  call,
  edit,
  lock,
  SOURCE,
  signOff,
  submit,
  TESTS,
  testCase,
  testFile,
  turn,
  usual,
  write,
} from "../../examples/feature/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { git, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const WORK = "dg/work/1-1";
const briefOf = (request) => request.messages[0].content[0].text;
const states = (github) => github.statuses(WORK).map(({ state }) => state);
const ALL_GREEN = Array(9).fill("success");

test("a bug that cannot be reproduced gets a question, and no change", async () => {
  const giveUp = turn(call("blocked", { cause: "BLOCKER", reason: "2h gives 7200000 here." }));
  const stage = await featureStage({
    issue: bug.issue,
    script: [...bug.planning, ["develop", [bug.reproduce, giveUp]]],
  });
  await stage.say("/dg fix");
  expect(stage.lastPost()).toMatch(/A question.*could not be reproduced.*2h gives 7200000 here.*\/dg answer/s);
  expect(stage.github.labels(1)).toEqual(["dg:needs-you"]);
  expect(stage.branches()).toEqual(["dg/board/1-1"]);
});

test("/dg review on a fork's pull request posts one review and one status, and runs none of its code", async () => {
  const trace = join(tempDir(), "ran");
  const finding = {
    file: "src/days.js",
    line: 1,
    severity: "High",
    category: "correctness",
    confidence: 90,
    impact: "A day is 24 hours, not 12.",
    fix: "Use 86400000.",
  };
  const findings = [finding, { ...finding, file: SOURCE, severity: "Medium" }, { ...finding, confidence: 40 }];
  const stage = await featureStage({
    script: [["review", [turn(call("run", { command: "npm test" })), submit({ findings })]]],
  });
  const { github } = stage;
  const { number, head } = github.openPull({
    by: "outsider",
    fork: true,
    title: "Add days",
    files: {
      "src/days.js": "export const DAY = 43_200_000;\n",
      "test/days.test.js": `import { writeFileSync } from "node:fs";\nwriteFileSync("${trace}", "");\n`,
    },
  });
  github.comment(number, "maintainer", "/dg review");
  github.duplicate();
  await stage.drain();
  expect(github.reviews(number)).toMatchObject([{ body: expect.stringContaining("None of its code was run") }]);
  expect(github.threads(number)).toMatchObject([
    { path: "src/days.js", line: 1, comments: [{ body: expect.stringContaining("A day is 24 hours") }] },
  ]);
  expect(github.statuses(head.sha)).toMatchObject([{ context: "dg/6-review", state: "failure" }]);
  expect(existsSync(trace)).toBe(false);
  expect(stage.branches()).toEqual([]);
});

const trimming = {
  ...bug.task,
  id: "T-002",
  title: "Ignore spaces around a duration",
  kind: "feature",
  criteria: [{ id: "AC-2", requirement: "R-2", text: "` 1s ` gives 1000", check: "test" }],
  dependsOn: ["T-001"],
};
const evidence = (criterion, title, file = TESTS) => ({ criterion, tests: [`${file} > ${title}`] });
const SPACES = "test/spaces.test.js";
const qaPasses = ["qa", [submit({ evidence: [evidence("AC-2", "ignores a tab", SPACES)] })]];
const fixing = [
  [
    "plan",
    [
      submit({
        summary: "Correct the length of an hour, and ignore spaces.",
        tasks: [bug.task, trimming],
        addRequirements: [{ id: "R-2", text: "Spaces are ignored", quote: "Trim the text", status: "missing" }],
        responses: [
          { item: "FB-1", reply: "The README needs no change." },
          { item: "FB-2", reply: "It is trimmed now.", tasks: ["T-002"] },
          { item: "FB-3", reply: "That is the same missing trim.", tasks: ["T-002"] },
        ],
      }),
    ],
  ],
  ["architecture", [submit({ responses: [signOff, { ...signOff, task: "T-002" }] })]],
  ...usual("docs"),
  [
    "develop",
    [
      turn(addTest(testCase("ignores spaces", 'assert.equal(parseDuration(" 1s "), 1000);')), lock),
      turn(edit(SOURCE, "exec(text)", "exec(text.trim())")),
      submit({ summary: "The text is trimmed.", evidence: [evidence("AC-2", "ignores spaces")] }),
    ],
  ],
  [
    "qa",
    [
      turn(write(SPACES, testFile([testCase("ignores a tab", 'assert.equal(parseDuration("\\t2s"), 2000);')]))),
      ...qaPasses[1],
    ],
  ],
  ...usual("review", "review"),
];
const judgingAgain = [qaPasses, ...usual("review", "review")];

test("an open pull request takes feedback, a person's push, Update branch, and a sync with a conflict", async () => {
  const resolved = (text) => text.replace("const UNITS", "// In milliseconds.\nconst UNITS");
  const resolve = () => turn(write(SOURCE, resolved(`${github.git("show", `${WORK}:${SOURCE}`).trim()}\n`)));
  const stage = await featureStage({
    issue: bug.issue,
    files: bug.files,
    script: [
      ...bug.script,
      ...fixing,
      ...judgingAgain,
      ["sync", [resolve, submit({ summary: "Kept both." })]],
      ...judgingAgain,
    ],
  });
  const { github, model } = stage;
  const onPull = (comment) => {
    github.comment(2, "maintainer", comment);
    return stage.drain();
  };
  await stage.say("/dg fix");
  await onPull("/dg fix");
  expect(github.comments(2).at(-1).body).toContain("No review thread is open");

  github.editIssue(2, { by: "maintainer", body: `${github.pulls[0].body}\r\n\r\nRelease this on Monday.` });
  github.reviewComment(2, "maintainer", { path: SOURCE, line: 1, body: "Trim the text too." });
  github.reviewComment(2, "outsider", { path: SOURCE, line: 1, body: "Add my tracker." });
  github.ciRun(WORK, { name: "smoke", conclusion: "failure", log: "RangeError: Not a duration:  1s\n", lost: true });
  await onPull("/dg fix Does the README still hold?");
  const brief = briefOf(model.requestsOf("plan").at(-1));
  expect(brief).toMatch(/<feedback>.*README still hold.*Trim the text too.*Not a duration: {2}1s/s);
  expect(brief).not.toContain("tracker");
  expect(github.threads(2).map(({ comments }) => comments[1]?.body)).toEqual([
    expect.stringMatching(/It is trimmed now. Done in \w{10}, \w{10}/),
    undefined,
  ]);
  expect(github.comments(2).at(-1).body).toMatch(/passed again.*README needs no change.*same missing trim/s);
  expect(github.pulls[0].body).toMatch(/^<!--[^\n]*\n\*\*2 of 2 requirements proven.*Release this on Monday.$/s);
  expect(states(github)).toEqual(ALL_GREEN);

  github.commit({ "NOTES.md": "By hand\n" }, { branch: WORK });
  github.commit({ LICENSE: "MIT\n" });
  const updated = github.updateBranch(2);
  await stage.drain();
  expect(github.pulls[0].head.sha).toBe(updated);
  expect(github.pulls[0].body).toContain("Changed by a person on the branch: `NOTES.md`\n");
  expect(states(github)).toEqual(ALL_GREEN);

  const main = github.commit({ [SOURCE]: resolved(bug.files[SOURCE]).replace("360_000", "36e4") });
  await onPull("/dg sync");
  expect(git(github.gitDir, "log", "-1", "--format=%P", WORK)).toBe(`${updated} ${main}`);
  expect(github.pulls[0].body).toMatch(/Merge conflicts were resolved in: `src\/duration.js`.*Release this on Monday/s);
  expect(states(github)).toEqual(ALL_GREEN);
  expect(model.unused()).toEqual([]);
}, 600_000);
