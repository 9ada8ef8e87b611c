import { expect, test } from "vitest";
import { namesakes } from "../../src/testing/runners/ctest/index.ts";

const FILES = ["t/join_test.c", "t/test-root.c", "t/tests.c"];

test.each([
  ["join_simple", ["t/join_test.c"]],
  ["test.Root", ["t/test-root.c"]],
  ["joined", FILES],
  ["all", FILES],
])("the CTest test %s is counted in %j", (name, files) => {
  expect(namesakes(name, FILES)).toEqual(files);
});
