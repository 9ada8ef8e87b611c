import { expect, test } from "vitest";
import { manifest, open } from "./support.js";

const WITH_PACKAGES = manifest("xo && c8 node --test", { devDependencies: { xo: "1" } });

test.each([
  [{ "package.json": `\uFEFF${manifest("vitest run")}` }, "vitest", null, "npm test"],
  [{}, "node:test", "npm install --no-package-lock --no-audit --no-fund", "npm test"],
  [{ "package-lock.json": "" }, "node:test", "npm ci --no-audit --no-fund", "npm test"],
  [{ "pnpm-lock.yaml": "" }, "node:test", "pnpm install --frozen-lockfile", "pnpm test"],
  [{ "yarn.lock": "" }, "node:test", "yarn install --frozen-lockfile", "yarn test"],
  [{ "yarn.lock": "", ".yarnrc.yml": "" }, "node:test", "yarn install --immutable", "yarn test"],
])("detects project %#, and runs nothing yet", async (files, runner, setup, command) => {
  const { lab, calls } = await open({ "package.json": WITH_PACKAGES, ...files });
  expect(lab.project).toEqual({ runner, setup, test: command });
  expect(calls).toEqual([]);
});

test("the settings override both commands", async () => {
  const { lab } = await open({ "package.json": manifest("jest") }, { commands: { setup: "make", test: "npx vitest" } });
  expect(lab.project).toEqual({ runner: "vitest", setup: "make", test: "npx vitest" });
});

test.each([
  [null, "no package.json"],
  ["{", "not a valid JSON"],
  ["{}", "no test script"],
  [manifest("jest --ci"), '"jest --ci" starts no runner'],
  [manifest("npm test"), "starts no runner"],
])("refuses the manifest %j", async (text, cause) => {
  const problem = { kind: "tests", message: expect.stringContaining(cause), fix: expect.any(String) };
  await expect(open({ "package.json": text, "a.js": "" })).rejects.toMatchObject(problem);
});

test("each file has a side", async () => {
  const config = 'export default { test: { include: ["checks/*.ts"], coverage: { include: ["src/**"] } } };';
  const { lab } = await open({ "package.json": manifest("vitest -c unit.config.ts"), "unit.config.ts": config });
  const sides = {
    tests: ["checks/a.ts", "src/a.spec.tsx", "test/data.md", "src/__snapshots__/a.snap", "test/x/vite.config.js"],
    harness: ["unit.config.ts", "vitest.config.js", ".github/dev-genius.yml"],
    docs: ["README.md", "LICENSE", "docs/a.png"],
    source: ["src/a.ts", "src/spec/a.ts", "src/license.js", "package.json"],
  };
  for (const [side, paths] of Object.entries(sides))
    for (const path of paths) expect(lab.sideOf(path), path).toBe(side);
});

test.each([
  [{ "package.json": manifest("node --test", { version: "2.0.0", scripts: { lint: "x" } }), "a.js": "" }, []],
  [{ "package.json": manifest("node --test", { dependencies: { a: "1" } }) }, ["package.json"]],
  [{ "package.json": manifest("node --test", { scripts: { postinstall: "x" } }) }, ["package.json"]],
  [{ ".npmrc": "", "yarn.lock": "", "test/x/yarn.lock": "" }, [".npmrc", "yarn.lock"]],
])("change %# alters the install or does not", async (change, paths) => {
  const { lab, base, head } = await open({ "package.json": manifest("node --test") }, { change });
  expect(await lab.installChanges(base, head)).toEqual(paths);
});
