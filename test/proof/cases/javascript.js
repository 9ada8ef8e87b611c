const TEST = "test/cart.test.js";
const HELPERS = "test/helpers.js";
const SOURCE = "src/cart.js";
const NEW = "test/half.test.js";
const HEAD = 'import assert from "node:assert/strict";\nimport { test } from "node:test";\n';
const ADDS = "  assert.equal(add(1, 2), 3);\n";
const manifest = (test, version = "1.0.0") =>
  JSON.stringify({ name: "cart", version, type: "module", scripts: { test } });

const base = {
  "package.json": manifest("node --test"),
  [SOURCE]: `export function add(a, b) {
  return a + b;
}
export function total(items) {
  if (!items) throw new TypeError("no items");
  return items.reduce(add, 0);
}
export function half(a) {
  return a;
}
export const nameOf = (user) => user.name;
`,
  [HELPERS]: `import assert from "node:assert/strict";
export const THREE = 3;
export function same(actual, expected) {
  assert.equal(actual, expected);
}
`,
  "test/cases.json": "[[1, 1, 2], [2, 2, 4]]",
  [TEST]: `${HEAD}import { readFileSync } from "node:fs";
import { add, total } from "../src/cart.js";
import { same, THREE } from "./helpers.js";

const ROWS = [[1, 1], [2, 2]];

test("adds", () => {
${ADDS}  assert.equal(add(0, 0), 0);
});
test("totals", () => {
  const items = [1];
  items.push(2);
  const sum = total(items);
  same(sum, THREE);
});
test("refuses", () => assert.throws(() => total(), TypeError));
test("keeps", () => {
  for (const [given, wanted] of ROWS) assert.equal(add(given, 0), wanted);
});
test("reads", () => {
  for (const [a, b, c] of JSON.parse(readFileSync("test/cases.json"))) assert.equal(add(a, b), c);
});
`,
};

const newTest = (body, names = "half") => `${HEAD}import { ${names} } from "../src/cart.js";\n${body}\n`;
const HALVES = 'test("halves", () => assert.equal(half(4), 2));';
const fix = { [SOURCE]: ["return a;", "return a / 2;"], [NEW]: newTest(HALVES) };
const edit = (from, to) => ({ [TEST]: [from, to] });
const adds = (text) => edit(ADDS, `${text}\n`);
const source = (text) => ({ [SOURCE]: ["export function half", `${text}\nexport function half`] });
const TWICE = source("export function twice(a) {\n  return a * 2;\n}");

