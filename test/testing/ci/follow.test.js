import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { scriptsReached } from "../../../src/testing/ecosystems/node/scripts.ts";
import { readCi } from "../../../src/testing/recipe/ci/index.ts";
import { detectSides } from "../../../src/testing/recipe/layout.ts";
import { stepsOf } from "../../../src/testing/recipe/steps.ts";
import { splitScript } from "../../../src/testing/script.ts";
import { open, outcomes } from "../../proof/support.js";
import { CI, job, viewOf, workflow } from "./support.js";

/** A runner's call is in angle brackets. A command that is not followed is "whole". */
function follow(command, files) {
  return stepsOf(command, ".", viewOf(files))
    .map(({ text, dir, call }) => {
      const shown = call ? `<${[...call.prefix, ...call.words].join(" ")}>` : text;
      return `${dir === "." ? "" : `${dir}: `}${call?.runner.opaque ? "whole" : shown}`;
    })
    .join("; ");
}

test.each([
  ["a && b; c\nd # it's e", ["a", "b", "c", "d"]],
  [
    "if a; then\n  b && c\nfi\nfor x in if do; do d; done; e",
    ["if a; then\n  b && c\nfi", "for x in if do; do d; done", "e"],
  ],
  ["case $a in\n b) if c; then d; fi;;\nesac\ne", ["case $a in\n b) if c; then d; fi;;\nesac", "e"]],
  ["[ -f a ] && b\nc |\n d \\\n e", ["[ -f a ] && b", "c |\n d \\\n e"]],
  ["cat > a <<'END'\nit's; b\nEND\nc", ["cat > a <<'END'\nit's; b\nEND", "c"]],
  ['a "$(b "c; d")"; f() {\n # it\'s\n g; }; h', ['a "$(b "c; d")"', "f() {\n # it's\n g; }", "h"]],
])("splits %j", (script, expected) => {
  expect(splitScript(script).map(({ text }) => text)).toEqual(expected);
});

test.each([
  ["set -euo pipefail\njest\nfor a in b; do c; done", "<jest>; (set -e; for a in b; do c; done\n)"],
  ["jest\nfor a in b; do mocha $a; done", "<jest>; whole"],
  ["(cd web && jest) && mocha", "web: <jest>; <mocha>"],
  ["cd out && jest", 'cd "$DG_ROOT"/out; <jest>; cd "$DG_ROOT"/.'],
])("runs the lines of %j", (script, expected) => {
  expect(follow(script, { "web/a.js": "" })).toBe(expected);
});

describe("scripts", () => {
  const scripts = { "test:a": "jest", "test:b": "mocha", "test:b:watch": "echo", ci: "jest --ci", test: "jest -i" };

  test.each([
    ['pnpm run "/^test:\\w$/"', "<jest>; <mocha>"],
    ["npm-run-all --max-parallel 2 -p 'test:* -- -x'", "<jest -x>; <mocha -x>"],
    ["concurrently -n a,b 'npm:test:*(!watch)' 'tsc -p .'", "<jest>; <mocha>; tsc -p ."],
    ['npx concurrently "npm run test:b" "vitest run"', "<mocha>; <vitest run>"],
    ["bun run test:a -x", "<jest -x>"],
    ["npm ci && npm t", "npm ci; <jest -i>"],
  ])("are followed through %s", (command, expected) => {
    expect(follow(command, { "package.json": { scripts } })).toBe(expected);
  });

  test("that a pattern reaches are part of the harness", () => {
    expect([...scriptsReached("pnpm run /:b/", scripts)]).toEqual(["test:b", "test:b:watch"]);
  });

  const WORKSPACE = {
    "package.json": { workspaces: ["packages/*"] },
    "packages/a/package.json": { name: "@o/a", scripts: { test: "jest", lint: "xo" } },
    "packages/b/package.json": { name: "@o/b", scripts: { test: "mocha" } },
  };
  const [A, B] = ["packages/a: <jest>", "packages/b: <mocha>"];

  test.each([
    ["pnpm turbo run lint test --concurrency 2", `packages/a: xo; ${A}; ${B}`],
    ["turbo test --filter=!@o/a", B],
    ["yarn lerna run --concurrency 1 test --ignore @o/b -- --ci", "packages/a: <jest --ci>"],
    ["npx nx run-many -t test --parallel 3", `${A}; ${B}`],
    ["nx affected --targets=test --exclude=a", B],
    ["nx run b:test", B],
    ["yarn workspaces foreach -Apt -j 2 run test", `${A}; ${B}`],
    ["pnpm --filter './packages/*' --workspace-concurrency 1 test", `${A}; ${B}`],
    ["pnpm --filter '...[origin/main]' test", `${A}; ${B}`],
    ["bun run --filter '*' test", `${A}; ${B}`],
  ])("of other packages are followed through %s", (command, expected) => {
    expect(follow(command, WORKSPACE)).toBe(expected);
  });

  test("of a package with no known runner are still judged", () => {
    const own = { "packages/b/package.json": { scripts: { test: "./check" } }, "packages/b/a.test.js": "" };
    expect(follow("npm test --workspaces", { ...WORKSPACE, ...own })).toBe(`${A}; packages/b: whole`);
  });

  test("are not followed where nx has targets of its own", () => {
    expect(follow("nx run-many -t test", { ...WORKSPACE, "packages/c/project.json": {} })).toBe("whole");
  });
});

const MAKEFILE = `
PY ?= python3
ARGS := -q
ARGS += -x # stop early
export MODE = fast
.PHONY: test gen
test: gen tools | data.txt
\t@$(PY) -m pytest $(ARGS) \\
\t  $(EXTRA)
gen: ; -./gen $@ $$HOME
tools:
\tpip install pytest
all:
\t$(MAKE) -C api
`;

