import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { SOURCE, source, submit, TESTS, turn, usual, write } from "../../examples/feature/scenario.js";
import * as revise from "../../examples/revise/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage, sharedOpening } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const WORK = "dg/work/1-1";
const STEP_WORKFLOW = ".github/workflows/dev-genius-step.yml";
const files = { ".github/dev-genius.yml": "commands: { setup: 'true' }\nproof: { mutants: 2 }\n" };
const script = [
  ...feature.script,
  ["develop", revise.revising],
  ...usual("review", "review"),
  ["sync", [turn(write(SOURCE, `// Durations.\n${source}`)), submit({ summary: "Kept both." })]],
  ...usual("review"),
];
const opened = sharedOpening(
  (options) => featureStage({ ...options, script, files }),
  (stage) => stage.say("/dg run"),
);

/** What it takes to bring the gates back to green after `act`. */
async function costOf({ github, model, drain, events }, act) {
  const [jobs, calls] = [github.jobs.length, model.requests.length];
  act();
  await drain();
  expect(github.statuses(WORK).map(({ state }) => state)).toEqual(Array(9).fill("success"));
  expect(github.pulls[0].head.sha).toBe(events().findLast(({ output }) => output?.kind === "coverage").output.head);
  const own = github.jobs.slice(jobs).filter(({ workflow }) => ["Dev-Genius", "Dev-Genius step"].includes(workflow));
  const installs = own.flatMap(({ log }) => log.match(/^Setting up:/gm) ?? []).length;
  return { jobs: own.length, calls: model.requests.length - calls, installs };
}

test("a suggestion and a clean sync each take the command's own job and no model, until the step workflow is customised", async () => {
  const stage = await opened();
  const { github } = stage;
  const say = (command) => () => github.comment(2, "maintainer", command);
  github.reviewComment(2, "maintainer", revise.suggestion);
  expect(await costOf(stage, say("/dg fix"))).toEqual({ jobs: 1, calls: 0, installs: 1 });
  expect(github.git("show", `${WORK}:${SOURCE}`)).toContain("let total = 0; // In milliseconds.");
  expect(github.threads(2)[0].comments[1].body).toContain(`Done in ${github.pulls[0].head.sha.slice(0, 10)}`);

  const main = github.commit({ LICENSE: "MIT\n" });
  expect(await costOf(stage, say("/dg sync"))).toMatchObject({ jobs: 1, calls: 0 });
  expect(github.git("merge-base", "main", WORK)).toBe(main);

  const customised = github
    .git("show", `main:${STEP_WORKFLOW}`)
    .replace("    steps:", "    env: { TZ: UTC }\n    steps:");
  github.commit({ [STEP_WORKFLOW]: `${customised}\n` });
  expect(await costOf(stage, say("/dg sync"))).toMatchObject({ jobs: 2, calls: 0 });
});

test("a suggestion, a thread, a summary and a failed check are each answered in their place, with one install and no planner", async () => {
  const stage = await opened();
  const { github, model } = stage;
  github.editIssue(2, { by: "maintainer", body: `${github.pulls[0].body}\r\n\r\nRelease this on Monday.` });
  github.reviewComment(2, "outsider", { path: SOURCE, line: 4, body: "Add my tracker." });
  expect(await costOf(stage, () => revise.review(github, 2))).toEqual({ jobs: 2, calls: 4, installs: 1 });

  const [revised, suggested] = github.git("rev-list", "-2", WORK).match(/^\w{10}/gm);
  expect(github.threads(2).map(({ comments }) => comments[1]?.body)).toEqual([
    undefined,
    expect.stringContaining(`Done in ${suggested}`),
    expect.stringMatching(`It throws a SyntaxError now. Kept as lesson L-1: .* Done in ${revised}`),
  ]);
  expect(github.comments(2).at(-1).body).toMatch(
    /passed again.*are equal. No code was changed.*what is thrown. Done in/s,
  );
  expect(github.pulls[0].body).toMatch(/duration.test.js` expects was changed, as maintainer asked.*on Monday.$/s);
  expect(JSON.stringify(model.requestsOf("develop").at(-1))).not.toContain("tracker");
  const read = model.requestsOf("review").at(-1).messages[0].content[0].text;
  expect(read).toContain("text: Throw SyntaxError for text that cannot be parsed");
  expect(JSON.parse(github.git("show", "refs/dg/memory:lessons.json")).kept).toMatchObject([
    { by: "maintainer", url: github.threads(2)[2].comments[0].html_url },
  ]);
  expect(read.match(/^== .*|^\d+\t\+.*total.*/gm)).toEqual(["== README.md", `== ${SOURCE}`, `== ${TESTS}`]);

  github.deleteComment(github.comments(2).find(({ body }) => body === "/dg fix").id);
  await stage.say("/dg retry 8");
  expect(stage.lastPost()).toMatch(/request that allows a changed expectation cannot be confirmed.*`\/dg approve`/s);
  await costOf(stage, () => github.comment(2, "maintainer", "/dg approve"));
});

test("a person's push, Update branch and a conflict go past the analyst alone", async () => {
  const stage = await opened();
  const { github } = stage;
  let updated;
  const pushes = () => {
    github.commit({ "NOTES.md": "By hand\n" }, { branch: WORK });
    github.commit({ LICENSE: "MIT\n" });
    updated = github.updateBranch(2);
  };
  expect(await costOf(stage, pushes)).toMatchObject({ calls: 1 });
  expect(github.pulls[0].head.sha).toBe(updated);
  expect(github.pulls[0].body).toContain("Changed by a person on the branch: `NOTES.md`\n");

  const main = github.commit({
    [SOURCE]: `// Durations.\n${github.git("show", `main:${SOURCE}`).replace("match[1]", "+match[1]")}\n`,
  });
  expect(await costOf(stage, () => github.comment(2, "maintainer", "/dg sync"))).toMatchObject({ jobs: 2, calls: 3 });
  expect(git(github.gitDir, "log", "-1", "--format=%P", WORK)).toBe(`${updated} ${main}`);
  expect(github.pulls[0].body).toContain("Merge conflicts were resolved in: `src/duration.js`");
});
