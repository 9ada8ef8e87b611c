import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { execa } from "execa";
import { load } from "js-yaml";
import { check } from "prettier";
import { expect, test } from "vitest";
import { bundles } from "../support/bundles.js";
import { needs } from "../support/needs.js";
import { cleanEnv, commitFiles, git, makeRepo, tempDir, writeFiles } from "../support/repos.js";
import { contents, dgOf, RECORD, read, STEP } from "./support.js";

const PROJECT = {
  "package.json": '{\n\t"type": "commonjs",\n\t"scripts": { "test": "node --test", "lint": "true" }\n}\n',
  "one.test.js": 'require("node:test")("works", () => {});',
  ".gitignore": "main\ndist\n",
};
const ACTION = ".github/actions/dev-genius";
const SETTINGS = ".github/dev-genius.yml";
const QUICK = "init --yes --no-tests";

const dg = (...args) => dgOf(bundles())(...args);
const VERIFY = "dev-genius-verify.yml";
const workflowsIn = (dir) => readdirSync(join(dir, ".github/workflows"));
const edit = (dir, path, from, to) => writeFiles(dir, { [path]: read(dir, path).replace(from, to) });

test("it prints its plan, proves the tests, writes files that work, and takes them out again", async () => {
  const dir = makeRepo(PROJECT);
  git(dir, "remote", "add", "origin", "https://github.com/acme/demo.git");
  const [dry, unasked] = await Promise.all([dg(dir, "init --dry-run"), dg(dir, "init")]);
  expect(unasked).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Add --yes") });
  expect(contents(dir)).toEqual(PROJECT);

  const { stdout, exitCode } = await dg(dir, "init --yes");
  expect(exitCode).toBe(0);
  expect(stdout).toContain(dry.stdout.slice(0, dry.stdout.indexOf("This was a dry run")));
  expect(stdout).toMatch(/npm test: 1 test passes.*ANTHROPIC_API_KEY.*Free plan.*dg\/work\/\*/s);
  expect([...workflowsIn(dir), VERIFY].sort()).toEqual(readdirSync(join(bundles(), "workflows")));
  expect(load(read(dir, STEP))["cache-mode"]).toBe("read");

  const [, schemaPath] = /\$schema=(\S+)/.exec(read(dir, SETTINGS));
  const fits = new Ajv().compile(JSON.parse(read(dir, `.github/${schemaPath}`)));
  expect(fits(load(read(dir, SETTINGS).replace(/^# (?=\w+:( \w+)?$| )/gm, "")))).toBe(true);
  expect(fits({ budget: { dolars: 5 } })).toBe(false);

  // Only what git takes reaches a runner, and there the repository's own package.json lies above it.
  commitFiles(dir, {});
  const runner = tempDir();
  git(runner, "clone", "--quiet", dir, ".");
  expect(git(runner, "ls-files", ACTION).match(/\w+\.\w+$/gm)).toEqual(["action.yml"]);
  for (const manifest of [PROJECT["package.json"], '{ "type": "module" }', "{}"]) {
    writeFiles(runner, { "package.json": manifest });
    const { all } = await execa("node", [`${ACTION}/main`], {
      cwd: runner,
      env: cleanEnv,
      extendEnv: false,
      all: true,
    });
    expect(all).toBe("This event holds no command.");
    expect(git(runner, "clean", "--force", "-X", ACTION)).toBe(`Removing ${ACTION}/code/package.json`);
  }
  expect(git(dir, "check-attr", "linguist-generated", `${ACTION}/main`)).toMatch(/: set$/);

  expect((await dg(dir, "init")).stdout).toContain("up to date");
  expect((await dg(dir, "uninstall --yes")).stderr).toMatch(/GITHUB_TOKEN is not set.*--files-only/s);
  expect(git(dir, "status", "--porcelain")).toBe("");
  await dg(dir, "uninstall --yes --files-only");
  expect(contents(dir)).toEqual(PROJECT);
  expect(existsSync(join(dir, ".github"))).toBe(false);
});

test("an upgrade keeps edits, and a conflict loses nothing", async () => {
  const [dir, next] = [makeRepo(PROJECT), tempDir()];
  cpSync(bundles(), next, { recursive: true, filter: (path) => !/(install|node_modules)$/.test(path) });
  const upgrade = (args = QUICK) => dgOf(next)(dir, args);
  writeFiles(next, { "action/chunk-OLD": "" });
  await upgrade();

  edit(dir, STEP, "runs-on: ubuntu-24.04", "runs-on: self-hosted");
  edit(dir, STEP, /\n/g, "\r\n");
  writeFiles(dir, { [SETTINGS]: "otherPullRequests: verify\n" });
  edit(next, "workflows/dev-genius-step.yml", "name: Run the step", "name: Do the step");
  writeFiles(next, { "action/chunk-OLD": null, "workflows/dev-genius-new.yml": "on: push\n" });
  expect((await upgrade()).exitCode).toBe(0);
  expect(read(dir, STEP)).toMatch(/runs-on: self-hosted\r\n.*name: Do the step\r\n/s);
  expect(read(dir, SETTINGS)).toBe("otherPullRequests: verify\n");
  expect(workflowsIn(dir)).toContain("dev-genius-new.yml");
  expect(workflowsIn(dir)).toContain(VERIFY);
  expect(existsSync(join(dir, ACTION, "chunk-OLD"))).toBe(false);

  const mine = read(dir, STEP);
  edit(next, "workflows/dev-genius-step.yml", "runs-on: ubuntu-24.04", "runs-on: ubuntu-26.04");
  expect(await upgrade()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(`${STEP}.conflict`) });
  expect(read(dir, STEP)).toBe(mine);
  expect(read(dir, `${STEP}.conflict`)).toMatch(/<<< yours.*self-hosted.*ubuntu-26.04.*>>> new version/s);
  expect((await upgrade()).stderr).toContain("Settle the marked lines");

  writeFiles(dir, { [`${STEP}.conflict`]: null });
  expect((await upgrade("uninstall --yes")).stderr).toContain("edits that are not committed");
  commitFiles(dir, {});
  await upgrade("uninstall --yes");
  expect(contents(dir)).toEqual({ ...PROJECT, [SETTINGS]: "otherPullRequests: verify\n" });
});

test("--action and --app are remembered, and can be taken back", async () => {
  const dir = makeRepo(PROJECT);
  await dg(dir, QUICK);
  const bundled = contents(dir);
  expect((await dg(dir, `${QUICK} --app --action acme/dev-genius@v1`)).stdout).toContain("to pin it");
  expect(workflowsIn(dir)).toEqual(["dev-genius-step.yml"]);
  const used = load(read(dir, STEP)).jobs.step.steps.flatMap(({ uses }) => uses ?? []);
  expect(used).toEqual(["acme/dev-genius@v1", "./.dev-genius-toolchains", "acme/dev-genius@v1"]);
  expect(existsSync(join(dir, ACTION, "main"))).toBe(false);
  expect((await dg(dir, "init")).stdout).toContain("up to date");
  await dg(dir, `${QUICK} --no-app --no-action`);
  expect(contents(dir)).toEqual(bundled);
});

test("a repository with no commit is installed, and one whose tests cannot run is told so", async () => {
  const [empty, broken] = [tempDir(), makeRepo({ ...PROJECT, "one.test.js": "syntax error" })];
  git(empty, "init", "--quiet");
  const [started, failed] = await Promise.all([dg(empty, "init --yes"), dg(broken, "init --yes")]);
  expect(started).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("/dg build") });
  expect(failed).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("cannot be run with `npm test`") });
  expect([empty, broken].map((dir) => existsSync(join(dir, STEP)))).toEqual([true, true]);
});

