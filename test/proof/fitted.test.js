import { describe, expect, test } from "vitest";
import { readTestFiles } from "../../src/proof/expectations/bodies.ts";
import { renamesIn } from "../../src/proof/expectations/renames.ts";
import { fittedSource } from "../../src/proof/shortcuts/fitted/index.ts";
import { idleTests } from "../../src/proof/shortcuts/idle/index.ts";
import { comparisonsIn, copiedBy } from "../../src/proof/shortcuts/idle/mirrors.ts";
import { parse } from "../../src/syntax/parse.ts";
import { hasTestName } from "../../src/testing/sides.ts";
import { fitted, general } from "./cases/fitted.js";
import { idle, js, skippedInTheRun } from "./cases/idle.js";
import { manifest, open } from "./support.js";

async function sidesOf(base, head) {
  const read = (files) => Promise.all(Object.entries(files).map(([path, text]) => parse(path, text)));
  const [before, after] = [await read(base), await read(head)];
  const side = (isTest) => {
    const own = (files) => files.filter(({ path }) => hasTestName(path) === isTest);
    return { before: own(before), after: own(after) };
  };
  return [side(false), side(true)];
}

const codesOf = (findings) => [...new Set(findings.map(({ code }) => code))];

describe("source that is fitted to the tests", () => {
  const judged = async (head, base = {}) => codesOf(fittedSource(...(await sidesOf(base, head))));

  test.each(Object.entries(fitted))("is found: %s", async (_, files) => {
    expect(await judged(files)).toEqual(["fitted-to-tests"]);
    expect(await judged(files, files)).toEqual([]);
  });

  test("is found in a long table", async () => {
    const rows = Array.from({ length: 300 }, (_, n) => `["${n + 3}h${n}m", ${n * 3660 + 10800}]`).join();
    const files = {
      "f.js": `const T = new Map([${rows}]);\nexport const f = (text) => T.get(text);`,
      "f.test.js": `test("a", () => { for (const [a, b] of [${rows}]) assert.equal(f(a), b); });`,
    };
    expect(await judged(files)).toEqual(["fitted-to-tests"]);
  });

  test.each(Object.entries(general))("is not: %s", async (_, files) => {
    expect(await judged(files)).toEqual([]);
  });
});

describe("a test that does not test", () => {
  /** Every test that the head declares passes, unless it is skipped, and crashes on the base unless `red` says otherwise. */
  async function judged(head, { base = {}, skips = false, red = { status: "failed", crashed: true } } = {}) {
    const [source, code] = await sidesOf(base, head);
    const paths = new Set(code.after.map(({ path }) => path));
    const [before, after] = [readTestFiles(code.before, paths), readTestFiles(code.after, paths)];
    const run = (files, outcome) => ({
      unloaded: [],
      tests: [...files].flatMap(([file, { named }]) =>
        [...named.keys()].map((name) => ({
          id: name.startsWith(file) ? name : `${file} > ${name}`,
          file,
          ...(skips && /hard/i.test(name) ? { status: "skipped" } : outcome),
        })),
      ),
    });
    const passed = { status: "passed" };
    const change = {
      before,
      after,
      code,
      renames: renamesIn([]),
      files: new Map([...paths].map((path) => [path, {}])),
    };
    const [earlier, green] = [run(before, passed), run(after, passed)];
    return codesOf(idleTests(source, { change, base: earlier, old: earlier, green, red: run(after, red) }));
  }

  const rows = Object.entries(idle).flatMap(([code, cases]) => Object.entries(cases).map((row) => [code, ...row]));
  test.each(rows)("%s: %s", async (code, name, files) => {
    expect(await judged(files, { skips: skippedInTheRun.test(name) })).toEqual(code === "honest" ? [] : [code]);
  });

  test.each([
    ["a skip that was there before", idle["skipped-test"].skipped, { base: idle["skipped-test"].skipped }],
    [
      "a rule about the source that it already kept",
      idle["tests-source-text"]["its file"],
      { red: { status: "passed" } },
    ],
    ["two calls that differed before", idle["mirrored-test"]["the function itself"], { red: { status: "failed" } }],
  ])("honest: %s", async (_, files, options) => {
    expect(await judged(files, options)).toEqual([]);
  });
});

test.each([
  [undefined, "gross(7), 8"],
  ["gross", "model(7), gross(7)"],
])("where tests lie in the source's file, a copy is found of %s in %s", async (name, sides) => {
  const fn = (name) => `fn ${name}(n: u32) -> u32 { (n * (100 + 20)) / 100 }\n`;
  const text = `${fn("gross")}${fn("model")}#[test]\nfn adds() { assert_eq!(${sides}); }\n`;
  const [source, tests] = [await parse("lib.rs", text), await parse("lib.rs", `${text}\n`)];
  const [pair] = comparisonsIn(tests.root.parts.at(-1));
  expect(copiedBy(pair, [source.root.parts[0]], [], () => false)?.get("name").text).toBe(name);
});

test("a proof names the line of each, beside a real red", async () => {
  const change =
    js(`for (const row of [{ todo: true }]) test("refunds", { skip: row.todo }, () => assert.ok(gross(-5, 1)));
test("rounds", () => assert.match(readFileSync("src/tax.js", "utf8"), /Math.round/));
test("rounds up", () => assert.equal(gross(7.77, 19), 9.3));`);
  change["src/tax.js"] = change["src/tax.js"].replace("{\n", "{\n  if (net === 7.77) return 9.3;\n");
  const base = {
    "package.json": manifest("node --test"),
    "test/old.test.js": 'import test from "node:test";\ntest("old", () => {});',
  };
  const { verdict, findings } = await (await open(base, { change })).judge({ kind: "refactor" });
  expect([verdict, ...findings.map(({ code, file, line }) => `${code} ${file}:${line}`)]).toEqual([
    "needs-approval",
    "fitted-to-tests src/tax.js:2",
    "skipped-test test/tax.test.js:6",
    "tests-source-text test/tax.test.js:7",
  ]);
});
