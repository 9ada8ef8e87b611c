import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redRun } from "../../../src/proof/red.ts";
import { asUnloaded } from "../../../src/proof/runs/cut-off.ts";
import { withRoot } from "../../../src/proof/verify.ts";
import { needs } from "../../support/needs.js";
import { tempDir } from "../../support/repos.js";
import { caches, changed, faults, LINK_VITEST, manifest, nodeTests, open, outcomes, vitestTests } from "../support.js";

const FILE = "test/a.test.js";
const tests = (...lines) =>
  nodeTests('import * as a from "../a.js";', 'test("loads", () => assert.ok(a.f));', ...lines);
const LIMITS = { mutants: 20, mutantMinutes: 3 };

/** The proof, and how often a runner was started for it. */
async function proofOf(base, change, { limits, ...options } = {}) {
  const files = { "package.json": manifest("node --test"), [FILE]: tests(), ...base };
  const { judge, calls } = await open(files, { change: changed(files, change), ...options });
  const proof = await judge({ limits: { ...LIMITS, ...limits } });
  return { ...proof, judge, faults: faults(proof), starts: calls.filter(({ env }) => env?.DG_RUN_FOLDER).length };
}

test("a one-line fix whose own mutant changes nothing is proven, in five runs", async () => {
  const proof = await proofOf(
    { "a.js": "const LONGEST = 5;\nexport const f = (text) => text.slice(0, LONGEST);\n" },
    { "a.js": ["5", "500"], [FILE]: tests('test("keeps", () => assert.equal(a.f("abcdefg"), "abcdefg"));') },
  );
  expect(proof).toMatchObject({ verdict: "proven", findings: [], mutants: { tried: 1, killed: 1 }, starts: 5 });

  // A later proof tries again what survived an earlier one.
  const survivor = {
    code: "mutant-survived",
    file: "a.js",
    before: "const LONGEST = 500;",
    after: "const LONGEST = 501;",
  };
  expect(await proof.judge({ limits: LIMITS, earlier: [survivor] })).toMatchObject({
    verdict: "proven",
    findings: [survivor],
  });
});

test("a change that mends a base with no results is not blamed for it, but for the tests that it drops", async () => {
  const exits = tests('test("ends", () => assert.equal(a.f(), 1));', "process.exit(0);");
  const base = { "a.js": "export const f = () => 1;\n", [FILE]: exits };
  expect((await proofOf(base, { [FILE]: ["process.exit(0);", ""] })).faults).toEqual([]);
  expect((await proofOf(base, { [FILE]: tests() })).faults).toEqual(["changed-expectation"]);
});

test("old tests that give no report count as not loading, unless they hang", () => {
  const run = { tests: [], unloaded: [], trouble: "The report was not written." };
  expect(asUnloaded(run, [FILE])).toMatchObject({ trouble: null, unloaded: [{ file: FILE, message: run.trouble }] });
  expect(asUnloaded({ ...run, cause: "hang" }, [FILE])).toMatchObject({ trouble: run.trouble, unloaded: [] });
});

test("root is named as a likely cause only where a test of permissions fails", () => {
  const codesFor = (message) =>
    withRoot({ findings: [{ code: "test-failed", message }] }).findings.map(({ code }) => code);
  expect(codesFor("Glob(nopermission/*) should have 0 results")).toEqual(["test-failed", "unusual-install"]);
  expect(codesFor("1 is not 2")).toEqual(["test-failed"]);
});

test("an old test that failed and now passes owes no mutant, even if it can only crash", async () => {
  const proof = await proofOf(
    { "a.js": "export const f = () => null;\n", [FILE]: tests('test("runs", () => a.f().size);') },
    { "a.js": ["() => null;", "() => {\n  return g();\n};\nfunction g() {\n  return { size: 1 };\n}"] },
  );
  expect(proof).toMatchObject({ verdict: "proven", faults: [] });
});

test("a test that hangs without the fix is red", async () => {
  const proof = await proofOf(
    {
      "a.js":
        "export async function f(n) {\n  while (n !== 0) n = await new Promise((go) => setTimeout(go, 50, n - 2));\n}\n",
    },
    { "a.js": ["!== 0", "> 0"], [FILE]: tests('test("ends", async () => assert.equal(await a.f(1), undefined));') },
    { limits: { quietSeconds: 1 } },
  );
  expect(proof).toMatchObject({ verdict: "proven", failToPass: [`${FILE} > ends`], findings: [] });
});

test("a survivor that another file's test kills is no note", async () => {
  const proof = await proofOf(
    {
      "a.js": "export const f = (n) =>\n  n === 0 ? 'none' : n;\n",
      "test/b.test.js": tests('test("none", () => assert.equal(a.f(0), "none"));'),
    },
    { "a.js": [": n;", ": n + n;"], [FILE]: tests('test("doubles", () => assert.equal(a.f(3), 6));') },
    { limits: { minMutants: 20 } },
  );
  expect(proof).toMatchObject({ verdict: "proven", findings: [], mutants: { survived: 0 } });
  expect(proof.mutants.tried).toBe(proof.mutants.possible);
});

const HALF = { "a.js": "export function f(n) {\n  return n;\n}\n" };
const HALVED = { "a.js": ["n;", "n / 2;"] };
const HALVES = 'test("halves", () => assert.equal(a.f(4), 2));';

test("where no test went red, a new one that was skipped is named", async () => {
  const skipping = HALVES.replace(", ()", ", { skip: !process.env.TOOL }, ()");
  const { findings } = await proofOf(HALF, { ...HALVED, [FILE]: tests(skipping) });
  expect(findings).toMatchObject([{ code: "no-red", fix: expect.stringContaining(`${FILE} > halves was skipped`) }]);
});

