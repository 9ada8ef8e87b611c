import { expect, test } from "vitest";
import {
  addTests,
  editReadme,
  lock,
  planning,
  QA_TESTS,
  qaTests,
  SOURCE,
  source,
  submit,
  testCase,
  turn,
  usual,
  verification,
  work,
  write,
} from "../../examples/feature/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

test("QA settles a doubt and withdraws a bug, a disputed finding is waived, and the report shows the last two", async () => {
  const doubts = ["A leading zero, as in 01h, is accepted."];
  const settled = [{ doubt: 1, justified: false, why: "It was before, too." }];
  const mistaken = testCase("wants the largest first", 'assert.throws(() => parseDuration("30m1h"));');
  const bug = {
    priority: "P1",
    title: "Any order is accepted",
    steps: "Parse 30m1h",
    expected: "Refused",
    actual: "Summed",
    test: `${QA_TESTS} > wants the largest first`,
  };
  const finding = {
    file: SOURCE,
    line: 4,
    severity: "High",
    category: "speed",
    confidence: 90,
    impact: "The text is read twice.",
    fix: "Read it once.",
  };
  const standFirm = (summary) => ["develop", [submit({ ...work, summary, doubts })]];
  const stage = await featureStage({
    script: [
      ...planning,
      ["develop", [turn(addTests, lock, write(SOURCE, source), editReadme), submit({ ...work, doubts })]],
      ["qa", [turn(write(QA_TESTS, qaTests + mistaken)), submit({ evidence: [], bugs: [bug] })]],
      standFirm("Nothing asks for an order."),
      ["qa", [turn(write(QA_TESTS, qaTests)), submit(verification), submit({ ...verification, settled })]],
      ["review", [submit({ findings: [finding] })]],
      standFirm("A duration is a few characters long."),
      ...usual("rescan"),
    ],
  });
  const { github, model } = stage;
  await stage.say("/dg run");
  expect(JSON.stringify(model.requestsOf("qa").at(-1).messages)).toMatch(/A leading zero.*Doubt 1 is not settled/);
  const stop = stage.lastPost();
  expect(stop).toMatch(/read twice.*changed nothing, and says: A duration is a few.*disputes.*\/dg waive/s);

  const [id] = /F-\w{4}/.exec(stop);
  await stage.say(`/dg waive ${id.toLowerCase()} Too short to matter`);
  expect(github.pulls[0].body).toMatch(
    /waived by maintainer \(Too short to matter\).*read twice.*withdrawn with no sign of a fix: P1 Any order/s,
  );
  expect(github.labels(1)).toEqual(["dg:done"]);
  expect(model.unused()).toEqual([]);
});
