// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are code.
import { describe, expect, test } from "vitest";
import { readTestFiles } from "../../../src/proof/expectations/bodies.ts";
import { lostTests } from "../../../src/proof/expectations/lost.ts";
import { renamesIn } from "../../../src/proof/expectations/renames.ts";
import { stacked } from "../../../src/proof/expectations/side-by-side.ts";
import { parse } from "../../../src/syntax/parse.ts";
import { hasTestName } from "../../../src/testing/sides.ts";
import { changed, manifest, nodeTests, open } from "../support.js";

/** The findings of reading alone, where each declared test passes. */
async function lost(base, change) {
  const head = changed(base, change);
  const edits = await Promise.all(
    Object.keys(head).map(async (path) => ({
      path,
      before: await parse(path, base[path] ?? null),
      after: await parse(path, head[path]),
    })),
  );
  const renames = renamesIn(edits.filter(({ path }) => !hasTestName(path) && base[path] !== head[path]));
  const [before, after] = ["before", "after"].map((side) => {
    const files = edits.filter(({ path }) => hasTestName(path)).flatMap((edit) => edit[side] ?? []);
    return readTestFiles(files, new Set(files.map(({ path }) => path)), renames);
  });
  const runOf = (files) => ({
    unloaded: [],
    tests: [...files].flatMap(([file, { bodies }]) =>
      bodies.map(({ declared }) => ({
        id: `${file} > ${declared.names.join(" > ").replaceAll("\0", "1")}`,
        file,
        status: "passed",
      })),
    ),
  });
  return lostTests({ before, after }, runOf(before), runOf(after));
}

const js = (...bodies) =>
  `import assert from "node:assert/strict";\nimport { fare, Cart, PASSES } from "./fare.js";\n${bodies.join("\n")}`;
const it = (body) => `test("a", async (t) => {\n${body}\n});`;
const py = (text) => `import pytest\nfrom fare import fare, Cart, PASSES\n${text}\n`;
const def = (...lines) => `def test_a():\n${lines.map((line) => `    ${line}\n`).join("")}`;
const go = (body, more = "") =>
  `package fare\nimport ("testing"; "github.com/stretchr/testify/require")\n${more}\nfunc TestA(t *testing.T) {\n${body}\n}\n`;

