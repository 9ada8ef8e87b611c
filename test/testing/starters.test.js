import { describe, expect, test } from "vitest";
import * as idea from "../../examples/idea/scenario.js";
import { Design } from "../../src/domain/outputs/documents.ts";
import { firstTaskFaults, withRunner } from "../../src/steps/plan/first-tests.ts";
import { STARTER_NAMES, starterFor } from "../../src/testing/starters.ts";

function viewOf(files) {
  const texts = new Map(Object.entries(files));
  return { files: texts, texts, read: async (wanted) => new Map([...texts].filter(([path]) => wanted(path))) };
}

const code = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));
const node = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }), "a.js": "" });
const pom = (text = "") => ({ "pom.xml": `<project>${text}</project>`, "src/main/java/A.java": "" });

describe("the starter of a repository with no tests", () => {
  test.each([
    ["JavaScript", node(), "node:test"],
    ["TypeScript", { ...node(), "a.ts": "" }, "vitest", "vitest"],
    ["a script that names a runner", node("tsc && jest --ci"), "jest"],
    ["loose Python", code("tool.py", "tests/__init__.py", "tests/README.md", "examples/test_a.py"), "unittest"],
    ["Python that lists pytest", { "requirements.txt": "flask\npytest==8\n", "a.py": "" }, "pytest"],
    ["Python with a package.json for its assets", { ...node(), ...code("a.py", "b.py", "manage.py") }, "Django"],
    ["Go with no code yet", code("go.mod"), "go test"],
    ["Rust", code("Cargo.toml", "src/main.rs"), "cargo test"],
    ["Ruby", code("lib/a.rb"), "minitest"],
    ["Ruby with Bundler", { Gemfile: '# gem "minitest"\n', "lib/a.rb": "" }, "minitest", "minitest"],
    ["Ruby that lists RSpec", { Gemfile: "gem 'rspec'\n", "lib/a.rb": "" }, "RSpec"],
    ["PHP", { "composer.json": "{}", "src/A.php": "" }, "PHPUnit", "phpunit/phpunit"],
    ["Maven", pom(), "Maven", "junit:junit"],
    ["Maven that lists JUnit", pom("<artifactId>junit-jupiter</artifactId>"), "Maven"],
    ["a test by its name", { ...node(), "a.test.js": "" }],
    ["a test in its source", { "Cargo.toml": "", "src/main.rs": "#[test]\nfn a() {}" }],
    ["no code", code("README.md")],
    ["Gradle", code("build.gradle", "src/main/java/A.java")],
    ["Rails", code("Gemfile", "config/application.rb", "app/a.rb")],
    ["Elixir with a package.json for its assets", { ...node(), ...code("mix.exs", "lib/a.ex", "lib/b.ex") }],
  ])("for %s", async (_, files, runner, dependency) => {
    const starter = await starterFor(viewOf(files));
    expect([starter?.runner, starter?.dependencies[0]?.name]).toEqual([runner, dependency]);
  });

  test.each([
    ['echo "Error: no test specified" && exit 1', "node --test"],
    ["eslint .", "eslint . && node --test"],
  ])("turns the script %j into %j", async (before, after) => {
    const { edits } = await starterFor(viewOf(node(before)));
    expect(JSON.parse(new Map(edits).get("package.json")).scripts.test).toBe(after);
  });

  test("goes where the project is, and replaces no file", async () => {
    const files = { "web/package.json": "{}", ...code("web/a.ts", "web/.gitignore") };
    expect(await starterFor(viewOf(files))).toMatchObject({
      test: "(cd 'web' && npm test)",
      edits: [["web/package.json", expect.stringContaining("vitest run")]],
      dependencies: [{ manifest: "web/package.json", dev: true }],
    });
  });

  test("can be asked for by name in an empty one, as by a design that is stored", async () => {
    for (const name of new Set([...STARTER_NAMES, "node", "python", "go"])) {
      const { starter } = Design.parse({ ...idea.design, kind: "design", starter: name });
      expect((await starterFor(viewOf({}), starter)).edits, name).not.toEqual([]);
    }
  });
});

test("a plan carries the runner's package once, and begins with a task that writes tests", () => {
  const [runner, other] = [{ name: "vitest", version: "^4.0.0" }, { name: "zod" }];
  const plan = { tasks: [{ kind: "feature" }], newDependencies: [other, { name: "vitest", version: "1" }] };
  expect(withRunner(plan, { dependencies: [runner] }).newDependencies).toEqual([runner, other]);
  const pictured = { id: "T-001", kind: "untestable", files: { test: [] }, pages: [{}], dependsOn: [] };
  expect(withRunner({ tasks: [pictured], newDependencies: [] }, { dependencies: [runner] }).newDependencies).toEqual(
    [],
  );
  const task = (id, test, ...dependsOn) => ({ id, files: { test }, dependsOn });
  expect(firstTaskFaults({ tasks: [task("T-001", ["a.test.js"]), task("T-002", [], "T-001")] })).toEqual([]);
  expect(firstTaskFaults({ tasks: [pictured, task("T-002", ["a.test.js"], "T-001")] }, [pictured])).toEqual([]);
  expect(firstTaskFaults({ tasks: [task("T-001", []), task("T-002", ["a.test.js"])] })).toEqual([
    "T-001 sets the tests up, so it lists a test file and depends on nothing.",
    "T-002 must depend on T-001, which sets the tests up.",
  ]);
});
