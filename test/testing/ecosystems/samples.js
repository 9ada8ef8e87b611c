// One small project for each runner. Each has a test that passes, one that fails, one that crashes and one that is skipped.

/** Nothing listens there, so an install fails at once, on any machine. */
export const NO_REGISTRY = "http://127.0.0.1:1";

const GEM = {
  Gemfile: `source "${NO_REGISTRY}"\ngemspec\ngem "rake"\ngem "rspec"\ngem "minitest"\ngem "test-unit"\ngem "a-linter"\n`,
  "half.gemspec": 'Gem::Specification.new("half", "1.0") { |s| s.summary = "Halves"; s.authors = ["a"] }\n',
  "lib/half.rb": "module Half\n  def self.of(number)\n    number / 3\n  end\nend\n",
};

export const RSPEC = {
  ...GEM,
  ".rspec": "--require half\n--fail-fast\n",
  "spec/half_spec.rb": `RSpec.describe Half do
  it("fails") { expect(Half.of(0)).to eq("é\\n") }
  it("crashes") { Half.of(nil) }
  it "waits"
  context "of zero" do
    it { expect(Half.of(0)).to eq(0) }
  end
end
`,
  "spec/broken_spec.rb": 'RSpec.describe("broken") { it("is dropped") {} }\nMissing\n',
};

export const RAKE = {
  ...GEM,
  Rakefile: `require "rake/testtask"
Rake::TestTask.new { |t| t.pattern = "test/*_test.rb" }
Rake::TestTask.new(:test_old) { |t| t.pattern = "test/old/*_test.rb" }
task(:lint) { abort "untidy" }
task default: %i[test lint]
`,
  "test/a_broken_test.rb": "def (",
  "test/shared.rb": "module Shared\n  def test_shared = pass\nend\n",
  "test/half_test.rb": `require "minitest/autorun"
require "half"
require_relative "shared"
class HalfTest < Minitest::Test
  include Shared
  def test_fails = assert_equal(2, Half.of(4))
  def test_crashes = Half.of(nil)
  def test_waits = skip
end
`,
  "test/zero_test.rb": 'require "minitest/autorun"\ndescribe("zero") { it("is even") { assert 0.even? } }\n',
  "test/old/unit_test.rb": `require "test/unit"
class UnitTest < Test::Unit::TestCase
  test("passes") { assert true }
  def test_fails = assert(false)
  def test_waits = omit
end
`,
};

export const phpTest = (name, body) => `<?php
namespace Tests;

use App\\Half;

class ${name} extends \\PHPUnit\\Framework\\TestCase
{
${body}
}
`;

export const PHPUNIT = {
  "composer.json": JSON.stringify({
    repositories: [{ "packagist.org": false }],
    "require-dev": { "phpunit/phpunit": "^9", "a/linter": "*" },
    autoload: { classmap: ["src"] },
    scripts: { test: ["Composer\\Config::disableProcessTimeout", "@unit"], unit: "@php vendor/bin/phpunit" },
  }),
  "phpunit.xml":
    '<phpunit bootstrap="vendor/autoload.php"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>',
  "src/Half.php":
    "<?php\nnamespace App;\n\nclass Half\n{\n    public static function of(int $number): int\n    {\n        return intdiv($number, 3);\n    }\n}\n",
  "tests/HalfTest.php": phpTest(
    "HalfTest",
    `function testFails() { $this->assertSame(1, Half::of(0)); }
    function testCrashes() { Half::of([]); }
    function testWaits() { $this->markTestSkipped(); }
    function testAssertsNothing() {}
    /** @dataProvider rows */
    function testRows($number) { $this->assertSame(0, Half::of($number)); }
    static function rows() { return ["zero" => [0]]; }`,
  ),
  "tests/RowsTest.php": phpTest("RowsTest", "/** @dataProvider none */\nfunction testRows($row) {}"),
};

export const CTEST = {
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(half C)
option(HALF_BUILD_TESTS "" OFF)
if(HALF_BUILD_TESTS)
  enable_testing()
  add_executable(checks tests/checks.c half.c)
  foreach(name passes fails crashes waits)
    add_test(NAME \${name} COMMAND checks \${name})
  endforeach()
  set_tests_properties(waits PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME missing COMMAND no-such-program)
endif()
`,
  "half.c": "int half(int number) {\n  return number / 3;\n}\n",
  "tests/checks.c": `#include <assert.h>
#include <signal.h>
int half(int);
int main(int count, char **words) {
  if (*words[1] == 'c') raise(SIGSEGV);
  assert(*words[1] != 'f');
  assert(half(0) == 0);
  return *words[1] == 'w' ? 77 : 0;
}
`,
};

export const GRADLE = {
  "settings.gradle": 'include "core"\n',
  "core/build.gradle": `plugins { id "java" }
dependencies { testImplementation files("/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar") }
`,
  "core/src/test/java/a/HalfTest.java": `package a;
import org.junit.*;
public class HalfTest {
  @Test public void passes() {}
  @Test public void fails() { Assert.assertEquals(1, 2); }
  @Test public void crashes() { throw new IllegalStateException(); }
  @Test @Ignore public void waits() {}
}
`,
};
