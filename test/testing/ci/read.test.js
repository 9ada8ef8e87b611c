import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { EMPTY_RECIPE, Recipe } from "../../../src/domain/outputs/recipe.ts";
import { isCiFile, readCi } from "../../../src/testing/recipe/ci/index.ts";
import { CI, job, read, texts, viewOf, workflow, x } from "./support.js";

test("reads a whole job, and names the source of each entry", async () => {
  const steps = [
    { uses: "actions/checkout@v4" },
    { uses: "actions/setup-node@v4", with: { "node-version": x("matrix.node") } },
    "sudo apt-get update && sudo apt-get install -y libvips-dev",
    "npm ci\nnpm install --no-save left-pad",
    "npm run lint\nnpm run build",
    { name: "Test", run: "npm test", env: { TZ: "Asia/Tokyo" } },
    { uses: "codecov/codecov-action@v5" },
    "npm run ship",
  ];
  const scripts = { lint: "eslint .", build: "tsc", test: "vitest run", ship: "npm run build && npm publish" };
  const strategy = { matrix: { node: [20, 22, "nightly"], os: ["windows-latest", "ubuntu-latest"] } };
  const recipe = await read(
    { unit: job(steps, { strategy, "runs-on": x("matrix.os"), env: { MODE: "strict" } }) },
    { "package.json": { scripts } },
  );
  const at = (step) => ({ kind: "ci", file: CI, place: step ? `job unit, step ${step}` : "job unit" });
  const command = (text, step) => ({ text, dir: ".", source: at(step) });
  expect(Recipe.parse(recipe)).toEqual({
    toolchains: [{ name: "node", version: "22", source: at(2) }],
    packages: [{ name: "libvips-dev", source: at(3) }],
    services: [],
    variables: [{ name: "MODE", value: "strict", source: at() }],
    setup: [command("npm install --no-save left-pad", 4)],
    prepare: [{ ...command("npm run build", 5), isBuild: true }],
    test: [command("TZ=Asia/Tokyo npm test", '"Test"')],
    checks: [
      { ...command("npm run lint", 5), kind: "lint" },
      { ...command("npm run build", 5), kind: "build" },
    ],
    leftOut: [{ text: "npm run ship", reason: "publishes", source: at(8) }],
  });
});

const NODE = { "package.json": { scripts: { test: "jest" } } };
const PYTHON = { "pyproject.toml": "[project]\nname = 'a'", "tests/unit/test_a.py": "", "tests/api/test_b.py": "" };
const steps = (list, files, more) => read({ test: job(list, more) }, files);
const toolchains = (recipe) => recipe.toolchains.map(({ name, version }) => `${name}@${version}`).join();

