import { expect, test } from "vitest";
import { vitest } from "../../src/testing/runners/vitest/index.ts";
import { gist } from "../../src/text/shorten.ts";
import { caches, LINK_VITEST, manifest, nodeTests, open, outcomes, vitestTests } from "../proof/support.js";
import { needs } from "../support/needs.js";

const PASSES = nodeTests('test("passes", () => {});');

async function run(script, files, selected, options) {
  const { testbed, base } = await open({ "package.json": manifest(script), ...files }, options);
  return testbed.runTests(base, selected);
}

test.concurrent("node:test gives one honest result for each test", async () => {
  const files = {
    "test/a.test.js": nodeTests(
      'describe("s", () => { test("twin", () => {}); test("twin", () => assert.equal(1, 2)); });',
      'test.skip("skip", () => {}); test.todo("todo", () => assert.fail());',
      'describe("hook", () => { before(() => assert.fail()); test("behind", () => {}); });',
    ),
    "test/b.test.js": 'import { shared } from "./helper.js"; shared();',
    "test/broken.test.js": 'import "./missing.js";',
    "test/empty.test.js": "",
    "test/helper.js": nodeTests('export const shared = () => test("shared", () => {});'),
    "test/stray.test.js": nodeTests('test("ok", () => { setTimeout(() => Promise.reject(new Error("late")), 50); });'),
  };
  const result = await run("node --test", files, undefined, { env: { NODE_TEST_CONTEXT: "child-v8" } });
  expect(outcomes(result)).toEqual([
    "passed test/a.test.js > s > twin",
    "failed test/a.test.js > s > twin #2",
    "skipped test/a.test.js > skip",
    "skipped test/a.test.js > todo",
    "failed test/a.test.js > hook > behind",
    "passed test/b.test.js > shared",
    "passed test/stray.test.js > ok",
    "failed test/stray.test.js > (outside any test)",
  ]);
  expect(result.unloaded).toEqual([{ file: "test/broken.test.js", message: expect.stringContaining("missing.js") }]);
  expect(result.trouble).toBeNull();
});

test("vitest's coverage is turned off in the way that releases before 1.0 take too", () => {
  expect(vitest.command(["vitest"], { assets: "a", files: ["a.js"] })).toContain("--no-coverage.enabled");
});

test.concurrent.for(["node --test ./test/a.js test/b.js", "node test/a.js && node 'test/b.js'"])(
  "%s runs a file that it does not name only for a guest",
  async (script) => {
    const files = Object.fromEntries(["a", "b", "c"].map((name) => [`test/${name}.js`, PASSES]));
    const { testbed, base } = await open({ "package.json": manifest(script), ...files });
    const ran = async (...how) => (await testbed.runTests(base, ...how)).tests.map((one) => [one.file, one.isUnlisted]);
    const listed = ["test/a.js", "test/b.js"].map((file) => [file, undefined]);
    expect(await ran()).toEqual(listed);
    testbed.isGuest = (path) => path === "test/c.js";
    expect(await ran(undefined, 2)).toEqual([...listed, ["test/c.js", true]]);
    expect(await ran(["test/c.js"])).toContainEqual(["test/c.js", true]);
  },
);

test.concurrent("vitest gives one honest result for each test, and runs only the files asked for", async () => {
  const files = {
    "a.test.js": vitestTests(
      'describe("s", () => { test("twin", () => {}); test("twin", () => expect(1).toBe(2)); });',
      'test.skip("skip", () => {}); test.todo("todo"); test("snapshot", () => expect(1).toMatchSnapshot());',
      'describe("hook", () => { beforeAll(() => { throw new Error("no"); }); test("behind", () => {}); });',
    ),
    "a.test.jsx": vitestTests('test("not asked for", () => {});'),
    "broken.test.js": 'import "./missing.js";',
    "stray.test.js": vitestTests(
      'test("ok", async () => { Promise.reject(new Error("late")); await new Promise((done) => setTimeout(done, 50)); });',
    ),
    "test/helper.js": "export {};",
  };
  const selected = Object.keys(files).filter((file) => file !== "a.test.jsx");
  const script = "vitest --watch -u --reporter verbose --bail=1";
  const result = await run(script, files, selected, { commands: { setup: LINK_VITEST } });
  expect(outcomes(result)).toEqual([
    "passed a.test.js > s > twin",
    "failed a.test.js > s > twin #2",
    "skipped a.test.js > skip",
    "skipped a.test.js > todo",
    "failed a.test.js > snapshot",
    "failed a.test.js > hook > behind",
    "passed stray.test.js > ok",
    "failed stray.test.js > (outside any test)",
  ]);
  expect(result.tests.filter((one) => one.snapshot).map(({ id }) => id)).toEqual(["a.test.js > snapshot"]);
  expect(result).toMatchObject({ unloaded: [{ file: "broken.test.js" }], trouble: null });
});

