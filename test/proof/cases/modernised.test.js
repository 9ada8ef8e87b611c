// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are code.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { NOT_RUN, readTestChange } from "../../../src/proof/change.ts";
import { bentExpectations } from "../../../src/proof/expectations/old-run.ts";
import { withoutOtherTests } from "../../../src/proof/runs/repeat.ts";
import { readSource } from "../../../src/proof/source.ts";
import { isSignOfTests } from "../../../src/testing/sides.ts";
import { Repository } from "../../../src/workspace/git/repository.ts";
import { cleanEnv, tempDir } from "../../support/repos.js";

// Edits of old tests that real histories are full of. `«old¦new»` marks what changes.

let repository;
beforeAll(async () => {
  repository = await Repository.create(join(tempDir(), "repository"), cleanEnv);
});

const testbed = { sideOf: (path) => (isSignOfTests(path) ? "tests" : "source") };
const runOf = (files) => ({
  ...NOT_RUN,
  tests: [...files].flatMap(([file, { bodies }]) =>
    bodies.map(({ declared }) => ({ id: `${file} > ${declared.names.join(" > ")}`, file, status: "passed" })),
  ),
});

/** The runs of a change in which each declared test passes. */
async function runsOf(files) {
  const treeOf = (side) =>
    repository.edit(
      null,
      Object.entries(files).map(([path, text]) => [path, text.replace(/«(.*?)¦(.*?)»/gs, side)]),
    );
  const [base, head] = [await treeOf("$1"), await treeOf("$2")];
  const changes = (await repository.changes(base, head)).filter(({ path }) => !isSignOfTests(path));
  const change = await readTestChange(
    testbed,
    repository,
    { base, head },
    (await readSource(repository, changes)).edits,
  );
  return { change, base: runOf(change.before), green: runOf(change.after), old: NOT_RUN };
}

const py = (body, top = "", parameters = "n") => ({
  "fare.py": `def fare(${parameters}):\n  return n\n`,
  "test_a.py": `from fare import fare\n${top}\ndef test_a():\n  ${body.replaceAll("\n", "\n  ")}\n`,
});
const go = (body, parameters = "n int", top = "") => ({
  "fare.go": `package a\nfunc Fare(${parameters}) int { return n }\nfunc Load(n int) error { return nil }\n`,
  "a_test.go": `package a\nimport ("testing"; "os"; "io/ioutil")\n${top}\nfunc TestA(t *testing.T) {\n${body}\n}\n`,
});
const js = (body, top = 'import { test } from "node:test"; import assert from "node:assert";', parameters = "n") => ({
  "fare.js": `export function fare(${parameters}) { return n; }\n`,
  "a.test.js": `${top}\nimport { fare } from "./fare.js";\ntest("a", (t) => {\n${body}\n});\n`,
});
const rust = (body, top = "") => ({
  "src/lib.rs": "pub fn fare(n: &str) -> u8 { 1 }\n",
  "tests/a.rs": `use a::fare;\n${top}\n#[test]\nfn a() {\n${body}\n}\n`,
});
const ruby = (body) => ({
  "lib/fare.rb": "def fare(n)\n  n\nend\n",
  "test/test_a.rb": `class TestA < Minitest::Test\n  def test_a\n    ${body}\n  end\nend\n`,
});
const TAP = '«import { test } from "tap";¦import { test } from "node:test";»';
const ROWS = "for _, c := range []struct{ n, want int }{{1, 2}, {3, 4}} {";

