import { expect, test } from "vitest";
import { parsePattern } from "../../../src/domain/hosts.ts";
import { ECOSYSTEMS, findProjects, HOSTS, knownFile } from "../../../src/testing/ecosystems/index.ts";
import { callsOf, stepsOf } from "../../../src/testing/recipe/steps.ts";
import { tempDir, writeFiles } from "../../support/repos.js";

function viewOf(files) {
  const texts = new Map(Object.entries(files));
  const read = async (wanted) => new Map([...texts].filter(([path]) => wanted(path)));
  return { files: new Map([...texts.keys()].map((path) => [path, { mode: "100755" }])), texts, read };
}
const named = (name) => ECOSYSTEMS.find((one) => one.name === name);
const json = JSON.stringify;

const TASK = 'require "rake/testtask"\nRake::TestTask.new\n';
const PLAIN = (folder, glob) =>
  `ruby -Ilib -I${folder} -e 'Dir["${folder}/**/${glob}"].sort.each { |path| require "./#{path}" }'`;
const XUNIT = '<PackageReference Include="xunit" Version="2" />';
const JAVA_TEST = { "src/test/java/ATest.java": "" };

test.each([
  [{ Gemfile: "", "spec/a_spec.rb": "" }, ["bundle exec rspec"]],
  [{ Rakefile: TASK, "test/test_a.rb": "" }, ["rake test"]],
  [{ Rakefile: `require "rubocop/rake_task"\n${TASK}`, "test/a/b_test.rb": "" }, [PLAIN("test", "*_test.rb")]],
  [{ "a.gemspec": "", "spec/a_spec.rb": 'require "minitest/autorun"' }, [PLAIN("spec", "*_spec.rb")]],
  [{ Rakefile: `${TASK}Rake::ExtensionTask.new("a")`, "test/a_test.rb": "" }, ["rake compile && rake test"]],
  [{ Gemfile: "", "bin/rails": "", "config/application.rb": "", "test/a_test.rb": "" }, ["bundle exec rails test"]],
  [{ Gemfile: 'gem "jekyll"', "index.md": "" }, []],
  [{ "composer.json": `\uFEFF${json({ scripts: { test: "phpunit" } })}`, "phpunit.xml": "" }, ["composer test"]],
  [{ "composer.json": json({ scripts: { test: "tools/a/vendor/bin/phpunit" } }), "phpunit.xml": "" }, ["phpunit"]],
  [{ "composer.json": json({ "require-dev": { "pestphp/pest": "3" } }), "phpunit.xml.dist": "" }, ["pest"]],
  [{ "composer.json": json({ require: [] }), "test/ATest.php": "" }, ["phpunit --bootstrap vendor/autoload.php test"]],
  [
    { "composer.json": json({ "require-dev": { "symfony/phpunit-bridge": "6" } }), "phpunit.xml": "" },
    ["simple-phpunit"],
  ],
  [{ "composer.json": "{" }, [null]],
  [
    { "CMakeLists.txt": 'option(A_TEST "" OFF)\noption(A_CUDA_TEST "" OFF)\ninclude(CTest)', "build/ci.sh": "" },
    ["cmake -S . -B cmake-build -DA_TEST=ON && cmake --build cmake-build && ctest --test-dir cmake-build"],
  ],
  [
    { "CMakeLists.txt": "if(ENABLE_TESTS)\nenable_testing()\nendif()\nif(TEST a)\nendif()" },
    ["cmake -S . -B build -DENABLE_TESTS=ON && cmake --build build && ctest --test-dir build"],
  ],
  [{ "CMakeLists.txt": "# enable_testing()" }, [null]],
  [{ "build.gradle.kts": "", gradlew: "", "gradle/wrapper/gradle-wrapper.jar": "", ...JAVA_TEST }, ["./gradlew test"]],
  [{ "build.gradle": "", gradlew: "", ...JAVA_TEST }, ["gradle test"]],
  [{ "build.gradle": "", "pom.xml": "", ...JAVA_TEST }, ["mvn test"]],
  [
    {
      "A.sln": "",
      "A/A.csproj": "",
      "test/B/B.csproj": `<TargetFrameworks>net48;net8.0;net10.0</TargetFrameworks>${XUNIT}`,
    },
    ["dotnet test 'test/B/B.csproj' --framework net10.0"],
  ],
])("project %# is tested as its files say", async (files, commands) => {
  expect((await findProjects(viewOf(files))).map(({ test }) => test)).toEqual(commands);
});

test.each([
  ["bundle exec rspec spec", ["RSpec"]],
  ["bin/rails db:test:prepare", []],
  ["bin/rails test", ["minitest"]],
  ["ruby -w -Itest test/all.rb", ["minitest"]],
  ["ruby script/build.rb", []],
  ["bundle exec rake", ["Rake"]],
  ["bundle exec rake rubocop", []],
  ["gem install rspec", []],
  ["php -d memory_limit=1G vendor/bin/phpunit", ["PHPUnit"]],
  ["composer run-script test -- --verbose", ["PHPUnit"]],
  ["composer require --dev phpunit/phpunit", []],
  ["./gradlew :core:test", ["Gradle"]],
  ["./gradlew build -x test", []],
  ["./gradlew testClasses", []],
  ["dotnet build", []],
  ["dotnet test -c Release", ["dotnet test"]],
  ["cd build && ctest", ["CTest"]],
])("%s starts %j", (command, runners) => {
  const view = viewOf({ "composer.json": json({ scripts: { test: ["@putenv A=1", "@unit"], unit: "pest" } }) });
  const known = callsOf(stepsOf(command, ".", view)).filter(({ runner }) => !runner.opaque);
  expect(known.map(({ runner }) => runner.name)).toEqual(runners);
});