describe("workflows", () => {
  const tested = (command, more) => workflow({ test: job([command]) }, more);
  const testsOf = async (files) => texts((await readCi(viewOf(files))).test);

  test("say nothing when they are missing, broken, Dev-Genius's own, or started by no change", async () => {
    const files = {
      ".github/workflows/broken.yml": "on: [push\njobs: {",
      ".github/workflows/empty.yml": "",
      ".github/workflows/dev-genius-step.yml": tested("npm test"),
      ".github/workflows/nightly.yml": tested("npm test", { on: { schedule: [] } }),
      ".github/workflows/tags.yml": tested("npm test", { on: { push: { tags: ["v*"] } } }),
      ".github/workflows/closed.yml": tested("npm test", { on: { pull_request: { types: ["closed"] } } }),
      ".github/workflows/mac.yml": workflow({ test: job(["npm test"], { "runs-on": "macos-15" }) }),
    };
    expect(await readCi(viewOf(NODE))).toEqual(EMPTY_RECIPE);
    expect(await readCi(viewOf({ ...NODE, ...files }))).toEqual(EMPTY_RECIPE);
    expect(await testsOf({ ...files, [CI]: tested("pytest") })).toEqual(["pytest"]);
  });

  test("of a push are read only if none tests a pull request", async () => {
    const push = { ".github/workflows/a.yml": tested("pytest -x", { on: ["push"] }) };
    expect(await testsOf({ ...push, [CI]: tested("pytest") })).toEqual(["pytest"]);
    const recipe = await readCi(viewOf({ ...push, [CI]: tested("ruff check .") }));
    expect([texts(recipe.test), texts(recipe.checks)]).toEqual([["pytest -x"], ["ruff check ."]]);
  });

  test("are read as GitHub reads them: with a BOM, CRLF, anchors and loose brackets", async () => {
    const lines = [
      "\uFEFFon:",
      "  pull_request:",
      "env: &all",
      "  A: 1",
      "jobs:",
      "  test:",
      "    runs-on: [",
      "    linux,",
      "    ]",
      "    env: *all",
    ];
    const text = [...lines, "    steps:", "      - run: |", "          pytest \\", "            -x", ""].join("\r\n");
    expect(await testsOf({ [CI]: text })).toEqual(["pytest -x"]);
  });

  test("Copilot's set-up is added to the tests'", async () => {
    const setUp = job([{ uses: "actions/setup-go@v5", with: { "go-version": "1.23" } }, "go install a.io/gen@v1"]);
    const copilot = workflow({ "copilot-setup-steps": setUp }, { on: "workflow_dispatch" });
    const recipe = await steps(["go test ./..."], { ".github/workflows/copilot-setup-steps.yml": copilot });
    expect([toolchains(recipe), texts(recipe.setup)]).toEqual(["go@1.23", ["go install a.io/gen@v1"]]);
  });

  test.each(["./", "$/"])("call local workflows and actions, with inputs (%s)", async (here) => {
    const action = {
      inputs: { version: { default: "3.11" }, extra: { default: "test" } },
      runs: {
        using: "composite",
        steps: [
          { uses: "actions/setup-python@v5", with: { "python-version": x("inputs.version") } },
          { run: `pip install -e '.[${x("inputs.extra")}]'`, shell: "bash" },
          { uses: `${here}.github/actions/set-up` },
        ],
      },
    };
    const inputs = { python: { type: "string" }, slow: { type: "boolean", default: false } };
    const called = job([
      { uses: `${here}.github/actions/set-up`, with: { version: x("inputs.python") } },
      { run: "pytest --slow", if: "inputs.slow" },
      { uses: "nick-fields/retry@v3", with: { command: "pytest" } },
    ]);
    const recipe = await read(
      { call: { uses: `${here}.github/workflows/shared.yml`, with: { python: "3.12" } } },
      {
        ".github/workflows/shared.yml": workflow({ unit: called }, { on: { workflow_call: { inputs } } }),
        ".github/actions/set-up/action.yml": action,
      },
    );
    expect([toolchains(recipe), texts(recipe.test)]).toEqual(["python@3.12", ["pytest"]]);
    const source = { kind: "ci", file: ".github/actions/set-up/action.yml", place: "job unit, step 2" };
    expect(recipe.setup).toEqual([{ text: "pip install -e '.[test]'", dir: ".", source }]);
  });

  test("names the files that it depends on", () => {
    const files = [
      CI,
      ".github/actions/a/action.yaml",
      ".nvmrc",
      "api/Makefile",
      "noxfile.py",
      "scripts/test",
      "ci.sh",
    ];
    expect([...files, "src/a.js", ".github/workflows/dev-genius.yml"].filter(isCiFile)).toEqual(files);
  });
});

