import { join } from "node:path";
import { expect, test } from "vitest";
import { suiteFaults } from "../../../src/steps/qa/judge.ts";
import { findProjects } from "../../../src/testing/ecosystems/index.ts";
import { openTestbed } from "../../../src/testing/open-testbed.ts";
import { describeRecipe } from "../../../src/testing/recipe/describe.ts";
import { findRecipe, provenFrom } from "../../../src/testing/recipe/find.ts";
import { readRecipe, readRecipes } from "../../../src/testing/recipe/read.ts";
import { faultsOf } from "../../../src/testing/report.ts";
import { onOneLine } from "../../../src/testing/script.ts";
import { Repository } from "../../../src/workspace/git/repository.ts";
import { openPlainShell } from "../../../src/workspace/sandbox/sandbox.ts";
import { manifest, nodeTests } from "../../proof/support.js";
import { cleanEnv, tempDir } from "../../support/repos.js";
import { viewWith } from "../install/support.js";

const CI = ".github/workflows/ci.yml";
const workflow = (steps, job = {}) => ({
  [CI]: JSON.stringify({
    on: "pull_request",
    jobs: { unit: { "runs-on": "ubuntu-latest", ...job, steps: steps.map((run) => ({ run })) } },
  }),
});
const project = (body = "", scripts = {}) => ({
  "package.json": manifest("node --test", { scripts }),
  "test/a.test.js": nodeTests('import fs from "node:fs";', `test("works", () => { ${body} });`),
});

async function find(files, { commands = {}, env = {}, change, ...more } = {}) {
  const dir = tempDir();
  const repository = await Repository.create(join(dir, "repository"), cleanEnv);
  const base = await repository.edit(null, Object.entries(files));
  const head = await repository.edit(base, Object.entries(change ?? {}));
  const inner = await openPlainShell({ home: join(dir, "home"), hostEnv: cleanEnv, env, ports: [], mounts: [] });
  const calls = [];
  const run = (command, options) => calls.push(command) && inner.run(command, options);
  const where = { repository, base, head, commands, scratch: dir, seconds: 60, ownVariables: Object.keys(env) };
  const open = (options) => openTestbed({ ...where, ...options, shell: { sandboxed: false, run } });
  const outcome = await findRecipe({ ...where, open, ...more });
  const { testbed, recipe } = outcome.best;
  const lines = describeRecipe(testbed?.recipe ?? recipe).map(({ label, text }) => `${label} ${text}`);
  return { outcome, ...outcome.best, lines, calls, runs: calls.filter((one) => one.includes("DG_REPORT=")).length };
}

test("CI's variables and steps make the run, and a second search replays them once", async () => {
  const files = {
    ...project('assert.equal(process.env.MODE, "it\'s"); fs.readFileSync(".env");', { unit: "node --test" }),
    ".env.example": "",
    ...workflow(["cp .env.example .env", "npm run unit"], { env: { MODE: "it's" } }),
  };
  const first = await find(files);
  expect(first.problem).toBeUndefined();
  expect(first.lines).toEqual(expect.arrayContaining(["prepare cp .env.example .env", "test npm run unit"]));
  expect(first.recipe.test).toMatchObject([{ source: { kind: "ci", file: CI } }]);
  expect(first.runs).toBe(2);

  const remembered = [provenFrom(first, first.outcome)];
  expect((await find({ ...files, "README.md": "New" }, { remembered })).runs).toBe(1);
  const edited = workflow(["cp .env.example .env", "npm test"], { env: { MODE: "it's" } });
  expect((await find({ ...files, ...edited }, { remembered })).lines).toContain("test npm test");
});

test("the settings win over CI, and a change's workflow is not read", async () => {
  const files = {
    ...project('assert.equal(process.env.MODE, "own")'),
    ...workflow(["npm test"], { env: { MODE: "ci" } }),
  };
  const change = { ".github/workflows/a.yml": workflow(["touch planted", "npm test"])[CI] };
  const found = await find(files, { commands: { test: "node --test test/a.test.js" }, env: { MODE: "own" }, change });
  expect(found.problem).toBeUndefined();
  expect(found.recipe.test).toMatchObject([{ source: { kind: "settings", place: "commands.test" } }]);
  expect(found.calls.join()).not.toContain("planted");
});

