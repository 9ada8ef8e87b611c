import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { manifest, nodeTests, open, outcomes } from "../proof/support.js";
import { startRegistry, TINY, TOKEN } from "../support/registry.js";
import { writeFiles } from "../support/repos.js";

test("a dependency comes from a private registry, and the token reaches no script and no file", async () => {
  const { npmrc, env } = await startRegistry();
  const files = {
    ".npmrc": npmrc,
    "package.json": manifest("node --test", { allowScripts: { tiny: true } }),
    "package-lock.json": '{ "lockfileVersion": 3, "packages": {} }',
  };
  const { testbed, repository, base, dir, calls } = await open(files, { registryToken: TOKEN, env });
  const tree = await testbed.addDependencies(base, [TINY]);
  expect(await testbed.installChanges(base, tree)).toEqual(["package-lock.json", "package.json"]);
  expect(JSON.parse(await repository.read(tree, "package.json")).dependencies).toEqual({ tiny: "^1.0.0" });
  expect((await testbed.runCommand(tree, "cat node_modules/tiny/seen")).output.trim()).toBe("[]");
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
  const { testbed, head, calls } = await open({ "package.json": manifest("node --test") }, { change, commands });
  const workingCopy = await testbed.openWorkingCopy(head);
  const { output } = await testbed.runCommand(head, "cat seen.txt");
  expect(output).toContain("tiny");
  expect(output).not.toContain("unapproved");
  expect(await workingCopy.snapshot()).toBe(head);
  await expect(testbed.addDependencies(head, [TINY])).rejects.toThrow("once a working copy is open");
  expect(calls.filter((call) => call.network).map(({ command }) => command)).toEqual([commands.setup]);
});

test("a failed set-up gives its output", async () => {
  const commands = { setup: "echo no compiler; exit 3" };
  const { testbed, base } = await open({ "package.json": manifest("node --test") }, { commands });
  await expect(testbed.runTests(base)).rejects.toMatchObject({
    kind: "tests",
    detail: expect.stringContaining("no compiler"),
  });
});

test("neither a desk nor an earlier run leaves anything for a judged run", async () => {
  const commands = { setup: "mkdir -p node_modules/a && echo 1 | tee node_modules/a/one > node_modules/a/two" };
  const { testbed, base } = await open({ "package.json": manifest("node --test"), tracked: "1\n" }, { commands });
  const look = "cat tracked node_modules/a/*; ls -A . node_modules";
  const { output } = await testbed.runCommand(base, look);
  writeFiles((await testbed.openWorkingCopy(base)).root, { "node_modules/a/one": "desk" });
  await testbed.runCommand(
    base,
    "echo 2 | tee tracked stale node_modules/.cache node_modules/a/one; rm node_modules/a/two",
  );
  expect((await testbed.runCommand(base, look)).output).toBe(output);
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
  const { testbed, base, head } = await open(files, { change, env: { npm_config_offline: "true" } });
  const workingCopy = await testbed.openWorkingCopy(base);
  expect(outcomes(await testbed.runTests(head))).toEqual(["passed a.test.js > new"]);
  writeFiles(workingCopy.root, change);
  expect(outcomes(await workingCopy.runTests())).toEqual(["passed a.test.js > new"]);
  expect(await workingCopy.snapshot()).toBe(head);
  expect((await testbed.runCommand(base, "ls")).output).not.toContain("package-lock.json");
});
