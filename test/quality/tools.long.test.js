import { describe, expect, test } from "vitest";
import { Product } from "../../src/domain/outputs/product.ts";
import { checkCoverage, linesToCover } from "../../src/quality/coverage.ts";
import { checkDependencies } from "../../src/quality/dependencies.ts";
import { checkRunning } from "../../src/quality/running.ts";
import { Quality } from "../../src/settings/quality.ts";
import { caches, LINK_VITEST, MODULES, manifest, nodeTests, open, vitestTests } from "../proof/support.js";
import { needs } from "../support/needs.js";
import { advisory, startRegistry, TINY, TOKEN } from "../support/registry.js";
import { SERVER } from "./support.js";

const FILES = { "package.json": manifest("node --test"), "test/a.test.js": nodeTests('test("a", () => {});') };

describe("the audit, by npm against a private registry", () => {
  const lock = (packages) => JSON.stringify({ lockfileVersion: 3, packages: { "": {}, ...packages } });
  const tiny = { "node_modules/tiny": { version: "1.0.0" } };
  const old = { "node_modules/old": { version: "1.0.0" } };

  async function audit(context, advisories, files, change) {
    needs(context, "bubblewrap");
    const { npmrc, env, audited } = await startRegistry({ advisories });
    const all = { ...FILES, ".npmrc": npmrc, ...files };
    const setting = await open(all, { change, env, sandbox: true, registryToken: TOKEN });
    return { ...(await checkDependencies(setting, setting.head, "high")), audited, calls: setting.calls };
  }

  test.for([
    ["npm", { "package-lock.json": lock(old) }, { "package-lock.json": lock({ ...old, ...tiny }) }],
    ["pnpm", {}, { "pnpm-lock.yaml": "lockfileVersion: '9.0'\npackages:\n  tiny@1.0.0: {}\n" }],
    ["no lockfile", {}, { "package.json": manifest("node --test", { devDependencies: { tiny: "^1" } }) }],
  ])("asks only about what is added, with %s", async ([, files, change], context) => {
    const result = await audit(context, [advisory("high", 1), advisory("moderate", 2)], files, change);
    expect(result).toMatchObject({ status: "failed", figure: { value: 1 }, audited: [{ [TINY.name]: ["1.0.0"] }] });
    expect(Object.keys(result.audited[0])).toEqual(["tiny"]);
    expect(result.faults[0].text).toMatch(/^The change adds tiny, whose versions <2.0.0 have a high advisory/);
  });

  test.for([
    ["passed", [advisory("moderate")], /^0 advisories rated high or above for 1 added package/],
    ["not-run", undefined, /no answer: .*404/],
  ])("is %s", async ([status, advisories, summary], context) => {
    const result = await audit(context, advisories, {}, { "package-lock.json": lock(tiny) });
    expect([result.status, result.summary]).toEqual([status, expect.stringMatching(summary)]);
  });

  test("says that it cannot audit another ecosystem, and asks nobody", async (context) => {
    const result = await audit(context, [], {}, { "requirements.txt": "tiny==1\n" });
    expect(result).toMatchObject({
      status: "not-run",
      summary: expect.stringContaining("requirements.txt"),
      calls: [],
    });
  });
});

