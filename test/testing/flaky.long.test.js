import { describe, expect, test } from "vitest";
import {
  addTests,
  lock,
  QA_TESTS,
  qaTests,
  SOURCE,
  source,
  submit,
  TESTS,
  turn,
  usual,
  verification,
  work,
  write,
} from "../../examples/feature/scenario.js";
import { coverageOf, coverageSections } from "../../src/report/sections/coverage.ts";
import { manifest, nodeTests, open } from "../proof/support.js";
import { plannedRun } from "../support/local-run.js";

const OLD = "test/old.test.js";
const WAVERS = `${OLD} > wavers`;

/** A test that fails when `fails` holds. `n` counts its runs in HOME, apart for each value of `side`. */
const wavering = (side, fails, ...imports) =>
  nodeTests(
    'import fs from "node:fs";',
    ...imports,
    `test("wavers", () => {
      const side = ${side}, count = process.env.HOME + "/count-" + side;
      fs.appendFileSync(count, "x");
      const n = fs.statSync(count).size;
      assert.ok(!(${fails}));
    });`,
  );

describe("in the proof, an old test", () => {
  const IMPORT = 'import { half } from "../half.js";';
  async function judged(fails, change = {}) {
    const { judge, calls } = await open(
      {
        "package.json": manifest("node --test --test-concurrency=1"),
        "half.js": "export const half = (a) => a;",
        [OLD]: wavering('half(4) === 2 ? "head" : "base"', fails, IMPORT),
      },
      {
        change: {
          "half.js": "export const half = (a) => a / 2;",
          "test/half.test.js": nodeTests(IMPORT, 'test("halves", () => assert.equal(half(4), 2));'),
          ...change,
        },
      },
    );
    const proof = await judge({ limits: { mutants: 0, mutantMinutes: 1 } });
    return { ...proof, runs: calls.filter(({ env }) => env?.DG_RUN_FOLDER).length };
  }

  test.concurrent.for([
    ["that wavers on both sides", 'side === "head" ? n < 4 : n === 3', "proven", "flaky", /1 of 3 runs without/],
    ["that the change made flaky", 'side === "head" && n % 2', "failed", "test-failed", /0 of 20 runs without/],
    ["that is flaky, and now broken", 'side === "head" || n === 2', "failed", "test-failed", /10 of 10 runs with /],
  ])("%s", async ([, fails, verdict, code, message]) => {
    expect(await judged(fails)).toMatchObject({
      verdict,
      failToPass: ["test/half.test.js > halves"],
      findings: [{ code, test: WAVERS, message: expect.stringMatching(message) }],
    });
  });

  test.concurrent("that fails only after a new file has run is not excused by passing alone", async () => {
    const litters = nodeTests('import fs from "node:fs";', 'test("a", () => fs.writeFileSync("litter", ""));');
    const proof = await judged('fs.existsSync("litter")', { "test/a.test.js": litters });
    expect(proof.findings).toContainEqual(expect.objectContaining({ code: "test-failed", test: WAVERS }));
  });

  test.concurrent("that holds costs only the base, green, red, its repeat and coverage", async () => {
    expect(await judged("false")).toMatchObject({ verdict: "proven", runs: 5 });
  });
});

describe("in a run, an old test", () => {
  const developing = ["develop", [turn(addTests, lock, write(SOURCE, source)), submit(work)]];
  // No test of its own goes red for AC-2, so one of QA's joins, and the whole suite runs with it.
  const weak = { ...work, evidence: [work.evidence[0], { criterion: "AC-2", tests: [`${TESTS} > reads one unit`] }] };
  const needingQa = ["develop", [developing[1][0], submit(weak)]];
  const testing = ["qa", [turn(write(QA_TESTS, qaTests)), submit(verification)]];
  const SIDE = `fs.readFileSync("${TESTS}", "utf8").includes("not adjacent") ? "qa" : fs.readFileSync("${SOURCE}", "utf8").includes("seen") ? "head" : "base"`;
  const start = (fails, script) =>
    plannedRun({ script, files: { [OLD]: wavering(SIDE, fails) }, settings: "proof:\n  mutants: 1" });
  const report = ({ state }) => coverageSections(state, coverageOf(state)).attention.join("\n");

  test("that is flaky costs QA and gate 8 no round, and the report names it once", async () => {
    const local = await start('side !== "head" && n === 1', [needingQa, testing, ...usual("review", "rescan")]);
    while (local.due()) expect((await local.next()).verdict).toMatchObject({ passed: true });
    expect(local.run.state.ready).toBeDefined();
    expect(report(local.run).match(/wavers is flaky/g)).toHaveLength(1);
  });

  test("that fails once, while coverage is measured, costs the developer no round and is reported", async () => {
    const local = await start('side === "head" && n === 1', [developing, testing, ...usual("review", "rescan")]);
    while (local.due()) expect((await local.next()).verdict).toMatchObject({ passed: true });
    expect(report(local.run)).toContain("wavers is flaky");
  });

  test.for([
    ["before QA", 'side === "head" && n % 2', [developing]],
    ["once QA has added tests", 'side === "qa" || (side === "head" && n % 2 === 0)', [needingQa, testing]],
  ])("that the change made flaky goes back to the developer, when it shows %s", async ([, fails, script]) => {
    const local = await start(fails, script);
    await local.next();
    expect((await local.next()).verdict).toMatchObject({ signal: "BUG", reasons: [expect.stringContaining(WAVERS)] });
  });

  test("that QA's tests break goes back to QA", async () => {
    const again = submit(verification);
    const local = await start('side === "qa"', [needingQa, ["qa", [...testing[1], again, again]]]);
    await local.next();
    expect((await local.next()).verdict).toMatchObject({ signal: "RETRY", reasons: [expect.stringContaining(WAVERS)] });
  });
});
