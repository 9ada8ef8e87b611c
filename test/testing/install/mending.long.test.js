import { spawnSync } from "node:child_process";
import { test } from "vitest";
import { manifest, outcomes } from "../../proof/support.js";
import { needs } from "../../support/needs.js";
import { openNoting, serveNpm, serveRegistry, serveWheels } from "./support.js";

const PACKAGES = [
  { name: "tiny", scripts: { postinstall: "touch built" } },
  { name: "plugin", peerDependencies: { tiny: "2" } },
  { name: "browser", scripts: { postinstall: "exit 1" } },
];
const TROUBLED = {
  dependencies: { tiny: "1", plugin: "1", browser: "1" },
  engines: { node: "4" },
  scripts: { prepare: "exit 1" },
  allowScripts: { tiny: true, browser: true },
  pnpm: { onlyBuiltDependencies: ["tiny", "browser"] },
};
const STRICT = "engine-strict=true\nstrict-peer-dependencies=true";

async function run({ testbed, base }, command, { expect }) {
  const result = await testbed
    .runCommand(base, command)
    .catch((error) => expect.unreachable(`${error.message}\n${error.detail}`));
  expect(result.exitCode, result.output).toBe(0);
  return result.output;
}

test.concurrent.for([
  ["npm", { "package-lock.json": '{ "lockfileVersion": 3, "packages": {} }' }],
  ["pnpm", { "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters:\n  .: {}\n" }],
])("%s gets past a stale lockfile, peers, engines and failing scripts", async ([tool, lockfile], context) => {
  needs(context, tool);
  const env = await serveNpm(context, [{ name: "tiny", version: "2.0.0" }, ...PACKAGES]);
  const lab = await openNoting(
    { "package.json": manifest("node --test", TROUBLED), ".npmrc": STRICT, ...lockfile },
    { env },
  );
  await run(lab, "ls node_modules/tiny/built node_modules/plugin node_modules/browser", context);
  for (const cause of ["out of date", "peer dependencies", "engines", "script failed"])
    context.expect((await lab.testbed.detours()).join()).toContain(cause);
});

test.concurrent("Yarn 1 is fetched for its lockfile where the machine has a newer one, and stays for the tests", async (context) => {
  needs(context, "yarn");
  const files = { "yarn.js": '#!/bin/sh\necho "fetched $*"' };
  const env = await serveNpm(context, [
    { name: "tiny" },
    { name: "yarn", version: "1.22.0", bin: { yarn: "yarn.js" }, files },
  ]);
  const lab = await openNoting(
    { "package.json": manifest("node --test", { dependencies: { tiny: "1" } }), "yarn.lock": "# yarn lockfile v1\n" },
    { env: { ...env, YARN_ENABLE_NETWORK: "0" } },
  );
  context.expect(await run(lab, "yarn test", context)).toBe("fetched test\n");
});

const project = (more) => `[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.8"\n${more}`;
const TESTS = { "tests/test_a.py": "def test_a(): pass" };

test.concurrent("uv installs the tests' group and one of two conflicting extras, from a stale lockfile", async (context) => {
  needs(context, "uv");
  const url = await serveWheels(context, ["pytest", "helper", "cpu", "gpu"]);
  const pyproject = project(`optional-dependencies = { cpu = ["cpu"], gpu = ["gpu"] }
[dependency-groups]\ntest = [{ include-group = "tools" }, "pytest"]\ntools = ["helper"]
[tool.uv]\nconflicts = [[{ extra = "cpu" }, { extra = "gpu" }]]`);
  const files = { ...TESTS, "pyproject.toml": pyproject, "uv.lock": 'version = 1\nrequires-python = ">=3.8"\n' };
  const lab = await openNoting(files, { env: { UV_DEFAULT_INDEX: url } });
  const again = `${lab.testbed.project.setup.replace("--frozen", "")} && python3 -c 'import helper, cpu'`;
  await run(lab, `python3 -c 'import pytest, helper' && ${again}`, context);
});

test.concurrent("with no index, the machine's Python does if it has what the project needs", async (context) => {
  const { expect } = context;
  needs(context, "bubblewrap", "uv", "pytest");
  const url = await serveRegistry(context, () => ({}));
  const options = { sandbox: true, env: { UV_DEFAULT_INDEX: url, UV_OFFLINE: "1", PIP_NO_INDEX: "1" } };
  const open = (name) =>
    openNoting({ ...TESTS, "pyproject.toml": project(`dependencies = ["${name}"]\n[tool.uv.workspace]`) }, options);
  const { testbed, base } = await open("pluggy");
  expect(outcomes(await testbed.runTests(base))).toEqual(["passed tests/test_a.py > test_a"]);
  expect(await testbed.detours()).toEqual([expect.stringContaining("so the machine's own were used")]);
  const lacking = await open("not-installed");
  await expect(lacking.testbed.runTests(lacking.base)).rejects.toMatchObject({
    message: expect.stringContaining("index cannot be reached"),
    detail: expect.stringContaining("Python lacks not-installed."),
  });
});

test.concurrent("the machine's Go stands in for a toolchain that cannot be fetched, unless it is too old", async (context) => {
  needs(context, "go");
  const env = { GOPROXY: await serveRegistry(context, () => ({})), GOSUMDB: "off", GOTOOLCHAIN: "auto" };
  const open = (lines) => openNoting({ "go.mod": `module a\n${lines}\n`, "a_test.go": "package a" }, { env });
  await run(await open("go 1.21\ntoolchain go1.99.0"), "go list ./...", context);
  const { testbed, base } = await open("go 1.99.0");
  await context.expect(testbed.runCommand(base, "true")).rejects.toThrow("needs Go 1.99.0, and the machine has 1.");
});

test.concurrent("the machine's Rust stands in for a toolchain that cannot be fetched", async (context) => {
  needs(context, "cargo", "bubblewrap");
  const url = await serveRegistry(context, () => ({}));
  const files = {
    "Cargo.toml": '[package]\nname = "a"\nversion = "1.0.0"\n',
    "src/lib.rs": "",
    "rust-toolchain.toml": '[toolchain]\nchannel = "1.60.0"',
  };
  const lab = await openNoting(files, {
    sandbox: true,
    ports: [Number(new URL(url).port)],
    env: { RUSTUP_DIST_SERVER: url },
  });
  await run(lab, "cargo tree --offline", context);
  // A distribution's Cargo takes no notice of the file.
  const isRustups = spawnSync("bash", ["-c", '[ "$(command -v cargo)" -ef "$(command -v rustup)" ]']).status === 0;
  context.expect(lab.notes.includes("It cannot be fetched. Trying the machine's.")).toBe(isRustups);
});