const record = (fields) => JSON.stringify({ version: "0.0.1", app: false, generated: [], originals: {}, ...fields });

test.concurrent.for([
  ["a workflow of the same name", { [STEP]: "on: push\n" }, /did not write.*dev-genius-step\.yml/s],
  ["an action of the same name", { [`${ACTION}/action.yml`]: "name: Ours\n" }, /did not write/],
  ["a file where a folder belongs", { ".github/actions": "" }, /\.github\/actions is not a folder/],
  ["broken settings", { [SETTINGS]: "budgett: 1\n" }, /Did you mean budget/],
  [
    "a record that names other files",
    { [RECORD]: record({ generated: [`${ACTION}/../../../one.test.js`] }) },
    /damaged/,
  ],
  ["a newer version", { [RECORD]: record({ version: "99.0.0" }) }, /Upgrade dg/],
  ["a malformed action", {}, /owner\/repo@ref/, `${QUICK} --action acme@v1`],
])("over %s it changes nothing", async ([, files, why, args = QUICK], { expect }) => {
  const dir = makeRepo({ ...PROJECT, ...files });
  expect(await dg(dir, args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(why) });
  expect(contents(dir)).toEqual({ ...PROJECT, ...files });
});

test("it writes neither outside a repository nor through a link", async () => {
  const [outside, dir] = [tempDir(), makeRepo(PROJECT)];
  mkdirSync(join(dir, ".github"));
  symlinkSync(outside, join(dir, ".github/workflows"));
  expect((await dg(outside, QUICK)).stderr).toContain("not in a git checkout");
  expect((await dg(dir, QUICK)).stderr).toContain(".github/workflows is a symbolic link");
  expect(readdirSync(outside)).toEqual([]);
});

test("the workflows pass both linters, and Prettier in any style", async (context) => {
  needs(context, "actionlint", "zizmor");
  const dir = makeRepo({ ...PROJECT, [SETTINGS]: "otherPullRequests: verify\n" });
  await dg(dir, `${QUICK} --action acme/dev-genius@${"a".repeat(40)}`);
  const run = execa({ cwd: dir, env: cleanEnv, extendEnv: false, all: true, reject: false });
  for (const { all, exitCode } of [
    await run`actionlint -ignore ${'unexpected key "cache-mode"'}`,
    await run`zizmor --offline --strict-collection --no-progress .github/workflows`,
  ])
    expect(exitCode, all).toBe(0);
  const own = makeRepo(PROJECT);
  await dg(own, QUICK);
  const written = git(own, "ls-files", "--others", "*.yml").split("\n");
  expect(written).toContain(SETTINGS);
  for (const filepath of written)
    expect(await check(read(own, filepath), { filepath, tabWidth: 4, singleQuote: true }), filepath).toBe(true);
});
