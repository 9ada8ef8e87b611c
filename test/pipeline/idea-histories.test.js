import fc from "fast-check";
import { expect, test } from "vitest";
import { OUTLINES } from "../../src/pipeline/flows/built-in.ts";
import { flowFor } from "../support/histories.js";
import { IdeaWorld } from "./idea-world.js";

const HISTORIES = 600;
const SEED = 20270101;

const sometimes = (...values) => fc.constantFrom(undefined, undefined, ...values);
const ownStep = fc.record({
  prompt: fc.constant("Write."),
  needs: fc.subarray(["brief", "prd", "design", "ui", "scan"], { maxLength: 1 }),
  before: fc.subarray(["prd", "ui", "tech-review", "confirm-design", "scan", "develop", "finish"], { maxLength: 1 }),
});
const pack = fc
  .record({
    extends: fc.constantFrom("default", "core", "api-only", "web-app"),
    without: fc.subarray(["brief", "ui", "tech-review", "docs", "review", "final-review", "rescan", "devops"], {
      maxLength: 3,
    }),
    steps: fc.record({ threats: ownStep, legal: ownStep }, { requiredKeys: [] }),
  })
  .map((ours) => JSON.stringify({ pack: "ours", packs: { ours } }))
  .filter(hasNoCycle);
const settings = fc.record({
  flow: fc.constantFrom("idea", "idea", "idea", "idea", "feature"),
  options: fc
    .record({
      skipUi: sometimes(true),
      skipDeploy: sometimes(true),
      quick: sometimes(undefined, true),
      roles: sometimes("core", "full"),
      hitlLevel: sometimes("interactive", "off"),
      continueFrom: sometimes(undefined, "planning", "review", "development"),
    })
    .filter(({ quick, hitlLevel }) => !quick || hitlLevel !== "interactive"),
  pack: fc.option(pack, { freq: 2 }),
  batchSize: fc.integer({ min: 1, max: 3 }),
  cap: fc.record({ dollars: fc.constantFrom(4, 100, 100), minutes: fc.constantFrom(15, 300, 300) }),
  tasks: fc.integer({ min: 1, max: 3 }),
  trouble: fc.constantFrom(5, 15, 30),
  meddling: fc.constantFrom(5, 20, 40),
});
const moves = fc.array(fc.noShrink(fc.nat()), { maxLength: 80, size: "max" });

const MUST_REACH = [
  ...["documents.approved", "documents.revised", "confirmation.carried", "run.ready", "step.died", "head.moved"],
  ...["/dg sync", "/dg fix", "/dg goal", "stopped: limit", "stopped: tests"],
  ...["tech-review", "qa"].map((step) => `back from ${step} for REVISION_NEEDED`),
  ...["design", "qa"].map((step) => `back from ${step} for STAGE_RETRY`),
  "back from devops for BLOCKER",
];

function hasNoCycle(text) {
  try {
    return Boolean(flowFor("idea", {}, text));
  } catch (error) {
    if (error.message.includes("makes a cycle")) return false;
    throw error;
  }
}

const written = OUTLINES.idea.steps.filter(({ subject, person }) => subject === "document" && !person);
/** A build that wrote every document, for `--continue-from`. */
const earlier = {
  run: "1-0",
  flow: "idea",
  definition: flowFor("idea"),
  documents: new Map(written.map(({ name }) => [name, { kind: name, summary: name, product: {} }])),
  units: new Map(written.map(({ name }) => [name, { status: "passed" }])),
};

test("every random history of a build, with any options and pack, keeps the rules and can be finished", {
  timeout: 600_000,
}, () => {
  const reached = new Set();
  const keepsTheRules = fc.property(fc.noBias(settings), fc.noBias(moves), (chosen, seeds) => {
    const world = new IdeaWorld({ ...chosen, earlier }, (what) => reached.add(what));
    try {
      for (const seed of seeds) world.move(seed);
      world.finish(true);
    } catch (error) {
      error.message += `\n${world.story}`;
      throw error;
    }
  });
  fc.assert(keepsTheRules, { numRuns: HISTORIES, seed: SEED, endOnFailure: true });
  expect(MUST_REACH.filter((what) => !reached.has(what))).toEqual([]);
});
