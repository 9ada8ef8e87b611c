import { expect, test } from "vitest";
import { activeStepTitles } from "../../src/github/write/jobs.ts";
import { setSchedule } from "../../src/github/write/schedule.ts";
import { installWith } from "../workflows/install.js";
import { clientOf, withPull } from "./connect.js";

test("the schedule ticks only while it is on, however often it is set", async () => {
  const { server, github } = await withPull({ from: await installWith("") });
  while (server.queue.length > 0) server.drop();
  expect(server.scheduleEnabled()).toBe(true);
  await expect(setSchedule(clientOf(server, { actions: "read" }), false)).rejects.toMatchObject({ status: 403 });
  for (const on of [false, false, true, true]) {
    await setSchedule(github, on);
    expect([server.scheduleEnabled(), server.tick().length]).toEqual([on, Number(on)]);
  }
  const job = await server.runNext(async () => ({ conclusion: "success" }));
  expect(job).toMatchObject({ name: "Dev-Genius schedule", event: "schedule" });
});

test("missing workflow files are no error", async () => {
  const { github } = await withPull();
  await setSchedule(github, true);
  await setSchedule(github, false);
  expect(await activeStepTitles(github)).toEqual(new Set());
});

test("active steps are found behind newer ones, and old history is not read", async () => {
  const { server, github } = await withPull({ from: await installWith("") });
  const dispatch = (title) => {
    const inputs = { run: "1-1", step: "1", title };
    return github.api.actions.createWorkflowDispatch({
      ...github.repo,
      workflow_id: "dev-genius-step.yml",
      ref: "main",
      inputs,
    });
  };
  async function finishMany() {
    await dispatch("ended");
    const run = server.drop(server.queue.at(-1));
    for (let count = 0; count < 150; count++) server.drop(server.duplicate(run));
  }
  server.advance(-3 * 86_400);
  await finishMany();
  server.advance(3 * 86_400);
  await dispatch("first");
  const before = server.requests.length;
  expect(await activeStepTitles(github)).toEqual(new Set(["first"]));
  expect(server.requests).toHaveLength(before + 1);
  await finishMany();
  await dispatch("last");
  expect(await activeStepTitles(github)).toEqual(new Set(["first", "last"]));
});