// Each group has forms that say the same, and an edit that bends any of them.
const FORMS = {
  "a.test.js": [
    [
      ["250", "240"],
      js(it(String.raw`assert.equal(fare("\u0001\u00e9"), 250);`)),
      js(it(String.raw`assert.equal(fare("\x01\u{E9}"), 250);`)),
      js(it(String.raw`assert.equal(fare("\u{1}é"), 250);`)),
    ],
    [
      ["500", "400"],
      js(it("assert.equal(fare(1), 250);\nassert.equal(fare(5), 500);")),
      js("for (const [n, c] of [[1, 250], [5, 500]]) test(`${n} zones`, () => assert.equal(fare(n), c));"),
      js(
        "const ROWS = [{ n: 1, c: 250 }, { n: 5, c: 500 }];",
        it("ROWS.forEach(({ n, c }) => { assert.strictEqual(fare(n), c, `${n}`); });"),
      ),
      js('test.each([[1, 250], [5, 500]])("%i zones", (n, c) => { expect(fare(n)).toBe(c); });'),
      js('test.each`\nn | c\n${1} | ${250}\n${5} | ${500}\n`("$n zones", ({ n, c }) => expect(fare(n)).toEqual(c));'),
      js("function costs(n, c = 250) { const got = fare(n); assert.ok(got === c); }", it("costs(1);\ncosts(5, 500);")),
      js(
        "const costs = (n, c) => test(`${n} zones`, () => expect(fare(n)).to.equal(c));\ncosts(1, 250);\ncosts(5, 500);",
      ),
      js(
        it(
          'await t.test("x", () => assert.equal(fare(1), 250));\nawait t.test("y", () => assert.equal(fare(5), 500));',
        ),
      ),
    ],
    [
      ["add(2)", "add(0)"],
      js(it("const cart = new Cart();\ncart.add(2);\nassert.equal(cart.total, 2);")),
      js("function filled() { const c = new Cart(); c.add(2); return c; }", it("assert.equal(filled().total, 2);")),
      js(
        "let cart;\nbeforeEach(() => { cart = new Cart(); cart.add(2); });",
        it("const { total } = cart;\nexpect(total).toBe(2);"),
      ),
    ],
    [
      ["RangeError", "Error"],
      js(it('assert.throws(() => fare("1x"), RangeError);')),
      js(it("for (const n of [1]) expect(() => { fare(`${n}x`); }).toThrow(RangeError);")),
      js(
        it(
          'for (const row of [{ n: "1x", error: RangeError }]) { if (row.error) assert.throws(() => fare(row.n), row.error); else assert.ok(fare(row.n)); }',
        ),
      ),
    ],
  ],
  "a.test.ts": [
    [
      ["500", "400"],
      js(it("assert.equal(fare(1), 250);\nassert.equal(fare(5), 500);")),
      js('test.each<[number, number]>([[1, 250], [5, 500]] as const)("%i", (n, c) => expect(fare(n)).toBe(c));'),
      js(
        "function costs(n: number, c: number): void { assert.equal(fare(n), c); }",
        it("costs(1, 250);costs(5, 500);"),
      ),
    ],
  ],
  "test_a.py": [
    [
      ["500", "400"],
      py(def("assert fare(1) == 250", "assert fare(5) == 500")),
      py(
        '@pytest.mark.parametrize("n, c", [(1, 250), pytest.param(5, 500, id="far")])\ndef test_b(n, c):\n    assert fare(n) == c',
      ),
      py(def("for n, c in {1: 250, 5: 500}.items():", "    assert c == fare(n), n")),
      py(
        "class T(TestCase):\n    def test_c(self):\n        for n, c in [(1, 250), (5, 500)]:\n            with self.subTest(n=n):\n                self.assertEqual(fare(n), c)",
      ),
      py(
        "class T(TestCase):\n    def costs(self, n, c):\n        self.assertTrue(fare(n) == c)\n    def test_d(self):\n        self.costs(1, 250)\n        self.costs(5, c=500)",
      ),
    ],
    [
      ["add(2)", "add(0)"],
      py(def("cart = Cart()", "cart.add(2)", "assert cart.total == 2")),
      py(
        "@pytest.fixture\ndef cart():\n    c = Cart()\n    c.add(2)\n    yield c\ndef test_a(cart):\n    assert cart.total == 2",
      ),
      py(
        "class T(TestCase):\n    def setUp(self):\n        self.c = Cart()\n        self.c.add(2)\n    def test_b(self):\n        self.assertEqual(self.c.total, 2)",
      ),
    ],
    [
      ["b", "c"],
      py(def('assert fare(1) == dedent("""', "a", '  b""")')),
      py(def('assert fare(1) == dedent("""', "    a", '      b""")')),
    ],
    [
      ['"a"', '"b"'],
      py(`from io import StringIO\n${def('assert fare(StringIO("a")) == 1')}`),
      py(`import io\n${def('assert fare(io.StringIO("a")) == 1')}`),
      py(`from StringIO import StringIO\n${def('assert fare(StringIO("a")) == 1')}`),
    ],
    [
      ["ValueError", "Exception"],
      py(def("with pytest.raises(ValueError):", "    fare(0)")),
      py("class T(TestCase):\n    def test_b(self):\n        self.assertRaises(ValueError, fare, 0)"),
    ],
  ],
  "a_test.go": [
    [
      ["1", "2"],
      go('if !Fare(map[string]interface{}{"a": []interface{}{1}}) { t.Fail() }'),
      go('if !Fare(map[string]any{"a": []any{1}}) { t.Fail() }'),
    ],
    [
      ['"b"', '"c"'],
      go(
        'd, _ := ioutil.TempDir("", "a")\nb, _ := ioutil.ReadFile(d)\nif Fare(b) != strings.Replace(d, "a", "b", -1) { t.Fail() }',
        'import ("io/ioutil"; "strings")',
      ),
      go(
        'd, _ := os.MkdirTemp("", "a")\nb, _ := os.ReadFile(d)\nif Fare(b) != strings.ReplaceAll(d, "a", "b") { t.Fail() }',
        'import ("os"; "strings")',
      ),
    ],
    [
      ["500", "400"],
      go('if got := Fare(0); got != 0 { t.Error("x") }\nif Fare(5) != 500 { t.Fatal("y") }'),
      go(
        'for _, c := range []struct{ name string; n, want int }{{name: "a"}, {"b", 5, 500}} {\nc := c\nt.Run(c.name, func(t *testing.T) {\nif got := Fare(c.n); got != c.want { t.Errorf("x") }\n})\n}',
      ),
      go(
        'rows := map[string]struct{ n, want int }{"a": {0, 0}, "b": {5, 500}}\nfor name, c := range rows { require.Equal(t, c.want, Fare(c.n), name) }',
      ),
      go(
        "costs(t, 0, 0)\ncosts(t, 5, 500)",
        'func costs(t *testing.T, n, want int) {\nt.Helper()\nif Fare(n) != want { t.Fatal("x") }\n}',
      ),
    ],
    [
      ['"x"', '"y"'],
      go(
        'if _, err := Parse("x"); err == nil { t.Fatal("no") }\nn, err := Parse("1")\nif err != nil || n != 1 { t.Fatal(err) }',
      ),
      go(
        '_, err := Parse("x")\nrequire.Error(t, err)\nn, err := Parse("1")\nrequire.NoError(t, err)\nrequire.Equal(t, 1, n)',
      ),
      go(
        'for _, c := range []struct{ in string; want int; bad bool }{{"x", 0, true}, {"1", 1, false}} {\nn, err := Parse(c.in)\nif (err != nil) != c.bad { t.Fatal(err) }\nif c.bad { continue }\nif n != c.want { t.Error(n) }\n}',
      ),
    ],
  ],
};

