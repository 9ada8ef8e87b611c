import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { test } from "vitest";
import { manifest, open } from "../../proof/support.js";
import { needs } from "../../support/needs.js";
import { tempDir, writeFiles } from "../../support/repos.js";
import { hash, serveNpm, serveRegistry, serveWheels, tarOf, wanted, zipOf } from "./support.js";

const WORKSPACE = {
  "package.json": manifest("node --test", { private: true, workspaces: ["packages/*"] }),
  "packages/a/package.json": manifest("node --test", { name: "a" }),
};

const NPM_LOCK = {
  lockfileVersion: 3,
  packages: {
    "": { workspaces: ["packages/*"] },
    "node_modules/a": { resolved: "packages/a", link: true },
    "packages/a": { version: "1.0.0" },
  },
};

function node(tool, lockfile, files, more = () => ({})) {
  return async (context) => {
    const env = await serveNpm(context, [{ name: "tiny" }]);
    return {
      files: { ...WORKSPACE, ...files },
      env: { ...env, ...more(env.npm_config_registry) },
      change: { "packages/a/package.json": manifest("node --test", { name: "a", description: "Kept" }) },
      dependency: wanted("tiny", { manifest: "packages/a/package.json", dev: true }),
      changed: [lockfile, "packages/a/package.json"],
      listed: /"Kept".*"devDependencies": \{\s+"tiny": "\^1.0.0"/s,
      use: `cd packages/a && ${tool === "yarn" ? "yarn " : ""}node -e 'require("tiny")'`,
    };
  };
}

const project = (name, more = "") =>
  `[project]\nname = "${name}"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = []\n${more}`;
const PYTHON_TESTS = { "api/tests/test_a.py": "import unittest\nclass A(unittest.TestCase): pass" };

function python(path, lockfile, filesAt, listed) {
  return async (context) => {
    const url = await serveWheels(context, ["tiny"]);
    return {
      files: { ...PYTHON_TESTS, ...filesAt(url) },
      env: { PIP_INDEX_URL: url, UV_DEFAULT_INDEX: url, POETRY_KEYRING_ENABLED: "false" },
      dependency: wanted("tiny", { manifest: path, dev: true }),
      changed: [path, lockfile ?? []].flat(),
      listed,
      use: "python3 -c 'import tiny'",
    };
  };
}

const CASES = {
  npm: node("npm", "package-lock.json", { "package-lock.json": JSON.stringify(NPM_LOCK) }),
  bun: node("bun", "bun.lock", { "bun.lock": '{ "lockfileVersion": 1, "workspaces": { "": {} }, "packages": {} }' }),
  pnpm: node("pnpm", "pnpm-lock.yaml", {
    "pnpm-workspace.yaml": "packages: [packages/*]",
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters:\n  .: {}\n  packages/a: {}\n",
  }),
  yarn: node("yarn", "yarn.lock", { "yarn.lock": "", ".yarnrc.yml": "unsafeHttpWhitelist: [127.0.0.1]" }, (url) => ({
    YARN_NPM_REGISTRY_SERVER: url,
  })),
  python3: python(
    "api/requirements.txt",
    null,
    () => ({ "api/requirements.txt": "# None" }),
    /^# None\ntiny>=1.0.0,<2\n$/,
  ),
  uv: python(
    "api/libs/a/pyproject.toml",
    "api/uv.lock",
    () => ({
      "api/pyproject.toml": project("api", '[tool.uv.workspace]\nmembers = ["libs/*"]\n'),
      "api/libs/a/pyproject.toml": project("a"),
      "api/uv.lock": 'version = 1\nrequires-python = ">=3.8"\n',
    }),
    /dev = \[\s*"tiny>=1.0.0,<2"/,
  ),
  poetry: python(
    "api/pyproject.toml",
    "api/poetry.lock",
    (url) => ({
      "api/pyproject.toml": project(
        "api",
        `[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "own"\nurl = "${url}"\n`,
      ),
      "api/poetry.lock":
        'package = []\n[metadata]\nlock-version = "2.1"\npython-versions = ">=3.8"\ncontent-hash = "0"\n',
    }),
    /tiny.*>=1.0.0,<2/,
  ),
  deno: async (context) => ({
    files: { "api/deno.jsonc": "{\n  // Kept\n}\n", "api/deno.lock": '{ "version": "5" }', "api/a.test.ts": "" },
    env: { ...(await serveNpm(context, [{ name: "tiny" }])), DENO_NO_UPDATE_CHECK: "1" },
    dependency: wanted("npm:tiny", { manifest: "api/deno.jsonc" }),
    changed: ["api/deno.jsonc", "api/deno.lock"],
    listed: /Kept.*"npm:tiny@\^1.0.0"/s,
    use: "cd api && echo 'import \"tiny\"' | deno run --cached-only -",
  }),
  async bundle(context) {
    const cwd = tempDir();
    const about =
      'Gem::Specification.new("tiny", "1.0.0") { _1.summary = "A"; _1.authors = ["A"]; _1.files = ["lib/tiny.rb"] }';
    writeFiles(cwd, { "tiny.gemspec": about, "lib/tiny.rb": "" });
    await execa("gem", ["build", "tiny.gemspec"], { cwd });
    const gem = readFileSync(join(cwd, "tiny-1.0.0.gem"));
    const info = `---\n1.0.0 |checksum:${hash("sha256", gem)}\n`;
    const versions = `created_at: 2020-01-01T00:00:00Z\n---\ntiny 1.0.0 ${hash("md5", info)}\n`;
    const spec = "Zlib.deflate(Marshal.dump(Gem::Specification.load('tiny.gemspec')))";
    const { stdout } = await execa("ruby", ["-rzlib", "-e", `print [${spec}].pack("m0")`], { cwd });
    const url = await serveRegistry(context, () => ({
      "/versions": versions,
      "/info/tiny": info,
      "/gems/tiny-1.0.0.gem": gem,
      "/quick/Marshal.4.8/tiny-1.0.0.gemspec.rz": Buffer.from(stdout, "base64"),
    }));
    return {
      files: { "api/Gemfile": `source "${url}"\n`, "api/Gemfile.lock": "", "api/test/a_test.rb": "" },
      dependency: wanted("tiny", { manifest: "api/Gemfile", dev: true }),
      changed: ["api/Gemfile", "api/Gemfile.lock"],
      listed: /^gem "tiny", ">= 1.0.0", "< 2", .*:development, :test/m,
      use: "cd api && bundle exec ruby -e 'require \"tiny\"'",
    };
  },
  async composer() {
    const url = tempDir();
    writeFiles(url, { "composer.json": '{ "name": "own/tiny", "version": "1.0.0" }' });
    const about = { repositories: [{ type: "path", url }, { "packagist.org": false }] };
    return {
      files: {
        "api/composer.json": JSON.stringify(about),
        "api/composer.lock": '{ "packages": [], "packages-dev": [] }',
        "api/phpunit.xml": "",
      },
      dependency: wanted("own/tiny", { manifest: "api/composer.json" }),
      changed: ["api/composer.json", "api/composer.lock"],
      listed: /"own\/tiny": "\^1.0.0"/,
      use: "ls api/vendor/own/tiny/",
    };
  },
  async go(context) {
    const mod = "module example.test/tiny\n";
    const url = await serveRegistry(context, () => ({
      "/example.test/tiny/@v/list": "v1.0.0",
      "/example.test/tiny/@v/v1.0.0.info": { Version: "v1.0.0" },
      "/example.test/tiny/@v/v1.0.0.mod": mod,
      "/example.test/tiny/@v/v1.0.0.zip": zipOf({
        "example.test/tiny@v1.0.0/go.mod": mod,
        "example.test/tiny@v1.0.0/part/a.go": "package part",
      }),
    }));
    return {
      files: { "api/go.mod": "module api\n\ngo 1.21\n", "api/a_test.go": "package api" },
      env: { GOPROXY: url, GOSUMDB: "off", GOFLAGS: "-modcacherw" },
      dependency: wanted("example.test/tiny/part", { manifest: "api/go.mod" }),
      changed: ["api/go.mod", "api/go.sum"],
      listed: /^require example.test\/tiny v1.0.0$/m,
      use: "cd api && GOPROXY=off go list example.test/tiny/part",
    };
  },
  async cargo(context) {
    const about = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    const crate = tarOf({ "tiny-1.0.0/Cargo.toml": about("tiny"), "tiny-1.0.0/src/lib.rs": "" });
    const url = await serveRegistry(context, (url) => ({
      "/config.json": { dl: url },
      "/ti/ny/tiny": { name: "tiny", vers: "1.0.0", deps: [], features: {}, cksum: hash("sha256", crate) },
      "/tiny/1.0.0/download": crate,
    }));
    return {
      files: {
        ".cargo/config.toml": `[source]\ncrates-io.replace-with = "own"\nown.registry = "sparse+${url}/"`,
        "Cargo.toml": '[workspace]\nmembers = ["a"]\nresolver = "2"\n',
        "Cargo.lock": "version = 3\n",
        "a/Cargo.toml": about("a"),
        "a/src/lib.rs": "",
      },
      dependency: wanted("tiny", { manifest: "a/Cargo.toml", dev: true }),
      changed: ["Cargo.lock", "a/Cargo.toml"],
      listed: /\[dev-dependencies\]\ntiny = "1.0.0"/,
      use: "cargo tree --frozen | grep tiny",
    };
  },
};

test.concurrent.for(Object.keys(CASES))(
  "%s adds a dependency below the top, and installs it",
  async (tool, context) => {
    const { expect } = context;
    needs(context, tool, "python3");
    const { files, dependency, changed, listed, use, ...options } = await CASES[tool](context);
    const { testbed, repository, head } = await open(files, options);
    const tree = await testbed
      .addDependencies(head, [dependency])
      .catch((error) => expect.unreachable(`${error.message}\n${error.detail}`));
    expect(await repository.changedPaths(head, tree)).toEqual(changed.toSorted());
    expect(await testbed.installChanges(head, tree)).toEqual(changed.toSorted());
    expect(await repository.read(tree, dependency.manifest)).toMatch(listed);
    expect(await testbed.runCommand(tree, use)).toMatchObject({ exitCode: 0, output: expect.any(String) });
  },
);