describe("coverage of changed lines", () => {
  const sign = "function sign(n) {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n}\n";
  const esm = { "src/sign.js": `export ${sign}` };
  const imports = 'import { sign } from "../src/sign.js";';
  const node = { ...esm, "test/sign.test.js": nodeTests(imports, 'test("s", () => assert.equal(sign(1), 1));') };
  const vitest = {
    "src/sign.ts": `export ${sign.replace("(n)", "(n: number)")}`,
    "test/sign.test.js": vitestTests(imports.replace(".js", ".ts"), 'test("s", () => expect(sign(1)).toBe(1));'),
  };
  const provider = { setup: `${LINK_VITEST} && ln -s '${MODULES}/@vitest' node_modules/` };
  const thresholds = "export default { test: { coverage: { thresholds: { lines: 100 } } } };";
  const js = (script, more) => ({ "package.json": manifest(script, more) });

  test.for([
    ["node:test", js("node --test"), node, {}, 1, 66.6],
    ["a script that measures for itself", js("node --test --experimental-test-coverage"), node, {}, 2, 66.6],
    ["vitest", js("vitest run"), vitest, provider, 1, 66.6],
    ["vitest with idle thresholds", { ...js("vitest"), "vitest.config.js": thresholds }, vitest, provider, 2, 66.6],
    ["vitest with no provider", js("vitest run"), vitest, { setup: LINK_VITEST }, 1, undefined],
    [
      "jest",
      js(`node ${MODULES}/jest/bin/jest.js`, { type: "commonjs" }),
      {
        "src/sign.js": `${sign}module.exports = sign;\n`,
        "test/sign.test.js": 'test("s", () => expect(require("../src/sign.js")(1)).toBe(1));',
      },
      {},
      1,
      66.6,
    ],
    [
      "unittest",
      { "pyproject.toml": "" },
      {
        "sign.py": "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n",
        "test_sign.py":
          "import unittest\nfrom sign import sign\nclass T(unittest.TestCase):\n    def test_s(self):\n        self.assertEqual(sign(1), 1)\n",
      },
      { setup: "true", test: "python3 -m unittest" },
      1,
      66.6,
    ],
    [
      "go",
      { "go.mod": "module sample\n\ngo 1.19\n" },
      {
        "sign.go": "package sample\n\nfunc Sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n",
        "sign_test.go": 'package sample\n\nimport "testing"\n\nfunc TestSign(t *testing.T) { Sign(1) }\n',
      },
      {},
      1,
      66.6,
    ],
  ])("under %s", async ([name, files, change, commands, runs, percent], context) => {
    if (name === "go") needs(context, "go");
    const { testbed, repository, base, head, calls } = await open(files, { change, commands, env: caches });
    const source = (await repository.changes(base, head)).filter(({ path }) => testbed.sideOf(path) === "source");
    const lines = await linesToCover(repository, source);
    const holds = ({ trouble, failedSteps }) => !trouble && failedSteps.length === 0;
    const run = await testbed.measure(head, [...lines.keys()], holds);
    expect(run.trouble).toBeNull();
    const result = checkCoverage(lines, run.executed, 70);
    expect([result.status, result.figure?.value]).toEqual([percent ? "failed" : "not-run", percent]);
    expect(calls.filter(({ env }) => env?.DG_RUN_FOLDER)).toHaveLength(runs);
  });

  test.for([
    ["--cov=sign", true],
    ["-n 2", true],
    ["-n 2 --cov=other --cov-branch -W error", true],
    ["--cov=sign --cov-fail-under=90", false],
  ])("under pytest with %s", async ([addopts, holds], context) => {
    needs(context, "Debian's pytest-cov and xdist");
    const change = {
      "sign.py": "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n",
      "test_sign.py": "import other\nfrom sign import sign\ndef test_s():\n    assert sign(1) == 1\n",
    };
    const files = { "pytest.ini": `[pytest]\naddopts = ${addopts}\n`, "other.py": "A = 1\n" };
    const commands = { setup: "true", test: "/usr/bin/python3 -m pytest" };
    const { testbed, head } = await open(files, { change, commands });
    const run = await testbed.measure(head, ["sign.py"], ({ trouble }) => !trouble);
    if (!holds) return expect(run.output).toContain("Required test coverage of 90% not reached");
    expect([run.trouble, run.executed]).toEqual([null, new Map([["sign.py", new Set([1, 2, 4])]])]);
    expect((await testbed.probe(head, run.tests, { cover: ["sign.py"] })).executed).toEqual(run.executed);
  });
});

describe("the started product", () => {
  async function check(checks, product, { e2e, whole = true, files, change, ...options } = {}) {
    const { testbed, base, head } = await open(
      { ...FILES, ...files },
      { change: { "server.js": SERVER, ...change }, sandbox: true, seconds: 500, ...options },
    );
    const setting = { testbed, base, e2e, whole, quality: Quality.parse({}) };
    return checkRunning(checks, { ...setting, product: product && Product.parse(product) }, head);
  }
  const start = "node server.js";

  test("real Lighthouse in real Chromium passes a light page and fails a heavy one", async (context) => {
    needs(context, "bubblewrap", "chromium");
    const setup = `mkdir -p node_modules/.bin && ln -s '${MODULES}/lighthouse/cli/index.js' node_modules/.bin/lighthouse`;
    const [result] = await check(["lighthouse"], { start, pages: ["/", "/heavy"] }, { commands: { setup } });
    expect(result.summary).toMatch(/^\/ scores (100|[89]\d), \/heavy scores [1-7]?\d; 80 is needed/);
    expect(result.faults.map(({ text }) => text)).toEqual([
      expect.stringMatching(/^\/heavy.*Total Blocking Time: \d/s),
    ]);
  });

  test("a slow tail fails, Lighthouse is said to be absent, and end-to-end tests reach the product", async (context) => {
    needs(context, "bubblewrap");
    const e2e = `node -e 'fetch(process.env.BASE_URL + "/api/items").then(({ ok }) => process.exit(ok ? 0 : 1))'`;
    const product = { start, pages: ["/"], api: ["/api/items", "/api/slow"] };
    const [ends, lighthouse, latency] = await check(["e2e", "lighthouse", "latency"], product, { e2e });
    expect(ends.status).toBe("passed");
    expect(lighthouse).toMatchObject({
      status: "not-run",
      summary: expect.stringMatching(/^Lighthouse is not installed/),
    });
    expect(latency.figure.value).toBeGreaterThan(500);
    expect(latency.faults.at(-1).text).toMatch(/^GET \/api\/slow has a P99 of /);
  });

  test.for([
    [false, "not-run"],
    [true, "failed"],
  ])("with every task built: %s, one that does not start is %s", async ([whole, status], context) => {
    needs(context, "bubblewrap");
    const [result] = await check(["latency"], { start: "node absent.js", api: ["/"] }, { whole });
    expect(result).toMatchObject({ status, summary: expect.stringContaining("exit code 1") });
  });

  test("only end-to-end tests that failed before the change can be waived", async (context) => {
    needs(context, "bubblewrap");
    const [broken] = await check(["e2e"], undefined, { e2e: "test ! -e server.js" });
    const [old] = await check(["e2e"], undefined, { e2e: "false" });
    expect([broken.faults[0].identity, old.faults[0].identity]).toEqual([undefined, ["false"]]);
  });
});
