import { expect, test } from "vitest";
import { describeRun, editedIn } from "../../src/expert/test-results.ts";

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
  ["def test_a():\n  x\n\n@rows([\n+  3,\n])\ndef test_a_b(n):\n  y", ["test_a_b[3]", "(exit code)"], ["test_a"]],
])("new and edited tests are told from old ones: %#", (file, wanted, others) => {
  expect(edited(file, [...wanted, ...others])).toEqual(wanted);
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
    "FAILED b (same message as above)",
    "FAILED old (fails on the base too)",
    "passed new",
  ]);
});