test.each(["node --test && MODE=b node --test", "node --test test/b.test.js && node --test test/a.test.js"])(
  "a script that calls the runner twice: %s",
  async (script) => {
    const base = { ...HALF, "package.json": manifest(script), "test/b.test.js": tests() };
    const proof = await proofOf(base, { ...HALVED, [FILE]: tests().replace('test("loads"', `${HALVES}\n$&`) });
    expect(proof).toMatchObject({ verdict: "proven", findings: [], mutants: { killed: 1 } });
  },
);

test("a coverage threshold among the flags binds only the whole suite, of JavaScript and TypeScript", async () => {
  const own = (...lines) =>
    vitestTests('import * as a from "../a.js";', 'test("zero", () => expect(a.f(0)).toBe(0));', ...lines);
  const script = "vitest run --coverage --coverage.include '[ab].*' --coverage.thresholds.lines 100";
  const typed = {
    "b.ts": "export const g = (n: number): number => {\n  return n;\n};\n",
    "test/b.test.ts": vitestTests('import { g } from "../b.ts";', 'test("one", () => expect(g(1)).toBe(1));'),
  };
  const proof = await proofOf(
    { ...HALF, ...typed, "package.json": manifest(script), [FILE]: own() },
    { ...HALVED, [FILE]: own('test("halves", () => expect(a.f(4)).toBe(2));') },
    { commands: { setup: `${LINK_VITEST} && ln -s "$(readlink node_modules/vitest)/../@vitest" node_modules/` } },
  );
  expect(proof).toMatchObject({ verdict: "proven", findings: [], coverage: { covered: 1 } });
});

test("a script that prints its failed assertion and exits with 0 has failed", async () => {
  const own = (more) => `import * as a from "../a.js";\nconsole.assert(a.f(0) === 0);\n${more}`;
  const base = { ...HALF, "package.json": manifest(`node ${FILE}`), [FILE]: own("") };
  const proof = await proofOf(base, { ...HALVED, [FILE]: own("console.assert(a.f(4) === 2);") });
  expect(proof).toMatchObject({ verdict: "proven", faults: [] });
});

test("a Go module that is replaced by a newer copy owes no red", async (context) => {
  needs(context, "go");
  const copy = (folder, n) => ({
    [`${folder}/go.mod`]: "module example.org/b\n",
    [`${folder}/b.go`]: `package b\n\nconst N = ${n}\n`,
  });
  const base = {
    "go.mod": "module example.com/a\n\ngo 1.20\n\nrequire example.org/b v1.0.0\n\nreplace example.org/b => ./deps/b1\n",
    "a_test.go":
      'package a\n\nimport (\n\t"example.org/b"\n\t"testing"\n)\n\nfunc TestN(t *testing.T) {\n\tif b.N < 1 {\n\t\tt.Fail()\n\t}\n}\n',
    ...copy("deps/b1", 1),
  };
  const change = {
    "go.mod": base["go.mod"].replace("b1", "b2"),
    "deps/b1/go.mod": null,
    "deps/b1/b.go": null,
    ...copy("deps/b2", 2),
  };
  const { judge } = await open(base, { change, env: caches });
  expect(await judge()).toMatchObject({ verdict: "preserved", findings: [], passed: 1 });
});

test("a test that hangs where the old ones did not may be locked", async () => {
  const { testbed, repository, base, head } = await open(
    { "package.json": manifest("node --test"), ...HALF, [FILE]: tests() },
    {
      change: { [FILE]: tests('test("ends", () => new Promise(() => setInterval(() => {}, 50)));') },
      patience: () => 2,
    },
  );
  expect(await redRun(testbed, repository, { base, head })).toMatchObject({ hangs: true });
});

test("a run that a short limit ended does not stand for one with none", async () => {
  const slow = tests('test("ends", () => new Promise((go) => setTimeout(go, 1200)));');
  const { testbed, base } = await open({ "package.json": manifest("node --test"), ...HALF, [FILE]: slow });
  expect(await testbed.runTests(base, [FILE], 1, false, 1)).toMatchObject({ cause: "hang" });
  expect(await testbed.runTests(base, [FILE], 1, false)).toMatchObject({ trouble: null });
});

test("CMake builds only what a file's tests may need", async (context) => {
  needs(context, "cmake");
  const program = '#include "../a.h"\nint main() { return N; }\n';
  const lists = [
    "cmake_minimum_required(VERSION 3.21)\nproject(a C)\nenable_testing()\nadd_executable(tool tools/tool.c)",
    ...["a", "b"].map((name) => `add_executable(${name} test/${name}.c)\nadd_test(NAME ${name} COMMAND ${name})`),
    'set_target_properties(tool a b PROPERTIES C_COMPILER_LAUNCHER "sh;../log.sh")',
  ];
  const LOG = join(tempDir(), "log");
  const files = {
    "CMakeLists.txt": lists.join("\n"),
    "log.sh": 'echo "$*" >> "$LOG"; exec "$@"',
    "a.h": "#define N 0\n",
    ...{ "tools/tool.c": program, "test/a.c": program, "test/b.c": program },
  };
  const { testbed, base, head } = await open(files, { change: { "a.h": "#define N 1\n" }, env: { LOG } });
  await testbed.runTests(base);
  writeFileSync(LOG, "");
  expect(outcomes(await testbed.runTests(head, ["test/a.c"]))).toEqual(["failed test/a.c > a"]);
  expect(
    readFileSync(LOG, "utf8")
      .match(/\w+\.c$/gm)
      .sort(),
  ).toEqual(["a.c", "tool.c"]);
});
