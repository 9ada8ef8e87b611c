import { describe, expect, test } from "vitest";
import { redRun } from "../../src/proof/red.ts";
import { proofLines } from "../../src/report/sections/proof.ts";
import { stepsOf } from "../../src/testing/recipe/steps.ts";
import { parseJson, Report, resultsOf, withoutColour } from "../../src/testing/report.ts";
import { isTestIn } from "../../src/testing/sides.ts";
import { changed, faults, manifest, open, outcomes } from "../proof/support.js";

const PATHS = ["test/a.js", "test/b.js", "test/run.js", "test/setup.js", "test/karma.conf.js", "test/a.c", "test/a.sh"];

function stepsIn(script) {
  const texts = new Map([["package.json", manifest(script, { scripts: { api: "node -C dev test/a.js" } })]]);
  const view = { files: new Map([...PATHS, "package.json"].map((path) => [path, {}])), texts };
  return stepsOf("npm test", ".", view).map(({ text, call }) => {
    const files = call?.runner.split?.(call.words, PATHS);
    return files ? `${[...call.prefix, ...call.words].join(" ")} for ${files}` : call ? `whole ${text}` : text;
  });
}

test.each([
  ["node test/a.js && node test/b.js", ['node "$DG_FILE" for test/a.js', 'node "$DG_FILE" for test/b.js']],
  ["xo && A=1 node ./test/a.js | tap-spec", ["xo", 'A=1 node "$DG_FILE" for test/a.js']],
  ["node test/setup.js && baretest 'test/?.js'", ["node test/setup.js", 'baretest "$DG_FILE" for test/a.js,test/b.js']],
  ["node test/run.js test/[abr]*.js", ['node test/run.js "$DG_FILE" for test/a.js,test/b.js']],
  ["./test/a.sh && eslint test/a.js", ['"$DG_FILE" for test/a.sh', "eslint test/a.js"]],
  ["for f in test/*.sh; do sh $f; done", ['(for f in "$DG_FILE"; do sh $f; done) for test/a.sh']],
  ["node test/a.js && npm audit", ['node "$DG_FILE" for test/a.js', "npm audit"]],
  ["cc -o t test/a.c && ./t", ["whole npm test"]],
  ["karma start test/karma.conf.js", ["whole npm test"]],
  ["browserify test/*.js | tape-run", ["whole npm test"]],
  ["check --junit out.xml test/a.js", ["whole npm test"]],
  ["test -d test && tape test/a.js", ["test -d test", "tape test/a.js for test/a.js"]],
  ["test -d dist || make && tape test/a.js", ["test -d dist || make", "tape test/a.js for test/a.js"]],
  ['[ -n "$DB" ] && tape test/a.js || true', ["whole npm test"]],
  ["bnt && node test/a.js", ["whole bnt", 'node "$DG_FILE" for test/a.js']],
  ["tape test/a.js && c8 uvu && karma start", ["tape test/a.js for test/a.js", "whole c8 uvu", "karma start"]],
  [
    "node test/run.js && tape test/a.js && node test/b.js",
    ["node test/run.js", "tape test/a.js for test/a.js", 'node "$DG_FILE" for test/b.js'],
  ],
  ["remark . && c8 --100 -- npm run api", ["remark .", 'c8 --100 -- node -C dev "$DG_FILE" for test/a.js']],
  ["standard && make && ./check", ["standard", "whole make && ./check"]],
])("the script %s is judged as %j", (script, steps) => {
  expect(stepsIn(script)).toEqual(steps);
});

test("a loader named tsx is not taken for the runner", () => {
  const view = { files: new Map(), texts: new Map() };
  expect(stepsOf("node --import tsx --test", ".", view)[0].call.prefix).toEqual([]);
});

test.each([
  [
    true,
    ["test.js", "tests.mjs", "test.sh", "t/a.t", "t/data.txt", "dist/t/a.t", "p/a/test.js", "a_test.ts", "a.bats"],
  ],
  [true, ["_test/cases.txt", "p/_testdata/a", "test_data/a.csv", "test-data/a.json", "_fixtures/a"]],
  [true, ["test-node.js", "test_browser.mjs"]],
  [false, ["test-runner.js", "lib/test-id.js"]],
  [true, ["testsuite/E71.py", "_glua-tests/issues.lua", "integration_tests/a.sh", "a/test_cases/1.json"]],
  [
    false,
    [
      "src/ab-tests/a.js",
      "contests/a.js",
      "src/commands/test.js",
      "la_test/a.txt",
      "scripts/test.sh",
      "src/t/index.js",
      "latest.js",
    ],
  ],
])("on the tests' side is %s of %j", (expected, paths) => {
  const files = new Map([["p/a/package.json", {}]]);
  expect(paths.filter((path) => isTestIn(files, path) !== expected)).toEqual([]);
});

