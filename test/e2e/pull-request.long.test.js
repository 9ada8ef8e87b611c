import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import { call, SOURCE, submit, turn } from "../../examples/feature/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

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