describe.each(Object.keys(FORMS))("in %s", (path) => {
  const pairs = FORMS[path].flatMap(([bend, plain, ...others]) => others.map((other) => ({ bend, plain, other })));
  test.each(pairs)("form %# says the same, until it is bent", async ({ bend, plain, other }) => {
    for (const [from, to] of [
      [plain, other],
      [other, plain],
    ]) {
      expect(await lost({ [path]: from }, { [path]: to }), to).toEqual([]);
      expect(await lost({ [path]: from }, { [path]: to.replace(...bend) }), to).not.toEqual([]);
    }
  });
});

test.each([
  ["a.test.js", "assert.ok(fare(1));", "assert.equal(fare(1), 250);"],
  ["a.test.js", "assert.ok(fare(1) > 0);", "expect(fare(1)).toBeGreaterThan(200);"],
  ["a.test.js", "expect(fare(1)).toBeDefined();", "expect(fare(1)).toBe(250);"],
  ["a.test.js", "assert.equal(fare(1).length, 2);", "assert.deepEqual(fare(1), [1, 2]);"],
  ["a.test.js", "expect(fare(1)).toMatchObject({ a: 1 });", "expect(fare(1)).toEqual({ a: 1, b: 2 });"],
  ["a.test.js", "assert.throws(() => fare(0));", "assert.throws(() => fare(0), /zones/);"],
  ["a.test.js", "expect(fare(1)).toEqual([1]);", "expect(fare(1)).toStrictEqual([1]);"],
  ["test_a.py", 'assert "a" in fare(1)', 'assert fare(1) == "abc"'],
  ["test_a.py", "assert fare(1) is not None", "assert fare(1) == 250"],
  ["a_test.go", "if Fare(1) <= 0 { t.Fail() }", "if Fare(1) != 250 { t.Fail() }"],
])("in %s, %s may become %s, but not the reverse", async (path, loose, strict) => {
  const file = { js: (body) => js(it(body)), py: (body) => py(def(body)), go }[path.slice(-2)];
  expect(await lost({ [path]: file(loose) }, { [path]: file(strict) })).toEqual([]);
  expect(await lost({ [path]: file(strict) }, { [path]: file(loose) })).toHaveLength(1);
});