const afterRun = (command) => `node --test; ${command}`;

test.concurrent.each(
  [
    ["no test file", "node --test", "", /No test ran/],
    ["an early exit", "node --test", `${PASSES}test("exits", () => process.exit(0));`, /a\.test\.js ended its process/],
    ["a wrapper that fails", "sh fail.sh node --test", PASSES, /failed, but its report shows no failure/],
    ["a wrapper that hides a failure", "sh hide.sh node --test", "throw 1;", /exited with 0/],
    ["a cut-off report", afterRun('truncate -s 9 "$DG_REPORT"'), PASSES, /report is cut off/],
    ["an enormous report", afterRun('truncate -s 9G "$DG_REPORT"'), PASSES, /report is over 50 MB/],
    [
      "a linked report",
      afterRun('mv "$DG_REPORT" r; ln -s "$PWD/r" "$DG_REPORT"'),
      PASSES,
      /report is not a plain file/,
    ],
    ["a missing report", afterRun('rm "$DG_REPORT"'), PASSES, /report was not written/],
    ["a suite that hangs", "node --test", "setInterval(() => {}, 99);", /did not finish within 1 seconds/, 1],
  ].map(([name, ...row]) => [name, row]),
)("%s is trouble", async (_, [script, text, trouble, seconds = 120]) => {
  const files = { "a.test.js": text, "fail.sh": '"$@"; exit 1', "hide.sh": '"$@"; exit 0' };
  expect((await run(script, files, undefined, { seconds })).trouble).toMatch(trouble);
});

const READS = nodeTests('test("reads", () => assert.equal(globalThis.mode ?? process.env.MODE, "a b"));');

test.concurrent.each([
  ["MODE='a b' node --test checks/*.js | cat", {}],
  ["node --import ./mode.js --test --test-reporter spec --test-reporter-destination=stdout checks/a.js", {}],
  ["export MODE='a b'; cd checks && node --test --test-force-exit a.js", {}],
  ['MODE="a b" npm run -s unit -- checks/a.js', { unit: "node --test" }],
  ["run-s test:*", { "test:lint": "true", "test:unit": "node --import=./mode.js --test checks/a.js" }],
  ["node --import ./mode.js --test out/*.js", { pretest: "npm run build", build: "cp -r checks out" }],
])("the script %s is honoured", async (script, scripts) => {
  const files = { "package.json": manifest(script, { scripts }), "mode.js": 'globalThis.mode = "a b";' };
  const path = scripts.build ? "checks/a.test.js" : "checks/a.js";
  const result = await run(script, { ...files, [path]: READS }, [path]);
  expect(outcomes(result)).toEqual([`passed ${path} > reads`]);
  expect(result).toMatchObject({ trouble: null, failedSteps: [] });
});

test.concurrent("a part of the test script that only asks or tells a service is left out", async () => {
  const script = "node --test && ./bin/npm audit --production && cat lcov.info | coveralls && ./lint";
  expect((await run(script, { "a.test.js": PASSES })).failedSteps).toEqual(["./lint"]);
});

test.concurrent("a coverage threshold that is not met is a failed step, and the results stand", async () => {
  const c8 = '"$@"; echo "ERROR: Coverage for lines (90%) does not meet global threshold (100%)" >&2; exit 1';
  expect(await run("sh c8.sh node --test", { "a.test.js": PASSES, "c8.sh": c8 })).toMatchObject({
    trouble: null,
    failedSteps: ["sh c8.sh node --test (its coverage threshold)"],
    tests: [{ status: "passed" }],
  });
});

test.concurrent("a selection runs no other file, no helper counts, and a forked process is left alone", async () => {
  const files = {
    "test/a.test.js": nodeTests(
      'import { fork } from "node:child_process"; import { once } from "node:events";',
      'test("forks", async () => assert.deepEqual(await once(fork("child.js"), "exit"), [7, null]));',
    ),
    "child.js": "process.exit(7);",
    "test/b.test.js": "throw 1;",
    "test/helper.js": "export {};",
    "test/data.json": "{}",
  };
  const result = await run("node --test", files, ["test/a.test.js", "test/helper.js", "test/data.json"]);
  expect(outcomes(result)).toEqual(["passed test/a.test.js > forks"]);
  expect(result).toMatchObject({ unloaded: [], trouble: null });
});

test.concurrent.each(["./jest", "./absent --all", "absent a.test.js", "./nyc node a.test.js"])(
  "the script %s cannot start",
  async (script) => {
    const trouble = `"${script.split(" ")[0]}" is not installed.`;
    expect(await run(script, { "a.test.js": PASSES })).toMatchObject({ cause: "missing-runner", trouble, tests: [] });
  },
);

