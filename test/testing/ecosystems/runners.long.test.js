import { expect, test } from "vitest";
import { changed, open } from "../../proof/support.js";
import { needs } from "../../support/needs.js";
import { tempDir } from "../../support/repos.js";
import { CTEST, GRADLE, PHPUNIT, phpTest, RAKE, RSPEC } from "./samples.js";

const results = ({ tests }) => tests.map(({ id, status, crashed }) => `${crashed ? "crashed" : status} ${id}`).sort();

async function inSandbox(files, change = {}, options = {}) {
  const progress = [];
  const after = changed(files, change);
  const edits = Object.fromEntries(Object.keys(change).map((path) => [path, after[path]]));
  const onProgress = (text) => progress.push(text);
  return { ...(await open(files, { change: edits, sandbox: true, onProgress, ...options })), progress };
}

test("RSpec proves a change with the machine's gems, when the Gemfile cannot be installed", async (context) => {
  needs(context, "bubblewrap", "bundle", "rspec");
  const { testbed, base, judge, progress } = await inSandbox(RSPEC, {
    "lib/half.rb": ["/ 3", "/ 2"],
    "spec/four_spec.rb": 'RSpec.describe Half do\n  it "halves" do\n    expect(Half.of(4)).to eq(2)\n  end\nend\n',
  });
  const run = await testbed.runTests(base);
  expect(results(run)).toEqual([
    "crashed spec/half_spec.rb > Half > crashes",
    "failed spec/half_spec.rb > Half > fails",
    "passed spec/half_spec.rb > Half > of zero > it { expect(Half.of(0)).to eq(0) }",
    "skipped spec/half_spec.rb > Half > waits",
  ]);
  expect(run).toMatchObject({
    trouble: null,
    unloaded: [{ file: "spec/broken_spec.rb", message: expect.stringContaining("Missing") }],
  });
  expect(progress.join()).toMatch(/bundle install.* failed.*Using the machine.s own packages/);
  expect(await judge()).toMatchObject({ verdict: "proven", failToPass: ["spec/four_spec.rb > Half > halves"] });
});

test("plain rake gives minitest's and test-unit's results apart from its linter's, and an early exit shows", async (context) => {
  needs(context, "bubblewrap", "bundle", "rake");
  const files = { ...RAKE, Gemfile: RAKE.Gemfile.replace('gem "a-linter"', "") };
  const commands = { test: "bundle exec rake; bundle exec ruby -Itest test/old/unit_test.rb" };
  const change = { "test/zero_test.rb": ["assert 0.even?", "exit!(0)"] };
  const { testbed, base, head, progress } = await inSandbox(files, change, { commands });
  const run = await testbed.runTests(base);
  expect(results(run)).toEqual([
    "crashed test/half_test.rb > HalfTest > test_crashes",
    "failed test/half_test.rb > HalfTest > test_fails",
    "failed test/old/unit_test.rb > UnitTest > test_fails",
    "passed test/half_test.rb > HalfTest > test_shared",
    "passed test/old/unit_test.rb > UnitTest > passes",
    "passed test/zero_test.rb > zero > is even",
    "skipped test/half_test.rb > HalfTest > test_waits",
    "skipped test/old/unit_test.rb > UnitTest > test_waits",
  ]);
  expect(run).toMatchObject({
    trouble: null,
    unloaded: [{ file: "test/a_broken_test.rb" }],
    failedSteps: ["bundle exec rake lint"],
  });
  expect(progress.join()).not.toMatch(/failed/);
  expect((await testbed.runTests(head, ["test/zero_test.rb"])).trouble).toMatch(/ended before they had all reported/);
});

