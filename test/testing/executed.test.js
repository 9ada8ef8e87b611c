import { join } from "node:path";
import { expect, test } from "vitest";
import { fromLcov } from "../../src/testing/runners/shared/executed.ts";
import { tempDir, writeFiles } from "../support/repos.js";

const SOURCE =
  "// One\n\n/**\n * Adds\n */\n/* c8 */ function add(a: number) {\n  return a + 1;\n}\nclass A {\n  * walk() {}\n}\n";

test.each([
  [6, true],
  [10, true],
  [1, true],
  [2, false],
  [3, false],
  [4, false],
  [40, false],
])("a report that has a function begin on line %i is about this source: %s", async (line, isBelieved) => {
  const cwd = tempDir();
  writeFiles(cwd, { "a.ts": SOURCE, "lcov.info": `SF:a.ts\nFN:${line},add\nDA:7,1\nend_of_record\n` });
  const path = join(cwd, "a.ts");
  expect((await fromLcov(cwd, [path], { cwd })).get(path)).toEqual(isBelieved ? new Set([7]) : undefined);
});