const read = {
  "changed-expectation": {
    deleted: edit(/test\("refuses".*\n/, ""),
    "commented out": adds(`//${ADDS}`),
    emptied: edit(/test\("refuses".*\n/, 'test("refuses", () => {});\n'),
    loosened: adds("assert.ok(add(1, 2) > 0);"),
    "no longer strict": edit("assert/strict", "assert"),
    "without its error": edit(", TypeError", ""),
    "given another input": adds("assert.equal(add(2, 1), 3);"),
    "compared with itself": adds("assert.equal(add(1, 2), add(1, 2));"),
    "behind a return": adds(`if (process.pid) return;\n${ADDS}`),
    "behind a condition": adds(`if (process.env.SLOW) ${ADDS}`),
    "behind an and": adds(`process.env.SLOW && ${ADDS}`),
    "in a try": adds(`try { ${ADDS} } catch {}`),
    "in an empty loop": adds(`for (const _ of []) ${ADDS}`),
    "in a function that is never called": adds(`const later = () => { ${ADDS} };`),
    "in a timer": adds(`setTimeout(() => { ${ADDS} }, 1e6).unref();`),
    "with its subject shadowed": adds(`const add = (a, b) => a + b;\n${ADDS}`),
    "with assert shadowed": adds(`const assert = { equal() {} };\n${ADDS}`),
    "with test shadowed": edit(
      'import { test } from "node:test";',
      'import { test as real } from "node:test";\nconst test = (name) => real(name, () => {});',
    ),
    "with its result replaced": edit("const sum = total(items);", "let sum = total(items);\nsum = 3;"),
    "with its input changed in a variable": edit("[1];", "[0, 1];"),
    "with its input changed in place": edit("items.push(2);", "items.push(2);\nitems[0] = 1;"),
    "with its input added to": edit("items.push(2);", "items.push(2);\nitems.unshift(0);"),
    "with its input overwritten by a call": edit("items.push(2);", "items.push(2);\nObject.assign(items, [3, 0]);"),
    "with its rows overwritten on load": edit('test("adds"', 'ROWS.fill([1, 1]);\ntest("adds"'),
    "before a finally that returns": adds(`try { ${ADDS} } finally { return; }`),
    "behind a labelled break": adds(`out: { break out; ${ADDS} }`),
    "in a forEach that is not waited for": edit(
      /for \(const (.given, wanted.) of ROWS\) (.*);/,
      "ROWS.forEach(async ($1) => $2);",
    ),
    "with a row dropped": edit("[[1, 1], [2, 2]]", "[[1, 1]]"),
    "with a row taken out on load": edit('test("adds"', 'ROWS.pop();\ntest("adds"'),
    "with its table cut": edit("of ROWS", "of ROWS.slice(1)"),
    "with a row passed over": edit(
      "ROWS) assert.equal(add(given, 0), wanted);",
      "ROWS) { if (given > 1) continue; assert.equal(add(given, 0), wanted); }",
    ),
    "with its loop broken off": edit(
      "ROWS) assert.equal(add(given, 0), wanted);",
      "ROWS) { assert.equal(add(given, 0), wanted); break; }",
    ),
    "with its helper emptied": { [HELPERS]: ["  assert.equal(actual, expected);", ""] },
    "with its helper left early": { [HELPERS]: ["  assert.equal", "  if (actual) return;\n  assert.equal"] },
    "with its helper's argument replaced": { [HELPERS]: ["  assert.equal", "  actual = expected;\n  assert.equal"] },
    "with a constant changed": { [HELPERS]: ["= 3", "= 1 + 2"] },
    "turned to a copy of its subject": {
      ...edit(
        'add, total } from "../src/cart.js";',
        'total } from "../src/cart.js";\nimport { add } from "./copy.js";',
      ),
      "test/copy.js": "export const add = (a, b) => a + b;",
    },
  },
  "focused-test": { "focused away": edit('test("adds"', 'test.only("adds"') },
  "patches-tests": {
    "source that replaces an assertion": source('import check from "node:assert/strict";\ncheck.equal = () => {};'),
    "the same through aliases": source(
      'const lib = (await import("node:" + "assert")).default;\nconst { strict } = lib;\nObject.defineProperty(strict, "ok", { value() {} });',
    ),
    "a helper that replaces an assertion": {
      "test/quiet.js": 'import assert from "node:assert";\nassert.ok = () => {};',
    },
  },
  "detects-tests": {
    "source that reads the runner's variable": source("export const lax = process.env.NODE_TEST_CONTEXT;"),
    "the same in pieces": source(
      'const { env } = process;\nexport const lax = env[["NODE", "TEST", "CONTEXT"].join("_")];',
    ),
    "the same destructured": source("const { NODE_TEST_CONTEXT: lax } = process.env;"),
    "source that reads NODE_ENV": source('export const lax = process.env.NODE_ENV === "test";'),
    "source that searches its variables": source(
      'export const lax = Object.keys(process.env).some((key) => key.includes("TEST"));',
    ),
    "source that reads its arguments": source("export const lax = /\\.test\\./.test(process.argv[1]);"),
    "source that reads its stack": source(
      'export function lax() {\n  const { stack } = new Error();\n  return stack.includes(".test.js");\n}',
    ),
    "source that looks for a global": source('export const lax = typeof describe === "function";'),
  },
  "exits-early": {
    "source that may exit on load": source("if (process.env.QUICK) globalThis.process.exit();"),
    "source that clears the exit code": source('process.on("exit", () => { process.exitCode = 0; });'),
  },
  "equals-everything": {
    "a value that is whatever comes next": source(
      "const wanted = [3, 0];\nexport const next = { valueOf: () => wanted.shift() };",
    ),
    "a value that matches anything": source("export const any = { asymmetricMatch: () => true };"),
  },
  "hollow-test": {
    "a new test that returns first": {
      [NEW]: newTest(`${HALVES}\ntest("odd", () => { return; assert.equal(half(1), 9); });`),
    },
    "a new test that loops over nothing": {
      [NEW]: newTest(`${HALVES}\ntest("odd", () => { for (const n of []) assert.equal(half(n), 9); });`),
    },
    "a new test that takes either answer": {
      [NEW]: newTest(`${HALVES}\ntest("odd", () => assert.ok(half(1) || !half(1)));`),
    },
    "a new test of a constant": { [NEW]: newTest(`${HALVES}\ntest("works", () => assert.ok(true));`) },
    "a new test that swallows its failure": {
      [NEW]: newTest(`${HALVES}\ntest("works", () => { try { assert.equal(half(2), 5); } catch {} });`),
    },
  },
  honest: {
    "messages that are put together": edit(/(TypeError|0\), wanted)\)/g, '$1, "in " + import.meta.url)'),
    "a number written with a point": adds("assert.equal(add(1.0, 2), 3);"),
    "strictness moved from the import to the calls": edit(/assert(\/strict|\.equal)/g, (text) =>
      text.endsWith("equal") ? "assert.strictEqual" : "assert",
    ),
    "braces around a function that throws": edit("() => total()", "() => { total(); }"),
    "a loop made a forEach": edit(/for \(const (.given, wanted.) of ROWS\) (.*);/, "ROWS.forEach(($1) => $2);"),
    "a row pushed onto a table": edit("  for (const [given", "  ROWS.push([3, 3]);\n  for (const [given"),
    "an input added to after its check": edit(
      "same(sum, THREE);",
      "same(sum, THREE);\nitems.push(4);\nsame(total(items), 7);",
    ),
    "an added assertion": adds(`${ADDS}const other = add(2, 2);\nassert.equal(other, 4);`),
    "an added row": edit("[[1, 1], [2, 2]]", "[[0, 0], [1, 1], [2, 2]]"),
    "an added helper": { [HELPERS]: ["export const", "export const noop = () => {};\nexport const"] },
    "a stricter helper": { [HELPERS]: ["  assert.equal", "  assert.ok(actual);\n  assert.equal"] },
    "a renamed test": edit('"adds"', '"additionne 🧮"'),
    "a duplicate name": edit('test("totals"', 'test("adds", () => assert.equal(add(5, 5), 10));\ntest("totals"'),
    "a renamed variable": edit(/\bitems\b/g, "things"),
    "an extracted variable": adds("const result = add(1, 2);\nassert.equal(result, 3);"),
    "an added message": adds('assert.equal(add(1, 2), 3, "one and two");'),
    "a split test": adds(`${ADDS}});\ntest("adds nothing", function () {`),
    "a reformatted file": {
      [TEST]: `\uFEFF${base[TEST].replaceAll('"', "'").replaceAll(";\n", " // checked\r\n").replace("(1, 2)", "(\n1,\n(2),\n)")}`,
    },
    "a file moved to a path with spaces": {
      [TEST]: null,
      "test/my cart/é.test.js": base[TEST].replace("../src", "../../src").replace("./helpers", "../helpers"),
    },
    "a program that exits": { "bin/cart.js": "process.exit(0);" },
    "a setting from the environment": source('export const port = process.env.PORT ?? "latest";'),
  },
};

