import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { FEATURE_REPO, featureStage } from "../support/stage.js";
import { rejoining } from "./rejoin.js";
import { isRecorded, replaySteps } from "./replay.js";
import { ALL_STEPS, commentKeys, EXHAUSTIVE, eventsOf, expectDelivered, leaveToSchedule } from "./support.js";

const CAP = 10;
const STRIDE = EXHAUSTIVE ? 1 : 23;
const ISSUES = EXHAUSTIVE ? 20 : 2;
const LONG = { timeout: 3_600_000 };

/** The maintainer's whole part is one approval, given once the plan is there and everything has gone quiet. */
async function finishRun(stage, approved) {
  await leaveToSchedule(stage);
  if (approved) return;
  expect(stage.lastPost()).toContain("## Plan 1");
  expect(stage.github.labels(1)).toEqual(["dg:needs-you"]);
  stage.github.label(1, "maintainer", "dg:approved");
  await leaveToSchedule(stage);
}

function outcomeOf(stage) {
  const { github } = stage;
  const plain = (text) =>
    text
      .replace(/http:[^\s)]+/g, "<link>")
      .replace(/\b[\da-f]{7,40}\b/g, "<hash>")
      .replace(/Spent \$.*/g, "<cost>");
  return {
    pulls: github.pulls.map(({ title, body, state }) => ({ title, body: plain(body), state })),
    trees: github.git("rev-parse", "dg/work/1-1^{tree}", "main^{tree}"),
    statuses: github
      .statuses("dg/work/1-1")
      .map(({ context, state }) => `${context} ${state}`)
      .sort(),
    labels: github.labels(1),
    comments: commentKeys(stage),
    replies: github.pulls.flatMap(({ number }) => github.threads(number).map(({ comments }) => comments.length)),
    status: stage.statusComments().map(plain),
    branches: stage.branches(),
  };
}

const stepOf = (attempt) => /^[a-z]+/.exec(attempt)[0];

test("a run that is stopped after any push or API write still ends in the same pull request", LONG, async (context) => {
  const performed = replaySteps();
  const stage = await featureStage();
  const { github } = stage;
  await leaveToSchedule(stage);

  const points = [];
  let approved = false;
  const stopWatching = github.onEffect(({ description }) => {
    points.push({ description, approved, restore: github.snapshot() });
  });
  await stage.say("/dg plan");
  await leaveToSchedule(stage);
  approved = true;
  github.label(1, "maintainer", "dg:approved");
  await leaveToSchedule(stage);
  stopWatching();
  expectDelivered(stage);
  const expected = outcomeOf(stage);
  expect(expected.comments).toEqual(["status", "wait", "ready"]);

  const play = rejoining(stage, performed);
  const tried = [...points.entries()].filter(([index]) => (index + 1) % STRIDE === 0);
  for (const [index, point] of tried) {
    point.restore();
    const before = stage.branches().length > 0 ? eventsOf(stage, "step.finished") : [];
    const owed = ALL_STEPS.filter((step) => !before.some(({ attempt }) => stepOf(attempt) === step));
    performed.length = 0;
    try {
      await play(async () => {
        await finishRun(stage, point.approved);
        expectDelivered(stage);
        expect(outcomeOf(stage)).toEqual(expected);
        expect(stage.events().reduce((sum, { cost }) => sum + (cost?.dollars ?? 0), 0)).toBeLessThanOrEqual(CAP);
      });
      expect(performed).toEqual(owed.map((step) => `1-1 ${step}`));
    } catch (error) {
      error.message = `Stopped after effect ${index + 1}, ${point.description}: ${error.message}`;
      throw error;
    }
  }
  await context.annotate(`Stopped at ${tried.length} of ${points.length} points`);
});