test("the manifests serve when CI's commands give no run", async () => {
  const found = await find({ ...project("", { ci: "node --test gone.js" }), ...workflow(["npm run ci"]) });
  expect([found.problem, found.testbed.project.test]).toEqual([undefined, "npm test"]);
});

test.each([
  ["is dropped if the tests do without it", "", {}, false],
  ["stays if they need it", 'fs.readFileSync("built")', {}, true],
  ["stays if git holds its output", "", { "dist/a.js": "" }, true],
])("a build %s", async (_, body, more, stays) => {
  const found = await find({
    ...project(body, { build: "touch built" }),
    ...more,
    ...workflow(["npm run build", "npm test"]),
  });
  expect(found.problem).toBeUndefined();
  expect(found.lines.includes("prepare npm run build")).toBe(stays);
});

test("a command that swallows failures is refused, with its source and the setting", async () => {
  const files = {
    ...project(),
    "package.json": manifest("sh all.sh"),
    "all.sh": "node test/a.test.js >/dev/null 2>&1\nexit 0",
  };
  const { problem } = await find(files);
  expect(problem.message).toMatch(/`npm test`.*test\/a\.test\.js broken on purpose.*comes from package\.json/);
  expect(problem.fix).toContain("commands.test");
});

test("a failed set-up is named, with its last lines, its source and the setting", async () => {
  const { problem, runs } = await find(project(), { commands: { setup: "echo no luck; exit 3" } });
  expect(problem).toMatchObject({
    message: expect.stringMatching(/"echo no luck; exit 3" failed.*dev-genius\.yml, commands\.setup/),
    detail: "no luck\n",
  });
  expect(runs).toBe(0);
});

const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`${dir}/${path}`, text]));

test("a linter that already fails does not stop the start, nor does a workspace's member that cannot run", async () => {
  const found = await find(
    {
      "package.json": manifest("sh -c 'exit 1' lint && npm test --workspaces", { workspaces: ["a", "b"] }),
      ...under("a", project()),
      ...under("b", { ...project(), "package.json": manifest("jest") }),
    },
    { commands: { setup: "true" } },
  );
  expect(found.problem).toBeUndefined();
  expect(found.run).toMatchObject({
    tests: [{ id: "a/test/a.test.js > works" }],
    failedSteps: ["sh -c 'exit 1' lint"],
  });
  const faults = (alreadyFailing) => suiteFaults({ suite: found.run, checks: [], alreadyFailing }).length;
  expect([faults([]), faults(faultsOf(found.run))]).toEqual([1, 0]);
  expect(found.lines).toContain("left out (cd 'b' && jest): it gives no run that can be trusted");
  expect(found.outcome.setback.message).toContain('"jest" is not installed');
});

test("a project that cannot run does not block the others, and is tried again next time", async () => {
  const found = await find({
    ...under("a", project()),
    ...under("b", { ...project(), "package.json": manifest("jest") }),
  });
  expect(found.run.tests.map(({ id }) => id)).toEqual(["a/test/a.test.js > works"]);
  expect(found.lines).toContain("left out (cd 'b' && npm test): it gives no run that can be trusted");
  expect(found.outcome.setback.message).toContain('"jest" is not installed');
  expect(provenFrom(found, found.outcome).key).not.toBe(found.outcome.key);
});

test("a missing tool that only measures the tests is no setback", async () => {
  const found = await find({ ...project(), ...workflow(["c8 node --test"]) });
  expect([found.problem, found.outcome.setback, found.testbed.project.test]).toEqual([
    undefined,
    undefined,
    "npm test",
  ]);
});

test("a tool that CI installs globally goes in the checkout, where the tests find it", async () => {
  const found = await find({
    ...project('assert.match(fs.readFileSync("greeted", "utf8"), /\\.dg-tools\\/global\\/bin\\/greet/)'),
    "tool/package.json": JSON.stringify({ name: "greet", version: "1.0.0", bin: "greet.sh" }),
    "tool/greet.sh": '#!/bin/sh\necho "$0" > greeted\n',
    ...workflow(["npm i -g --offline --install-links ./tool", "greet", "npm test"]),
  });
  expect([found.problem, found.run.failedSteps]).toEqual([undefined, []]);
});

