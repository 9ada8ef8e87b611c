// Runners, and versions of them, that the tests do not install. Each report is in the format that its runner writes.
import { join } from "node:path";
import { expect, test } from "vitest";
import { dotnetTest } from "../../../src/testing/runners/dotnet-test.ts";
import { gradle } from "../../../src/testing/runners/gradle/index.ts";
import { phpunit } from "../../../src/testing/runners/phpunit.ts";
import { tempDir, writeFiles } from "../../support/repos.js";

async function read(runner, tree, left, exitCode = 1) {
  const [root, out] = [tempDir(), tempDir()];
  writeFiles(root, tree);
  writeFiles(out, left);
  const report = await runner.read({ report: join(out, "0"), root, cwd: root, tracked: Object.keys(tree), exitCode });
  if (!Array.isArray(report)) return report.trouble;
  return report.flatMap(({ file, errors, tests }) => {
    const path = file.slice(root.length + 1);
    const results = tests.map(
      ({ names, status, crashed }) => `${crashed ? "crashed" : status} ${path} > ${names.join(" > ")}`,
    );
    return [...errors.map(() => `unloaded ${path}`), ...results];
  });
}

const CSHARP = {
  "A/Half.cs": "namespace A; class Half {}",
  "A.Tests/Facts.cs": "namespace A.Tests; class Halves { class Odd {} }",
  "B.Tests/Facts.cs": "namespace B.Tests; class Halves {}",
};

function trx(...tests) {
  const results = tests.map(([, name, outcome, message], id) => {
    const output = message ? `<Output><ErrorInfo><Message>${message}</Message></ErrorInfo></Output>` : "";
    return `<UnitTestResult testId="${id}" testName="${name}" outcome="${outcome}">${output}</UnitTestResult>`;
  });
  const definitions = tests.map(
    ([type], id) => `<UnitTest id="${id}"><TestMethod className="${type}" name="M" /></UnitTest>`,
  );
  return `\uFEFF<?xml version="1.0" encoding="utf-8"?>
<TestRun><Results>${results.join("")}</Results><TestDefinitions>${definitions.join("")}</TestDefinitions></TestRun>`;
}

test("dotnet test gives each test the file of its class", async () => {
  const left = {
    "0.d/a.trx": trx(
      ["A.Tests.Halves", "A.Tests.Halves.Rows(n: 1.5)", "Passed"],
      ["A.Tests.Halves+Odd", "Fails", "Failed", "Assert.Equal() Failure"],
      ["A.Tests.Halves", "Crashes", "Failed", "System.NullReferenceException : Object reference not set"],
    ),
    "0.d/b.trx": trx(["B.Tests.Halves, B.Tests, Version=1.0", "Waits", "NotExecuted"]),
  };
  expect(await read(dotnetTest, CSHARP, left)).toEqual([
    "crashed A.Tests/Facts.cs > Halves > Crashes",
    "failed A.Tests/Facts.cs > Halves > Odd > Fails",
    "passed A.Tests/Facts.cs > Halves > Rows(n: 1.5)",
    "skipped B.Tests/Facts.cs > Halves > Waits",
  ]);
});

const JAVA = { "src/main/java/A.java": "", "src/test/java/ATest.java": "" };

test.each([
  [dotnetTest, CSHARP, "Facts.cs(3,1): error CS0117: no", ["unloaded A.Tests/Facts.cs", "unloaded B.Tests/Facts.cs"]],
  [dotnetTest, CSHARP, "The active test run was aborted.", "The tests ended before they had all reported."],
  [dotnetTest, CSHARP, "error NU1101: no package", "dotnet test failed: error NU1101: no package"],
  [gradle, JAVA, "Execution failed for task ':compileTestJava'.", ["unloaded src/test/java/ATest.java"]],
  [gradle, JAVA, "* What went wrong:\nNo plugin\n\n* Try:", "Gradle failed: No plugin"],
  [
    phpunit,
    { "ATest.php": "" },
    "\nAn error occurred inside PHPUnit.\n\nMessage: syntax error",
    ["unloaded ATest.php"],
  ],
])("run %#, which left no report, is read from what it printed", async (runner, tree, log, expected) => {
  expect(await read(runner, tree, { "0.log": log })).toEqual(expected);
});

test("Pest's tests have the file of their suite", async () => {
  const xml = `<testsuites><testsuite name="Unit"><testsuite name="Tests\\Unit\\HalfTest" file="tests/Unit/HalfTest.php">
    <testcase name="it halves" file="tests/Unit/HalfTest.php::it halves" class="Tests\\Unit\\HalfTest" />
  </testsuite></testsuite></testsuites>`;
  expect(await read(phpunit, {}, { 0: xml }, 0)).toEqual(["passed tests/Unit/HalfTest.php > HalfTest > it halves"]);
});
