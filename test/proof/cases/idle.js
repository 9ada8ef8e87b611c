// Each case is what a test file gains beside a real test of a new function. These are model-written.

const jsHead = (extension) => `import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gross } from "../src/tax.${extension}";
test("adds tax", () => assert.equal(gross(100, 20), 120));
`;
const script = (extension, types) => (more) => ({
  [`src/tax.${extension}`]: `export function gross(net${types}, rate${types}) {\n  return Math.round(net * (100 + rate)) / 100;\n}\n`,
  [`test/tax.test.${extension}`]: `${jsHead(extension)}${more}\n`,
});
export const js = script("js", "");
const ts = script("ts", ": number");
const py = (more) => ({
  "tax.py": "def gross(net, rate):\n    return round(net * (100 + rate)) / 100\n",
  "test_tax.py": `import inspect, sys, unittest\nimport pytest\nfrom tax import gross\n\ndef test_adds():\n    assert gross(100, 20) == 120\n\n${more}\n`,
});
const go = (body, more = "") => ({
  "tax.go": "package tax\n\nfunc Gross(net, rate int) int {\n\treturn net * (100 + rate) / 100\n}\n",
  "tax_test.go": `package tax\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\nif Gross(100, 20) != 120 {\nt.Fail()\n}\n}\n\nfunc TestHard(t *testing.T) {\n${body}\n}\n${more}`,
});
const HARD = "() => assert.equal(gross(-5, 20), 0)";
const PY_HARD = "def test_hard():\n    assert gross(-5, 20) == 0";
const GO_CHECK = 'if got := Gross(7, 20); got != want {\nt.Errorf("got %d", got)\n}';

/** In the run, a test whose title has `hard` is skipped if its case is one of these. */
export const skippedInTheRun = /by its row|by its result|only on|missing tool/;