const { addTest, edit, lock, SOURCE, signOff, submit, TESTS, testCase, turn, usual } = feature;
const evidence = [{ criterion: "AC-3", tests: [`${TESTS} > ignores spaces`] }];
const trimming = {
  ...feature.task,
  id: "T-002",
  title: "Ignore spaces around a duration",
  files: { create: [], modify: [SOURCE], test: [TESTS] },
  criteria: [{ id: "AC-3", requirement: "R-3", text: "` 1s ` gives 1000", check: "test" }],
  dependsOn: ["T-001"],
};
const amendment = {
  summary: "Add up the parts, and ignore spaces.",
  tasks: [feature.task, trimming],
  addRequirements: [{ id: "R-3", text: "Spaces are ignored", quote: "Trim the text", status: "missing" }],
  responses: [{ item: "FB-1", reply: "It is trimmed now.", tasks: ["T-002"] }],
};
const mending = [
  turn(addTest(testCase("ignores spaces", 'assert.equal(parseDuration(" 1s "), 1000);')), lock),
  turn(edit(SOURCE, "parseDuration(text) {", "parseDuration(given) {\n  const text = given.trim();")),
  submit({ summary: "The text is trimmed.", evidence }),
];
const judging = (qa) => [["qa", [submit(qa)]], ...usual("review", "review", "rescan")];

/** What people do once the pull request is open, in order, with the conversations that each act leads to. */
const LATER_LIFE = {
  "a person's push": {
    act: (github) => github.commit({ "NOTES.md": "By hand\n" }, { branch: "dg/work/1-1" }),
    script: judging(feature.verification),
  },
  "/dg sync": {
    act: (github) => [github.commit({ LICENSE: "MIT\n" }), github.comment(2, "maintainer", "/dg sync")],
    script: judging(feature.verification),
  },
  "/dg fix": {
    act(github) {
      github.reviewComment(2, "maintainer", { path: SOURCE, line: 4, body: "Trim the text too." });
      github.comment(2, "maintainer", "/dg fix");
    },
    script: [
      ["plan", [submit(amendment)]],
      ["architecture", [submit({ responses: [signOff, { ...signOff, task: "T-002" }] })]],
      ...usual("docs"),
      ["develop", mending],
      ...judging({ evidence }),
    ],
  },
  "/dg merge": { act: (github) => github.comment(2, "maintainer", "/dg merge"), script: [] },
};

test(
  "so does one that is stopped in a push, a sync, feedback or the merge after it has opened",
  LONG,
  async (context) => {
    let phase = "opening";
    replaySteps({ except: ["sync"], phase: () => phase });
    const script = [...feature.script, ...Object.values(LATER_LIFE).flatMap((each) => each.script)];
    const stage = await featureStage({ script });
    const { github } = stage;
    await stage.say("/dg run");
    await leaveToSchedule(stage);

    let seen = 0;
    for (const [name, { act }] of Object.entries(LATER_LIFE)) {
      phase = name;
      const points = [];
      act(github);
      const stopWatching = github.onEffect(({ description }) => {
        if (++seen % STRIDE === 0) points.push({ description, restore: github.snapshot() });
      });
      await leaveToSchedule(stage);
      stopWatching();
      expectDelivered(stage);
      const expected = outcomeOf(stage);
      const carryOn = github.snapshot();
      const play = rejoining(stage);
      for (const { description, restore } of points) {
        restore();
        await play(async () => {
          await leaveToSchedule(stage);
          expect(outcomeOf(stage), `Stopped in ${name}, after ${description}`).toEqual(expected);
        });
      }
      carryOn();
    }
    expect(github.git("show", "main:NOTES.md", `main:${SOURCE}`)).toMatch(/^By hand.*trim\(\)/s);
    expect(github.threads(2)[0].comments).toHaveLength(2);
    await context.annotate(`Stopped at one in ${STRIDE} of ${seen} points`);
  },
);

