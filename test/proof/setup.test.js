import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { startRegistry, TINY, TOKEN } from "../support/registry.js";
import { writeFiles } from "../support/repos.js";
import { manifest, nodeTests, open, outcomes } from "./support.js";

test("a dependency comes from a private registry, and the token reaches no script and no file", async () => {
  const { npmrc, env } = await startRegistry();
  const files = {
    ".npmrc": npmrc,
    "package.json": manifest("node --test", { allowScripts: { tiny: true } }),
    "package-lock.json": '{ "lockfileVersion": 3, "packages": {} }',
  };
  const { lab, repository, base, dir, calls } = await open(files, { registryToken: TOKEN, env });
  const tree = await lab.addDependencies(base, [TINY]);
  expect(await lab.installChanges(base, tree)).toEqual(["package-lock.json", "package.json"]);
  expect(JSON.parse(await repository.read(tree, "package.json")).dependencies).toEqual({ tiny: "^1.0.0" });
  expect((await lab.runCommand(tree, "cat node_modules/tiny/seen")).output.trim()).toBe("[]");
  const holders = calls.filter((call) => call.env.NPM_TOKEN);
  expect(holders.map(({ command }) => command.includes("--ignore-scripts"))).toEqual([true, true]);
  expect(spawnSync("grep", ["-rl", TOKEN, dir], { encoding: "utf8" })).toMatchObject({ status: 1, stdout: "" });
});

test("set-up sees the head's dependency lists and nothing else of it, once, and alone has the network", async () => {
  const change = {
    "package.json": manifest("node --test", { dependencies: { tiny: "1" }, scripts: { postinstall: "unapproved" } }),
    "unapproved.js": "",
  };
  const commands = { setup: "(ls; cat package.json) > seen.txt" };
  const { lab, head, calls } = await open({ "package.json": manifest("node --test") }, { change, commands });
  const desk = await lab.openDesk(head);
  const { output } = await lab.runCommand(head, "cat seen.txt");
  expect(output).toContain("tiny");
  expect(output).not.toContain("unapproved");
  expect(await desk.snapshot()).toBe(head);
  await expect(lab.addDependencies(head, [TINY])).rejects.toThrow("once a desk is open");
  expect(calls.filter((call) => call.network).map(({ command }) => command)).toEqual([commands.setup]);
});

test("a failed set-up gives its output", async () => {
  const commands = { setup: "echo no compiler; exit 3" };
  const { lab, base } = await open({ "package.json": manifest("node --test") }, { commands });
  await expect(lab.runTests(base)).rejects.toMatchObject({
    kind: "tests",
    detail: expect.stringContaining("no compiler"),
  });
});

test("neither a desk nor an earlier run leaves anything for a judged run", async () => {
  const commands = { setup: "mkdir -p node_modules/a && echo 1 | tee node_modules/a/one > node_modules/a/two" };
  const { lab, base } = await open({ "package.json": manifest("node --test"), tracked: "1\n" }, { commands });
  const look = "cat tracked node_modules/a/*; ls -A . node_modules";
  const { output } = await lab.runCommand(base, look);
  writeFiles((await lab.openDesk(base)).root, { "node_modules/a/one": "desk" });
  await lab.runCommand(
    base,
    "echo 2 | tee tracked stale node_modules/.cache node_modules/a/one; rm node_modules/a/two",
  );
  expect((await lab.runCommand(base, look)).output).toBe(output);
});

test("workspace links and what set-up built follow the tree being run, on the bench and on a desk", async () => {
  const scripts = { prepare: "mkdir -p dist && cp value.js dist/" };
  const files = {
    "package.json": manifest("node --test", { workspaces: ["packages/*"], scripts }),
    "packages/part/package.json": '{ "name": "part", "version": "1.0.0" }',
    "packages/part/index.js": "module.exports = 1;",
    "value.js": "export default 1;",
    "a.test.js": nodeTests(
      'import part from "part"; import value from "./dist/value.js";',
      'test("new", () => assert.deepEqual([part, value], [2, 2]));',
    ),
  };
  const change = { "packages/part/index.js": "module.exports = 2;", "value.js": "export default 2;" };
  const { lab, base, head } = await open(files, { change, env: { npm_config_offline: "true" } });
  const desk = await lab.openDesk(base);
  expect(outcomes(await lab.runTests(head))).toEqual(["passed a.test.js > new"]);
  writeFiles(desk.root, change);
  expect(outcomes(await desk.runTests())).toEqual(["passed a.test.js > new"]);
  expect(await desk.snapshot()).toBe(head);
  expect((await lab.runCommand(base, "ls")).output).not.toContain("package-lock.json");
});
