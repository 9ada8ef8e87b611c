// Preloaded into a job. While a command that holds SLOW runs, six minutes pass at once, and the timers due in them fire.
import { subscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";

const SLOW = "# six minutes";
const real = { now: Date.now, setTimeout, clearTimeout, fetch };
const timers = new Map();
const requests = new Set();
let skipped = 0;

Date.now = () => real.now() + skipped;
globalThis.setTimeout = (callback, ms, ...args) => {
  const timer = real.setTimeout(callback, ms, ...args);
  if (ms >= 60_000) timers.set(timer, { due: Date.now() + ms, fire: () => callback(...args) });
  return timer;
};
globalThis.clearTimeout = (timer) => {
  timers.delete(timer);
  real.clearTimeout(timer);
};
globalThis.fetch = (...args) => {
  const request = real.fetch(...args);
  requests.add(request);
  return request;
};

async function skipSixMinutes(child) {
  child.kill("SIGSTOP");
  while (skipped < 360_000) {
    skipped += 5000;
    // The model stand-in reads its clock from here.
    writeFileSync(process.env.BENCH_CLOCK, `${skipped}`);
    for (const [timer, { due, fire }] of timers) {
      if (due > Date.now()) continue;
      clearTimeout(timer);
      fire();
    }
    await nextTurn();
    await Promise.allSettled(requests);
  }
  child.kill("SIGCONT");
}

subscribe("child_process", ({ process: child }) =>
  child.once("spawn", () => child.spawnargs.at(-1).includes(SLOW) && skipSixMinutes(child)),
);
