import { expect, test } from "vitest";
import { harmOf } from "../../src/steps/develop/extra-files.ts";

const taskOf = (id, ...modify) => ({ id, files: { create: [], modify, test: [] } });
const tasks = [taskOf("T-001", "done.js", "approved.js"), taskOf("T-002", "own.js"), taskOf("T-003", "next.js")];
const state = {
  request: { title: "Parse durations" },
  plan: { tasks, changedExpectations: [{ file: "approved.js" }], harnessChanges: [] },
  scan: { spec: { ref: { path: "specs/one" } } },
  batches: [{ tasks: ["T-001"], checkpoint: {} }, { tasks: ["T-002", "T-003"] }],
  units: new Map([
    ["qa", { tasks: ["T-001"], accepted: { kind: "verification", files: [{ path: "qa.test.js" }] } }],
    ["develop", { tasks: ["T-003"], draft: { extraFiles: [{ path: "taken.js" }] } }],
  ]),
};
const harm = (path, more, granted = 0) =>
  harmOf(state, tasks[1], granted, { path, side: "source", isLeftOut: false, ...more });

test("ordinary files are granted, and so are those of a finished task", () => {
  for (const path of ["src/a.ts", "src/config.py", "src/licenses.go", "a.css", "done.js"])
    expect(harm(path), path).toBeNull();
  expect([harm("docs/a.md", { side: "docs" }), harm("test/a.json", { side: "tests" })]).toEqual([null, null]);
});

test.each([
  ...[".eslintrc.js", "a/.husky/b.js", "vite.config.ts", "setup.py", "build.rs", "Dockerfile", "a.sh"].map((path) => [
    path,
    {},
    "not ordinary",
  ]),
  ...["AGENTS.md", "LICENSE.md", ".github/a.md"].map((path) => [path, { side: "docs" }, "not ordinary"]),
  ["test/package.json", { side: "tests" }, "not ordinary"],
  ["runner.js", { side: "harness" }, "not ordinary"],
  ["a.js", { isLeftOut: true }, "generated"],
  ["specs/one/spec.md", { side: "docs" }, "spec"],
  ["next.js", {}, "T-003"],
  ["taken.js", {}, "T-003"],
  ["qa.test.js", { side: "tests" }, "QA"],
  ["approved.js", {}, "another task"],
  ["src/auth/check.js", {}, "sensitive"],
])("%s is not", (path, more, why) => {
  expect(harm(path, more)).toContain(why);
});

test("sensitive code is granted to a task that was planned as sensitive", () => {
  const wanted = { path: "src/auth/check.js", side: "source", isLeftOut: false };
  expect(harmOf(state, taskOf("T-002", "src/login.js"), 0, wanted)).toBeNull();
});

test("a fourth file is not granted", () => {
  expect([2, 3].map((granted) => harm("a.js", {}, granted))).toEqual([null, expect.stringContaining("already has 3")]);
});