test("a command of several lines is shown on one", () => {
  expect(onOneLine("if a; then\r\n  b \\\n  -c &&\n d\nfi\n")).toBe("if a; then b -c && d; fi");
});

test("a stray test does not stand for an application", async () => {
  const others = Object.fromEntries([..."abcdef"].map((name) => [`test/${name}_test.exs`, ""]));
  expect((await find({ ...project(), ...others })).problem.message).toMatch(/sliver.*6 of the 7 test files/);
});

test("an install in the test script is made once, as set-up", async () => {
  const files = {
    ...project("", { pretest: "npm install ./tool --no-save --offline" }),
    "tool/package.json": '{"name":"tool"}',
  };
  const found = await find(files);
  expect([found.problem, found.run.failedSteps]).toEqual([undefined, []]);
  expect(found.lines).toContain("set-up npm install ./tool --no-save --offline");
  expect(found.calls.filter((call) => call.includes("./tool"))).toHaveLength(1);
});

test.each([
  ["judges it by its exit code", "exec node test/a.js", undefined],
  ["still refuses it if it cannot fail", "exit 0", expect.stringContaining("report was not written")],
])("a known runner that writes no report: the search %s", async (_, body, message) => {
  const setup = `mkdir -p node_modules/.bin; printf '#!/bin/sh\\n${body}\\n' > node_modules/.bin/jest; chmod +x node_modules/.bin/jest`;
  const files = { "package.json": manifest("jest"), "test/a.js": "console.log(1);\n" };
  const { problem, run } = await find(files, { commands: { setup } });
  expect([problem?.message, run.evidence]).toEqual([message, message ? undefined : "command"]);
});

test("a program that a runner's wrapper cannot find is the one that is named", async () => {
  const setup = `mkdir -p node_modules/.bin; printf '#!/bin/sh\\nexec gone\\n' > node_modules/.bin/jest; chmod +x node_modules/.bin/jest`;
  const { problem } = await find({ ...project(), "package.json": manifest("jest") }, { commands: { setup } });
  expect(problem.message).toContain('"gone" is not installed');
});

test.each([
  ["is used where nothing else says how to test", "sh test/a.sh", "make test"],
  ["is not run if it publishes", "sh test/a.sh && git push", undefined],
])("a Makefile's target %s", async (_, line, command) => {
  const found = await find({ Makefile: `test:\n\t${line}\n`, "test/a.sh": "true\n" });
  expect([found.testbed?.project.test, Boolean(found.problem), found.runs > 0]).toEqual([
    command,
    !command,
    Boolean(command),
  ]);
});

test.each([
  [{ test_runner: "#!/bin/sh\nsh a_test.sh\n" }, ["bash test_runner"]],
  [{ "tests/run.sh": "sh a_test.sh\n" }, ["bash tests/run.sh"]],
  [{ "run-tests.sh": "sh a_test.sh\nci/ship.sh\n", "ci/ship.sh": "git push\n" }, []],
  [{ Makefile: "test:\n\tci/ship.sh\n", "ci/ship.sh": "git push\n" }, []],
  [{ "bin/test": "Not a script" }, []],
  [{ "script/test": "#!/bin/sh\nnpm test\n", ...project() }, ["npm test"]],
])("with no CI, %j gives the test commands %j", async (files, commands) => {
  const recipes = await readRecipes(viewWith({ "a_test.sh": "true\n", ...files }), {});
  expect([...new Set(recipes.flatMap(({ test }) => test.map(({ text }) => text)))]).toEqual(commands);
});

test("dg doctor and dg init see tests that only a Makefile names", async () => {
  const { test: commands } = await readRecipe(viewWith({ Makefile: "check:\n\t./t/all\n" }), {});
  expect(commands).toMatchObject([{ text: "make check", source: { file: "Makefile" } }]);
});

test("when nothing runs, the build's failure is told, and not what its absence causes", async () => {
  const found = await find({
    ...project('fs.readFileSync("built")', { build: "exit 1" }),
    ...workflow(["npm run build", "npm test"]),
  });
  expect(found.problem.message).toContain("`npm run build`, a part of the test script, fails");
});

test("pytest is pointed at a lone test.py, which it would not find", async () => {
  const view = viewWith({ "setup.py": "", "test.py": "def test_a(): pass" });
  expect(await findProjects(view)).toMatchObject([{ test: "python3 -m pytest test.py" }]);
});
