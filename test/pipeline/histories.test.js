import fc from "fast-check";
import { expect, test } from "vitest";
import { World } from "./world.js";

const HISTORIES = 10_000;
const SEED = 20270101;

const settings = fc.record({
  flow: fc.constantFrom("feature", "feature", "feature", "feature", "bug", "bug", "review", "revision"),
  waitsForApproval: fc.boolean(),
  batchSize: fc.integer({ min: 1, max: 3 }),
  cap: fc.record({ dollars: fc.constantFrom(4, 20, 100), minutes: fc.constantFrom(15, 300, 300) }),
  tasks: fc.integer({ min: 1, max: 5 }),
  trouble: fc.constantFrom(5, 15, 30),
  meddling: fc.constantFrom(5, 20, 40),
});
const attended = fc.constantFrom(false, false, true);
const moves = fc.array(fc.noShrink(fc.nat()), { maxLength: 50, size: "max" });

/** A generator that stopped reaching one of these would leave its rules unchecked. */
const MUST_REACH = [
  ...["approve", "revise", "answer", "goal", "waive", "loop", "retry", "budget", "pause", "resume", "sync", "fix"].map(
    (name) => `/dg ${name}`,
  ),
  ...["merge", "discard", "takeover", "cancel"].map((name) => `/dg ${name}`),
  ...["limit", "budget", "error", "approval", "waiver"].map((cause) => `stopped: ${cause}`),
  ...["step.reused", "step.excused", "step.discarded", "step.died", "head.moved", "work.held", "run.ready"],
  ...["gaps.found", "pull.retargeted", "run.reopened", "flow.revised", "step.skipped"],
  ...["side by side", "loop rested", "amendment on an earlier approval"],
  ...Object.entries({
    architecture: ["BLOCKER"],
    docs: ["PLAN_CONFLICT", "ARCH_CONFLICT"],
    develop: ["BLOCKER", "SCOPE_EXPANSION", "ARCH_CONFLICT"],
    qa: ["BUG", "BLOCKER"],
    review: ["FINDING", "TEST_FINDING"],
    "final-review": ["FINDING", "TEST_FINDING"],
    revise: ["BLOCKER", "SCOPE_EXPANSION"],
    "qa-again": ["BUG"],
    "review-again": ["FINDING", "TEST_FINDING"],
    finish: ["GOAL_UNMET"],
  }).flatMap(([step, signals]) => signals.map((signal) => `back from ${step} for ${signal}`)),
];

test("every random history of commands, results and faults keeps the rules, and can be finished", {
  timeout: 600_000,
}, () => {
  const reached = new Map();
  const note = (what) => reached.set(what, (reached.get(what) ?? 0) + 1);
  const keepsTheRules = fc.property(
    fc.noBias(settings),
    fc.noBias(moves),
    fc.noBias(attended),
    (chosen, seeds, toTheEnd) => {
      const world = new World(chosen, note);
      try {
        for (const seed of seeds) world.move(seed);
        world.finish(toTheEnd);
      } catch (error) {
        error.message += `\n${world.story}`;
        throw error;
      }
    },
  );
  fc.assert(keepsTheRules, { numRuns: HISTORIES, seed: SEED });
  expect(MUST_REACH.filter((what) => (reached.get(what) ?? 0) < 10)).toEqual([]);
});
