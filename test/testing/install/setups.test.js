import { expect, test } from "vitest";
import { manifest } from "../../proof/support.js";
import { setupFor } from "./support.js";

const python = (files) => setupFor({ "tests/test_a.py": "def test_a(): pass", ...files });
const PROJECT = '[project]\nname = "a"\n';
const GROUPS =
  '[dependency-groups]\ndocs = ["sphinx"]\nqa = [{ include-group = "Base_Tools" }]\nbase-tools = ["pytest", "x", { include-group = "qa" }]\n';

test.for([
  ["a group that holds the runner by another", { "pyproject.toml": PROJECT + GROUPS }, /'pytest' 'x' pytest$/],
  ["the same in uv", { "pyproject.toml": PROJECT + GROUPS, "uv.lock": "" }, /--all-extras --group qa$/],
  [
    "the tests' side of a conflict",
    {
      "pyproject.toml": `${PROJECT}[project.optional-dependencies]\nold = ["x<1"]\ntest = ["pytest"]\n[tool.uv]\nconflicts = [[{ extra = "old" }, { extra = "test" }]]`,
      "uv.lock": "",
    },
    /--all-extras --no-extra old$/,
  ],
  ["a runner that the lockfile lacks", { "pyproject.toml": PROJECT, "uv.lock": "" }, /uv pip install .* pytest/],
  [
    "Poetry's optional group and extra",
    {
      "pyproject.toml":
        '[tool.poetry.extras]\ntests = ["x"]\n[tool.poetry.group.test]\noptional = true\ndependencies.pytest = "^8"',
    },
    /--with test --extras tests$/,
  ],
  [
    "an extra that names the project itself",
    { "pyproject.toml": `${PROJECT}[project.optional-dependencies]\nfast = ["x"]\ntest = ["a[fast]"]` },
    / 2 'x' pytest$/,
  ],
  [
    "an extra in setup.cfg",
    { "setup.cfg": "[options]\r\n[options.extras_require]\r\ntesting =\r\n  x\r\ndocs = y" },
    /-e '.\[testing\]' pytest$/,
  ],
  [
    "an extra in setup.py",
    { "setup.py": "setup(extras_require={'tests': TESTS, 'docs': []})" },
    /-e '.\[tests\]' pytest$/,
  ],
  ["PDM's groups", { "pyproject.toml": `${PROJECT}[tool.pdm.dev-dependencies]\ntest = ["x"]` }, /'x' pytest$/],
  [
    "Hatch's environment",
    { "pyproject.toml": `${PROJECT}[tool.hatch.envs.hatch-test]\nextra-dependencies = ["x"]` },
    /'x' pytest$/,
  ],
  [
    "a Pipfile",
    { Pipfile: '[packages]\nx = "*"\n[dev-packages]\ny = { version = ">=1", extras = ["z"] }' },
    /'x' 'y\[z\]>=1' pytest$/,
  ],
  [
    "tox's deps",
    {
      "tox.ini":
        "[testenv]\ndeps =\n  x>1 # Why\n\n  py27: y\n  {[b]deps}\n  -r{toxinidir}/ci/requirements.txt\n[testenv:docs]\ndeps = z",
      "ci/requirements.txt": "",
    },
    /2 -r 'ci\/requirements.txt' 'x>1' pytest$/,
  ],
  [
    "requirements files",
    Object.fromEntries(
      [
        "requirements.txt",
        "test_requirements.txt",
        "requirements/tests.txt",
        "requirements-docs.txt",
        "docs/requirements.txt",
      ].map((path) => [path, ""]),
    ),
    /2 -r 'requirements.txt' -r 'test_requirements.txt' -r 'requirements\/tests.txt' pytest$/,
  ],
  [
    "a list with hashes, by itself",
    { "requirements.txt": "x==1 \\\n  --hash=sha256:0" },
    /-r 'requirements.txt' && .* pytest$/,
  ],
])("Python's install takes %s", async ([, files, command]) => {
  expect((await python(files)).install).toMatch(command);
});

test("a missing manager is fetched, and pip stands in for it only where the packages are public", async () => {
  const last = async (pyproject) => {
    let setup = (await python({ "pyproject.toml": pyproject, "uv.lock": "" })).mend(
      "env: ‘uv’: No such file or directory",
    ).next;
    expect(setup.install).toMatch(/pip install .* uv; .* uv sync --frozen/);
    for (let next = setup; next; next = setup.mend("error")?.next) setup = next;
    return setup.install;
  };
  expect(await last(PROJECT)).toMatch(/^python3 -m venv/);
  expect(await last(`${PROJECT}[[tool.uv.index]]\nurl = "https://own.test"`)).toContain("uv sync");
});

const node = (files, more) =>
  setupFor({ "package.json": manifest("node --test", { dependencies: { a: "1" }, ...more }), ...files });

test.for([
  [{ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, {}, "bash: line 1: pnpm: command not found", "'pnpm@8'"],
  [{ "pnpm-lock.yaml": "" }, { packageManager: "pnpm@9.1.0+sha512.0" }, "ERR_PNPM_BAD_PM_VERSION", "'pnpm@9.1.0'"],
  [{ "pnpm-lock.yaml": "" }, { engines: { pnpm: "file:a" } }, "pnpm: not found", "'pnpm@latest'"],
  [
    { "yarn.lock": "" },
    { packageManager: "yarn@3.8.0" },
    "Corepack must currently be enabled",
    "'@yarnpkg/cli-dist@3.8.0'",
  ],
  [{ "bun.lock": "" }, {}, "bash: line 1: bun: command not found", "npm install --no-package-lock"],
])("where the manager of %j is not to be had, set-up takes another", async ([files, more, output, command]) => {
  expect((await (await node(files, more)).mend(output)).next.install).toContain(command);
});

test("a failure with no way round names its cause, and no way round is tried twice", async () => {
  const setup = await node({});
  expect(await setup.mend("npm error code E404")).toEqual({ cause: "The registry lacks a package or a version." });
  const { next } = await setup.mend("npm error code ERESOLVE");
  expect(await next.mend("npm error code ERESOLVE")).toBeUndefined();
});

test("vendored Go modules are not fetched", async () => {
  expect(await setupFor({ "go.mod": "go 1.20\nrequire a.test/b v1.0.0", "vendor/modules.txt": "" })).toBeNull();
});

test.for([
  ["an application's list", { "requirements.txt": "flask" }, "flask"],
  [
    "a list that a package reads",
    { "setup.py": "setup(r=open('requirements.txt'))", "requirements.txt": "six" },
    "six",
  ],
  ["no list of a package's tools", { "setup.py": "setup()", "requirements.txt": "wheel" }, "pytest"],
  [
    "no such list of a package that needs nothing",
    { "pyproject.toml": `[build-system]\n${PROJECT}`, "requirements.txt": "tox" },
    "pytest",
  ],
  ["a plugin that .pytest.ini names", { ".pytest.ini": "[pytest]\naddopts = -n auto" }, "pytest-xdist"],
  ["a plugin that pytest's flags need", { "setup.cfg": "[tool:pytest]\naddopts =\n  --cov=a" }, "pytest-cov"],
])("with no index, the machine's Python must have %s", async ([, files, last]) => {
  expect((await python(files)).offline).toContain(` ${last} 2>/dev/null`);
});