test.each([
  ["PHP", { "composer.json": json({ require: { php: "^8", "ext-json": "*" } }) }, true],
  ["PHP", { "composer.json": json({ require: { "psr/log": "^3" } }) }, false],
  ["Ruby", { Gemfile: "", "test/a_test.rb": "" }, true],
  ["Ruby", { Gemfile: "", "test/a_test.rb": "", "config/application.rb": "" }, false],
])("the machine's packages may stand in for those of %s project %#, or may not", async (name, files, may) => {
  const [project] = await named(name).projects(viewOf(files));
  expect("offline" in project.setup(viewOf(files))).toBe(may);
});

test.each([
  ["a.gemspec", "packages", 's.version = "1"\ns.add_dependency "b"', ['"1"', '"2"'], ['"b"', '"c"']],
  [
    "Gemfile.lock",
    "packages",
    "PATH\n  specs:\n    a (1)\n\nGEM\n  specs:\n    b (2)\n",
    ["(1)", "(3)"],
    ["(2)", "(3)"],
  ],
  ["composer.json", "tests", json({ scripts: { test: "@unit", unit: "a", cs: "b" } }), ['"b"', '"c"'], ['"a"', '"c"']],
  ["build.gradle", "tests", "version = 1\ntest { filter { a } b }", ["1", "2"], [" b ", " c "]],
  ["A.csproj", "packages", `<Version>1</Version>${XUNIT}`, [">1", ">3"], ['"2"', '"3"']],
  [
    "CMakeLists.txt",
    "tests",
    "add_test(a b)\n",
    ["a b", "c d"],
    [/$/, "set_tests_properties(a PROPERTIES WILL_FAIL 1)"],
  ],
])("in %s, only some edits change the %s", (path, part, text, harmless, other) => {
  const read = knownFile(path)[part];
  expect(read(text.replace(...harmless))).toBe(read(text));
  expect(read(text.replace(...other))).not.toBe(read(text));
});

test.each([
  ["Ruby", "coverage/index.html", "lib/coverage/a.rb", "Gemfile"],
  ["PHP", ".phpunit.result.cache", "tests/fixtures/composer.lock", "composer.json"],
  ["CMake", "out/tests/a.o", "src/a.c", "out/CMakeCache.txt"],
  ["Gradle", "core/build/a.class", "core/src/build/A.java", "core/build.gradle"],
  [".NET", "A/obj/a.json", "tools/bin/a.sh", "A/A.csproj"],
  ["Node", "coverage/tmp/coverage-1.json", "src/coverage/index.js"],
])("%s leaves %s behind, and not %s", (name, litter, work, other) => {
  const { files } = viewOf({ [other]: "" });
  expect([litter, work].map((path) => named(name).isLitter(path, files))).toEqual([true, false]);
});

const MIRROR = "https://mirror.example/all";
const BUNDLER = `---\nBUNDLE_MIRROR__ALL: "${MIRROR}"\nBUNDLE_OTHER__EXAMPLE: "a:secret"\n`;
const COMPOSER = json({
  repositories: [{ type: "composer", url: MIRROR }],
  config: { "github-oauth": { a: "secret" } },
});
const NUGET = `<packageSources><add key="a" value="${MIRROR}" /><add key="b" value="/secret" /></packageSources>`;

test.each([
  ["Ruby", { ".bundle/config": BUNDLER }, false],
  ["Ruby", { ".bundle/config": `${BUNDLER}BUNDLE_MIRROR__EXAMPLE: "a:secret"\n` }, true],
  ["PHP", { ".composer/config.json": COMPOSER }, false],
  [
    "PHP",
    { ".composer/config.json": COMPOSER, ".composer/auth.json": json({ bearer: { "mirror.example": "a" } }) },
    true,
  ],
  [".NET", { ".nuget/NuGet/NuGet.Config": NUGET }, false],
])("the mirror of %s is passed on without the machine's other settings (%#)", async (name, files, needsSignIn) => {
  const home = tempDir();
  writeFiles(home, files);
  const mirror = await named(name).mirrors[0]({ env: {}, home });
  expect(mirror).toMatchObject({ text: expect.stringContaining(MIRROR), needsSignIn });
  expect(mirror.text).not.toContain("secret");
});

test("every registry's host is one that the proxy can match", () => {
  expect(HOSTS).toEqual(expect.arrayContaining(["registry.npmjs.org", "rubygems.org", "repo.packagist.org"]));
  expect(HOSTS.filter((host) => parsePattern(host)?.host !== host)).toEqual([]);
});

test.each([
  [false, "rdoc lib", "rdoc lib sig"],
  [false, /$/, '\ndesc "Publishes"\ntask :site do\n  sh "jekyll build"\nend\n'],
  [true, "TestTask.new", "TestTask.new { |t| t.pattern = '' }"],
  [true, "seed.sql", "none.sql"],
  [true, /$/, "task :test do\n  exit\nend\n"],
  [true, "namespace :docs do", 'namespace :docs do\n  ENV["QUICK"] = "1"'],
])("a Rakefile's edit changes how tests run: %s for %s", (expected, from, to) => {
  const docs = 'namespace :docs do\n  task :make do\n    sh "rdoc lib"\n  end\nend\n';
  const before = `${TASK}${docs}task :fill do\n  sh "load seed.sql"\nend\ntask test: :fill\n`;
  const { tests } = knownFile("Rakefile");
  expect(tests(before) !== tests(before.replace(from, to))).toBe(expected);
});
