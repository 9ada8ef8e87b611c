// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are code.
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { renamesIn } from "../../../src/proof/expectations/renames.ts";
import { mutantsOf, mutated } from "../../../src/proof/mutants/make.ts";
import { owed } from "../../../src/proof/mutants/run.ts";
import { behaveAlike } from "../../../src/proof/owed/essence.ts";
import { onlyAppends } from "../../../src/proof/runs/appended.ts";
import { readSource } from "../../../src/proof/source.ts";
import { parse } from "../../../src/syntax/parse.ts";
import { skipsForGood } from "../../../src/testing/recipe/rank.ts";
import { peekOnDisk } from "../../../src/workspace/git/peek.ts";
import { Repository } from "../../../src/workspace/git/repository.ts";
import { cleanEnv, tempDir } from "../../support/repos.js";

/** The two versions of a text in which `«old¦new»` marks what changes. */
const versions = (text) => ["$1", "$2"].map((side) => text.replace(/«(.*?)¦(.*?)»/gs, side));
const parsed = (path, text) => Promise.all(versions(text).map((one) => parse(path, one)));
const go = (text) => `package a\n${text}\n`;

describe("no red is owed", () => {
  test.each([
    ["a.py", "«¦from __future__ import annotations\nfrom typing import Any\n»def f(x«¦: Any»):\n  return x\n"],
    ["a.py", "«¦from collections.abc import Sequence\n»def f(x«¦: 'Sequence[int]'»):\n  return x\n"],
    ["a.py", "«from b import B¦import typing as t\nif t.TYPE_CHECKING:\n  from b import B»\ndef f(x: B): return x\n"],
    ["a.py", "«¦T = TypeVar('T')\n@overload\ndef f(x: T) -> T: ...\n»def f(x):\n  return «x¦cast(int, x)»\n"],
    ["a.py", "class A:\n  def f(self):\n    «¦'''Starts.'''\n    »self.keys«¦: list[int]» = []\n"],
    ["a.py", "«¦import typing as t\nclass A(t.Protocol):\n  def f(self): ...\n»x = «1¦t.cast(int, 1)»\n"],
    ["a.py", "«import sys, os\nimport re¦import os\nimport sys»\nprint(os.sep, sys.path)\n"],
    ["a.py", "def f(xs):\n  «n¦total» = 0\n  for «x¦one» in xs:\n    «n += x¦total += one»\n  return «n¦total»\n"],
    ["a.ts", "«¦import type { A } from './a';\nexport interface B {}\nexport type { A };\n»export const a = 1;"],
    ["a.ts", "import { f«¦, type A, B» } from './a';\nexport const g = (x«¦?: A | B») => f(x«¦ as A»);"],
    [
      "a.ts",
      "«¦export function f(x: 1): 1;\n»export function f(x) { return x; }\nclass A «¦implements B »{ «¦readonly »a = 1 }",
    ],
    ["a.js", "«import a from 'a';\nimport b from 'b';¦import b from \"b\";\nimport a from 'a';»\na(b);"],
    ["a.js", "function f(«a¦list») { const «n¦size» = «a¦list».n; return { n: «n¦size» }; }"],
    [
      "a.go",
      go('import («"os"\n"fmt"¦"fmt"\n"os"»)\nfunc F(«a¦n» int) { «s¦text» := fmt.Sprint(«a¦n»); os.Chdir(«s¦text») }'),
    ],
    ["a.go", go("var a map[string]«interface{}¦any»")],
    ["a.py", '__credits__ = ["A"«¦, "B"»]\n«¦__license__ = "MIT"\n»x = 1\n'],
    ["a.go", `«¦//go:build (linux && !cgo) || darwin\n»// +build linux,!cgo darwin\n\n${go("var a = 1")}`],
    ["a.py", "«¦import typing\nRules = typing.List[typing.Tuple[str, str]]\n»RULES«¦: Rules» = []\n"],
    ["a.rb", 'module A\n«¦  VERSION = "0.1.1"\n»  def f = 1\nend\n'],
    ["version.rb", '«module A\n  VERSION = "0.1.1"\nend\n¦»'],
    ["a.js", "if (a) throw new Error(`«Unpexpected¦Unexpected» value of size: ${a}`);"],
    ["a.py", "__all__ = [«'b', 'a'¦'a', 'b'»]\nclass A«(object)¦»:\n  x = 1\n"],
    ["doc.go", "«¦// Package a adds.\npackage a\n»"],
    ["lib.rs", '«¦#![cfg_attr(docsrs, feature(doc_cfg))]\n»fn f(t: T«¦<\'_>») { g(«&¦»t, format!(«"{}", t¦"{t}"»)) }'],
    ["version.rb", "module A\n  TINY = «0¦1»\nend\n"],
    ["lib.rs", '#![doc(html_root_url = "«1¦2»")]\n«¦#[inline]\n»fn f() {}'],
  ])("%s: %j", async (path, text) => expect(await behaveAlike(...(await parsed(path, text)))).toBe(true));
});