test("PHPUnit proves a new class with the machine's PHPUnit, and a parse error unloads the tests", async (context) => {
  needs(context, "bubblewrap", "composer", "phpunit");
  const { testbed, base, judge, edit } = await inSandbox(PHPUNIT, {
    "src/Twice.php": PHPUNIT["src/Half.php"].replace("Half", "Twice").replace("intdiv($number, 3)", "$number * 2"),
    "tests/TwiceTest.php": phpTest(
      "TwiceTest",
      "function testDoubles() { $this->assertSame(6, \\App\\Twice::of(3)); }",
    ),
  });
  const run = await testbed.runTests(base);
  expect(results(run)).toEqual([
    "crashed tests/HalfTest.php > HalfTest > testCrashes",
    "failed tests/HalfTest.php > HalfTest > testFails",
    "passed tests/HalfTest.php > HalfTest > testAssertsNothing",
    'passed tests/HalfTest.php > HalfTest > testRows with data set "zero"',
    "skipped tests/HalfTest.php > HalfTest > testWaits",
  ]);
  expect(run).toMatchObject({ trouble: null, unloaded: [{ file: "tests/RowsTest.php" }] });
  expect(await judge()).toMatchObject({
    verdict: "proven",
    failToPass: ["tests/TwiceTest.php > TwiceTest > testDoubles"],
  });
  const broken = await testbed.runTests(await edit(base, { "tests/HalfTest.php": "<?php )" }), ["tests/HalfTest.php"]);
  expect(broken).toMatchObject({ trouble: null, tests: [], unloaded: [{ message: expect.stringMatching(/error/) }] });
});

test("CTest gives each test the file of its program, and a compile error unloads it", async (context) => {
  needs(context, "bubblewrap", "ctest", "cc", "make");
  const { testbed, base, head } = await inSandbox(CTEST, { "tests/checks.c": ["half(0)", "third(0)"] });
  const run = await testbed.runTests(base);
  expect(results(run)).toEqual([
    "crashed ctest.xml > missing",
    "crashed tests/checks.c > crashes",
    "failed tests/checks.c > fails",
    "passed tests/checks.c > passes",
    "skipped tests/checks.c > waits",
  ]);
  expect(run.trouble).toBe(null);
  expect(await testbed.runTests(head, ["tests/checks.c"])).toMatchObject({
    trouble: null,
    tests: [],
    unloaded: [{ file: "tests/checks.c", message: expect.stringContaining("third") }],
  });
});

test("a test that the change registers in the top CMakeLists.txt goes red", async (context) => {
  needs(context, "bubblewrap", "ctest", "cc", "make");
  const program = (name) => `add_executable(${name} tests/${name}.c half.c)\nadd_test(NAME ${name} COMMAND ${name})\n`;
  const check = (given) => `int half(int);\nint main(void) { return half(${given}) != ${given / 2}; }\n`;
  const top = `cmake_minimum_required(VERSION 3.21)\nproject(half C)\nenable_testing()\n${program("zero")}`;
  const { judge } = await inSandbox(
    { "CMakeLists.txt": top, "half.c": CTEST["half.c"], "tests/zero.c": check(0) },
    { "CMakeLists.txt": top + program("four"), "half.c": ["/ 3", "/ 2"], "tests/four.c": check(4) },
  );
  expect(await judge()).toMatchObject({ verdict: "proven", failToPass: ["tests/four.c > four"] });
});

// With its JDK, Gradle is an install of 650 MB, so this runs only when asked for.
if (process.env.DG_GRADLE)
  test("Gradle gives each test's result", async (context) => {
    needs(context, "gradle");
    const path = "core/src/test/java/a/HalfTest.java";
    const env = { JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1" };
    const { testbed, base } = await open(GRADLE, { checkout: tempDir(), env });
    const run = await testbed.runTests(base);
    expect(run.trouble).toBe(null);
    expect(results(run)).toEqual([
      `crashed ${path} > HalfTest > crashes`,
      `failed ${path} > HalfTest > fails`,
      `passed ${path} > HalfTest > passes`,
      `skipped ${path} > HalfTest > waits`,
    ]);
  });
