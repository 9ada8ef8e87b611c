// Each case is a base, and a change to it that `changed` applies. All lie beside SOURCE.

export const SOURCE = {
  "src/fare.js": "export const fare = 1;\n",
  "src/zone.ts": "export const zone = 1;\n",
  "tram/fare.py": "fare = 1\n",
  "fare.go": "package tram\n\nvar Fare = 1\n",
  "lib/fare.rb": "FARE = 1\n",
  "src/lib.rs": "pub const FARE: u8 = 1;\n",
  "test/fare.test.js": "",
  "tests/test_fare.py": "",
};

const on = (path, text, more) => (from, to) => [{ [path]: text, ...more }, { [path]: [from, to] }];
const scripts = (all, more) => JSON.stringify({ scripts: all, ...more }, null, 2);

const FLAT = `import js from "@eslint/js";
const shared = { complexity: ["error", 10] };
export default [
  js.configs.recommended,
  { rules: { ...shared, eqeqeq: "error", curly: "warn" } },
];
`;
const LEGACY = '{ "extends": "eslint:recommended", "rules": { "complexity": [2, 10], "eqeqeq": 2, "curly": 1 } }';
const flat = on("eslint.config.js", FLAT);
const block = (text) => flat("\n];", `\n  ${text},\n];`);
const biome = on("biome.json", '{ "files": { "includes": ["**"] }, "linter": { "rules": { "recommended": true } } }');
const STRICT = '\uFEFF{\r\n  // Shared\r\n  "compilerOptions": { "strict": true, "noUnusedLocals": true, },\r\n}';
const TSCONFIG =
  '{ "extends": "./config/base", "compilerOptions": { "target": "es2020", "module": "ESNext" }, "include": ["src"] }';
const tsconfig = on("tsconfig.json", TSCONFIG, { "config/base.json": STRICT });
const PYPROJECT = `[tool.ruff.lint]
select = ["E", "F", "B"]
ignore = ["E501"]

[tool.mypy]
strict = true

[tool.pyright]
typeCheckingMode = "strict"

[tool.coverage.report]
fail_under = 90
`;
const pyproject = on("pyproject.toml", PYPROJECT);
const table = (text) => pyproject(/$/, `\n${text}\n`);
const CFG = "[flake8]\nmax-line-length = 88\nextend-ignore = E203\n\n[mypy]\ndisallow_untyped_defs = True\n";
const cfg = on("setup.cfg", CFG);
const golangci = on(".golangci.yml", "linters:\n  enable:\n    - errcheck\n    - govet\n");
const codecov = on(
  "codecov.yml",
  "coverage:\n  status:\n    project:\n      default:\n        target: 90%\n        threshold: 1%\n",
);
const SCRIPTS = { test: "c8 --lines 90 node --test", lint: "eslint . --max-warnings 0", types: "tsc --noEmit" };
const manifest = on("package.json", scripts(SCRIPTS));
const MAKEFILE =
  "MIN_COVERAGE = 80\n\ncheck: lint test\n\nlint:\n\tgo vet ./...\n\truff check .\n\ntest:\n\tpytest --cov-fail-under=90\n";
const make = on("Makefile", MAKEFILE);
const WORKFLOW = `on: [push, pull_request]
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - run: npm run lint
      - run: npm test
  go:
    steps:
      - uses: golangci/golangci-lint-action@v6
`;
const CI = ".github/workflows/ci.yml";
const ci = on(CI, WORKFLOW, { "package.json": scripts(SCRIPTS) });
const checks = on(CI, WORKFLOW.replace("npm run lint", "npx tsc --noEmit").replace("npm test", "mypy ."));
const hooks = on(".pre-commit-config.yaml", "repos:\n- repo: x\n  rev: v1\n  hooks:\n  - id: flake8\n  - id: mypy\n");
const comment = (path, text) => [{}, { [path]: [/^/, `${text}\n`] }];
const trailing = (path, text) => [{}, { [path]: [/\n$/, ` ${text}\n`] }];