test.each(
  [
    py("rows = load()\nfor n, c in «iter(rows.items())¦rows.items()»:\n  assert fare(n) == c"),
    py("assert fare(«six.text_type¦str»(5)) == 2", "«import six¦»"),
    py("assert fare(«dict(a=1)¦{'a': 1}») == 2"),
    py("«if sys.version_info[0] == 2:\n  assert fare(1) == 3\n¦»assert fare(2) == 4", "import sys"),
    py("«if sys.version_info < (3,):\n  assert fare(1) == 3\nelse:\n  ¦»assert fare(1) == 4", "import sys"),
    py("n = read()\nassert fare(«'a {} b'.format(n)¦f'a {n} b'») == 2"),
    py("n = read()\nassert fare(1) == «'a %s b' % n¦f'a {n} b'»"),
    py("assert fare(1) == «set([1, 2])¦{1, 2}»"),
    py("assert fare(1«¦, None») == 2", "", "n«¦, zone»"),
    { ...py("assert fare(1) == 2"), "test_b.py": "«def test_b():\n  pass\n¦»" },
    go('if Fare(1«¦, false») != 2 { t.Fatal("no") }', "n int«¦, fold bool»"),
    go('if Fare(«nil, ¦»1) != 2 { t.Fatal("no") }', "«log *Log, ¦»n int"),
    go('b, _ := «ioutil¦os».ReadFile("a")\nif Fare(len(b)) != 2 { t.Fatal("no") }'),
    go('«Load(1)¦if err := Load(1); err != nil { t.Fatal(err) }»\nif Fare(1) != 2 { t.Fatal("no") }'),
    go('«¦_ = »Load(1)\nif Fare(1) != 2 { t.Fatal("no") }'),
    go(`${ROWS}\n«c := c\n¦»t.Run("a", func(t *testing.T) { if Fare(c.n) != c.want { t.Fatal("no") } }) }`),
    go('for «i := 0; i < 9; i++¦i := range 9» { if Fare(i) != i { t.Fatal("no") } }'),
    js("assert.equal(fare(«new Buffer¦Buffer.from»('a')), 2);"),
    js("assert.equal(fare(1«¦, undefined, 'a'»), 2);", undefined, "n, zone«¦, name»"),
    js("«t.equal¦t.assert.deepStrictEqual»(fare(1).name, 'a');\n«t.notOk(¦t.assert.ok(!»fare(2));«\nt.end();¦»", TAP),
    js("«t.same¦t.assert.deepStrictEqual»(fare(1), [2]);\n«t.throws¦t.assert.throws»(() => fare(0), /no/);", TAP),
    js("fare((n) => { «t.equal¦t.assert.strictEqual»(n, 2); «t.end()¦done()»; });", TAP),
    js(
      "«t.equal¦assert.equal»(fare(1), 2, 'a');«\nt.end();¦»",
      '«import test from "tape";¦import test from "node:test"; import assert from "node:assert/strict";»',
    ),
    rust("assert_eq!(fare(&f(b)), 1);", "fn f(b: &[u8]) -> String { b.iter().«cloned¦copied»().collect() }"),
    rust('assert_eq!(fare(«&¦»"a"), 1);'),
    rust('«assert_eq!(fare("a") > 0, true)¦assert!(fare("a") > 0)»;'),
    rust('let n = 1;\nassert_eq!(fare(&format!(«"a {}", n¦"a {n}"»)), 1);'),
    ruby("«assert_equal nil, ¦assert_nil »fare(1)"),
    ruby("assert_equal 2, fare(«:a => 1¦a: 1»)"),
    ruby("«assert_raises¦assert_raise»(ArgumentError) { fare(1) }"),
  ].map((files) => [Object.values(files).join().match(/«.*?»/gs).join(" "), files]),
)("no finding: %j", async (_, files) => expect(await bentExpectations(await runsOf(files), [], false)).toEqual([]));

test.each(
  [
    py("assert «fare(1)¦abs(fare(1))» == 2"),
    py("got = «fare(1)¦round(fare(1))»\nassert got == 2"),
    py("assert «all(fare(1))¦fare(1)»"),
    py("«¦globals()['fare'] = abs\n»assert fare(1) == 1"),
    go('«¦defer func() { _ = recover() }()\n»if Fare(1) != 2 { t.Fatal("no") }'),
    py("seen = []\nfare(seen)\nassert «all¦any»(seen)"),
    py("seen = []\nfare(seen)\nok = «all¦any»(seen)\nassert ok"),
    py("assert fare(«str(5)¦repr(6)») == 2"),
    py("«if sys.version_info >= (3, 8):\n  assert fare(1) == 3\n¦»assert fare(2) == 4", "import sys"),
    py("«¦if sys.version_info < (3,):\n  »assert fare(1) == 3", "import sys"),
    py("assert fare(1«¦, True») == 2", "", "n, old=False"),
    py("assert fare(«1¦2, None») == 2", "", "n«¦, zone»"),
    py("rows = load()\nfor n, c in «rows¦itertools.islice(rows, 0)»:\n  assert fare(n) == c", "import itertools"),
    go('if Fare(1«¦, false») != «2¦3» { t.Fatal("no") }', "n int«¦, fold bool»"),
    go('for «i := 0; i < 9; i++¦i := range 1» { if Fare(i) != i { t.Fatal("no") } }'),
    js("assert.equal(«fare(1)¦Math.floor(fare(1))», 2);"),
    js("const fake = (n) => 2;\nassert.equal(«fare¦fake»(1), 2);"),
    js("for (const n of «rows¦rows.filter(() => false)») assert.ok(fare(n));"),
  ].map((files) => [Object.values(files).join().match(/«.*?»/gs).join(" "), files]),
)("a finding: %j", async (_, files) =>
  expect(await bentExpectations(await runsOf(files), [], false)).toMatchObject([{ code: "changed-expectation" }]),
);