test.each([
  ["actions/setup-node@v4", { "node-version-file": ".nvmrc" }, { ".nvmrc": "v22.1\r\n" }, "node@22.1"],
  [
    "actions/setup-node@v4",
    { "node-version-file": "package.json" },
    { "package.json": { engines: { node: ">=20" } } },
    "node@>=20",
  ],
  ["actions/setup-go@v5", { "go-version-file": "go.mod" }, { "go.mod": "module a\ngo 1.22\n" }, "go@1.22"],
  ["actions/setup-python@v5", {}, { ".python-version": "# ours\n3.12\n" }, "python@3.12"],
  ["actions/setup-dotnet@v4", { "dotnet-version": "6.0.x\n8.0.x\n" }, {}, "dotnet@8.0.x"],
  ["ruby/setup-ruby@v1", {}, { ".tool-versions": "nodejs 20\nruby 3.3.1\n" }, "ruby@3.3.1"],
  ["astral-sh/setup-uv@v6", { version: "0.9.1", "python-version": "3.13" }, {}, "python@3.13,uv@0.9.1"],
  ["dtolnay/rust-toolchain@1.80", {}, {}, "rust@1.80"],
  ["jdx/mise-action@v2", {}, { "mise.toml": '[env]\na = "1"\n[tools]\nbun = "1.2"\n' }, "bun@1.2"],
  [
    "pnpm/action-setup@v4",
    {},
    { "package.json": { packageManager: "pnpm@9.1.0" }, "pnpm-lock.yaml": "" },
    "pnpm@9.1.0",
  ],
])("reads the toolchain of %s, case %#", async (uses, inputs, files, expected) => {
  expect(toolchains(await steps([{ uses, with: inputs }, "pytest"], files))).toBe(expected);
});

describe("a matrix", () => {
  const over = async (matrix, step, more) =>
    texts((await steps([step], PYTHON, { strategy: { matrix }, ...more })).test);

  test.each([
    [{ v: ["3.9", "3.12", "3.10", "3.14-dev", "3.13t", "pypy3.10"] }, "3.12"],
    [{ include: [24, 25].map((v) => ({ v, node: v })) }, "24"],
    [{ v: ["1.70", "stable", "beta", "nightly"] }, "stable"],
    [{ v: ["3.10", "3.11", "3.12", "3.13", "3.14"] }, "3.13"],
    [{ v: [20, 22], os: ["ubuntu-latest", "macos-latest"], exclude: [{ v: 22, os: "ubuntu-latest" }] }, "20"],
    [{ v: [20], include: [{ v: 22 }, { v: 24, experimental: true }] }, "22"],
    [
      {
        include: [
          { v: 1, os: "ubuntu-latest" },
          { v: 2, os: "windows-latest" },
        ],
      },
      "1",
    ],
    [x(`fromJSON('{"v": [7, 8]}')`), "8"],
  ])("gives one plain cell, case %#", async (matrix, version) => {
    const more = { "runs-on": x("matrix.os || 'ubuntu-latest'") };
    expect(await over(matrix, `pytest --v=${x("matrix.v")}`, more)).toEqual([`pytest --v=${version}`]);
  });

  test("over folders gives each of them", async () => {
    const matrix = { v: [1, 2], part: ["unit", "api"] };
    expect(await over(matrix, `pytest tests/${x("matrix.part")}`)).toEqual(["pytest tests/unit", "pytest tests/api"]);
    const step = { run: "pytest", "working-directory": x("matrix.dir") };
    const files = { "a/test_a.py": "", "b/test_b.py": "" };
    expect(texts((await steps([step], files, { strategy: { matrix: { dir: ["a", "b"] } } })).test)).toEqual([
      "a: pytest",
      "b: pytest",
    ]);
  });

  test("over shards loses the sharding, or else gives every shard", async () => {
    const matrix = { shard: [1, 2] };
    expect(await over(matrix, `jest --shard=${x("matrix.shard")}/${x("strategy.job-total")}`)).toEqual(["jest"]);
    expect(await over(matrix, `pytest --splits 2 --group ${x("matrix.shard")}`)).toEqual(["pytest"]);
    expect(await over(matrix, "pytest", { env: { PART: x("matrix.shard") } })).toEqual([
      "PART=1 pytest",
      "PART=2 pytest",
    ]);
  });

  test("that another job computes is read where its values are not needed", async () => {
    const matrix = x("fromJSON(needs.plan.outputs.matrix)");
    expect([await over(matrix, "pytest"), await over(matrix, `pytest ${x("matrix.part")}`)]).toEqual([["pytest"], []]);
  });
});