const JUSTFILE = `
flags := "-q"
alias t := test

# The tests
[group('ci')]
test path="tests" *rest: (gen "a") && done
    @pytest {{ flags }} {{path}} {{rest}}

gen name:
    ./gen {{name}}

done:
    -rm out
`;

const TOX = `
[tox]
envlist = lint, py3{9,12}-{new,main}
[base]
deps = pytest
[testenv]
changedir = {toxinidir}/tests
setenv =
    new: DATA = {toxinidir}/data
deps =
    {[base]deps}
commands =
    !new: old
    pytest {posargs:--db {env:DB:lite}}
[testenv:lint]
commands = ruff check .
`;

const TOX_TOML = `
env_list = ["3.12"]
[env_run_base]
commands = [["pytest", "-m", "not slow", { replace = "posargs", default = ["tests"], extend = true }]]
`;

const NOX = `
import nox
nox.options.sessions = ["unit"]

@nox.session(python=["3.12"], name="unit")
def tests(session: nox.Session) -> None:
    """Runs (some) tests."""
    session.install("-e", ".[test]")
    session.run(
        "pytest", "-m", "not slow",
        *session.posargs,
    )

@nox.session
def odd(session):
    if session.python:
        session.run("pytest")
`;

describe("targets", () => {
  const FILES = {
    Makefile: MAKEFILE,
    "api/Makefile": "check:\r\n\tgo test $(shell go list ./...)\r\n",
    "data.txt": "",
    justfile: JUSTFILE,
    "tox.ini": TOX,
    "tests/test_a.py": "",
    "noxfile.py": NOX,
    "composer.json": { scripts: { test: ["@lint", "jest"], lint: "@php lint.php" } },
  };

  test.each([
    ["make", `export MODE="fast"; ./gen gen $HOME || true; <python3 -m pytest -q -x \${EXTRA}>`],
    ["make -j 2 test EXTRA=a PY=python", /^export EXTRA="a";.* <python -m pytest -q -x a>$/],
    ["make all", `export MODE="fast"; api: <go test $(go list ./...)>`],
    ["just t", "./gen a; <pytest -q tests>; rm out || true"],
    ["just flags=-v test a -k b", "./gen a; <pytest -v a -k b>; rm out || true"],
    ["tox", `export DATA="$PWD/data"; tests: <pytest --db \${DB:-lite}>`],
    ["python -m tox run -e py39-main -- -x", "tests: old; tests: <pytest -x>"],
    ["nox -- -x", "<pytest -m 'not slow' -x>"],
    ["nox -s odd", "whole"],
    ["make missing", "whole"],
    ["just --dry-run test", "whole"],
  ])("are followed through %s", (command, expected) => {
    expect(follow(command, FILES)).toEqual(typeof expected === "string" ? expected : expect.stringMatching(expected));
  });

  test("of tox are read from TOML", () => {
    expect(follow("tox", { "tox.toml": TOX_TOML })).toBe("<pytest -m 'not slow' tests>");
  });

  test.each([
    ["make test", { Makefile: "include a.mk\ntest:\n\tjest" }],
    ["make test", { Makefile: "ifdef CI\nA = 1\nendif\ntest:\n\tjest $(A)" }],
    ["make test", { Makefile: "test:\n\tjest $(wildcard *.js)" }],
    ["make test", { Makefile: "test: A = 1\ntest:\n\tjest" }],
    ["make test", { Makefile: "test: a.o\n\tjest\n%.o: %.c\n\tcc $<" }],
    ["make test", { Makefile: "test:\n\tjest", GNUmakefile: "test:\n\tjest -t one" }],
    ["just test", { justfile: "a := `date`\ntest:\n  jest {{a}}" }],
    ["just test", { justfile: "test:\n  #!/usr/bin/env python\n  jest" }],
    ["tox", { "tox.ini": "[testenv]\ncommands = pytest {envsitepackagesdir}" }],
  ])("stay whole where their text does not tell all: %s, case %#", (command, files) => {
    expect(follow(command, files)).toBe("whole");
  });

  test.each([
    ["make all", ["Makefile", "api/Makefile"]],
    ["just test", ["justfile"]],
    ["nox -s odd", ["noxfile.py"]],
  ])("of %s put their files in the harness", async (command, expected) => {
    const view = viewOf(FILES);
    const sideOf = await detectSides(stepsOf(command, ".", view), view);
    const files = ["Makefile", "api/Makefile", "justfile", "noxfile.py", "composer.json"];
    expect(files.filter((path) => sideOf(path) === "harness")).toEqual(expected);
  });
});

test("a workflow's target gives a result for each test, with its variables and in a folder that it makes", async () => {
  const env = { FROM_JOB: "a b" };
  const files = {
    [CI]: dump(workflow({ test: job([{ run: "set -e\nmake check", env: { FROM_STEP: "it's" } }], { env }) })),
    Makefile: "export OWN = c\ncheck: out\n\tcd out && node --test ../test/a.test.js\nout:\n\tmkdir $@\n",
    "test/a.test.js": `const { FROM_JOB, FROM_STEP, OWN } = process.env;
      require("node:test")([FROM_JOB, FROM_STEP, OWN, require("node:path").basename(process.cwd())].join(), () => {});`,
  };
  const { testbed, base } = await open(files, { recipe: await readCi(viewOf(files)) });
  const run = await testbed.runTests(base);
  expect([outcomes(run), run.failedSteps]).toEqual([["passed test/a.test.js > a b,it's,c,out"], []]);
});
