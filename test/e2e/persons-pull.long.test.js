import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edit, submit, testCase, testFile, turn, usual } from "../../examples/feature/scenario.js";
import { ANSWERING, gatesOn, NOT_CHECKED } from "../checks/support.js";
import { bridgeGit } from "../support/git-bridge.js";
import { tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const DAYS = "src/days.js";
const change = {
  title: "Add days",
  body: "My own words.",
  files: {
    [DAYS]: "const D = 86_400_000;\n\nexport const days = (count) => count * D;\n",
    "test/days.test.js": testFile(
      [testCase("two days", "assert.equal(days(2), 172_800_000);"), testCase("unfinished", "assert.fail();")],
      "days",
      "days",
    ),
  },
};
const suggestion = { path: DAYS, line: 1, body: "```suggestion\nconst D = 24 * 3_600_000;\n```" };
const rename = turn(edit(DAYS, "const D", "const DAY"), edit(DAYS, "* D;", "* DAY;"));
const renamed = submit({
  title: "Rename D to DAY",
  summary: "It says what it holds.",
  answers: [{ item: "FB-1", outcome: "done", reply: "Renamed." }],
});

test("a person's branch only gains commits, keeps a push made meanwhile, and takes a second request", async () => {
  let pushed;
  const pushFirst = () => {
    pushed = github.commit({ "NOTES.md": "Mine\n" }, { branch: "days" });
    return renamed;
  };
  const stage = await featureStage({
    files: ANSWERING,
    script: [["develop", [rename, pushFirst]], ["develop", [renamed]], ...usual("review")],
  });
  const { github, model } = stage;
  const { number, head } = github.openPull({ ...change, branch: "days" });
  const say = (command) => [github.comment(number, "maintainer", command), stage.drain()][1];
  await say("/dg fix");
  expect(github.comments(number).at(-1).body).toContain("No review thread is open");

  await say("/dg fix Give D a better name.");
  const tip = github.git("rev-parse", "days");
  expect(github.git("rev-list", "main..days").split("\n")).toEqual([tip, pushed, head.sha]);
  expect(github.comments(number).at(-1).body).toContain(`Renamed. Done in ${tip.slice(0, 10)}`);
  expect(model.requestsOf("review")[0].messages[0].content[0].text.match(/^== .*/gm)).toEqual([`== ${DAYS}`]);
  expect(gatesOn(github, tip)).toBe(NOT_CHECKED);

  const [calls, jobs] = [model.requests.length, github.jobs.length];
  github.reviewComment(number, "maintainer", { ...suggestion, body: suggestion.body.replace("D =", "DAY =") });
  await say("/dg fix");
  expect([github.git("rev-parse", "days^"), model.requests.length]).toEqual([tip, calls]);
  expect(github.jobs.slice(jobs).map(({ workflow }) => workflow)).not.toContain("Dev-Genius step");
  expect(github.git("show", `days:${DAYS}`)).toContain("const DAY = 24 * 3_600_000;");
  expect(gatesOn(github, github.git("rev-parse", "days"))).toBe(NOT_CHECKED);
  expect([github.pulls[0].body, github.labels(number), stage.branches()]).toEqual([change.body, [], []]);
});

test("a revision that waits neither merges nor deletes a person's branch, and does not bring it back", async () => {
  const asking = turn({ name: "ask", input: { question: "Which name?", options: ["DAY", "ONE_DAY"] } });
  const stage = await featureStage({ script: [["develop", [asking]]] });
  const { github } = stage;
  const { number, head } = github.openPull({ ...change, branch: "days" });
  const say = (command) => [github.comment(number, "maintainer", command), stage.drain()][1];
  await say("/dg fix Give D a better name.");
  for (const command of ["/dg discard confirm", "/dg sync"]) {
    await say(command);
    expect(github.comments(number).at(-1).body).toMatch(/is its author's.*`\/dg answer/s);
  }
  expect(github.git("rev-parse", "days")).toBe(head.sha);
  github.deleteBranch("days");
  await say("/dg answer 1");
  expect([github.git("for-each-ref", "refs/heads/days"), stage.branches()]).toEqual(["", []]);
});

test("a fork's head runs only once a writer has asked for it, and gets suggestions in place of commits", async () => {
  const trace = join(tempDir(), "ran");
  const stage = await featureStage({ script: [["develop", [rename, renamed]], ...usual("review")] });
  const { github } = stage;
  const { number } = github.openPull({ ...change, by: "outsider", fork: true });
  github.comment(number, "maintainer", "/dg fix Give D a better name.");
  const tracing = `import { writeFileSync } from "node:fs";\nwriteFileSync("${trace}", "");\n`;
  const head = github.commitInFork(number, { "test/later.test.js": tracing });
  await stage.drain();
  expect(github.comments(number).at(-1).body).toContain(head);
  expect([existsSync(trace), stage.model.requests]).toEqual([false, []]);

  github.comment(number, "maintainer", `/dg fix ${head} Give D a better name.`);
  await stage.drain();
  const offered = github.threads(number).map(({ comments }) => comments[0].body);
  expect(offered.join("\n")).toMatch(/```suggestion\nconst DAY = 86_400_000;\n.*count \* DAY;\n```/s);
  expect(github.comments(number).at(-1).body).toContain("Renamed. The change is [offered in a review]");
  expect([existsSync(trace), github.pulls[0].head.sha]).toEqual([true, head]);
  expect([github.git("for-each-ref", "--format=%(refname)", "refs/heads"), github.statuses(head)]).toEqual([
    "refs/heads/main",
    [],
  ]);
});
