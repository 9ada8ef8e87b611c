// One small change in each language: `half` is to halve, where the base's gives its argument back.
import { call, edit, lock, replies, submit, task, turn, write } from "../../examples/feature/scenario.js";

const python = {
  name: "Python",
  tools: ["python3", "Debian's pytest-cov and xdist"],
  source: "src/halving/__init__.py",
  files: {
    "pyproject.toml": `[project]
name = "halving"
version = "1.0.0"

[tool.pytest.ini_options]
addopts = "--cov=halving --cov-report=xml --cov-report=html --cov-fail-under=90"
`,
    "src/halving/__init__.py": "def half(a):\n    return a\n",
    "tests/test_half.py": "from halving import half\n\n\ndef test_zero():\n    assert half(0) == 0\n",
  },
  fix: ["return a", "return a // 2"],
  red: ["tests/test_half.py", "def test_zero", "def test_halves():\n    assert half(4) == 2\n\n\ndef test_zero"],
  redId: "test_halves",
  qa: ["tests/test_odd.py", "from halving import half\n\n\ndef test_odd():\n    assert half(7) == 3\n"],
  qaId: "test_odd",
  command: "python3 -m pytest",
  measures: true,
};

const goTest = (name, given, wanted) =>
  `func Test${name}(t *testing.T) {\n\tif got := Half(${given}); got != ${wanted} {\n\t\tt.Fatal(got)\n\t}\n}\n`;
const GO_TESTS = 'package halving\n\nimport "testing"\n\n';

const go = {
  name: "Go",
  tools: ["go"],
  source: "half.go",
  files: {
    "go.mod": "module example.test/halving\n\ngo 1.19\n\nrequire example.test/same v1.0.0\n",
    "half.go": 'package halving\n\nimport "example.test/same"\n\nfunc Half(a int) int {\n\treturn same.Int(a)\n}\n',
    "half_test.go": GO_TESTS + goTest("Zero", 0, 0),
  },
  fix: ["same.Int(a)", "same.Int(a) / 2"],
  red: ["half_test.go", "func TestZero", `${goTest("Halves", 4, 2)}\nfunc TestZero`],
  redId: "TestHalves",
  qa: ["odd_test.go", GO_TESTS + goTest("Odd", 7, 3)],
  qaId: "TestOdd",
  command: "go test ./...",
  measures: true,
};

const rustTest = (name, given, wanted) =>
  `#[test]\n    fn ${name}() {\n        assert_eq!(half(${given}), ${wanted});\n    }\n`;

const rust = {
  name: "Rust",
  tools: ["cargo"],
  source: "src/lib.rs",
  files: {
    "Cargo.toml": '[package]\nname = "halving"\nversion = "1.0.0"\nedition = "2021"\n',
    "src/lib.rs": `pub fn half(a: i32) -> i32 {\n    a\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    ${rustTest("zero", 0, 0)}}\n`,
  },
  fix: ["{\n    a\n", "{\n    a / 2\n"],
  red: ["src/lib.rs", "#[test]", `${rustTest("halves", 4, 2)}\n    #[test]`],
  redId: "tests > halves",
  qa: ["tests/odd.rs", `use halving::half;\n\n${rustTest("odd", 7, 3)}`],
  qaId: "odd",
  command: "cargo test",
};

const javaTest = (name, given, wanted) =>
  `@org.junit.Test public void ${name}() { org.junit.Assert.assertEquals(${wanted}, Half.of(${given})); }\n`;
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const DEBIAN =
  "<id>central</id><url>file:///usr/share/maven-repo</url><releases><checksumPolicy>ignore</checksumPolicy></releases>";

const maven = {
  name: "Maven",
  tools: ["mvn", "Debian's Maven repository"],
  source: "src/main/java/a/Half.java",
  files: {
    ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    "pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>halving</artifactId><version>1</version>
  <properties><forkMode>never</forkMode><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <repositories><repository>${DEBIAN}</repository></repositories>
  <pluginRepositories><pluginRepository>${DEBIAN}</pluginRepository></pluginRepositories>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>${plugin("resources", "2.6")}${plugin("compiler", "3.1")}${plugin("surefire", "2.12.4")}</plugins></build>
</project>
`,
    "src/main/java/a/Half.java":
      "package a;\npublic class Half {\n  public static int of(int a) {\n    return a;\n  }\n}\n",
    "src/test/java/a/HalfTest.java": `package a;\npublic class HalfTest {\n  ${javaTest("zero", 0, 0)}}\n`,
  },
  fix: ["return a;", "return a / 2;"],
  red: ["src/test/java/a/HalfTest.java", "@org", `${javaTest("halves", 4, 2)}  @org`],
  redId: "HalfTest > halves",
  qa: ["src/test/java/a/OddTest.java", `package a;\npublic class OddTest {\n  ${javaTest("odd", 7, 3)}}\n`],
  qaId: "OddTest > odd",
  command: "mvn -q test",
};

const CHECKS = 'const assert = require("node:assert");\nconst { half } = require("../half.js");\n';

/** No runner at all, so the evidence is the exit code of the whole command. */
const scripts = {
  name: "A project with its own test script",
  tools: [],
  source: "half.js",
  files: {
    "package.json": '{ "scripts": { "test": "node run.js" } }\n',
    "run.js": 'for (const name of require("node:fs").readdirSync("test")) require("./test/" + name);\n',
    "half.js": "exports.half = function (a) {\n  return a;\n};\n",
    "test/half.js": `${CHECKS}assert.equal(half(0), 0);\n`,
  },
  fix: ["return a", "return a >> 1"],
  red: ["test/half.js", "assert.equal", "assert.equal(half(4), 2);\nassert.equal"],
  qa: ["test/odd.js", `${CHECKS}assert.equal(half(7), 3);\n`],
  id: "(test command) > (exit code)",
  command: "npm test",
};

export const LANGUAGES = { python, go, rust, maven, scripts };

export const REQUEST = "half should halve its argument";

export const taskFor = ({ source, red }) => ({
  ...task,
  title: "Halve the argument",
  description: "`half` returns half of a whole number, rounded down.",
  files: { create: [], modify: [source], test: [red[0]] },
  criteria: [{ id: "AC-1", requirement: "R-1", text: "Half of 4 is 2", check: "test" }],
});

export const evidence = (file, name) => ({ evidence: [{ criterion: "AC-1", tests: [`${file} > ${name}`] }] });

/** The developer also runs the tests by hand, which leaves their output in a checkout that ignores nothing. */
export function scriptFor(language) {
  const { source, fix, red, redId, qa, qaId, id, command } = language;
  const cite = (file, name) => (id ? evidence(...id.split(" > ")) : evidence(file, name));
  const fact = { text: "Halves a number", file: source, line: 1 };
  const requirement = { id: "R-1", text: "half halves", quote: REQUEST, status: "missing" };
  return Object.entries({
    scan: [submit({ stack: [fact], modules: [fact], patterns: [fact], requirements: [requirement] })],
    plan: [submit({ summary: "Divide by two.", tasks: [taskFor(language)] })],
    architecture: replies.architecture,
    docs: replies.docs,
    develop: [
      turn(edit(...red), lock, edit(source, ...fix), call("run", { command })),
      submit({ summary: "Divides by two.", ...cite(red[0], redId) }),
    ],
    qa: [turn(write(...qa)), submit(cite(qa[0], qaId))],
    review: replies.review,
    rescan: [submit({ modules: [fact], gaps: [] })],
  });
}
