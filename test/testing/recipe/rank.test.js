import { expect, test } from "vitest";
import { EMPTY_RECIPE } from "../../../src/domain/outputs/recipe.ts";
import { withSetback } from "../../../src/proof/verify.ts";
import { allowancesOf } from "../../../src/report/sections/plan.ts";
import { proofLines } from "../../../src/report/sections/proof.ts";
import { detect, reachOf } from "../../../src/testing/recipe/detect.ts";
import { lacksNoPackage, mayRunMore, ranked } from "../../../src/testing/recipe/rank.ts";
import { readRecipe } from "../../../src/testing/recipe/read.ts";
import { replay } from "../../../src/testing/recipe/replay.ts";
import { cannotStart } from "../../../src/testing/services/prepare.ts";
import { viewOf } from "../ci/support.js";

const STATUS = { "+": "passed", "-": "failed", "?": "skipped" };
const runOf = (results) => ({
  tests: results.split(" ").map((one) => ({ id: one.slice(1), file: one.slice(1), status: STATUS[one[0]] })),
  unloaded: [],
  failedSteps: [],
  output: "",
});
const ran = (results, more) => ({ recipe: EMPTY_RECIPE, run: runOf(results), ...more });
const MIGRATED = { ...EMPTY_RECIPE, prepare: [{ text: "migrate" }] };

test.each([
  ["skips what passed", ran("+a +b -c"), ran("+a ?b ?c"), 0],
  ["omits what passed", ran("+a +b -c"), ran("+a"), 0],
  ["mends a failure", ran("+a -b"), ran("+a +b"), 1],
  ["only adds failures", ran("+a -b"), ran("+a -b +c -d"), 0],
  ["runs more than a minority", ran("+a", { isPartial: true }), ran("+b +c -d"), 1],
  ["has the steps that skipped tests need", ran("+a ?b ?c"), ran("+a +b -c", { recipe: MIGRATED }), 1],
])("of two recipes, where the later %s", (_, earlier, later, winner) => {
  expect(ranked([earlier, later])[0]).toBe([earlier, later][winner]);
});

test("a flawless run ends the search, unless another recipe may run what it left", () => {
  const other = { ...EMPTY_RECIPE, test: [{ text: "npm test" }] };
  const goesOn = (one) => [MIGRATED, other].map((recipe) => mayRunMore(recipe, one, [EMPTY_RECIPE]));
  expect(goesOn(ran("+a"))).toEqual([false, false]);
  expect(goesOn(ran("+a ?b"))).toEqual([true, false]);
  expect(goesOn(ran("+a", { isPartial: true }))).toEqual([false, true]);
});

test("a proof installs again only for failures that an install may mend", () => {
  const failingWith = (message) => {
    const one = ran("+a -b");
    return lacksNoPackage({ ...one, run: { ...one.run, tests: one.run.tests.map((test) => ({ ...test, message })) } });
  };
  const messages = ["AssertionError: 1 !== 2", "ModuleNotFoundError: No module named 'yaml'"];
  expect(messages.map(failingWith)).toEqual([true, false]);
});

const many = (pattern, total) =>
  Object.fromEntries([...Array(total).keys()].map((at) => [pattern.replace("*", at), ""]));
async function detected(script, files) {
  const view = viewOf({ "package.json": { scripts: { test: script } }, ...files });
  return { view, ...(await detect(view, await readRecipe(view, {}))) };
}

test.each([
  ["node --test test/0.test.js", many("test/*.test.js", 9), "tests", true],
  ["node --test test/0.test.js", many("test/*.test.js", 4), undefined, true],
  ["mocha test/0.test.js", { ...many("test/*.test.js", 9), "test/0.test.js": 'require("./1.test")' }, undefined, true],
  ["tape test/0.test.js", many("test/*.test.js", 9), undefined, false],
  ["jasmine", { "spec/a.spec.js": "", ...many("test/*_test.exs", 9) }, "tests", undefined],
  ["jasmine", many("spec/*.spec.js", 9), undefined, undefined],
])("how much `%s` tests (%#)", async (script, files, of, isPartial) => {
  const found = await detected(script, files);
  const run = script === "jasmine" ? { ...runOf("+(all)"), evidence: "command" } : runOf("+test/0.test.js");
  const testbed = { runTests: async () => run, reach: reachOf(found), recipe: found.recipe, project: found };
  const repository = { files: async () => found.view.files, read: async (_, path) => files[path] };
  const result = await replay(testbed, { repository });
  expect([result.sliver?.of, result.isPartial]).toEqual([of, isPartial]);
});

test("scripts that drive the tests are harness at any depth, and what they test is not", async () => {
  const { sideOf } = await detected("./all.sh && php scripts/drive.php", {
    "all.sh": 'bash "$(dirname "$0")/ci/inner.sh"\n./bin/tool --help',
    "ci/inner.sh": ". ./last.sh\nsh all.sh",
    "last.sh": "node --test",
    "scripts/drive.php": "",
    "bin/tool": "#!/bin/sh\necho hello",
    "test/a.test.js": "",
  });
  const harness = ["all.sh", "ci/inner.sh", "last.sh", "scripts/drive.php"];
  expect([...harness, "bin/tool"].filter((path) => sideOf(path) === "harness")).toEqual(harness);
});

test("a verdict names the service that did not start", () => {
  const service = { name: "db", image: "postgres:16", ports: [{ host: 5432 }], source: { kind: "ci", file: "ci.yml" } };
  const proof = { verdict: "preserved", failToPass: [], alreadyFailing: [], passed: 1, findings: [] };
  expect(proofLines(withSetback(proof, cannotStart(service))).join("\n")).toMatch(/service db .*cannot be started/);
});

test("a step that already fails is not offered for approval as a test", () => {
  const scan = { requirements: [], baseline: { failing: ["eslint ."], failedSteps: ["eslint ."] } };
  expect(allowancesOf({ scan }, { name: String })).toEqual([
    "A part of the test script that already fails, and so is not checked: eslint .",
  ]);
});