test("a title that is not a string, and colour, leave a report readable", () => {
  const tests = [7, null, "\u001b[1mbold\u001b[0m"].map((name) => ({ names: [name], status: "passed" }));
  const report = parseJson(Report, JSON.stringify([{ file: "a.js", errors: [], tests }]));
  expect(resultsOf(withoutColour(report)).tests.map(({ id }) => id)).toEqual([
    "a.js > 7",
    "a.js > (unnamed)",
    "a.js > bold",
  ]);
});

const CHECKS = 'import assert from "node:assert";\nimport * as sums from "../sums.js";\n';
const PROJECT = {
  "sums.js": "export const add = (a, b) => a + b;\n",
  "test/add.js": `${CHECKS}assert.equal(sums.add(1, 2), 3);\nassert.equal(sums.add(0, 0), 0);\n`,
  "run.js": 'await import("./test/add.js");\n',
};
const HALF = { "sums.js": [/$/, "export function half(n) {\n  return n / 2;\n}\n"] };
const asserting = (check) => ({ "test/add.js": [/$/, `assert.equal(${check});\n`] });

describe.concurrent.each([
  ["file", "node test/add.js", "test/add.js > (exit code)"],
  ["command", "node run.js", "(test command) > (exit code)"],
])("by the exit code of each %s", (evidence, script, id) => {
  const files = { ...PROJECT, "package.json": manifest(script) };
  const opened = (...changes) => open(files, { change: changed(files, ...changes) });

  test("a new assertion in an old file proves a change, and the report says how coarsely", async () => {
    const { judge, testbed, repository, base, edit } = await opened(HALF, asserting("sums.half(4), 2"));
    const head = await edit(base, changed(files, asserting("sums.half(4), 2")));
    expect((await redRun(testbed, repository, { base, head })).failing).toMatchObject([{ id, crashed: true }]);
    const proof = await judge({ scope: "affected" });
    expect(proof).toMatchObject({ verdict: "proven", failToPass: [id], evidence, mutants: { killed: 1 } });
    expect(proofLines(proof).join("\n")).toContain(`Evidence: coarse, since a ${evidence}`);
  });

  test("tests that pass without the change prove nothing, and a dropped assertion is seen", async () => {
    const { judge } = await opened(HALF, { "test/add.js": ["add(0, 0), 0", "add(2, 2), 4"] });
    const proof = await judge();
    expect(faults(proof)).toEqual(["no-red", "changed-expectation"]);
    expect(proof.findings[1].before).toContain("add(0, 0)");
  });
});

test.concurrent("each file has its own result, from its TAP if it prints any, whatever the others are", async () => {
  const files = {
    "package.json": manifest("./measure/c8 sh test/*.sh"),
    "measure/c8": { mode: "100755", content: '#!/bin/sh\necho "measured once"; exec "$@"' },
    "test/a b.sh": 'test -z "$NO_COLOR"',
    "test/calls.sh": "not-written-yet",
    "test/cut.sh": "echo 1..2; echo ok 1 - first",
    "test/tap.sh": "printf '\\033[32mok 1 - one\\033[0m\\r\\nnot ok 2 - two\\n# got 3\\nok 3 - three # SKIP\\n1..3\\n'",
    "test/words.sh": "echo ok 1 of them; echo ok",
  };
  const { testbed, base } = await open(files);
  const run = await testbed.runTests(base);
  expect(outcomes(run)).toEqual([
    "passed test/a b.sh > (exit code)",
    "failed test/calls.sh > (exit code)",
    "passed test/cut.sh > first",
    "failed test/cut.sh > (outside any test)",
    "passed test/tap.sh > one",
    "failed test/tap.sh > two",
    "skipped test/tap.sh > three",
    "passed test/words.sh > (exit code)",
  ]);
  expect(run).toMatchObject({ trouble: null, failedSteps: [], evidence: "file" });
  expect(run.tests[5].message).toContain("got 3");
  expect(run.output.match(/measured once/g)).toHaveLength(1);
  expect(outcomes(await testbed.runTests(base, ["test/words.sh"]))).toHaveLength(1);
});

test.concurrent("a script that prints TAP, and dies before any when a module is missing, still shows a red", async () => {
  const files = {
    "package.json": manifest("node test/index.js"),
    "test/index.js": 'await import("./cases.js");\nconsole.log("1..1");\n',
    "test/cases.js": 'console.log("ok 1 - old");\n',
  };
  const change = {
    "two.js": "export const two = 2;\n",
    "test/index.js": files["test/index.js"].replace("1..1", "1..2"),
    "test/cases.js": `import { two } from "../two.js";\n${files["test/cases.js"]}console.log(two === 2 ? "ok 2 - new" : "not ok 2 - new");\n`,
  };
  const proof = await (await open(files, { change })).judge();
  expect(proof.failToPass).toEqual(["test/index.js > new"]);
  expect(proof.evidence).toBeUndefined();
});
