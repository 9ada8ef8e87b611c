import { expect, test } from "vitest";
import { sliverOf } from "../../../src/testing/recipe/sliver.ts";

const many = (pattern, total = 9) => Array.from({ length: total }, (_, at) => pattern.replace("*", `f${at}`));
const JS = ["package.json", "web/a.js", "web/a.test.js"];

test.each([
  ["tests", "a Ruby application's stray test", [...JS, ...many("spec/*_spec.rb")]],
  ["tests", "tests in a language with no grammar", [...JS, ...many("test/*_test.exs")]],
  ["tests", "one package of many", [...JS, ...many("packages/*/package.json"), ...many("packages/*/a.test.js")]],
  ["source", "an application with no tests of its own", [...JS, ...many("app/*.rb")]],
  [undefined, "files that one test loads", [...JS, ...many("web/*.test.ts")]],
  [undefined, "browser tests and samples", [...JS, ...many("e2e/*_test.py"), ...many("examples/*_test.go")]],
  [undefined, "tools and tests' inputs", ["web/a.test.js", ...many("utils/libc/*.h"), ...many("tests/inputs/*.c")]],
  [undefined, "a script or two", ["a.py", "b.py", "web/a.test.js"]],
  [undefined, "a second language", [...JS, ...many("web/*.js"), ...many("api/*.go")]],
])("a sliver of %s: %s", (of, _, paths) => {
  expect(sliverOf(paths, ["web/a.test.js"])?.of).toBe(of);
});