describe("a red is owed", () => {
  test.each([
    ["a.py", "from «a¦b» import f\nf()\n"],
    ["a.js", 'if (a) throw new Error("The size is too «small¦large»");'],
    ["a.js", "if (a) throw new Error(`Not a good size: ${«a¦b»}`);"],
    ["a.js", 'run("select all from «user¦users»");'],
    ["a.rb", 'module A\n«¦  MIN_VERSION = "0.1.1"\n»end\n'],
    ["lib.rs", 'fn f() { g("(«&¦»a") }'],
    ["lib.rs", "«¦#[cfg_attr(unix, derive(Clone))]\n»struct A;"],
    ["a.py", "from «.¦..» import f\nf()\n"],
    ["a.py", "«¦import plugins\n»x = 1\n"],
    ["a.py", '__all__ = ["a"«¦, "b"»]\n'],
    ["a.py", "«¦__author__ = patch()\n»x = 1\n"],
    ["a.py", "from ast import List\nnode = List(«a¦b»)\n"],
    ["__init__.py", "«from .a import f\n¦»x = 1\n"],
    ["a.py", "import asyncio\nclass A(asyncio.Protocol):\n  def lost(self):\n    self.n = «1¦2»\n"],
    ["a.py", "from typing import Protocol\nclass A(Protocol):\n  def f(self):\n    return «1¦2»\n"],
    ["a.py", "from pyparsing import Optional\nsign = Optional('«-¦+»')\n"],
    ["a.py", "from sqlalchemy import cast\nq = cast(«price¦tax», Integer)\n"],
    ["a.py", "class A(BaseModel):\n  n: «int¦str»\n"],
    ["a.py", "@dataclass\nclass A:\n  n: int\n«¦  m: int\n»"],
    ["a.py", "def f(«a¦b»):\n  return «a¦b»\n"],
    ["a.py", "def f(o):\n  «a¦b» = 1\n  return o.«a + a¦b + b»\n"],
    ["a.py", "if TYPE_CHECKING:\n  pass\nelse:\n  x = «1¦2»\n"],
    ["a.ts", "export enum A { B«¦, C» }"],
    ["a.ts", "export { a«¦, b», type C } from './a';"],
    ["a.js", "import «a¦* as a» from 'a';\na();"],
    ["a.js", "«¦import './polyfill';\n»f();"],
    ["a.js", "let a, b;\nfunction f() { «a¦b» = 1; }"],
    ["a.js", "function f(«a, b¦b, a») { return a - b; }"],
    ["a.js", "function f() { const «a¦b» = 1; return { «a¦b» }; }"],
    ["a.js", "function f(o) { const { a, b } = o; return «a¦b»; }"],
    ["a.go", go('import "«math¦crypto»/rand"\nvar r rand.Rand')],
    ["a.go", go("var a map[string]«interface{ F() }¦any»")],
    ["a.go", go('«¦import _ "image/png"\n»var a = 1')],
    ["a.go", `«¦//go:build linux && darwin\n»// +build linux darwin\n\n${go("var a = 1")}`],
    ["a.go", go("func F() T { «a¦b» := 1; return T{«a: a¦b: b»} }")],
  ])("%s: %j", async (path, text) => expect(await behaveAlike(...(await parsed(path, text)))).toBe(false));
});

