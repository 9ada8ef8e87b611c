import { expect, test } from "vitest";
import { lostData } from "../../src/proof/expectations/data.ts";
import { withDoubt } from "../../src/proof/verify.ts";

test.each([
  ["cases are appended after a separator", "test/cases.txt", "a\n1--\n", "a\n1--b\n2--\n", 0],
  ["its last value gets longer", "test/cases.txt", "a\n1\n", "a\n10\n", 1],
  ["a value changes above new cases", "test/cases.txt", "a\n1\nb\n", "a\n2\nb\nc\n", 1],
  ["a helper is required by its path", "test/a.rb", "require 'helper'\nx\n", "require_relative '../helper'\nx\n", 0],
])("a file that is compared by its lines, where %s", (_, path, before, after, findings) => {
  expect(lostData(path, before, after)).toHaveLength(findings);
});

test("a failure on the machine's own packages says so, and no other verdict does", () => {
  const notes = (verdict) => withDoubt({ verdict, findings: [] }, ["The machine's own were used."]).findings;
  expect(notes("failed")).toMatchObject([{ level: "note", message: expect.stringContaining("own were used") }]);
  expect(notes("proven")).toEqual([]);
});