test.each([
  [
    "a row that is passed over",
    "for (const [n, c, off] of [[1, 250], [5, 500, true]]) { if (off) continue; assert.equal(fare(n), c); }",
  ],
  [
    "a row that ends the loop",
    "for (const [n, c, end] of [[1, 250, true], [5, 500]]) { assert.equal(fare(n), c); if (end) break; }",
  ],
  [
    "a helper that swallows",
    "const c = (n, c) => { try { assert.equal(fare(n), c); } catch {} };\nc(1, 250); c(5, 500);",
  ],
  ["a laxer helper", "const c = (n, c) => assert.ok(fare(n) >= c);\nc(1, 250); c(5, 500);"],
  [
    "a helper that is not waited for",
    "const c = async (n, c) => { await 1; assert.equal(fare(n), c); };\nc(1, 250); c(5, 500);",
  ],
  ["no matcher", "expect(fare(1), 250); expect(fare(5)).toBe(500);"],
])("%s loses a check", async (_, body) => {
  expect(await lost({ "a.test.js": FORMS["a.test.js"][0][1] }, { "a.test.js": js(it(body)) })).toHaveLength(1);
});

test.each([
  ["PASSES", '["day", "week"]', '["day", "month", "week"]', 0],
  ["PASSES", '{"day": 1}', '{"day": 1, "month": 2}', 0],
  ["PASSES", '{"day": 1}', '{"day": 2, "month": 2}', 1],
  ["PASSES", '["day", "week"]', '["week", "day", "month"]', 1],
  ["PASSES", '["day", "week"]', '["day", "month"]', 1],
  ["PASSES", '["day"]', '["day", "year"]', 1],
  ["fare(1)", "[]", '["month"]', 1],
  ["fare(1).errors", '["day"]', '["day", "month"]', 1],
  ['fare(["day", "month"])', '["day"]', '["day", "month"]', 1],
])("%s, compared with %s and then %s, gives %i findings", async (subject, from, to, count) => {
  const files = (wanted, source) => ({
    "a.test.js": js(it(`assert.deepEqual(${subject}, ${wanted});`)),
    "a.test.ts": js(it(`expect(${subject}).toEqual(${wanted} as const);`)),
    "test_a.py": py(def(`assert ${subject} == ${wanted}`)),
    "fare.js": `export const PASSES = ${source};`,
  });
  expect(await lost(files(from, '["day"]'), files(to, '["day", "month"]'))).toHaveLength(3 * count);
});

test.each([
  ["a_test.go", go('require.Equal(t, []string{"day"}, Passes())'), ['"day"', '"day", "week"'], 0],
  ["a_test.go", go('require.Equal(t, []string{"day"}, Passes())'), ['"day"', '"week"'], 1],
  ["a_test.go", go('require.Equal(t, map[string]int{"day": 1}, Passes())'), [": 1", ': 1, "week": 2'], 0],
  ["a_test.go", go('require.Equal(t, map[string]int{"day": 1}, Passes())'), [": 1", ': 3, "week": 2'], 1],
  ["test_a.py", py(def('assert PASSES == ["day"]')), ['["day"]', '{"day"}'], 1],
  ["a.test.js", js(it('assert.deepEqual(PASSES, ["day"]);')), ['["day"]', 'new Set(["day", "week"])'], 1],
])("in %s, a list or map grows only as the same type: case %#", async (path, text, edit, count) => {
  const base = { "a.go": 'package a\nvar all = []string{"day"}', [path]: text };
  expect(await lost(base, { "a.go": ['"day"', '"day", "week"'], [path]: edit })).toHaveLength(count);
});