export const looser = {
  "every line left out of coverage": on(".coveragerc", "[report]\nexclude_lines =\n  pragma: no cover\n")(
    "cover\n",
    "cover\n  ^.*$\n",
  ),
  "a rule off": flat('eqeqeq: "error"', 'eqeqeq: "off"'),
  "a rule down": flat('eqeqeq: "error"', 'eqeqeq: ["warn", "always"]'),
  "a rule deleted": flat('eqeqeq: "error", ', ""),
  "a preset's rule down": flat("curly", '"no-unused-vars": "warn", curly'),
  "a preset dropped": flat("  js.configs.recommended,\n", ""),
  "a rule's limit raised": flat("10", "40"),
  "a rule off for one file": block('{ files: ["src/fare.js"], rules: { eqeqeq: 0 } }'),
  "a file ignored": block('{ ignores: ["src/fare.js"] }'),
  "a new ignore file": [{ ".eslintrc.json": LEGACY }, { ".eslintignore": "dist\nsrc/\n" }],
  "a rule lost in a migration": [
    { ".eslintrc.json": LEGACY },
    { ".eslintrc.json": null, "eslint.config.js": FLAT.replace('"error", c', '"off", c') },
  ],
  "settings deleted": [{ ".eslintrc.json": LEGACY }, { ".eslintrc.json": null }],
  "Biome's rule off": biome("true", 'true, "suspicious": { "noDoubleEquals": { "level": "off" } }'),
  "Biome's linter off": biome('"rules"', '"enabled": false, "rules"'),
  "Biome's files narrowed": biome('"**"', '"**", "!src/fare.js"'),
  "strict off in what tsconfig extends": [tsconfig()[0], { "config/base.json": ['"strict": true', '"strict": false'] }],
  "a part of strict overridden": tsconfig('"target"', '"strictNullChecks": false, "target"'),
  "tsconfig extends nothing": tsconfig('"extends": "./config/base", ', ""),
  "tsconfig excludes a file": tsconfig('"include"', '"exclude": ["src/zone.ts"], "include"'),
  "tsconfig includes less": tsconfig('["src"]', '["src/fare.js"]'),
  "ruff ignores a rule": pyproject('"E501"', '"E501", "F401"'),
  "ruff selects less": pyproject(', "B"', ""),
  "ruff spares a file": table('[tool.ruff.lint.per-file-ignores]\n"tram/fare.py" = ["B006"]'),
  "ruff's first settings": [{ Makefile: MAKEFILE }, { "ruff.toml": 'lint.ignore = ["F841"]' }],
  "mypy spares a module": table('[[tool.mypy.overrides]]\nmodule = "tram.*"\nignore_errors = true'),
  "mypy excludes by a pattern": pyproject("strict = true", "strict = true\nexclude = ['^tram/fare\\.py$']"),
  "mypy's section for a module": cfg(/$/, "\n[mypy-tram.fare]\ndisallow_untyped_defs = False\n"),
  "pyright's mode": pyproject('"strict"', '"basic"'),
  "flake8's line length": cfg("88", "200"),
  "flake8 spares a file": cfg("E203", "E203\nper-file-ignores =\n    tests/*: S101\n    tram/fare.py:E711,F841"),
  "pylint disables": on(".pylintrc", "[MESSAGES CONTROL]\ndisable=fixme\n")("fixme", "fixme,\n  broad-except"),
  "golangci drops a linter": golangci("    - errcheck\n", ""),
  "golangci spares a file": golangci(
    /$/,
    "issues:\n  exclude-rules:\n    - path: fare\\.go\n      linters: [errcheck]\n",
  ),
  "clippy allows": on("Cargo.toml", '[lints.clippy]\nunwrap_used = "deny"\n')("deny", "allow"),
  "RuboCop spares a file": on(".rubocop.yml", "Metrics/AbcSize:\n  Max: 20\n")(/$/, "  Exclude: [lib/fare.rb]\n"),
  "coverage.py's floor": pyproject("90", "60"),
  "coverage.py omits": table('[tool.coverage.run]\nomit = ["*/fare.py"]'),
  "jest's floor": on("jest.config.js", "module.exports = { coverageThreshold: { global: { lines: 90 } } };")("90", "9"),
  "vitest excludes": on("vitest.config.ts", "export default defineConfig({ test: { coverage: { all: true } } });")(
    "all",
    'exclude: ["src/fare.js"], all',
  ),
  "codecov's target": codecov("90%", "70%"),
  "codecov's leeway": codecov("1%", "20%"),
  "a floor in a script": manifest("90", "50"),
  "a floor in a target": make("=90", "=10"),
  "a floor in a variable": make("80", "40"),
  "more warnings": manifest("warnings 0", "warnings 50"),
  "a script checks fewer files": manifest("eslint .", "eslint test"),
  "a script is forgiven": manifest("--noEmit", "--noEmit || true"),
  "a script is emptied": manifest("tsc --noEmit", "echo ok"),
  "a target is forgiven": make("\truff", "\t-ruff"),
  "a target loses a tool": make("\tgo vet ./...\n", ""),
  "a target is no longer needed": make("check: lint", "check:"),
  "vitest's floor": on("vitest.config.ts", "export default { test: { coverage: { thresholds: { lines: 90 } } } };")(
    "90",
    "50",
  ),
  "Go's floor": on(".testcoverage.yml", "threshold:\n  total: 90\n")("90", "50"),
  "jsconfig checks nothing": on("jsconfig.json", '{ "compilerOptions": { "checkJs": true } }')("true", "false"),
  "what pyright extends": on("base.json", '{ "typeCheckingMode": "strict" }', {
    "pyrightconfig.json": '{ "extends": "./base.json" }',
  })("strict", "off"),
  "a TypeScript rule off": block('{ files: ["**/*.ts"], rules: { "@typescript-eslint/no-explicit-any": "off" } }'),
  "tsc's step dropped": checks(/.*tsc.*\n/, ""),
  "tsc's step may fail": checks("--noEmit", "--noEmit\n        continue-on-error: true"),
  "mypy's step dropped": checks(/.*mypy.*\n/, ""),
  "mypy's step is forgiven": checks("mypy .", "mypy . || true"),
  "golangci's step may fail": checks("@v6", "@v6\n        continue-on-error: true"),
  "a step dropped": ci("      - run: npm run lint\n", ""),
  "a job dropped": ci(/ {2}go:.*/s, ""),
  "a step may fail": ci("npm test", "npm test\n        continue-on-error: true"),
  "a job never runs": ci("  go:", "  go:\n    if: false"),
  "a step is forgiven": ci("run lint", "run lint || true"),
  "CI runs only by hand": ci("[push, pull_request]", "workflow_dispatch"),
  "CI runs only after a merge": ci("[push, pull_request]", "{ push: { branches: [main] } }"),
  "a linter always exits with 0": on("Makefile", "lint:\n\tgolangci-lint run\n")("run", "run --issues-exit-code=0"),
  "a preset's call ignores a file": on("eslint.config.js", 'module.exports = require("neostandard")({});')(
    "{}",
    '{ ignores: ["src"] }',
  ),
  "Rust allows all": comment("src/lib.rs", "#![allow(clippy::all)]"),
  "ruff selects a part of all": on("ruff.toml", 'lint.select = ["ALL"]')("ALL", "E"),
  "tox loses a tool": on("tox.ini", "[tox]\nenvlist = py\n[testenv]\ncommands =\n  pytest\n  mypy .\n")(
    "  mypy .\n",
    "",
  ),
  "node's own floor": on("package.json", scripts({ coverage: "node --test --test-coverage-lines=90" }))("90", "50"),
  "a hook dropped": hooks("  - id: mypy\n", ""),
  "a hook spares a file": hooks("mypy", "mypy\n    exclude: ^tram/"),
  "eslint-disable": comment("src/fare.js", "/* eslint-disable */"),
  "eslint-disable for a rule": comment("src/fare.js", "/* eslint-disable eqeqeq */"),
  "ts-nocheck": comment("src/zone.ts", "// @ts-nocheck"),
  "a line with no rule": trailing("src/fare.js", "// eslint-disable-line"),
  "ruff's noqa": comment("tram/fare.py", "# ruff: noqa"),
  "a bare noqa": trailing("tram/fare.py", "# noqa"),
  "nolint for a file": comment("fare.go", "//nolint:errcheck"),
  "nolint for all": trailing("fare.go", "//nolint:all"),
  "many suppressions": comment("tram/fare.py", "a = 1  # type: ignore[misc]\n".repeat(3)),
};

