import { expect, test } from "vitest";
import { couldNotRun } from "../../../src/proof/lacking.ts";
import { dutiesOf } from "../../../src/proof/mutants/judge.ts";
import { foldersNotRun } from "../../../src/proof/mutants/run.ts";
import { isApart } from "../../../src/proof/prove.ts";
import { dropped } from "../../../src/proof/shortcuts/weakened/dropped.ts";

test("a lone mutant of a line that was only moved is no duty", () => {
  const before = { text: "a = 1\n", root: { find: () => [] } };
  const duties = (text) => dutiesOf([{ path: "a.py", before }], [{ path: "a.py", line: 1, file: { text } }], new Set());
  expect(duties("  a = 1\n")).toEqual([]);
  expect(duties("a = 2\n")).toHaveLength(1);
});

test("a folder whose old tests give no result is not mutated", () => {
  const paths = ["a_test.go", "arc/a_test.go"];
  const change = {
    code: { before: paths.map((path) => ({ path })) },
    before: new Map(paths.map((path) => [path, { bodies: [{}] }])),
  };
  const run = { tests: [{ file: "a_test.go" }], unloaded: [{ file: "arc/a_test.go" }] };
  expect([...foldersNotRun({ change, base: run, green: run })]).toEqual(["arc"]);
});

test.each([
  ["new/Cargo.toml", true],
  ["fuzz/Cargo.toml", true],
  ["old/Cargo.toml", false],
  ["tested/Cargo.toml", false],
  ["Cargo.toml", false],
])("%s has no part in the old tests: %s", (path, expected) => {
  const base = { tests: [{ file: "tested/src/lib.rs" }] };
  expect(isApart(path, ["fuzz/Cargo.toml", "old/Cargo.toml"], base, { sideOf: () => "source" })).toBe(expected);
});

test("cargo test covers cargo check, unless that checked more", () => {
  const command = (line, purpose) => ({ purpose, program: line, operands: [], words: line.split(" "), dir: "." });
  const tests = command("cargo test", "test");
  const lost = (line) => dropped(new Map([["CI", [command(line, "types"), tests]]]), new Map([["CI", [tests]]]));
  expect(lost("cargo check")).toEqual([]);
  expect(lost("cargo check --all-features")).toHaveLength(1);
});

test.each([
  ["PackageNotFoundError: No package metadata was found for fare", "note"],
  ["Error: spawnSync dot ENOENT", "note"],
  ["ModuleNotFoundError: No module named 'numpy'", "unproven"],
  ["ModuleNotFoundError: No module named 'fare'", undefined],
  ["Cannot find module './zones.js'", undefined],
  ["assert 1 == 2", undefined],
])("a new test that fails with %j could not be run: %s", (message, level) =>
  expect(couldNotRun({ message, test: "a" }, [{ after: { text: "import fare" } }])?.level).toBe(level),
);