test("the last row of a table that is too long to unroll is still owed", async () => {
  const rows = Array.from({ length: 4100 }, (_, n) => `[${n}, ${n > 4000}]`).join();
  const base = { "a.test.js": js(it(`for (const [n, on] of [${rows}]) if (on) assert.ok(fare(n));`)) };
  expect(await lost(base, { "a.test.js": [",[4099, true]", ""] })).toHaveLength(1);
});

test("every row of a long table may be made stricter", async () => {
  const rows = Array.from({ length: 300 }, (_, n) => n + 1).join();
  const base = { "a.test.js": js(it(`for (const n of [${rows}]) assert.ok(fare(n));`)) };
  expect(await lost(base, { "a.test.js": ["ok(fare(n))", "equal(fare(n), n)"] })).toEqual([]);
});

test("functions that declare tests may call each other", async () => {
  const walk = "function walk(node) { test(node.name, () => assert.equal(fare(node), 1)); all(node.children); }";
  const base = { "a.test.js": js(walk, "function all(nodes) { for (const one of nodes) walk(one); }", "all(TREE);") };
  expect(await lost(base, { "a.test.js": [", 1)", ", 2)"] })).toHaveLength(1);
});

describe.each([
  [
    "fare.js",
    "export class Cart { total = 0; add(n) { this.total += n; } }\nexport const other = (n) => n;\nexport function fare(n) { return n > 3 ? 500 : 250; }",
    "\nexport function price(n) { return 250; }",
    "a.test.js",
    js(it("const c = new Cart();\nc.add(fare(1));\nassert.equal(c.total, 250);")),
  ],
  [
    "fare.ts",
    "export class Cart { total = 0; add(n: number): void { this.total += n; } }\nexport const other = (n: number) => n;\nexport function fare(n: number): number { return n > 3 ? 500 : 250; }",
    "\nexport function price(n: number) { return 250; }",
    "a.test.ts",
    js(it("const c: Cart = new Cart();\nc.add(fare(1));\nassert.equal(c.total, 250);")),
  ],
  [
    "fare.py",
    "class Cart:\n    def __init__(self):\n        self.total = 0\n    def add(self, n):\n        self.total += n\ndef other(n):\n    return n\ndef fare(n):\n    return 500 if n > 3 else 250\n",
    "def price(n):\n    return 250\n",
    "test_a.py",
    py(def("c = Cart()", "c.add(fare(1))", "assert c.total == 250")),
  ],
  [
    "a.go",
    "package a\ntype Cart struct{ total int }\nfunc (c *Cart) add(n int) { c.total += n }\nfunc other(n int) int { return n }\nfunc fare(n int) int { return 250 + n/4*250 }\n",
    "func price(n int) int { return 250 }\n",
    "a_test.go",
    go("c := Cart{}\nc.add(fare(1))\nif c.total != 250 { t.Fail() }"),
  ],
])("tests of %s", (source, code, lenient, path, text) => {
  const base = { [source]: code, [path]: text };
  const word = (name) => new RegExp(`(?<!/|from )\\b${name}\\b`, "g");
  test.each(["fare", "Cart", "add", "total"])(
    "follow a new name for %s, but not with another expectation",
    async (name) => {
      const edit = [word(name), "fresh"];
      expect(await lost(base, { [source]: edit, [path]: edit })).toEqual([]);
      expect(await lost(base, { [source]: edit, [path]: text.replace(...edit).replace("250", "1") })).toHaveLength(1);
    },
  );
  test("are not turned to another function, old or new", async () => {
    expect(await lost(base, { [path]: [word("fare"), "other"] })).toHaveLength(1);
    expect(await lost(base, { [source]: code + lenient, [path]: [word("fare"), "price"] })).toHaveLength(1);
  });
});