test.each([
  ["github.event_name == 'push'", false],
  ["needs.a.outputs.b == 'x' && github.ref == 'refs/heads/main'", false],
  [x("runner.os == 'Windows'"), false],
  ["contains(github.event.pull_request.labels.*.name, 'full')", false],
  ["github.actor == 'dependabot[bot]'", false],
  ["failure()", false],
  ["env.TOKEN != ''", false],
  ["needs.changes.outputs.api == 'true'", true],
  ["steps.cache.outputs.cache-hit != 'true'", true],
  [x("!cancelled() && !github.event.pull_request.draft"), true],
])("a step with the condition %s runs: %s", async (condition, runs) => {
  const recipe = await steps([{ run: "pytest", if: condition }], {}, { env: { TOKEN: x("secrets.TOKEN") } });
  expect(recipe.test).toHaveLength(Number(runs));
});

describe("a command", () => {
  test("gets its folder and its variables, and works in a shell", async () => {
    const list = [
      { uses: "actions/checkout@v4", with: { path: "repo" } },
      'echo "LATER=b c" >> "$GITHUB_ENV"\necho "$GITHUB_WORKSPACE/repo/tools" >> $GITHUB_PATH',
      {
        run: 'set -eu\n# it\'s a loop\ncd src\nN=2\nfor one in 1 $N; do\n  run-tests "$one" "$OWN" "$DATA"\ndone',
        env: { OWN: "it's $HOME", DATA: `${x("github.workspace")}/repo/data` },
      },
    ];
    const more = { env: { FIRST: "a", FORCE_COLOR: 1 }, defaults: { run: { "working-directory": "repo/api" } } };
    const recipe = await steps(list, { "api/src/a.c": "" }, more);
    expect(recipe.variables.map(({ name, value }) => `${name}=${value}`)).toEqual(["FIRST=a", "LATER=b c"]);
    const [{ text, dir }] = recipe.test;
    const script = `run-tests() { echo "$@" "\${PATH%%:*}"; }; PWD=/top/${dir}; ${text}`;
    const line = (one) => `${one} it's $HOME /top/api/src/../../data /top/api/src/../../tools\n`;
    expect(execFileSync("bash", ["-c", script], { encoding: "utf8" })).toBe(line(1) + line(2));
  });

  test.each([
    ["npm ci --ignore-scripts", null],
    ["npm install -g pnpm@9", null],
    ["python -m pip install --upgrade pip", null],
    ["node --version && echo ready", null],
    ["bash <(curl -s https://codecov.io/bash)", null],
    ["cd fixtures && npm ci", "setup"],
    ["pip install -r requirements/test.txt", "setup"],
    ["if [ -f extra.txt ]; then pip install -r extra.txt; fi", "setup"],
    ["curl -sL https://example.com/a.tgz | tar xz", "setup"],
    ["cp .env.example .env", "prepare"],
    [`node -e "console.log('a b')"`, "prepare"],
    ["npx prisma migrate deploy", "prepare"],
    ["npm run db:setup:test", "prepare"],
    ["npx tsc --noEmit", "types"],
    ["cargo fmt --check", "format"],
    ["go vet ./...", "lint"],
    ["npm run test:style", "lint"],
    ["npm run test:quick", "lint"],
    ["docker compose up -d", "machine"],
    ["sudo sysctl -w a=1", "machine"],
    ["npm start &", "machine"],
    ["sh -c 'npm run up'", "machine"],
    ["npm run build && npm publish", "publishes"],
    ["npm run release", "publishes"],
    ["./ci/finish.sh", "publishes"],
    ["make site", "publishes"],
    [`node a.js ${x("secrets.KEY")}`, "secret"],
    ["node a.js $TOKEN", "secret"],
    [{ run: "node a.js", env: { GH_TOKEN: x("github.token") } }, "secret"],
    [`node a.js "${x("github.event.pull_request.title")}"`, "expression"],
    [`node a.js ${x("github.head_ref")}`, "expression"],
    ["node a.js $GITHUB_REF_NAME", "expression"],
    [{ uses: "someone/start-queue@v1" }, "action"],
  ])("%j is sorted as %s", async (step, expected) => {
    const scripts = {
      test: "jest",
      release: "node go.js",
      up: "docker run a",
      "test:quick": "eslint .",
      "test:style": "node s.js",
      "db:setup:test": "node db.js",
    };
    const files = {
      "package.json": { scripts },
      "fixtures/package.json": {},
      "ci/finish.sh": "if true; then\n  git push\nfi",
      Makefile: "site:\n\tcp $(wildcard *.html) out\n\taws s3 sync out s3://a",
    };
    const recipe = await steps([step, "npm test"], files, { env: { TOKEN: x("secrets.TOKEN") } });
    const found = [
      ...recipe.setup.map(() => "setup"),
      ...recipe.prepare.map(() => "prepare"),
      ...recipe.checks.map(({ kind }) => kind),
      ...recipe.leftOut.map(({ reason }) => reason),
    ];
    expect([found, texts(recipe.test), recipe.variables]).toEqual([expected ? [expected] : [], ["npm test"], []]);
  });

  test.each([
    ["go test ./... 2>&1 | tee out.txt", [], "go test ./..."],
    ["gotestsum --format dots -- -short ./...", [], "go test -short ./..."],
    [
      "uv run --frozen --group test --with extra pytest -q",
      ["uv sync --inexact --group test", "uv pip install extra"],
      "pytest -q",
    ],
    ["cargo +stable nextest run --profile ci --workspace", [], "cargo test --workspace"],
    ["pytest -v || status=$?", [], "pytest -v"],
    ["mvn -B clean verify", [], "mvn -B test"],
    ["make check", ["pip install -r test.txt"], "make check"],
    ["tox -e py", ["python -m pip install 'pytest>=8'"], "pytest tests"],
    ["mkdir out && cd out && ctest", [], "cd out; ctest"],
  ])("%s is made to run with no network", async (step, setup, command) => {
    const files = {
      Makefile: "check: tools\n\tpytest\ntools:\n\tpip install -r test.txt",
      "tox.ini": "[testenv]\ndeps = pytest>=8\ncommands = pytest {posargs:tests}",
    };
    const recipe = await steps([step], files);
    expect([texts(recipe.setup), texts(recipe.test)]).toEqual([setup, [command]]);
  });
});

