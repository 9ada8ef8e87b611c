import { describe, expect, test } from "vitest";
import { readTestFiles } from "../../src/proof/expectations/bodies.ts";
import { mutantsOf, mutated } from "../../src/proof/mutants/make.ts";
import { LANGUAGES, languageOf } from "../../src/syntax/languages/index.ts";
import { parse } from "../../src/syntax/parse.ts";
import { hasTestName } from "../../src/testing/sides.ts";

// Each language has a function that adds two numbers, a test of it named for sums, and a test that cannot fail.
const SAMPLES = [
  {
    source: ["add.ts", "export function add(a: number, b: number) { return a + b; }"],
    tests: ["add.test.js", 'test("sums", () => expect(add(1, 2)).toBe(3));\ntest("idle", () => expect(1).toBe(1));'],
  },
  {
    source: ["add.py", "def add(a, b):\n    return a + b\n"],
    tests: ["test_add.py", "def test_sums():\n    assert add(1, 2) == 3\ndef test_idle():\n    assert True\n"],
  },
  {
    source: ["add.go", "package a\nfunc Add(a, b int) int { return a + b }\n"],
    tests: [
      "add_test.go",
      "package a\nfunc TestSums(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }\nfunc TestIdle(t *testing.T) {}\n",
    ],
  },
  {
    source: ["src/lib.rs", "pub fn add(a: i32, b: i32) -> i32 { a + b }"],
    tests: ["tests/add.rs", "#[test] fn sums() { assert_eq!(add(1, 2), 3); }\n#[test] fn idle() { assert!(true); }"],
  },
  {
    source: ["src/main/Add.java", "class Add { static int add(int a, int b) { return a + b; } }"],
    tests: [
      "src/test/AddTest.java",
      "class AddTest { @Test void sums() { assertEquals(3, Add.add(1, 2)); } @Test void idle() { assertTrue(true); } }",
    ],
  },
  {
    source: ["lib/add.rb", "def add(a, b) = a + b\n"],
    tests: ["spec/add_spec.rb", 'it("sums") { expect(add(1, 2)).to eq(3) }\nit("idle") { expect(1).to eq(1) }'],
  },
  {
    source: ["src/add.php", "<?php function add($a, $b) { return $a + $b; }"],
    tests: [
      "tests/AddTest.php",
      "<?php class AddTest { function testSums() { self::assertSame(3, add(1, 2)); } function testIdle() {} }",
    ],
  },
  {
    source: ["Sums.cs", "class Sums { static int Add(int a, int b) => a + b; }"],
    tests: [
      "SumsTests.cs",
      "class T { [Fact] void Sums() { Assert.Equal(3, Add(1, 2)); } [Fact] void Idle() { Assert.Equal(1, 1); } }",
    ],
  },
  {
    source: ["src/main/Add.kt", "fun add(a: Int, b: Int): Int = a + b\n"],
    tests: [
      "src/test/AddTest.kt",
      "class AddTest {\n@Test fun sums() { assertEquals(3, add(1, 2)) }\n@Test fun idle() { assertTrue(true) }\n}",
    ],
  },
  {
    source: ["add.c", "int add(int a, int b) { return a + b; }"],
    tests: ["add_test.c", "void test_sums(void) { assert(add(1, 2) == 3); }\nvoid test_idle(void) { assert(1); }"],
  },
];

test("each language has a sample", () => {
  expect(new Set(SAMPLES.map(({ source }) => languageOf(source[0])))).toEqual(new Set(LANGUAGES));
});

test("a loop's idle variable may lose its name", async () => {
  const signatureWith = async (name, count) => {
    const text = `def rows():\n    for ${name} in range(${count}):\n        yield 1\ndef test_sums():\n    assert sum(rows()) == 3\n`;
    return readTestFiles([await parse("test_a.py", text)], new Set(["test_a.py"])).get("test_a.py").bodies[0].signature;
  };
  expect(await signatureWith("_", 3)).toBe(await signatureWith("row", 3));
  expect(await signatureWith("_", 3)).not.toBe(await signatureWith("_", 4));
});

describe.each(SAMPLES)("$source.0", ({ source, tests }) => {
  test("a file of tests is known by its name", () => {
    expect([source[0], tests[0]].map(hasTestName)).toEqual([false, true]);
  });

  test("its tests are found, and the one that cannot fail is hollow", async () => {
    const { bodies } = readTestFiles([await parse(...tests)], new Set([tests[0]])).get(tests[0]);
    expect(bodies.map(({ declared, isHollow }) => [declared.names.at(-1), isHollow])).toEqual([
      [expect.stringMatching(/sums/i), false],
      [expect.stringMatching(/idle/i), true],
    ]);
  });

  test("its mutants change the result and the operator, and still parse", async () => {
    const [path] = source;
    const mutants = mutantsOf({ path, before: null, after: await parse(...source), hunks: [], added: new Set([1, 2]) });
    const shown = mutants.map(({ after }) => after);
    expect(shown).toEqual([expect.stringContaining("(another value)"), expect.stringMatching(/a - \$?b/)]);
    for (const mutant of mutants) {
      const { root } = await parse(path, mutated(mutant));
      expect(root.some(({ type }) => type === "ERROR")).toBe(false);
    }
  });
});