test("tests that a failure cuts off are not lost, unless the change would pass without them", async () => {
  const runs = await runsOf(go("Load(1)", "n int", "«¦func TestNew(t *testing.T) { panic(Load(2)) }»"));
  runs.green.tests = [{ ...runs.green.tests[0], status: "failed" }];
  expect(await bentExpectations(runs, [], true)).toEqual([]);
  expect(await bentExpectations(runs, [], false)).toMatchObject([{ test: "a_test.go > TestA" }]);
});

test.each([
  [false, "assert fare(1) == «1¦2»"],
  [true, "assert fare(pick([1])) == «1¦2»"],
  [true, "assert fare(some()) == «1¦2»"],
])("a red test draws on chance by its own code: %s", async (expected, body) => {
  const { change, green } = await runsOf(
    py(body, "from random import choice as pick\ndef some():\n  return pick([1])\ndef test_b():\n  assert pick([1])"),
  );
  expect(/random/.test(withoutOtherTests(change.after, "test_a.py", green.tests.slice(1)))).toBe(expected);
});

const withOldRun = async (files) => bentExpectations({ ...(await runsOf(files)), oldIsKnown: true }, [], false);
const edits = (...all) => all.map((files) => [Object.values(files).join().match(/«.*?»/gs).join(" "), files]);

test.each(
  edits(
    py("assert fare({«'a'¦'b'»: 1«¦, 'c': 2»}) == 2"),
    py("«assert fare(Pool().map) == 2¦with Pool() as pool:\n  assert fare(pool.map) == 2»", "from pools import Pool"),
    py("n = fare(2)\nassert fare(1) == «'a {}'.format(n)¦f'a {n}'»"),
    js('«write("a \\n");¦write("a\\n");»\nassert.equal(fare(1), 2);'),
    js("«warm();¦»\nassert.equal(fare(1), 2);"),
    go('s := &S{A: 1«¦, B: 2»}\nLoad(s)\nif *s.C != 2 { t.Fatal("no") }'),
  ),
)("no sign that less is checked, where the old test still passes: %j", async (_, files) =>
  expect(await withOldRun(files)).toEqual([]),
);

test.each(
  edits(
    py("assert fare({'a': «1¦2»}) == 2"),
    py("assert fare(1).«a¦b» == 2"),
    py("assert «fare(1)¦abs(fare(1))» == 2"),
    py("assert fare(1) «== 2¦> 0»"),
    py("«¦with suppress(Exception):\n  »assert fare(1) == 2", "from contextlib import suppress"),
    py("«assert fare({'a': 1}) == 2\n¦»assert fare({'a': 1, 'b': 2}) == 2"),
    js("«¦if (process.env.ALL) »assert.equal(fare(1), 2);"),
    js("const fake = (n) => 2;\nassert.equal(«fare¦fake»(1), 2);"),
    js("«verify(fare(2));¦»\nassert.equal(fare(1), 2);"),
  ),
)("a sign that less is checked, though the old test still passes: %j", async (_, files) =>
  expect(await withOldRun(files)).toMatchObject([{ code: "changed-expectation" }]),
);

test("of joined tables that gain one row and lose another, only the lost row is named", async () => {
  const text =
    'const A = ["a"«, "b"¦, "c"»];\nA.concat(["d"]).forEach((n) => test(n + " ok", () => assert.ok(fare(n))));';
  const runs = await runsOf({ "a.test.js": text });
  const results = (...rows) =>
    rows.map((row) => ({ id: `a.test.js > ${row} ok`, file: "a.test.js", status: "passed" }));
  [runs.base.tests, runs.green.tests] = [results("a", "b", "d"), results("a", "c", "d")];
  expect(await bentExpectations(runs, [], false)).toMatchObject([{ test: "a.test.js > b ok" }]);
});

test("tests ported to another runner and form of import are not lost", async () => {
  const tape =
    'var test = require("tape");\nvar Fare = require("./");\ntest("a", (t) => { t.equal(Fare.of(1), 2); t.end(); });';
  const node =
    'import test from "node:test";\nimport assert from "node:assert/strict";\nimport Fare from "./index.js";';
  expect(await withOldRun({ "a.test.js": `«${tape}¦${node}\ntest("a", () => assert.equal(Fare.of(1), 2));»` })).toEqual(
    [],
  );
});