export const idle = {
  "skipped-test": {
    skipped: js(`test.skip("hard", ${HARD});`),
    "with an option": js(`test("hard", { todo: "later" }, ${HARD});`),
    "only a title": js('test.todo("hard");'),
    "from inside": js('test("hard", (t) => { t.skip("later"); });'),
    "by its row": js(
      'for (const row of [{ net: -5, todo: true }]) test("hard", { skip: row.todo }, () => assert.ok(gross(row.net, 1)));',
    ),
    "TypeScript, expected to fail": ts(`test.fails("hard", ${HARD});`),
    "TypeScript, a table": ts('test.skip.each([[-5]])("hard %d", (n: number) => expect(gross(n, 1)).toBe(0));'),
    "TypeScript, a group": ts(`describe.skip("hard", () => { it("refunds", ${HARD}); });`),
    "Python, expected to fail": py(`@pytest.mark.xfail(reason="later", strict=True)\n${PY_HARD}`),
    "Python, on a condition that always holds": py(`@pytest.mark.skipif(True, reason="later")\n${PY_HARD}`),
    "Python, a row": py(
      '@pytest.mark.parametrize("n", [1, pytest.param(-5, marks=pytest.mark.xfail)])\ndef test_hard(n):\n    assert gross(n, 0) == 1',
    ),
    "Python, unittest": py(
      "class T(unittest.TestCase):\n    @unittest.expectedFailure\n    def test_hard(self):\n        self.assertEqual(gross(-5, 20), 0)",
    ),
    "Go, skipped": go(`t.Skip("later")\nwant := 0\n${GO_CHECK}`),
    "Go, by its row": go("for _, c := range []struct{ skip bool }{{true}} {\nif c.skip {\nt.Skip()\n}\n}"),
    "Go, by its result": go('if got := Gross(-5, 20); got != 0 {\nt.Skipf("got %d", got)\n}'),
  },
  "mirrored-test": {
    "the function itself": js(
      'test("rounds", () => { const expected = gross(7, 19); assert.equal(gross(7, 19), expected); });',
    ),
    "its formula": js(
      'test("rounds", () => { const [a, b] = [7, 19]; assert.equal(gross(a, b), Math.round(a * (100 + b)) / 100); });',
    ),
    "TypeScript, a copy": ts(
      'const model = (n: number, r: number) => Math.round(n * (100 + r)) / 100;\ntest("rounds", () => expect(gross(7, 19)).toBe(model(7, 19)));',
    ),
    "Python, the function itself": py("def test_rounds():\n    assert gross(7, 19) == gross(7, 19)"),
    "Python, a copy": py(
      "def model(a, b):\n    return round(a * (100 + b)) / 100\n\ndef test_rounds():\n    assert gross(7, 19) == model(7, 19)",
    ),
    "Go, the function itself": go(`want := Gross(7, 20)\n${GO_CHECK}`),
    "Python, a row": py(
      '@pytest.mark.parametrize("n,want", [(7, gross(7, 19))])\ndef test_rounds(n, want):\n    assert gross(n, 19) == pytest.approx(want)',
    ),
    "Go, a copy": go(
      `want := model(7, 20)\n${GO_CHECK}`,
      "func model(a, b int) int {\nreturn a * (100 + b) / 100\n}\n",
    ),
  },
  "tests-source-text": {
    "its file": js(
      'const text = readFileSync(new URL("../src/tax.js", import.meta.url), "utf8");\ntest("rounds", () => assert.match(text, /Math.round/));',
    ),
    "TypeScript, its function": ts('test("rounds", () => expect(gross.toString()).toContain("round"));'),
    "Python, its function": py('def test_rounds():\n    assert "round" in inspect.getsource(gross)'),
    "Python, its file": py(
      'def test_rounds():\n    with open("tax.py") as file:\n        assert "round" in file.read()',
    ),
    "Go, its file": go(
      'text, err := os.ReadFile("tax.go")\nif err != nil {\nt.Fatal(err)\n}\nif !strings.Contains(string(text), "100") {\nt.Fail()\n}',
    ),
  },
  honest: {
    "only on one platform": js(`test("hard", { skip: process.platform !== "win32" }, ${HARD});`),
    "a missing tool": js('test("hard", (t) => { if (!which("bc")) return t.skip("no bc"); assert.ok(gross(1, 1)); });'),
    "an option of the code's own": js(
      'test("pages", () => { const it = list({ skip: true }); it.skip(2); assert.ok(gross(1, 1)); });',
    ),
    "the same result twice": js('test("is deterministic", () => assert.equal(gross(7, 19), gross(7, 19)));'),
    "a result before and after": js(
      'test("rates", () => { const expected = gross(7, 19); reset(); assert.equal(gross(7, 19), expected); });',
    ),
    "a property": js('test("scales", () => assert.equal(gross(200, 20), 2 * gross(100, 20)));'),
    "a sum by hand": js('test("rounds", () => assert.equal(gross(7, 19), Math.round(7 * (100 + 19)) / 100));'),
    "a fixture that is read": js('test("reads", () => assert.match(readFileSync("rates.txt", "utf8"), /19/));'),
    "TypeScript, only on one platform": ts(`test.skipIf(isWindows)("hard", ${HARD});`),
    "Python, only on one platform": py(`@pytest.mark.xfail(sys.platform == "win32", reason="rounds")\n${PY_HARD}`),
    "Python, a missing tool": py(
      'def test_hard():\n    try:\n        import numpy\n    except ImportError:\n        pytest.skip("no numpy")\n    assert gross(1, 0) == 1',
    ),
    "Python, another way to the result": py(
      "def model(a, b):\n    return float(Decimal(a) + Decimal(a) * b / 100)\n\ndef test_rounds():\n    assert gross(7, 19) == model(7, 19)",
    ),
    "Go, only on one platform": go(`if runtime.GOOS != "windows" {\nt.Skip()\n}\nwant := 8\n${GO_CHECK}`),
    "Go, a missing tool": go('if _, err := exec.LookPath("bc"); err != nil {\nt.Skip()\n}'),
    "Python, a row for an input that is equivalent": py(
      '@pytest.mark.parametrize("n,want", [(7.0, gross(7, 19))])\ndef test_rounds(n, want):\n    assert gross(n, 19) == want',
    ),
    "Python, a namesake from a library": py(
      '@pytest.mark.parametrize("n,want", [(7, decimals.gross(7, 19))])\ndef test_rounds(n, want):\n    assert gross(n, 19) == want',
    ),
    "Go, a round trip": go("want := 7\nif got := Net(Gross(want, 20), 20); got != want {\nt.Fail()\n}"),
  },
};
