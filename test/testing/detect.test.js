import { expect, test } from "vitest";
import { detectPack } from "../../src/testing/ecosystems/index.ts";
import { manifest, open } from "../proof/support.js";

const WITH_PACKAGES = manifest("xo && c8 node --test", { devDependencies: { xo: "1" } });

test.each([
  [{ "package.json": `\uFEFF${manifest("vitest run")}` }, "vitest", null, "npm test"],
  [{}, "node:test", "npm install --no-package-lock --no-audit --no-fund", "npm test"],
  [{ "package-lock.json": "" }, "node:test", "npm ci --no-audit --no-fund", "npm test"],
  [{ "pnpm-lock.yaml": "" }, "node:test", "pnpm install --frozen-lockfile", "pnpm test"],
  [{ "yarn.lock": "" }, "node:test", "yarn install --frozen-lockfile --no-progress", "yarn test"],
  [{ "yarn.lock": "", ".yarnrc.yml": "" }, "node:test", "yarn install --immutable", "yarn test"],
])("detects project %#, and runs nothing yet", async (files, runner, setup, command) => {
  const { testbed, calls } = await open({ "package.json": WITH_PACKAGES, ...files });
  expect(testbed.project).toEqual({ runner, setup, test: command });
  expect(calls).toEqual([]);
});

const WORKSPACE = {
  "packages/a/package.json": manifest("jest"),
  "packages/b/package.json": manifest("mocha", { name: "b" }),
};
const workspace = (script) => ({ ...WORKSPACE, "package.json": manifest(script, { workspaces: ["packages/*"] }) });
const CASE = "import unittest\nclass A(unittest.TestCase): pass";

test.each([
  [workspace("npm test --workspaces"), "jest and mocha", "npm test"],
  [workspace("pnpm --filter b test"), "mocha", "npm test"],
  [workspace("cd packages/a && npm test"), "jest", "npm test"],
  [workspace(undefined), "jest and mocha", "npm test --workspaces"],
  [{ "package.json": manifest("npm test") }, "the test command", "npm test"],
  [{ "test_a.py": "def test_a(): pass" }, "pytest", "python3 -m pytest"],
  [{ "tests/test_a.py": CASE }, "unittest", "python3 -m unittest discover -s 'tests'"],
  [{ "go.mod": "", "package.json": "{}" }, "go test", "go test ./..."],
  [{ "api/go.mod": "", "api/a_test.go": "", "examples/pom.xml": "" }, "go test", "(cd 'api' && go test ./...)"],
])("finds the runners of layout %#", async (files, runner, command) => {
  expect((await open(files)).testbed.project).toMatchObject({ runner, test: command });
});

test("the settings override both commands", async () => {
  const { testbed } = await open(
    { "package.json": manifest("jest") },
    { commands: { setup: "make", test: "npx vitest" } },
  );
  expect(testbed.project).toEqual({ runner: "vitest", setup: "make", test: "npx vitest" });
});

test.each([
  [null, "no package.json"],
  ["{", "not a valid JSON"],
  ["{}", "no test script"],
])("refuses the manifest %j", async (text, cause) => {
  const problem = { kind: "tests", message: expect.stringContaining(cause), fix: expect.any(String) };
  await expect(open({ "package.json": text, "a.js": "" })).rejects.toMatchObject(problem);
});

test("each file has a side", async () => {
  const config = 'export default { test: { include: ["checks/*.ts"], coverage: { include: ["src/**"] } } };';
  const { testbed } = await open({ "package.json": manifest("vitest -c unit.config.ts"), "unit.config.ts": config });
  const sides = {
    tests: ["checks/a.ts", "src/a.spec.tsx", "test/data.md", "src/__snapshots__/a.snap", "test/x/vite.config.js"],
    harness: ["unit.config.ts", "vitest.config.js", ".github/dev-genius.yml"],
    docs: ["README.md", "LICENSE", "docs/a.png", "README.rdoc", "lib/A.pod", "MIT-LICENSE", "LICENSE-APACHE"],
    source: ["src/a.ts", "src/spec/a.ts", "src/license.js", "package.json"],
  };
  for (const [side, paths] of Object.entries(sides))
    for (const path of paths) expect(testbed.sideOf(path), path).toBe(side);
});

test.each([
  [{ "package.json": manifest("node --test", { version: "2.0.0", scripts: { lint: "x" } }), "a.js": "" }, []],
  [{ "package.json": manifest("node --test", { dependencies: { a: "1" } }) }, ["package.json"]],
  [{ "package.json": manifest("node --test", { scripts: { postinstall: "x" } }) }, ["package.json"]],
  [{ "patches/a/Cargo.toml": "", "a/Cargo.toml": "" }, ["patches/a/Cargo.toml"]],
  [{ ".npmrc": "", "yarn.lock": "", "test/x/yarn.lock": "" }, [".npmrc", "yarn.lock"]],
])("change %# alters the install or does not", async (change, paths) => {
  const { testbed, base, head } = await open({ "package.json": manifest("node --test") }, { change });
  expect(await testbed.installChanges(base, head)).toEqual(paths);
});

test.each([
  [{}, "default"],
  [{ "package.json": '{"dependencies": {"next": "16"}}' }, "web-app"],
  [{ "package.json": '{"private": true, "devDependencies": {"svelte": "5"}}' }, "web-app"],
  [{ "package.json": '{"dependencies": {"fastify": "5"}}' }, "api-only"],
  [{ "package.json": '{"devDependencies": {"express": "5", "react-dom": "19"}}' }, "default"],
  [{ "requirements.txt": "requests\r\nFlask==3.1\r\n" }, "api-only"],
  [{ "pyproject.toml": 'dependencies = ["flask-like"]' }, "default"],
  [{ "go.mod": "require github.com/go-chi/chi/v5 v5.2.0" }, "api-only"],
])("detects %j as %s", (files, pack) => {
  expect(detectPack(new Map(Object.entries(files)))).toBe(pack);
});