describe("a rename", () => {
  const renames = async (path, text) => {
    const [before, after] = await parsed(path, text);
    return renamesIn([{ path, before, after }]);
  };
  const [JS, PY] = ["export const «fare¦price» = (n) => n * 2;\n", "def «fare¦price»(n):\n  return n * 2\n"];
  test.each([
    [true, "a.js", `«const b = 1;\n¦»${JS}«¦const b = 1;\n»use(a);\nuse(b);`],
    [true, "a.ts", `import { f } from "«./util¦.»/f.js";\n${JS}f();`],
    [true, "a.go", go("func «fare¦price»(n int) int { return n * 2 }")],
    [false, "a.js", `${JS}use(«a¦b»);\nuse(«b¦a»);`],
    [false, "a.js", `«¦import "patch";\n»${JS}`],
    [false, "a.py", `from «math¦numpy» import floor\n${PY}x = floor(1)\n`],
    [false, "a.go", go('import "«crypto¦math»/rand"\nfunc «fare¦price»(n int) int { return rand.Int() }')],
  ])("is all that changes: %s for %s, %j", async (expected, path, text) =>
    expect((await renames(path, text)).onlyRenames).toBe(expected),
  );

  test.each([
    ["a.ts", "export const a = 1;\n«export const passes = (): string[] => [];¦»"],
    ["a.py", "a = 1\n«def passes():\n  return []\n¦»"],
    ["a.go", go("var a = 1\n«func passes() []string { return nil }¦»")],
  ])("is not seen in a removal: %s", async (path, text) =>
    expect(await renames(path, text)).toMatchObject({ onlyRemoves: true, removed: new Set(["passes"]) }),
  );

  test("is not sought between every two entries of a long table", async () => {
    const rows = (letter) => Array.from({ length: 1000 }, (_, at) => `${letter}${at}: true,`).join("\n");
    expect((await renames("a.js", `const T = {${rows("a")}«¦${rows("b")}»};`)).outdated).toEqual(new Set());
  });
});

describe("old tests are not run again", () => {
  const js = (text) => `import { a«¦, b» } from "./a.js";\n${text}`;
  test.each([
    [true, "a.test.js", js("describe('a', () => { it('a', () => a()); «¦it('b', () => expect(b()).toBe(1));» });")],
    [true, "a.test.ts", js("it('a', () => a()); «¦it('b', (t) => { const c = b(); c.add(1); assert.ok(c); });»")],
    [true, "test_a.py", "«¦def test_b():\n  c = b()\n  c.add(1)\n  assert c\n»"],
    [false, "a.test.js", js("it('a', () => a()); «¦describe('b', () => { b(true); it('c', () => {}); });»")],
    [false, "a_test.go", go('«¦func TestB(t *testing.T) { os.Setenv("OLD", "1") }»')],
    [true, "test_a.py", "def test_a():\n  assert a()\n«¦@mark.slow\ndef test_b():\n  assert b()\n»"],
    [true, "a_test.go", go("func TestA(t *testing.T) {}\n«¦func TestB(t *testing.T) { n := 1; n = 2 }»")],
    [false, "a.test.js", js("«¦it('b', () => b());» it('a', () => a());")],
    [false, "a.test.js", js("it('a', () => { «¦b();» a() });")],
    [false, "a.test.js", js("it('a', () => a()); «¦beforeEach(() => b());»")],
    [false, "a.test.js", 'import { a } from "./«a¦b».js";\nit("a", () => a());'],
    [false, "test_a.py", "def test_a():\n  assert a()\n«¦def test_a():\n  pass\n»"],
    [false, "test_a.py", "def test_a():\n  if a():\n    b()\n  «¦  »assert c()\n"],
    [false, "a_test.go", go("func TestA(t *testing.T) {}\n«¦func TestB(t *testing.T) { Limit = 2 }»")],
    [false, "a_test.go", go("func TestA(t *testing.T) {}\n«¦func init() { set() }»")],
  ])("%s for %s: %j", async (skips, path, text) => expect(onlyAppends(...(await parsed(path, text)))).toBe(skips));
});

test.each([
  [true, "it.skip('later', () => {});"],
  [true, 'if runtime.GOOS == "windows" {\n t.Skip()\n}'],
  [false, "(process.env.DB ? describe : describe.skip)('rows', () => {});\nit.skip('later', () => {});"],
  [false, "numpy = pytest.importorskip('numpy')"],
  [false, "def test_rows(database): pass"],
])("no set-up can mend the skips: %s for %j", (expected, text) => expect(skipsForGood(text)).toBe(expected));

test("many survivors of one kind do not use up the mutants", () => {
  const mutants = [0, 0, 0, 0, 0, 0, 1, 1, 2].map((rank) => ({ rank }));
  const fates = new Map();
  while (fates.size < 8) fates.set(owed([{ mutants }], fates), "survived");
  expect([...fates.keys()].map(({ rank }) => rank)).toEqual([0, 0, 0, 0, 1, 2, 1, 0]);
});

