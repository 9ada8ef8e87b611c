import { expect, test } from "vitest";
import { lostTests } from "../../../src/proof/expectations/lost.ts";
import { readRecipe } from "../../../src/testing/recipe/read.ts";
import { missesBrokenTest, replay } from "../../../src/testing/recipe/replay.ts";
import { CI, job, texts, viewOf, workflow } from "../ci/support.js";

const PYTHON = { "pyproject.toml": '[project]\nname = "a"\n[tool.pytest.ini_options]\n', "tests/test_a.py": "" };

test.each([
  ["bundle exec rake", { Gemfile: "", "spec/a_spec.rb": "" }],
  ["bundle exec rake spec", { Gemfile: "", "spec/a_spec.rb": 'require "minitest/autorun"' }],
  ["python -m unittest discover", PYTHON],
])("CI's `%s` stands for the manifest's way to start the same tests", async (command, files) => {
  const recipe = await readRecipe(viewOf({ ...files, [CI]: workflow({ test: job([command]) }) }), {});
  expect(texts(recipe.test)).toEqual([command]);
});

const FILE = "t/a.t";
const runOf = (names, status = "passed") => ({
  tests: names.map((name) => ({ id: `${FILE} > ${name}`, file: FILE, status, message: "no such\nmodule\nat a.t" })),
  unloaded: [],
  failedSteps: [],
  output: "",
});

async function problemOf({ passed, failed, detours = [], kind = "manifest" }) {
  const some = (count, status) => runOf([...Array(count).keys()], status).tests;
  const testbed = {
    runTests: async () => ({ ...runOf([]), tests: [...some(passed, "passed"), ...some(failed, "failed")] }),
    detours: async () => detours,
    recipe: { test: [{ source: { kind, file: "a" } }] },
    project: { test: "prove" },
    reach: {},
  };
  return (await replay(testbed, { repository: { files: async () => new Map([[FILE, {}]]) } })).problem?.message;
}

test.each([
  [{ passed: 1, failed: 4 }, false],
  [{ passed: 10, failed: 6 }, false],
  [{ passed: 4, failed: 6 }, true],
  [{ passed: 4, failed: 6, kind: "settings" }, false],
  [{ passed: 10, failed: 6, detours: ["The machine's own were used."] }, true],
  [{ passed: 30, failed: 6, detours: ["The machine's own were used."] }, false],
])("with %j, the set-up is blamed: %s", async (counts, isBlamed) => {
  const blame = `6 of ${counts.passed + 6} tests fail before any change`;
  expect(await problemOf(counts)).toEqual(isBlamed ? expect.stringContaining(blame) : undefined);
});

test("the file that is broken on purpose is one of tests, and no page or source with examples", async () => {
  const files = ["README.md", "usage.txt", "a.py", "tests/test_a.py", "tests/test_a.py"];
  const run = { ...runOf([]), tests: files.map((file, at) => ({ id: `${at}`, file, status: "passed" })) };
  const repository = {
    files: async () => new Map(files.map((file) => [file, {}])),
    read: async () => "",
    edit: async (_, edits) => edits.map(([path]) => path),
  };
  const broken = [];
  const runTests = async (tree) => broken.push(...tree) && { ...run, trouble: "It does not load." };
  await missesBrokenTest({ sideOf: () => "tests", runTests }, run, { repository });
  expect(broken).toEqual(["tests/test_a.py"]);
});

test("when no test passes, the first failure is named", async () => {
  expect(await problemOf({ passed: 0, failed: 2 })).toContain("The first to fail is t/a.t > 0 (no such module).");
});

test.each([
  ["wrote /tmp/a1B2/x", "wrote /tmp/Zq_9/x", 0],
  ["is HASH(0x55d0c8a3)", "is HASH(0x55e1f7b0)", 0],
  ["reaches localhost:40123", "reaches localhost:39001", 0],
  ["wrote /tmp/a1B2/x", "read /tmp/a1B2/x", 1],
  ["parses 0x10000000", "parses 0x20000000", 1],
])("when the title %j becomes %j, %i tests are lost", (before, after, count) => {
  const change = { before: new Map(), after: new Map(), files: new Map() };
  expect(lostTests(change, runOf([before]), runOf([after]))).toHaveLength(count);
});