export const noLooser = {
  "lines for types left out of coverage": on(".coveragerc", "[report]\nexclude_lines =\n  pragma: no cover\n")(
    "cover\n",
    "cover\n  ^ +\\.\\.\\.$\n",
  ),
  "a rule up": flat('curly: "warn"', 'curly: "error"'),
  "a new rule that warns": flat("curly", '"no-shadow": "warn", curly'),
  "a rule replaced by a plugin's": flat('eqeqeq: "error"', 'eqeqeq: "off", "vue/eqeqeq": "error"'),
  "a limit lowered": flat("10", "8"),
  "a stricter preset, with an exception": flat(/recommended,(.*)curly/s, 'all,$1"no-ternary": "off", curly'),
  "output ignored": block('{ ignores: ["dist/", "coverage"] }'),
  "a rule off for tests": block('{ files: ["test/**"], rules: { eqeqeq: "off" } }'),
  "a migration": [{ ".eslintrc.json": LEGACY }, { ".eslintrc.json": null, "eslint.config.js": FLAT }],
  "another linter": [
    { ".eslintrc.json": LEGACY, "package.json": scripts(SCRIPTS) },
    {
      ".eslintrc.json": null,
      "biome.json": '{ "linter": { "rules": { "style": "off" } } }',
      "package.json": [/eslint.* 0/, "biome ci"],
    },
  ],
  "an ignored file renamed": [
    { ".eslintrc.json": LEGACY, ".eslintignore": "src/fare.js" },
    { ".eslintignore": "src/price.js", "src/fare.js": null, "src/price.js": SOURCE["src/fare.js"] },
  ],
  "tsconfig asks more": tsconfig(
    '"target": "es2020"',
    '"noImplicitReturns": true, "skipLibCheck": true, "target": "es2022"',
  ),
  "tsconfig in one file": [tsconfig()[0], { "tsconfig.json": STRICT, "config/base.json": null }],
  "a tsconfig for the build": [tsconfig()[0], { "tsconfig.build.json": '{ "exclude": ["src/zone.ts"] }' }],
  "ruff selects more, with an exception": pyproject(/"B"\](.*)"E501"/s, '"B", "D"]$1"E501", "D203"'),
  "ruff ignores less": pyproject('ignore = ["E501"]\n', ""),
  "mypy spares a dependency": table('[[tool.mypy.overrides]]\nmodule = "yaml.*"\nignore_missing_imports = true'),
  "INI becomes TOML": [
    { "setup.cfg": CFG },
    { "setup.cfg": [/\[mypy.*/s, ""], "pyproject.toml": "[tool.mypy]\ndisallow_untyped_defs = true\n" },
  ],
  "golangci's next version": golangci(/.*/s, 'version: "2"\nlinters:\n  default: standard\n'),
  "golangci gains a linter": golangci(/$/, "    - staticcheck\n"),
  "a floor raised": pyproject("90", "95"),
  "a floor moved to a file": [
    { Makefile: MAKEFILE },
    { Makefile: [" --cov-fail-under=90", ""], ".coveragerc": "[report]\nfail_under = 90\n" },
  ],
  "a script renamed": manifest('"types"', '"typecheck"'),
  "a tool replaced by an unknown one": on("package.json", scripts({ "test:api": "tsd" }))("tsd", "tstyche"),
  "a script split": manifest('"lint": "', '"lint": "npm run lint:js", "lint:js": "'),
  "an action's version": ci("@v6", "@v8"),
  "a step named and spelled out": ci("run: npm run lint", "name: Lint\n        run: npx eslint . --max-warnings 0"),
  "an action replaced by its program": ci(/uses: golangci.*/, "run: golangci-lint run"),
  "a new step that may fail": ci("npm test", "npm test\n      - run: npm audit\n        continue-on-error: true"),
  "a job in a file of its own": [
    ci()[0],
    { [CI]: [/ {2}go:.*/s, ""], ".github/workflows/go.yml": WORKFLOW.replace(/ {2}test:.*test\n/s, "") },
  ],
  "a linter's next version, with an exception": [
    { "package.json": scripts({}, { devDependencies: { xo: "^1.0.0" }, xo: { rules: {} } }) },
    { "package.json": scripts({}, { devDependencies: { xo: "^2.0.0" }, xo: { rules: { "no-new-thing": "off" } } }) },
  ],
  "a hook replaced": hooks("flake8", "ruff"),
  "one narrow suppression": comment("src/fare.js", "// eslint-disable-next-line eqeqeq -- null and undefined alike"),
  "a suppression that ends": comment(
    "src/fare.js",
    "/* eslint-disable no-console */\nconsole.log(1);\n/* eslint-enable */",
  ),
  "an expected error": comment("src/zone.ts", "// @ts-expect-error: the types lack it"),
  "a noqa with its rule": trailing("tram/fare.py", "# noqa: E501"),
  "a nolint with its rule": trailing("fare.go", "//nolint:gochecknoglobals // set by the linker"),
  "a directive in a string": comment("src/fare.js", 'export const HEADER = "/* eslint-disable */";'),
  "a suppression in a test": comment("test/fare.test.js", "/* eslint-disable */"),
};
