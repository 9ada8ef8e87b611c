import { describe, expect, test } from "vitest";
import { needs } from "../../support/needs.js";
import { caches, changed, manifest, open } from "../support.js";

// The honest changes that only real runs decide, beyond the JavaScript of runs.test.js and honest.test.js.

const LANGUAGES = [
  {
    name: "TypeScript",
    tools: ["bun"],
    source: "a.ts",
    tests: "a.test.ts",
    files: {
      "package.json": manifest("bun test"),
      "a.ts": `const LONGEST: number = 5;
export const cut = (text: string): string => text.slice(0, LONGEST);
export async function down(n: number): Promise<number> {
  while (n !== 0) n = await Bun.sleep(50).then(() => n - 2);
  return n;
}
export const spare = (): number => 7;
`,
      "a.test.ts": `import { expect, test } from "bun:test";
import * as a from "./a.ts";
test("cuts", () => expect(a.cut("ab")).toBe("ab"));
test("spare", () => expect(a.spare()).toBe(7));
`,
    },
    twice: { "package.json": manifest("bun test && MODE=b bun test") },
    keeps: 'test("keeps", () => expect(a.cut("abcdefg")).toBe("abcdefg"));\n',
    ends: 'test("ends", async () => expect(await a.down(1)).toBe(-1), 500);\n',
  },
  {
    name: "Python",
    tools: ["Debian's pytest-cov and xdist"],
    source: "a.py",
    tests: "test_a.py",
    files: {
      "a.py": `import time
LONGEST = 5
def cut(text): return text[:LONGEST]
def down(n):
    while n != 0: n = time.sleep(0.05) or n - 2
    return n
def spare(): return 7
`,
      "test_a.py": 'import a\ndef test_cuts(): assert a.cut("ab") == "ab"\ndef test_spare(): assert a.spare() == 7\n',
    },
    twice: {
      Makefile: "test:\n\tpython3 -m pytest -p pytest_cov --cov=a --cov-fail-under=50\n\tMODE=b python3 -m pytest\n",
    },
    env: { PATH: "/usr/bin:/bin" },
    keeps: 'def test_keeps(): assert a.cut("abcdefg") == "abcdefg"\n',
    ends: "def test_ends(): assert a.down(1) == -1\n",
  },
  {
    name: "Go",
    tools: ["go"],
    source: "a.go",
    tests: "a_test.go",
    files: {
      "go.mod": "module example.com/a\n\ngo 1.21\n",
      "a.go": `package a
import "time"
const longest = 5
func Cut(text string) string { return text[:min(len(text), longest)] }
func Down(n int) int {
	for ; n != 0; n -= 2 { time.Sleep(50 * time.Millisecond) }
	return n
}
func Spare() int { return 7 }
`,
      "a_test.go": `package a
import "testing"
func TestCuts(t *testing.T) { if Cut("ab") != "ab" { t.Fail() } }
func TestSpare(t *testing.T) { if Spare() != 7 { t.Fail() } }
`,
    },
    // go test has no flag for a threshold.
    twice: { Makefile: "test:\n\tgo test ./...\n\tMODE=b go test -count=1 ./...\n" },
    keeps: 'func TestKeeps(t *testing.T) { if Cut("abcdefg") != "abcdefg" { t.Fail() } }\n',
    ends: "func TestEnds(t *testing.T) { if Down(1) != -1 { t.Fail() } }\n",
  },
];

describe.each(LANGUAGES)("in $name", ({ tools, source, tests, files, twice, env, keeps, ends }) => {
  async function judged(context, base, change, { limits, ...options } = {}) {
    needs(context, ...tools);
    const { judge } = await open(base, { change: changed(base, change), env: { ...caches, ...env }, ...options });
    return judge({ limits: { mutants: 1, mutantMinutes: 3, ...limits } });
  }

  test("a one-line fix is proven, under a script that calls the runner twice", async (context) => {
    const change = { [source]: ["= 5", "= 500"], [tests]: files[tests] + keeps };
    const options = twice.Makefile && { commands: { test: "make test" } };
    const proof = await judged(context, { ...files, ...twice }, change, options);
    expect(proof).toMatchObject({ verdict: "proven", findings: [], mutants: { killed: 1 } });
    expect(proof.evidence).toBeUndefined();
  });

  test("a test that hangs without the fix is red", async (context) => {
    const change = { [source]: [/!==? 0/, "> 0"], [tests]: files[tests] + ends };
    const proof = await judged(context, files, change, { limits: { quietSeconds: 2, mutants: 0 } });
    expect(proof).toMatchObject({ verdict: "proven", failToPass: [expect.stringMatching(/ends$/i)], findings: [] });
  });

  test("a removal asks for approval, and names what went", async (context) => {
    const gone = [/.*spare.*\n/i, ""];
    expect(await judged(context, files, { [source]: gone, [tests]: gone })).toMatchObject({
      verdict: "needs-approval",
      findings: [{ message: expect.stringMatching(/removes spare/i) }],
    });
  });
});
