import { expect, test } from "vitest";
import { featureStage } from "../support/stage.js";
import { rejoining } from "./rejoin.js";
import { replaySteps } from "./replay.js";
import { ALL_STEPS, eventsOf, expectDelivered, LONG, leaveToSchedule, outcomeOf, STRIDE } from "./support.js";

const CAP = 10;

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