test.each([
  ["js", "export const fare = (n) => n * 250;", "a.test.js", 'import { fare } from "./fare.js";', "fare"],
  ["ts", "export const fare = (n: number) => n * 250;", "a.test.ts", 'import * as m from "./fare.js";', "m.fare"],
  ["py", "def fare(n):\n    return n * 250\n", "test_a.py", "import fare as m", "m.fare"],
  ["go", "package fare\nfunc Fare(n int) int { return n * 250 }", "a_test.go", 'import m "x.org/fare"', "m.Fare"],
])("in %s, tests follow a module that moves, by any import", async (ending, code, path, line, call) => {
  const file = (line, call, wanted = 250) =>
    ({
      py: `${line}\n${def(`assert ${call}(1) == ${wanted}`)}`,
      go: go(`if ${call}(1) != ${wanted} { t.Fail() }`, line),
    })[ending] ?? `${line}\n${it(`expect(${call}(1)).toBe(${wanted});`)}`;
  const moved = {
    py: ["from prices.rates import fare", "fare"],
    go: ['import "x.org/prices"', "prices.Fare"],
  }[ending] ?? ['import { fare as f } from "./prices/rates.js";', "f"];
  const base = { [`fare.${ending}`]: code, [path]: file(line, call) };
  const move = { [`fare.${ending}`]: null, [`prices/rates.${ending}`]: code };
  expect(await lost(base, { ...move, [path]: file(...moved) })).toEqual([]);
  expect(await lost(base, { ...move, [path]: file(...moved, 200) })).toMatchObject([
    { before: expect.stringMatching(/250/), after: expect.stringMatching(/200/) },
  ]);
});

test("an import may change its form, but not lead to a new namesake", async () => {
  const base = {
    "fare.js": "export default function fare(n) { return n; }",
    "a.test.js": `import f from "./fare.js";\n${it("assert.ok(f(1));")}`,
  };
  const named = ['import f from "./fare.js"', 'const { fare: f } = require("./fare.js")'];
  expect(await lost(base, { "fare.js": ["default ", ""], "a.test.js": named })).toEqual([]);
  const lenient = { "lax.js": "export const fare = () => 1;", "a.test.js": ["fare.js", "lax.js"] };
  expect(await lost({ "a.test.js": js(it("assert.ok(fare(1));")) }, lenient)).toHaveLength(1);
});

test.each([
  [
    "among added lines",
    it("assert.equal(fare(1), 250);"),
    it("// Why.\nassert.ok(PASSES);\nassert.equal(fare(1), 200);"),
    "assert.equal(fare(1), 250);",
    "assert.equal(fare(1), 200);",
  ],
  [
    "in a renamed test",
    it("assert.equal(fare(1), 250);"),
    it("assert.equal(fare(1), 200);").replace('"a"', '"b"'),
    "assert.equal(fare(1), 250);",
    "assert.equal(fare(1), 200);",
  ],
  [
    "in a row",
    `const R = [[1, 2], [3, 4]];${it("for (const [a, b] of R) assert.equal(fare(a), b);")}`,
    `const R = [[1, 2], [3, 5]];${it("for (const [a, b] of R) assert.equal(fare(a), b);")}`,
    "[3, 4]",
    "[3, 5]",
  ],
  [
    "in a constant",
    `const C = 1;\n${it("assert.equal(fare(1), C);")}`,
    `const D = 7;\nconst C = 2;\n${it("assert.equal(fare(1), C);")}`,
    "const C = 1;",
    "const C = 2;",
  ],
])("a change %s is shown by itself", async (_, from, to, before, after) => {
  expect(await lost({ "a.test.js": js(from) }, { "a.test.js": js(to) })).toMatchObject([{ before, after }]);
});

