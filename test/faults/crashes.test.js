import { expect, test } from "vitest";
import { issue } from "../../examples/feature/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { featureStage } from "../support/stage.js";
import { rejoining } from "./rejoin.js";
import { isRecorded, replaySteps } from "./replay.js";
import {
  ALL_STEPS,
  commentKeys,
  EXHAUSTIVE,
  eventsOf,
  expectDelivered,
  LONG,
  leaveToSchedule,
  outcomeOf,
  STRIDE,
} from "./support.js";

bridgeGit();

const CAP = 10;
const ISSUES = EXHAUSTIVE ? 20 : 2;

/** The maintainer's whole part is one approval, given once the plan is there and everything has gone quiet. */
async function finishRun(stage, approved) {
  await leaveToSchedule(stage);
  if (approved) return;
  expect(stage.lastPost()).toContain("## Plan 1");
  expect(stage.github.labels(1)).toEqual(["dg:needs-you"]);
  stage.github.label(1, "maintainer", "dg:approved");
  await leaveToSchedule(stage);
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

test(`${ISSUES} issues at once get a pull request each, though the rate limit keeps running out`, LONG, async () => {
  const performed = replaySteps();
  // The model's script serves one run, so the steps must be on record before many begin.
  if (!isRecorded("finish")) await (await featureStage()).say("/dg run");
  performed.length = 0;
  const stage = await featureStage({ rateLimit: 5000 });
  const { github } = stage;
  const numbers = Array.from({ length: ISSUES }, (_, index) => index + 1);
  for (const _ of numbers.slice(1)) github.openIssue(issue);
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
