import { expect, test } from "vitest";
import { readTestFiles } from "../../src/proof/expectations/bodies.ts";
import { lostTests } from "../../src/proof/expectations/lost.ts";
import { parse } from "../../src/syntax/parse.ts";

const FILE = "test/a.js";
const read = async (text) => readTestFiles([await parse(FILE, text)], new Set([FILE]));

const DECLARED = {
  ava: (body) => `import check from "ava"; check("a", (t) => { ${body} });`,
  tape: (body) => `const tape = require("tape"); tape("a", function (t) { ${body} t.end(); });`,
  tap: (body) => `import tap from "tap"; tap.test("a", async (t) => { ${body} });`,
  bun: (body) => `import { it as check } from "bun:test"; check("a", (t) => { ${body} });`,
  deno: (body) => `Deno.test("a", (t) => { ${body} });`,
};

test.each(Object.keys(DECLARED))("a test of %s asserts through what it is given", async (runner) => {
  const bodyOf = async (body) => (await read(DECLARED[runner](body))).get(FILE).bodies[0];
  const real = await bodyOf("t.is(f(), 1); t.deepEqual(f(), [1]); t.same(f(), 1); 'a'.match(f());");
  expect([real.declared.names, real.assertions.length, real.isHollow]).toEqual([["a"], 3, false]);
  expect((await bodyOf("f(); t.is(1, 1); t.ok(true);")).isHollow).toBe(true);
});

test("a package's function that takes a text and a callback declares no test", async () => {
  const files = await read('import glob from "glob"; glob("*", (error, names) => use(names));');
  expect(files.get(FILE).bodies).toEqual([]);
});

const OWN_CHECK = "function check(value) { if (!value) process.exit(1); }";

test.each([
  ["a", DECLARED.ava('t.is(f(), 1, "one");'), ['"one"', '"just one"'], 0],
  ["a", DECLARED.ava("t.is(f(), 1);"), ["is(f(), 1)", "truthy(f())"], 1],
  ["a", DECLARED.tape("t.equal(f(), 1);"), ["t.end();", "t.plan(1);"], 0],
  ["(exit code)", `${OWN_CHECK} check(f(1)); check(f(2));`, ["check(f(1));", "check(f(3));\ncheck(f( 1 ));"], 0],
  ["(exit code)", `${OWN_CHECK} check(f(1)); check(f(2));`, ["check(f(1));", ""], 1],
  ["(exit code)", DECLARED.ava("t.is(f(), 1);"), ["f(), 1", "f(), 2"], 1],
])("the result %s of %s, after the edit %j, has %i findings", async (name, text, edit, count) => {
  const run = { tests: [{ id: `${FILE} > ${name}`, file: FILE, status: "passed" }], unloaded: [] };
  const change = { before: await read(text), after: await read(text.replace(...edit)) };
  expect(lostTests(change, run, run)).toHaveLength(count);
});