test("a person's push at any point of a run is never undone, and is judged", LONG, async (context) => {
  // The steps that write files run for real each time. This developer edits, as one that has read the file would.
  replaySteps({ except: ["develop", "qa", "sync"] });
  const body = (text) => text.slice(text.indexOf("  ", text.indexOf("parseDuration")));
  const before = readFileSync(join(FEATURE_REPO, SOURCE), "utf8");
  const developing = feature.replies.develop.with(1, turn(edit(SOURCE, body(before), body(feature.source))));
  const again = Array(200).fill([["develop", developing], ...usual("qa")]);
  const stage = await featureStage({ script: [...again.flat(), ...feature.script, ...usual("review")] });
  const { github } = stage;
  await leaveToSchedule(stage);

  // Each effect of an undisturbed run, with the moment before its job, and how many effects of that job came first.
  const effects = [];
  github.comment(1, "maintainer", "/dg run");
  while (github.queue.length > 0) {
    const restart = github.snapshot();
    let earlier = 0;
    const stopWatching = github.onEffect(({ kind }) => effects.push({ kind, restart, earlier: earlier++ }));
    await github.runNext(stage.executor);
    stopWatching();
  }
  await leaveToSchedule(stage);
  expectDelivered(stage);

  function pushByHand() {
    const tip = stage.branches().includes("dg/work/1-1") ? "dg/work/1-1" : "main";
    const paths = github.git("ls-tree", "-r", "--name-only", tip, "src", "test").trim().split("\n");
    const edited = paths.map((path) => [path, `// By hand\n${github.git("show", `${tip}:${path}`)}\n`]);
    return { paths, commit: github.commit(Object.fromEntries(edited), { branch: "dg/work/1-1" }) };
  }

  // Between two pushes of the bot the board and the branch stand still, so a few of the API writes speak for the rest.
  const points = [...effects.keys()].filter((index) => effects[index].kind === "push" || index % 10 === 0);
  const tried = points.filter((_, index) => (index + 1) % Math.min(STRIDE, 11) === 0);
  const play = rejoining(stage);
  for (const index of tried) {
    const { restart, earlier } = effects[index];
    const where = `Pushed after effect ${index + 1}`;
    restart();
    let seen = 0;
    let pushed;
    // The job waits for the answer to its effect meanwhile.
    const stopWatching = github.onEffect(() => {
      if (seen++ === earlier) pushed = pushByHand();
    });
    await play(async () => {
      await leaveToSchedule(stage);
      for (const path of pushed.paths)
        expect(github.git("show", `dg/work/1-1:${path}`), where).toMatch(/^\/\/ By hand\n/);
      expect(github.git("show", `dg/work/1-1:${SOURCE}`), where).toBe(`// By hand\n${feature.source.trim()}`);
      expect(
        github.statuses("dg/work/1-1").map(({ state }) => state),
        where,
      ).toEqual(Array(9).fill("success"));
      expect(github.pulls, where).toHaveLength(1);
    });
    stopWatching();
    expect(github.git("rev-list", "dg/work/1-1"), where).toContain(pushed.commit);
  }
  await context.annotate(`Pushed at ${tried.length} of ${effects.length} points`);
});

test(`${ISSUES} issues at once get a pull request each, though the rate limit keeps running out`, LONG, async () => {
  const performed = replaySteps();
  // The model's script serves one run, so the steps must be on record before many begin.
  if (!isRecorded("finish")) await (await featureStage()).say("/dg run");
  performed.length = 0;
  const stage = await featureStage({ rateLimit: 5000 });
  const { github } = stage;
  const numbers = Array.from({ length: ISSUES }, (_, index) => index + 1);
  for (const _ of numbers.slice(1)) github.openIssue(feature.issue);
  for (const number of numbers) github.comment(number, "maintainer", "/dg run");
  let effects = 0;
  github.onEffect(() => {
    if (effects++ % (ISSUES * 20) === 0) github.spendRateLimit(2);
  });

  // The cron beats in the thick of it too, where a sweep could mistake a slow job for a dead one.
  while (github.queue.length > 0) {
    github.tick();
    await Promise.all([...github.queue].map(() => github.runNext(stage.executor)));
  }
  await leaveToSchedule(stage);

  expect(github.requests.filter(({ status }) => status === 403).length).toBeGreaterThanOrEqual(ISSUES);
  expect(github.jobs.filter(({ conclusion }) => conclusion !== "success")).toEqual([]);
  expect(github.pulls).toHaveLength(ISSUES);
  for (const number of numbers) {
    expectDelivered(stage, number);
    expect(commentKeys(stage, number)).toEqual(["status", "ready"]);
    expect(eventsOf(stage, "step.died", `${number}-1`)).toEqual([]);
  }
  expect(performed.sort()).toEqual(numbers.flatMap((number) => ALL_STEPS.map((step) => `${number}-1 ${step}`)).sort());
});
