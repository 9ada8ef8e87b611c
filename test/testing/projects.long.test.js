import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { dgVerify, MODULES, manifest, nodeTests, open, outcomes, repoWith } from "../proof/support.js";
import { needs } from "../support/needs.js";
import { cleanEnv, git, tempDir, writeFiles } from "../support/repos.js";

const ONE_MUTANT = { ".github/dev-genius.yml": "proof: { mutants: 1 }\n", ".gitignore": "node_modules\ndist\n.venv\n" };
const settings = (commands) => ({ ".github/dev-genius.yml": JSON.stringify({ proof: { mutants: 1 }, commands }) });

async function expectProven(dir, id, more = {}, env = {}) {
  const { proof } = await dgVerify(dir, undefined, env);
  expect(proof, JSON.stringify(proof)).toMatchObject({
    verdict: "proven",
    failToPass: [id],
    findings: [],
    mutants: { killed: 1 },
    ...more,
  });
  expect(git(dir, "status", "--porcelain")).toBe("");
}

const COVERED = { coverage: { changed: 1, covered: 1 } };
const HALF = "exports.half = function (a) {\n  return a;\n};\n";
const FIXED = ["return a;", "return a / 2;"];

test.concurrent.each([
  ["jest", "jest --coverage", 'it("halves", () => expect(half(4)).toBe(2));'],
  ["mocha", "mocha --bail -R dot", 'it("halves", () => require("assert").equal(half(4), 2));'],
])("%s proves a change in a subfolder, with the packages that are installed", async (runner, script, added) => {
  const files = {
    ...ONE_MUTANT,
    "my app/package.json": manifest(script, { type: "commonjs", devDependencies: { [runner]: "*" } }),
    "my app/half.js": HALF,
    "my app/test/a.test.js":
      'const { half } = require("../half");\nit("loads", () => {});\nit.skip("waits", () => {});\n',
    "my app/test/broken.test.js": 'require("./missing");\nit("never", () => {});',
  };
  const dir = repoWith(files, { "my app/half.js": FIXED, "my app/test/a.test.js": [/$/, added] });
  symlinkSync(MODULES, join(dir, "my app/node_modules"));
  const more = { ...COVERED, passed: 2, alreadyFailing: ["my app/test/broken.test.js"] };
  await expectProven(dir, "my app/test/a.test.js > halves", more);
});

const WORKSPACE = (link) => ({
  "packages/half/package.json": JSON.stringify({
    name: "half",
    version: "1.0.0",
    main: "dist/half.js",
    scripts: { build: "mkdir -p dist && cp half.js dist/" },
  }),
  "packages/half/half.js": HALF,
  "packages/app/package.json": manifest("node --test", { name: "app", dependencies: { half: link } }),
  "packages/app/a.test.js": nodeTests('import half from "half";', 'test("zero", () => assert.equal(half.half(0), 0));'),
});
const IN_WORKSPACE = {
  "packages/half/half.js": FIXED,
  "packages/app/a.test.js": [/$/, 'test("halves", () => assert.equal(half.half(4), 2));'],
};

test.concurrent("a workspace's tests load the package built from the tree being judged, not the checkout's", async () => {
  const root = manifest("npm test --workspaces --if-present", { workspaces: ["packages/*"] });
  const dir = repoWith({ ...ONE_MUTANT, ...WORKSPACE("*"), "package.json": root }, IN_WORKSPACE);
  writeFiles(dir, { "packages/half/dist/half.js": HALF.replace(...FIXED) });
  mkdirSync(join(dir, "node_modules"));
  symlinkSync("../packages/half", join(dir, "node_modules/half"));
  await expectProven(dir, "packages/app/a.test.js > halves");
});

/** The lockfile that the real tool writes for the files. */
function lockfile(files, name, program, ...args) {
  const dir = tempDir();
  writeFiles(dir, files);
  execFileSync(program, args, { cwd: dir, env: { ...cleanEnv, HOME: tempDir() }, stdio: "pipe" });
  return { [name]: readFileSync(join(dir, name)) };
}

