import { expect, test } from "vitest";
import { describeRun, editedIn, editedTests } from "../../src/expert/test-results.ts";

/** The ids that count as edited, in a file whose changed lines start with a plus. */
function edited(marked, ids) {
  const lines = marked.split("\n");
  const diff = lines.flatMap((line, index) => (line.startsWith("+") ? `@@ -1,0 +${index + 1} @@\n` : [])).join("");
  const isEdited = editedIn(marked.replace(/^\+/gm, ""), diff);
  return ids.filter((id) => isEdited(id.split(" > ")));
}

test.each([
  [
    'describe("s", () => {\n  it("old", () => {\n    a();\n  });\n+\n+  it("old too", () => {});\n  it("b", () => {\n+    c();\n  });\n});',
    ["s > old too", "s > b", "s > computed 1"],
    ["s > old"],
  ],
  [
    'func TestA(t *T) {\n\t{"old", 1},\n+\t{"table first", 2},\n}\n\nfunc TestB(t *T) {\n}',
    ["TestA", "TestA > table_first"],
    ["TestA > old", "TestB"],
  ],
  ["def test_a():\n  x\n\n@rows([\n+  3,\n])\ndef test_a_b(n):\n  y", ["test_a_b[3]"], ["test_a"]],
])("new and edited tests are told from old ones: %#", (file, wanted, others) => {
  expect(edited(file, [...wanted, ...others])).toEqual(wanted);
});

test("of the tests that a file does not name, only the last few are told", async () => {
  const repository = {
    changedPaths: async () => ["t.py"],
    diff: async () => "@@ -0,0 +1,2 @@\n",
    read: async () => "def test_new():\n  x\nload_cases()",
  };
  const tests = ["test_new", ...[..."1234567"].map((n) => `case_${n}`)].map((n) => ({
    file: "t.py",
    id: `t.py > ${n}`,
  }));
  const told = tests.filter(await editedTests(repository, "a", "b", { tests })).map(({ id }) => id.slice(7));
  expect(told).toEqual(["test_new", "case_3", "case_4", "case_5", "case_6", "case_7"]);
});

test("a run is told by its failures, once each, and by what failed before", () => {
  const message = `Wrong\n${[1, 2, 3].map((line) => `    at f (a.js:${line}:1)`).join("\n")}`;
  const tests = [
    ...["old", "a", "b"].map((id) => ({ id, status: "failed", message })),
    ...["new", "other"].map((id) => ({ id, status: "passed" })),
  ];
  const run = { tests, unloaded: [], failedSteps: ["lint"], trouble: null };
  expect(describeRun(run, ({ id }) => id === "new", ["old", "lint"]).split("\n")).toEqual([
    "2 passed, 3 failed, 0 skipped",
    "FAILED STEP of the test script: lint (fails on the base too)",
    "FAILED a",
    ...message.split("\n").slice(0, 3),
    "FAILED b (same message as a)",
    "FAILED old (fails on the base too)",
    "passed new",
  ]);
});
