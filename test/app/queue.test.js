import { expect, test } from "vitest";
import { Queue } from "../../src/coordinator/app/queue.ts";

test("the queue is bounded for each repository and in all, and keeps to its places", async () => {
  const queue = new Queue(3, []);
  let [running, most, done] = [0, 0, 0];
  const work = async () => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setTimeout(resolve, 20));
    running--;
    done++;
    return false;
  };
  const admitted = (lane) =>
    Array.from({ length: 250 }, (_, n) => queue.add(lane, `${n}`, work)).filter(Boolean).length;
  expect(Array.from({ length: 11 }, (_, lane) => admitted(lane))).toEqual([...Array(10).fill(200), 0]);
  await expect.poll(() => done, { timeout: 60_000 }).toBeGreaterThan(20);
  expect(most).toBeLessThanOrEqual(3);
  await queue.close(0);
  expect(queue.size).toBe(0);
  expect(done).toBeLessThan(2_000);
});

test("work that is already waiting is not added again, and a passing fault is tried a set number of times", async () => {
  const queue = new Queue(1, [0, 0]);
  let tries = 0;
  const failing = async () => ++tries > 0;
  queue.add(1, "sweep", failing);
  queue.add(1, "sweep", failing);
  await expect.poll(() => queue.size, { timeout: 60_000 }).toBe(0);
  expect(tries).toBe(3);
});