test.concurrent.for([
  [
    "pnpm",
    "pnpm -r test",
    "pnpm-lock.yaml",
    { ...WORKSPACE("workspace:*"), "pnpm-workspace.yaml": "packages: [packages/*]" },
  ],
  ["yarn", "yarn workspace app test", "yarn.lock", WORKSPACE("1.0.0")],
])("%s sets up a workspace", async ([manager, script, name, members], context) => {
  needs(context, manager);
  const files = { ...members, "package.json": manifest(script, { private: true, workspaces: ["packages/*"] }) };
  if (manager === "yarn" && !`${execFileSync("yarn", ["--version"], { cwd: tempDir() })}`.startsWith("1."))
    files[".yarnrc.yml"] = "nodeLinker: node-modules\nenableTelemetry: false\n";
  const { testbed, base } = await open({ ...files, ...lockfile(files, name, manager, "install") });
  expect(outcomes(await testbed.runTests(base))).toEqual(["passed packages/app/a.test.js > zero"]);
});

const PYTHON = {
  "src/half/__init__.py": "",
  "tests/test_a.py":
    "import unittest\nimport half\n\n\nclass A(unittest.TestCase):\n    def test_loads(self):\n        self.assertTrue(half)\n",
};
const PYPROJECT = '[project]\nname = "half"\nversion = "1.0.0"\nrequires-python = ">=3.9"\n';

test.concurrent("unittest loads the tree being judged, though the virtualenv has the checkout as an editable install", async (context) => {
  needs(context, "python3");
  const dir = repoWith(
    { ...ONE_MUTANT, ...PYTHON, "pyproject.toml": PYPROJECT },
    {
      "src/halving.py": "def half(a):\n    return a / 2\n",
      "tests/test_b.py":
        "import unittest\nimport dependency\nfrom halving import half\n\n\nclass B(unittest.TestCase):\n    def test_halves(self):\n        with self.subTest(1):\n            self.assertEqual(half(4), 2)\n",
    },
  );
  execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: dir });
  const site = execFileSync(join(dir, ".venv/bin/python3"), ["-c", "import site; print(site.getsitepackages()[0])"]);
  writeFiles(`${site}`.trim(), { "half.pth": join(dir, "src"), "dependency.py": "" });
  await expectProven(dir, "tests/test_b.py > B > test_halves", COVERED);
});

/** A wheel with one empty module, which needs no registry and no build. */
function wheel() {
  const dir = tempDir();
  const info = {
    METADATA: "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
    WHEEL: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    RECORD: "",
  };
  writeFiles(dir, {
    "tiny.py": "",
    ...Object.fromEntries(Object.entries(info).map(([name, text]) => [`tiny-1.0.dist-info/${name}`, text])),
  });
  execFileSync("python3", ["-m", "zipfile", "-c", "tiny-1.0-py3-none-any.whl", "tiny.py", "tiny-1.0.dist-info"], {
    cwd: dir,
  });
  return join(dir, "tiny-1.0-py3-none-any.whl");
}

test.concurrent.for([
  ["python3", "pip install"],
  ["uv", "uv sync"],
  ["poetry", "poetry install"],
])("%s sets up a Python project with %s", async ([tool, command], context) => {
  needs(context, "python3", tool);
  const path = wheel();
  const own = { python3: "", uv: "[tool.uv]\npackage = false\n", poetry: "[tool.poetry]\npackage-mode = false\n" }[
    tool
  ];
  const files = {
    ...PYTHON,
    "src/half/__init__.py": "import tiny",
    "pyproject.toml": `${PYPROJECT}dependencies = ["tiny @ file://${path}"]\n${own}`,
  };
  if (tool === "uv") Object.assign(files, lockfile(files, "uv.lock", "uv", "lock", "--offline"));
  const { testbed, base } = await open(files, {
    env: { PIP_NO_INDEX: "1", UV_OFFLINE: "1", POETRY_KEYRING_ENABLED: "false" },
  });
  expect(testbed.project.setup).toContain(command);
  expect(outcomes(await testbed.runTests(base))).toEqual(["passed tests/test_a.py > A > test_loads"]);
});