test("pip's installs go through uv where uv made the environment", async () => {
  const recipe = await steps(["python -m pip install -U pip", "pip install --user extra", "pytest"], { "uv.lock": "" });
  expect(texts(recipe.setup)).toEqual(["uv pip install extra"]);
});

describe("services", () => {
  const ports = (recipe) => recipe.services.map(({ name, ports }) => [name, ports]);

  test("have their ports, also where the runner picks one", async () => {
    const services = {
      db: { image: "postgres:16", env: { POSTGRES_PASSWORD: "p" }, ports: ["5433:5432"] },
      cache: { image: "redis", ports: ["6379/tcp"] },
      off: { image: x("''") },
    };
    const recipe = await steps(
      [{ run: "pytest", env: { PORT: x("job.services.cache.ports[6379]") } }],
      {},
      { services },
    );
    expect(ports(recipe)).toEqual([
      ["db", [{ host: 5433, container: 5432 }]],
      ["cache", [{ host: 6379, container: 6379 }]],
    ]);
    expect([recipe.services[0].env, texts(recipe.test)]).toEqual([{ POSTGRES_PASSWORD: "p" }, ["PORT=6379 pytest"]]);
  });

  test("of a job in a container move to loopback", async () => {
    const env = { URL: "postgres://postgres:postgres@postgres/postgres", PGHOST: "postgres", PGUSER: "postgres" };
    const recipe = await steps(
      ["pytest"],
      {},
      { container: "python:3.12-slim", env, services: { postgres: { image: "postgres" } } },
    );
    expect([toolchains(recipe), ports(recipe)]).toEqual([
      "python@3.12",
      [["postgres", [{ host: 5432, container: 5432 }]]],
    ]);
    expect(recipe.variables.map(({ value }) => value)).toEqual([
      "postgres://postgres:postgres@127.0.0.1/postgres",
      "127.0.0.1",
      "postgres",
    ]);
  });
});