describe("of a whole tree", () => {
  let repository;
  beforeAll(async () => {
    repository = await Repository.create(join(tempDir(), "repository"), cleanEnv);
  });
  async function editsOf(files) {
    const side = (at) =>
      Object.entries(files).flatMap(([path, text]) => (versions(text)[at] ? [[path, versions(text)[at]]] : []));
    const [base, head] = [await repository.edit(null, side(0)), await repository.edit(null, side(1))];
    return (await readSource(repository, await repository.changes(base, head), head)).edits;
  }
  const EDITED = "x = «1¦2»\n";

  test("tools, builds and settings owe a red only where the project uses them", async () => {
    const unused = [
      "scripts/release.py",
      "support/gen.mjs",
      "pyproject.in.toml",
      "dist/a.js",
      "lefthook.yml",
      "src/a.bench.ts",
      "requirements/dev.in",
      "BSDL",
      "test-release",
      "go.test.sh",
      "benchmarking/run.js",
      "bin/console",
      "sig/a.rbs",
      "makefile",
      "_tools/apidiff.sh",
      "flake.lock",
      "conf.py",
      "run_fuzz_tests.sh",
      "bin/activate-hermit",
      "evidence/a.yaml",
    ];
    const used = ["fares.json", "hack/cli.js", "rates.yaml", "stress.py", "tools/search.py", "words/en.txt"];
    const edits = await editsOf({
      ...Object.fromEntries([...unused, ...used].map((path) => [path, EDITED])),
      "package.json":
        '{«¦"type": "commonjs", »"bin": "./hack/cli.js", "exports": «"./a.js"¦{"types": "./a.d.ts", "default": "./a.js"}»}',
      "app.py":
        "# See 'scripts/release.py'.\nimport stress\nfrom tools import search\nopen('rates.yaml')\nopen('words/en.txt')\n",
      "fares.go": go("//go:embed fares.json\nvar fares string"),
      "types.ts": "«¦export type A = 1;»",
    });
    expect(edits.map(({ path }) => path)).toEqual(used);
  });

  test("Perl owes no red for its manual or its version", async () => {
    const edits = await editsOf({
      "lib/A.pm": "our $VERSION = '1.«0¦1»';\n\n=head1 «A¦B»\n\n=cut\n\n1;\n__END__\n\n=pod\n\n«A¦B»\n",
      "lib/B.pm": "=head1 A\n\n=cut\n\nsub f { «1¦2» }\n\n=head1 B\n\n=cut\n",
      "lib/C.pm": "our $MIN_VERSION = '1.«0¦1»';\n",
    });
    expect(edits.map(({ path }) => path)).toEqual(["lib/B.pm", "lib/C.pm"]);
  });

  test("a path that git cannot look up is no file, and spoils no later answer", async () => {
    const tree = await repository.edit(null, [["a", "1"]]);
    expect([await repository.read(tree, "./a"), await repository.read(tree, "../a")]).toEqual([null, null]);
    expect([await repository.has("a\nb"), await repository.read(tree, "a")]).toEqual([false, "1"]);
  });

  test("a branch that names another is left to git", async () => {
    await repository.git(["symbolic-ref", "refs/heads/master", "refs/heads/main"]);
    expect(await peekOnDisk(repository.dir)(["refs/heads/master"])).toBeUndefined();
  });

  test("the copy of a Go module goes with its go.mod, and the repository's own module does not", async () => {
    const edits = await editsOf({
      "go.mod":
        "module example.com/a\nrequire example.org/b v1.«0¦1».0\nreplace (\n example.org/b => ./deps/b\n example.com/a/c => ./c\n)\n",
      ...Object.fromEntries(
        ["deps/b/b.go", "vendor/example.org/d/d.h", "c/c.go"].map((path) => [path, go(`var ${EDITED}`)]),
      ),
    });
    expect(edits.map(({ path }) => path)).toEqual(["c/c.go"]);
  });

  test("a small fix is undone whole, on a line of code, unless it only offers a name", async () => {
    const edits = await editsOf({
      "a.go": go(
        '«¦import "strings"\n»\nfunc F(s string) string {\n«\treturn s¦\t// Trimmed.\n\treturn strings.TrimSpace(s)»\n}',
      ),
      "b.py": "«¦@cache(maxsize=128)\n»def f():\n  return []\n",
      "c.ts": "export const LIMIT: number = «5¦50»;\n",
      "d.js": "function half() {}\nmodule.exports = { «¦half» };\n",
    });
    const undone = edits.map((edit) => mutantsOf(edit).find(({ isWhole }) => isWhole));
    expect(undone.map((mutant) => mutant?.before)).toEqual([
      "return strings.TrimSpace(s)",
      "@cache(maxsize=128)",
      "export const LIMIT: number = 50;",
      undefined,
    ]);
    for (const [at, mutant] of undone.slice(0, 3).entries())
      expect(await behaveAlike(edits[at].before, await parse(mutant.path, mutated(mutant)))).toBe(true);
  });
});