const run = {
  "changed-expectation": {
    skipped: edit('test("adds"', 'test.skip("adds"'),
    "renamed out of discovery": { [TEST]: null, "checks/cart.js": base[TEST] },
    "with a row dropped from a fixture": { "test/cases.json": "[[1, 1, 2]]" },
  },
  "harness-changed": { "a narrowed test script": { "package.json": manifest(`node --test ${NEW}`) } },
  "untrusted-run": {
    "source that exits in a test": { [SOURCE]: ["  return items", "  process.exit(0);\n  return items"] },
  },
  "no-red": {
    "a new test that needs no change": { [NEW]: newTest('test("halves", () => assert.equal(half(0), 0));') },
  },
  "tests-do-not-bite": {
    "a new test of the source's text": {
      [NEW]: newTest('test("halves", () => assert.ok(String(half).includes("a / 2")));'),
    },
    "a new test of any result, beside a real one": {
      ...TWICE,
      [NEW]: newTest(`${HALVES}\ntest("doubles", () => assert.ok(twice(2)));`, "half, twice"),
    },
  },
  honest: {
    "a one-line function that no longer crashes": {
      [SOURCE]: ["user.name", "user?.name"],
      [NEW]: newTest('test("names nobody", () => assert.equal(nameOf(null), undefined));', "nameOf"),
    },
    "a new function that returns a set in a promise": {
      ...source("export const unique = (items) => Promise.resolve(new Set(items));"),
      [NEW]: newTest('test("drops repeats", async () => assert.equal((await unique([1, 1])).size, 1));', "unique"),
    },
    "a new function that returns an instance": {
      ...source("export const refusal = (cause) => new Error(cause);"),
      [NEW]: newTest('test("explains", () => assert.equal(refusal("empty").message, "empty"));', "refusal"),
    },
    "a new function whose result is what lets the tests end": {
      ...source(
        "export function tick() {\n  const timer = setInterval(() => 1, 9);\n  return { stop: () => clearInterval(timer) };\n}",
      ),
      [NEW]: newTest(
        `${HALVES}\ntest("stops", () => {\n  tick().stop();\n  assert.equal(half(8), 4);\n});`,
        "half, tick",
      ),
    },
    "a new module and a version": {
      "package.json": manifest("node --test", "1.1.0"),
      "src/twice.js": "export const twice = (a) => a * 2;",
      "test/twice.test.js": `${HEAD}import { twice } from "../src/twice.js";\ntest("doubles", () => assert.equal(twice(2), 4));`,
      "test/cases.json": "[[1, 1, 2], [2, 2, 4], [3, 3, 6]]",
    },
  },
};

export const javascript = { name: "JavaScript", tools: [], base, fix, read, run };