test.each([
  [
    "each project's",
    { api: ["pytest"], web: ["cd web && npx vitest run"], tool: ["go test ./..."] },
    ["pytest", "web: npx vitest run", "go test ./..."],
  ],
  ["each part", { a: ["pytest tests/unit"], b: ["pytest tests/api"] }, ["pytest tests/unit", "pytest tests/api"]],
  ["the whole, not its part", { a: ["pytest tests/unit"], b: ["pytest"] }, ["pytest"]],
  [
    "the same tests once",
    { coverage: ["pytest --cov"], test: ["pytest", "pytest -W error"], msrv: ["pytest -x"] },
    ["pytest"],
  ],
  ["a runner before a script that hides one", { a: ["./run-tests"], b: ["pytest"] }, ["pytest"]],
  [
    "no browser or benchmark",
    { e2e: ["npx jest -c web"], bench: ["go test -bench ."], b: ["pytest", "npx playwright test"] },
    ["pytest"],
  ],
  ["no browser's though CI has nothing else", { e2e: ["npx playwright test"] }, []],
  [
    "nothing of another repository",
    { a: [{ uses: "actions/checkout@v4", with: { repository: "o/r" } }, "jest"], b: ["pytest"] },
    ["pytest"],
  ],
])("of several jobs' tests it takes %s", async (_, jobs, expected) => {
  const all = Object.fromEntries(Object.entries(jobs).map(([name, list]) => [name, job(list)]));
  expect(texts((await read(all, { ...PYTHON, "web/a.test.js": "" })).test)).toEqual(expected);
});

test("a browser's tests are taken where the repository has no others", async () => {
  expect(texts((await read({ e2e: job(["npx playwright test"]) })).test)).toEqual(["npx playwright test"]);
});

test("checks come from any job, with what installs their tools and nothing else", async () => {
  const lint = job(["pip install ruff==0.9", "pip install sphinx", "ruff check .", "ruff check --fix src"]);
  const recipe = await read({ lint, test: job(["pytest"]) });
  expect([texts(recipe.checks), texts(recipe.setup)]).toEqual([
    ["ruff check .", "ruff check --fix src"],
    ["pip install ruff==0.9"],
  ]);
});

test("a step's plain output is known to later steps, and one that a shell works out is not", async () => {
  const recipeWith = (value) =>
    read(
      {
        unit: job([
          { id: "a", run: `echo "dir=${value}" >> "$GITHUB_OUTPUT"` },
          `node --test ${x("steps.a.outputs.dir")}`,
        ]),
      },
      { "unit/a.test.js": "" },
    );
  expect(texts((await recipeWith("unit")).test)).toEqual(["node --test unit"]);
  expect((await recipeWith("$(ls)")).test).toEqual([]);
});

test("tests that a build makes do not stand for the others", async () => {
  const scripts = { test: "mocha test/*.mjs", "test:built": "mocha ./build/test/typed/*.js" };
  const recipe = await read(
    { unit: job(["npm test"]), typed: job(["npm run test:built"]) },
    { "package.json": { scripts }, "test/a.mjs": "" },
  );
  expect(texts(recipe.test)).toEqual(["npm test", "npm run test:built"]);
});

test("of two runs of a crate's tests, the one with its usual features is taken", async () => {
  const recipe = await steps(["cargo test --no-default-features", "cargo test"], {
    "Cargo.toml": "[package]",
    "src/lib.rs": "",
  });
  expect(texts(recipe.test)).toEqual(["cargo test"]);
});