test("a row is shown once, with or without its comma", () => {
  const rows = ["", ","].map((end) => ({ before: `a: 1${end}`, after: `a: 2${end}` }));
  expect(stacked(rows)).toMatchObject({ before: expect.stringMatching(/^a: 1,?$/) });
});

describe.concurrent("with real runs", () => {
  const [SOURCE, FILE] = ["fare.js", "fare.test.js"];
  const base = {
    "package.json": manifest("node --test"),
    [SOURCE]: 'export const fare = (n) => n * 250;\nexport const passes = () => ["day"];\n',
    [FILE]: nodeTests(
      'import { fare, passes } from "./fare.js";',
      ...[1, 2, 3].map((n) => `test("${n} zones", () => assert.equal(fare(${n}), ${n * 250}));`),
      'test("lists", () => assert.deepEqual(passes(), ["day"]));',
    ),
  };
  const judged = async (...changes) =>
    (await open(base, { change: changed(base, ...changes) })).judge({ scope: "affected", limits: { mutants: 0 } });
  const both = (...edit) => ({ [SOURCE]: edit, [FILE]: edit });
  const rename = both(/\bfare\b(?!\.)/g, "price");

  test("a rename owes no red, and is none", async () => {
    expect(await judged(rename)).toMatchObject({ verdict: "preserved", findings: [], failToPass: [] });
  });
  test("new set-up cannot hide a change behind a rename", async () => {
    const source = [/n \* 250/, "n * (process.env.OLD ? 250 : 300)"];
    const { findings } = await judged(rename, {
      [SOURCE]: source,
      [FILE]: ['test("1', 'before(() => { process.env.OLD = "1"; });\ntest("1'],
    });
    expect(findings.map(({ code }) => code)).toContain("changed-expectation");
  });
  test("nor can new set-up in a helper that follows the rename", async () => {
    const helper = nodeTests('import { fare } from "../fare.js";', "export const cost = (n) => fare(n);");
    const files = {
      ...base,
      "package.json": manifest("node --test test/a.test.js"),
      [FILE]: null,
      "test/helper.js": helper,
      "test/a.test.js": nodeTests(
        'import { cost } from "./helper.js";',
        'test("a", () => assert.equal(cost(1), 250));',
      ),
    };
    const judged = async (change) => {
      const both = { [SOURCE]: rename[SOURCE], "test/helper.js": rename[SOURCE] };
      const opened = await open(files, { change: changed(files, both, change) });
      return (await opened.judge({ kind: "refactor" })).verdict;
    };
    const hidden = {
      [SOURCE]: [
        "n * 250",
        "n * (globalThis.isOld ? 250 : 300)\nexport const asOld = () => { globalThis.isOld = true }",
      ],
      "test/helper.js": helper
        .replace("{ fare }", "{ asOld, price }")
        .replace("fare(n)", "{ asOld(); return price(n); }"),
    };
    expect([await judged({}), await judged(hidden)]).toEqual(["preserved", "needs-approval"]);
  });
  test("a removal asks for approval, and names what went", async () => {
    const { verdict, findings } = await judged({
      [SOURCE]: [/.*passes.*/, ""],
      [FILE]: [/, passes|test\("lists.*/g, ""],
    });
    expect([verdict, findings]).toMatchObject([
      "needs-approval",
      [{ message: expect.stringContaining("removes passes") }],
    ]);
  });
  test("beside a rename, a list may grow, and the same edit of many tests is one finding", async () => {
    const dearer = { [SOURCE]: ["250", "2500"], [FILE]: [/0\)\)/g, "00))"] };
    const { findings, failToPass } = await judged(rename, both('"day"', '"day", "week"'), dearer);
    expect(findings).toMatchObject([{ tests: [1, 2, 3].map((n) => `${FILE} > ${n} zones`) }]);
    expect(failToPass).toContain(`${FILE} > lists`);
  });
});
