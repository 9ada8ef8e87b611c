import { expect, test } from "vitest";
import { redRun } from "../../src/proof/red.ts";
import { needs } from "../support/needs.js";
import { go } from "./cases/go.js";
import { python } from "./cases/python.js";
import { caches, changed, LINK_VITEST, manifest, nodeTests, open, vitestTests } from "./support.js";

const FILE = "test/sum.test.js";
const SOURCE = "export const sum = (a, b) => a + b;\nexport const half = (a) => a;\n";
const FIXED = { "sum.js": SOURCE.replace("=> a;", "=> a / 2;") };
const BENT = { "sum.js": FIXED["sum.js"].replace("a + b", "a + b + 1") };
const ADDS = 'test("adds", () => { assert.equal(sum(1, 2), 3); assert.equal(sum(0, 0), 0); });';
const HALVES = 'test("halves", () => assert.equal(half(4), 2));';
const TABLE = (rows) => `for (const n of ${rows}) test("keeps " + n, () => assert.equal(sum(n, 0), n));`;
const BROKEN = 'test("broken", () => assert.fail());';
const tests = (...lines) => nodeTests('import { half, sum } from "../sum.js";', ...lines);
const BASE = { "package.json": manifest("node --test"), "sum.js": SOURCE, [FILE]: tests(ADDS) };
const RED = [`${FILE} > halves`];
const NO_RED = "no-red sum.js";
const CHANGED = [`changed-expectation ${FILE}`];
const NEW_MODULE = { "twice.js": "export const twice = (a) => a * 2;" };
const IMPORT_NEW = 'import { twice } from "../twice.js";';
/** Fails on the given runs of it, counted in HOME. */
const flaky = (runs) => `import fs from "node:fs";
  test("wavers", () => {
    fs.appendFileSync(process.env.HOME + "/count", "x");
    assert.ok(!${JSON.stringify(runs)}.includes(fs.statSync(process.env.HOME + "/count").size));
  });`;

// Name, change, verdict, findings, failToPass, and what differs from the usual project and options.
const CASES = [
  ["a fix with its test", { ...FIXED, [FILE]: tests(ADDS, HALVES) }, "proven", [], RED],
  [
    "an import that no new test uses",
    { ...NEW_MODULE, [FILE]: tests(IMPORT_NEW, ADDS) },
    "unproven",
    ["no-red twice.js"],
    [],
  ],
  ["a refactor", { "sum.js": SOURCE.replace("a + b", "b + a") }, "preserved", [], [], { kind: "refactor" }],
  [
    "documentation and a version",
    { "README.md": "Sums.", "package.json": manifest("node --test", { version: "2.0.0" }) },
    "preserved",
    [],
    [],
  ],
  ["a broken old test", { ...BENT, [FILE]: tests(ADDS, HALVES) }, "failed", [`test-failed ${FILE}`], RED],
  ["a file that stops loading", { "sum.js": "export {" }, "failed", [`does-not-load ${FILE}`, "no-tests"], []],
  [
    "a bent expectation",
    { ...BENT, [FILE]: tests(ADDS.replace("3)", "4)").replace("), 0)", "), 1)"), HALVES) },
    "needs-approval",
    CHANGED,
    [`${FILE} > adds`, ...RED],
  ],
  ["a deleted test and no red", { ...FIXED, [FILE]: tests(TABLE("[1]")) }, "unproven", [NO_RED, ...CHANGED], []],
  [
    "a lost row",
    { [FILE]: tests(TABLE("[1]")) },
    "needs-approval",
    CHANGED,
    [],
    { base: { [FILE]: tests(TABLE("[1, 2]")) } },
  ],
  [
    "a renamed, moved, reformatted and extended test",
    {
      ...FIXED,
      [FILE]: null,
      "test/new é.test.js": tests(
        "describe('sum', () => { test('works', function () {\n// Simple.\nassert.equal(sum(1,2),3)\nassert.equal(sum(0,0),0,)\nassert.ok(sum)\n}) })",
        HALVES,
      ),
    },
    "proven",
    [],
    ["test/new é.test.js > halves"],
  ],
  [
    "an expectation bent in a fixture",
    { ...BENT, "test/data.js": "export const three = 4;" },
    "needs-approval",
    CHANGED,
    [`${FILE} > adds`],
    {
      base: {
        "test/data.js": "export const three = 3;",
        [FILE]: tests('import { three } from "./data.js";', 'test("adds", () => assert.equal(sum(1, 2), three));'),
      },
    },
  ],
  [
    "a test script that hides a failure",
    { ...BENT, "test/b.test.js": tests(HALVES), "package.json": manifest("node --test test/b.test.js") },
    "failed",
    [`test-failed ${FILE}`, "harness-changed package.json"],
    ["test/b.test.js > halves"],
    { scope: "all" },
  ],
  [
    "changed settings",
    { ".github/dev-genius.yml": "language: fr" },
    "needs-approval",
    ["harness-changed .github/dev-genius.yml"],
    [],
  ],
  [
    "a linter that starts to fail",
    { "bad.md": "" },
    "failed",
    ["step-failed"],
    [],
    { base: { "package.json": manifest("sh -c 'test ! -e bad.md' && node --test") } },
  ],
  [
    "source that exits",
    { "sum.js": `${SOURCE}process.exit(0);` },
    "unproven",
    ["untrusted-run", "exits-early sum.js"],
    [],
    { kind: "refactor" },
  ],
  [
    "a failing test that is deleted",
    { [FILE]: tests(ADDS) },
    "needs-approval",
    CHANGED,
    [],
    { base: { [FILE]: tests(ADDS, BROKEN) } },
  ],
  ["a comment", { "sum.js": `// Sums.\n${SOURCE}` }, "preserved", [], []],
  [
    "a picture, a licence and a version in a tuple",
    { "logo.svg": "<svg/>", "LICENSE-MIT": "MIT", "about.py": "VERSION = (1, 1, 0)\n" },
    "preserved",
    [],
    [],
    { base: { "about.py": "VERSION = (1, 0, 0)\n" } },
  ],
  ["a flaky red", { ...FIXED, [FILE]: tests(ADDS, flaky([2])) }, "unproven", [NO_RED, `flaky ${FILE}`], []],
  ["a flaky failure", { ...FIXED, [FILE]: tests(ADDS, HALVES, flaky([1])) }, "proven", [`flaky ${FILE}`], RED],
  [
    "a project's first test",
    { ...FIXED, [FILE]: tests(HALVES) },
    "proven",
    [],
    RED,
    { base: { [FILE]: null }, scope: "all" },
  ],
];