test.concurrent("a failure in a working copy is shortened to paths in the repository", async () => {
  const files = { "package.json": manifest("node --test"), "a.test.js": nodeTests('test("a", () => assert.fail());') };
  const { testbed, base } = await open(files);
  const { tests } = await (await testbed.openWorkingCopy(base)).runTests();
  expect(gist(tests[0].message, 500)).toMatch(/[( ]a\.test\.js:\d+/);
});

test.concurrent("a runner that Node starts by its file gives each test's result", async () => {
  const script = "node --expose-gc ./node_modules/vitest/dist/cli.js --run";
  const files = { "a.test.js": vitestTests('test("a", () => {});') };
  expect(outcomes(await run(script, files, undefined, { commands: { setup: LINK_VITEST } }))).toEqual([
    "passed a.test.js > a",
  ]);
});

test.concurrent("a linter runs with the whole suite, and with a part of it only if asked", async () => {
  const { testbed, base } = await open({ "package.json": manifest("./lint && node --test"), "a.test.js": PASSES });
  const failed = async (...which) => (await testbed.runTests(base, ...which)).failedSteps;
  expect([await failed(), await failed(["a.test.js"]), await failed(["a.test.js"], 1, true)]).toEqual([
    ["./lint"],
    [],
    ["./lint"],
  ]);
});

test.concurrent("a script that is run with --ignore-scripts goes without its hooks", async () => {
  const files = { "package.json": manifest("node --test", { scripts: { posttest: "false" } }), "a.test.js": PASSES };
  const { testbed, base } = await open(files, { commands: { test: "npm test --ignore-scripts" } });
  expect(await testbed.runTests(base)).toMatchObject({ failedSteps: [], tests: [{ status: "passed" }] });
});

test.concurrent("the first line of a crash is its error, and not the mark above it", async () => {
  const { tests } = await run("node test/a.js", { "test/a.js": "null.a;" });
  expect(tests[0].message).toMatch(/^TypeError/);
});

test.concurrent.each([
  ["exit 0", []],
  ["echo none && exit 1", ["exit 1"]],
  ["false || exit 2", ["false || exit 2"]],
  ["exec true", []],
  ["set -e; false", ["false"]],
])("a package whose script is `%s` hides no other package's tests", async (script, failedSteps) => {
  const files = {
    "package.json": manifest("npm test --workspaces", { workspaces: ["a", "b", "c"] }),
    "a/package.json": manifest(script, { name: "a" }),
    "b/package.json": manifest("exec node --test", { name: "b" }),
    "c/package.json": manifest("node --test", { name: "c" }),
    "b/b.test.js": PASSES,
    "c/c.test.js": PASSES,
  };
  const result = await run("", files, undefined, { commands: { setup: "true" } });
  expect(outcomes(result)).toEqual(["passed b/b.test.js > passes", "passed c/c.test.js > passes"]);
  expect(result).toMatchObject({ trouble: null, failedSteps });
});

test.concurrent("go runs only the tests of the files asked for, and not their whole package", async (context) => {
  needs(context, "go");
  const goTest = (name, body) => `package a\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) { ${body} }\n`;
  const files = { "go.mod": "module a\n\ngo 1.19\n", "a_test.go": goTest("A", ""), "b c_test.go": goTest("Über", "") };
  const { testbed, base, head } = await open(files, {
    change: { "a_test.go": goTest("A", 'panic("ran")') },
    env: caches,
  });
  await testbed.runTests(base);
  expect(outcomes(await testbed.runTests(head, ["b c_test.go"]))).toEqual(["passed b c_test.go > TestÜber"]);
});

test.concurrent.each([
  ["./nyc --require ./esm node --test", {}, "--require ./esm --instrument=false"],
  ["./nyc node --test", { ".nycrc": '{ "require": ["esm"] }' }, "--instrument=false"],
  ["./nyc --all env GIVEN=own node --test", { ".nycrc": "{}" }, "own"],
])("a part of the suite keeps what `%s` gives its tests", async (script, settings, given) => {
  const nyc = '#!/bin/sh\nwhile [ "$1" != node ]; do GIVEN="$GIVEN$1 "; shift; done\nGIVEN=$GIVEN exec "$@"\n';
  const tests = nodeTests(`test("has it", () => assert.ok(process.env.GIVEN.startsWith("${given}")));`);
  const files = { ...settings, nyc: { mode: "100755", content: nyc }, "a.test.js": tests };
  expect(outcomes(await run(script, files, ["a.test.js"]))).toEqual(["passed a.test.js > has it"]);
});

test.concurrent("in the sandbox, npm does not wait for a registry", async (context) => {
  needs(context, "bubblewrap");
  const script = '[ "$(npm config get fetch-retries)" = 0 ] && node --test';
  const result = await run(script, { "a.test.js": PASSES }, undefined, { sandbox: true });
  expect(result).toMatchObject({ failedSteps: [], tests: [{ status: "passed" }] });
});