test.concurrent("cargo proves a change whose test is in the source file", async (context) => {
  needs(context, "cargo");
  const source =
    "pub fn half(a: i32) -> i32 {\n    a\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn zero() {\n        assert_eq!(half(0), 0);\n    }\n}\n";
  const files = {
    ...ONE_MUTANT,
    "Cargo.toml": '[package]\nname = "half"\nversion = "1.0.0"\nedition = "2021"\n',
    "src/lib.rs": "pub mod half;\n",
    "src/half.rs": source,
  };
  const added = ["    #[test]", "    #[test]\n    fn halves() {\n        assert_eq!(half(4), 2);\n    }\n    #[test]"];
  await expectProven(
    repoWith(files, { "src/half.rs": ["    a\n", "    a / 2\n"] }, { "src/half.rs": added }),
    "src/half.rs > tests > halves",
  );
});

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>half</artifactId><version>1</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>${plugin("resources", "2.6")}${plugin("compiler", "3.1")}${plugin("surefire", "2.12.4")}</plugins></build></project>`;

test.concurrent("Maven gives each test's result, and a compile error unloads them all", async (context) => {
  needs(context, "mvn", "Debian's Maven repository");
  const path = "src/test/java/a/HalfTest.java";
  const text =
    'package a;\npublic class HalfTest {\n  @org.junit.Test public void ok() {}\n  @org.junit.Test public void bad() { org.junit.Assert.fail("no"); }\n}\n';
  const files = {
    "pom.xml": POM,
    ".mvn/maven.config": "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n",
    [path]: text,
  };
  const env = { MAVEN_OPTS: "-XX:TieredStopAtLevel=1" };
  const { testbed, base, head } = await open(files, { change: { [path]: `${text}}` }, checkout: tempDir(), env });
  expect(outcomes(await testbed.runTests(base)).sort()).toEqual([
    `failed ${path} > HalfTest > bad`,
    `passed ${path} > HalfTest > ok`,
  ]);
  expect(await testbed.runTests(head, [path])).toMatchObject({ tests: [], unloaded: [{ file: path }], trouble: null });
});

test.concurrent("any command that writes JUnit XML proves a change, after the configured build", async () => {
  const files = {
    ...settings({ build: "cp half.cjs built.cjs", test: "sh check.sh" }),
    "check.sh": "node --test --test-reporter=junit --test-reporter-destination=report.xml",
    "half.cjs": HALF,
    "a.test.mjs": nodeTests('import { half } from "./built.cjs";', 'test("zero", () => assert.equal(half(0), 0));'),
  };
  const dir = repoWith(files, {
    "half.cjs": FIXED,
    "a.test.mjs": [/$/, 'test("halves", () => assert.equal(half(4), 2));'],
  });
  await expectProven(dir, expect.stringMatching(/ > halves$/));
});

test("tests in the sandbox reach a database on a forwarded port", async (context) => {
  needs(context, "bubblewrap");
  const server = createServer((socket) => socket.end("row"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const { port } = server.address();
  const query = `test("queries", async () => assert.equal(\`\${await net.connect(${port}, "127.0.0.1").toArray()}\`, "row"));`;
  const files = {
    "package.json": manifest("node --test"),
    "a.test.js": nodeTests('import net from "node:net";', query),
  };
  const { testbed, base } = await open(files, { sandbox: true, ports: [port] });
  expect(outcomes(await testbed.runTests(base))).toEqual(["passed a.test.js > queries"]);
});

test.concurrent("pytest runs in a working copy in the sandbox, and leaves nothing there", async (context) => {
  needs(context, "bubblewrap", "pytest");
  const files = { "test_a.py": "def test_a(): pass" };
  const { testbed, base } = await open(files, {
    sandbox: true,
    commands: { setup: "true", test: "pytest" },
    env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" },
  });
  const workingCopy = await testbed.openWorkingCopy(base);
  writeFiles(workingCopy.root, { "__pycache__/a.pyc": "" });
  const run = await workingCopy.runTests();
  expect(outcomes(run), run.output).toEqual(["passed test_a.py > test_a"]);
  expect(await workingCopy.snapshot()).toBe(base);
});

// Node has these flags from version 22 on.
test.runIf(process.allowedNodeEnvironmentFlags.has("--test-coverage-lines"))(
  "node:test's own coverage threshold counts only the project's files, and is a step that can fail",
  async () => {
    const { testbed, base, head } = await open(
      {
        "package.json": manifest("node --test --experimental-test-coverage --test-coverage-lines=100"),
        "one.js": "export const one = () => 1;\n",
        "one.test.js": nodeTests('import { one } from "./one.js";', 'test("one", () => assert.equal(one(), 1));'),
      },
      { change: { "one.js": "export const one = () => 1;\nexport function two() {\n  return 2;\n}\n" } },
    );
    expect(await testbed.runTests(base)).toMatchObject({ trouble: null, failedSteps: [] });
    expect(await testbed.runTests(head)).toMatchObject({
      trouble: null,
      failedSteps: [expect.stringMatching(/threshold/)],
    });
  },
);
