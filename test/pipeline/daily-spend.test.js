import { expect, test } from "vitest";
import { allowance, spreadAfter, withRun } from "../../src/pipeline/daily-spend.ts";
import { CLAIM, History } from "../support/histories.js";

const on = (day, time) => `2027-01-0${day}T${time}:00.000Z`;
const line = (at, spent, reserved = 0) => ({ at, spent, reserved });
const NOON = on(2, "12:00");

test.each([
  ["an empty day", {}, 50, 3],
  ["yesterday's spend", { a: line(on(1, "23:59"), 50) }, 50, 3],
  ["today's spend and reservations", { a: line(NOON, 40), b: line(NOON, 2, 6) }, 50, 0],
  ["a step that runs across midnight", { a: line(on(1, "23:50"), 9, 3) }, 5, 2],
  ["a job that was dead by midnight", { a: line(on(1, "10:00"), 9, 3) }, 5, 3],
  ["a cap below one slice", { a: line(NOON, 0.5) }, 2, 1.5],
])("the allowance after %s", (_, ledger, cap, granted) => {
  const given = allowance(ledger, cap, 3, NOON);
  expect([given.granted, given.shortage?.cause]).toEqual([granted, granted < 3 ? "daily-cap" : undefined]);
});

test.each([
  ["23:00", 1],
  ["10:00", 0],
])("a job that began at %s and is found dead the next day costs that day $%d", (time, spent) => {
  const run = new History();
  const attempt = run.due.live.id;
  run.now = on(1, time);
  run.add({ ...CLAIM, attempt });
  const before = withRun({ old: line(on(1, "01:00"), 7) }, run.state, run.entries, run.now);
  run.now = NOON;
  run.add({ type: "step.died", attempt, cost: { dollars: 1, minutes: 1 } });
  expect(Object.values(withRun(before, run.state, run.entries, NOON))).toEqual([line(NOON, spent)]);
});

test("the losers of a race spread out further after each loss, up to a limit", () => {
  expect([1, 2, 3, 4, 40].map((losses) => spreadAfter(losses, 1_000))).toEqual([2_000, 8_000, 32_000, 45_000, 45_000]);
});
