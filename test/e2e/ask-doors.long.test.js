import { expect, test } from "vitest";
import { submit } from "../../examples/feature/scenario.js";
import { appStage } from "../app/stage.js";
import { machine } from "../cli/machine.js";
import { bridgeGit } from "../support/git-bridge.js";
import { featureRepo } from "../support/local-run.js";
import { git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

bridgeGit();
shareTestRuns();

const files = { "src/days.js": "export const DAY = 86_400_000;\n" };
const statements = [{ text: "It is fixed.", citations: [{ file: "src/days.js", line: 1, quote: "const DAY" }] }];
const script = [["ask", [submit({ statements })]]];

test("the App has a question in a review thread answered in one job, and posts the answer there", async () => {
  const stage = await appStage({ script: [[...script[0], "review thread at src/days.js:1"]] });
  const { github } = stage;
  const { number, head } = github.openPull({ title: "Days", files });
  github.reviewComment(number, "maintainer", { path: "src/days.js", line: 1, body: "/dg ask Can this vary?" });
  await stage.settle();
  const [, answer, ...more] = [...github.threads(number)[0].comments, ...github.comments(number)];
  expect(answer.body).toContain(`/blob/${head.sha}/src/days.js#L1)`);
  expect(answer.user.login).not.toBe("github-actions[bot]");
  expect([more, github.jobs.map(({ name }) => name), stage.branches()]).toEqual([[], ["#2 · ask"], []]);
});

test("dg ask prints the answer, its citations and its cost, and makes no branch", async () => {
  const { dg } = await machine(script);
  const dir = featureRepo(files);
  const { all, exitCode } = await dg(dir, ["ask", "How long", "is a day?"]);
  expect(all).toMatch(/It is fixed\.\n {4}src\/days\.js:1\n.*Spent \$0\.\d\d of \$1\.00/s);
  expect([exitCode, git(dir, "branch", "--list"), git(dir, "status", "--porcelain")]).toEqual([0, "* main", ""]);
});