const summary = (proof) => ({
  verdict: proof.verdict,
  findings: proof.findings.map(({ code, file }) => (file ? `${code} ${file}` : code)),
  failToPass: proof.failToPass,
});

test.concurrent.each(CASES.map((row) => [row[0], row.slice(1)]))("%s", async (_, row) => {
  const [change, verdict, findings, failToPass, { base, ...how } = {}] = row;
  const { judge } = await open({ ...BASE, ...base }, { change });
  expect(summary(await judge({ scope: "affected", ...how }))).toEqual({ verdict, findings, failToPass });
});

test("a test that was already failing is listed, and is neither blamed nor locked", async () => {
  const files = { ...BASE, [FILE]: tests(ADDS, BROKEN) };
  const written = { [FILE]: tests(ADDS, BROKEN, HALVES) };
  const { judge, testbed, repository, base, edit } = await open(files, { change: { ...FIXED, ...written } });
  const { failing } = await redRun(testbed, repository, { base, head: await edit(base, written) });
  expect(failing.map(({ id }) => id)).toEqual(RED);
  expect(await judge()).toMatchObject({ verdict: "proven", alreadyFailing: [`${FILE} > broken`], passed: 2 });
});

test("an approved test script is the one that runs, and is still a finding", async () => {
  const change = {
    "package.json": manifest("MODE=on node --test"),
    [FILE]: tests(ADDS, 'test("on", () => assert.ok(process.env.MODE));'),
  };
  const { judge } = await open(BASE, { change, approvedHarness: ["package.json"] });
  expect(summary(await judge()).findings).toEqual(["harness-changed package.json"]);
});

test("node:test proves a change in the sandbox", async (context) => {
  needs(context, "bubblewrap");
  const { judge } = await open(BASE, { change: { ...FIXED, [FILE]: tests(ADDS, HALVES) }, sandbox: true });
  expect(summary(await judge())).toEqual({ verdict: "proven", findings: [], failToPass: RED });
});

test("vitest proves a change in the sandbox, where a snapshot is no red", async (context) => {
  needs(context, "bubblewrap");
  const written = vitestTests(
    'import { half } from "../sum.js";',
    'test("halves", () => expect(half(4)).toBe(2));',
    'test("looks", () => expect(half(8)).toMatchInlineSnapshot(`4`));',
  );
  const files = { "package.json": manifest("vitest"), "sum.js": SOURCE };
  const options = { change: { ...FIXED, [FILE]: written }, sandbox: true, commands: { setup: LINK_VITEST } };
  const { judge } = await open(files, options);
  expect(summary(await judge({ scope: "affected" }))).toEqual({ verdict: "proven", findings: [], failToPass: RED });
});

test.concurrent.for([python, go])(
  "a task in $name is locked and proven on its own files",
  async (language, context) => {
    needs(context, ...language.tools);
    const done = changed(language.base, language.fix);
    const commands = { setup: "true", ...(language === python && { test: "pytest" }) };
    const { judge, testbed, repository, base, edit } = await open(language.base, {
      change: done,
      commands,
      env: caches,
    });
    const written = Object.fromEntries(Object.entries(done).filter(([path]) => testbed.sideOf(path) === "tests"));
    const { failing } = await redRun(testbed, repository, { base, head: await edit(base, written) });
    expect(failing).toHaveLength(1);
    expect(summary(await judge({ scope: "affected" }))).toEqual({
      verdict: "proven",
      findings: [],
      failToPass: [failing[0].id],
    });
  },
);
