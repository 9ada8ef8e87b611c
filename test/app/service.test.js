import { expect, onTestFinished, test, vi } from "vitest";
import * as job from "../../src/coordinator/app/job.ts";
import { Service } from "../../src/coordinator/app/service.ts";

test("work on a pull request that outlasts the queue's tries is tried at each sweep, until it is done", async () => {
  const seen = { tries: 0, sweeps: 0 };
  vi.spyOn(job, "performJob").mockImplementation(async (_app, _place, work, arm) => {
    if (work.name !== "sweep") return ++seen.tries < 8;
    if (seen.tries >= 8) seen.sweeps++;
    arm();
    return false;
  });
  const api = { paginate: Object.assign(async () => [], { iterator: () => [] }) };
  const service = new Service({ api, concurrency: 1, leaseMs: 300_000, sweepMs: 5 });
  onTestFinished(() => service.stop());
  const repository = { id: 1, name: "demo", owner: { login: "acme" }, default_branch: "main" };
  const pull_request = { number: 2, head: { sha: "a".repeat(40) } };
  const payload = { action: "opened", installation: { id: 1 }, repository, pull_request };
  service.take({ guid: "g", event: "pull_request", payload });
  service.watch();
  await expect.poll(() => seen.sweeps, { timeout: 30_000 }).toBeGreaterThan(5);
  const { tries, sweeps } = seen;
  await expect.poll(() => seen.sweeps, { timeout: 30_000 }).toBeGreaterThan(sweeps + 5);
  expect(seen.tries).toBe(tries);
});
