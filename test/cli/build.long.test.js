import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { submit, turn, write } from "../../examples/feature/scenario.js";
import * as idea from "../../examples/idea/scenario.js";
import { startRegistry, TINY, TOKEN } from "../support/registry.js";
import { commitFiles, git, tempDir, writeFiles } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { machine } from "./machine.js";

shareTestRuns();

const { server, deployment } = idea.tasks;
const prd = { ...idea.prd, userInterface: false, requirements: idea.prd.requirements.slice(0, 2) };
const product = { ...idea.product, pages: [] };
const design = { ...idea.design, components: idea.design.components.slice(0, 1), product };
const deploying = { ...deployment, id: "T-001", criteria: server.criteria, dependsOn: [] };
const evidence = server.criteria.map(({ id }) => ({
  criterion: id,
  tests: ["test/app.test.js > refuses a blank or long message"],
}));
const planning = (task) => [
  ["plan", [submit(idea.planOf(task))]],
  ["architecture", [submit(idea.signOffs(task))]],
];

test("dg build starts from no commit and merges, and a later build adds the deployment", async () => {
  const { dg, model } = await machine([
    ["brief", [submit(idea.brief)]],
    ["prd", [submit(prd)]],
    ["design", [submit(design)]],
    ...planning(server),
    ["develop", idea.building.server],
    ["qa", idea.verifying.server],
    idea.clean,
    ...planning(deploying),
    ["docs", [submit({ contradictions: [] })]],
    [
      "develop",
      [
        turn(write("Dockerfile", "FROM node:24-slim\n"), write("README.md", "# Guestbook\n")),
        submit({ summary: "A container.", evidence }),
      ],
    ],
    ["qa", [submit({ evidence })]],
    idea.clean,
    idea.rescan,
  ]);
  const dir = tempDir();
  git(dir, "init", "--quiet", "--initial-branch=trunk");
  writeFiles(dir, { "notes.txt": "mine" });
  git(dir, "add", "notes.txt");
  const run = async (...args) => {
    const { all, exitCode } = await dg(dir, [...args, "--no-sandbox"]);
    expect(exitCode, all).toBe(0);
    return all;
  };

  const first = await run("build", "--roles", "core", "a guestbook");
  expect(first).toMatch(/an empty one was made.*Run local-1, from trunk.*Leaving a message.*Next: dg approve or/s);
  expect(await run("approve")).toContain(design.data);
  expect(await run("approve", "--finish", "merge")).toMatch(/2 of 2 requirements proven.*Merged \S+ into trunk/s);
  expect(git(dir, "log", "--reverse", "--format=%s").split("\n").slice(0, 2)).toEqual(["Start", "Set up the tests"]);

  const second = await run("build", "--continue-from", "deployment", "--finish", "merge");
  expect(second).toMatch(/The product starts: \/health answered 200.*Merged dg\/work\/local-2/s);
  expect(existsSync(join(dir, "Dockerfile"))).toBe(true);
  expect(git(dir, "status", "--porcelain")).toBe("A  notes.txt");
  expect(model.unused()).toEqual([]);
});

test("a build beside untested source takes a new dependency, a newer base and feedback", async () => {
  const { npmrc, env } = await startRegistry();
  const answers = [{ item: "FB-1", outcome: "not-done", reply: "It does already." }];
  const plan = { ...idea.planOf(server), newDependencies: [TINY] };
  const [, signOff] = planning(server);
  const { dg, model } = await machine([
    ["prd", [submit(prd)]],
    ["design", [submit({ ...design, product: undefined })]],
    ["plan", [submit(plan)]],
    signOff,
    ["develop", idea.building.server],
    ["qa", idea.verifying.server],
    idea.clean,
    ["develop", [submit({ summary: "Nothing to change.", answers })]],
  ]);
  const dir = tempDir();
  git(dir, "init", "--quiet", "--initial-branch=main");
  commitFiles(dir, {
    "src/old.js": "export const old = 1;\n",
    ".npmrc": npmrc,
    ".github/dev-genius.yml": JSON.stringify({ sandbox: { env } }),
  });
  const run = async (...args) => (await dg(dir, [...args, "--no-sandbox"], { DEV_GENIUS_REGISTRY_TOKEN: TOKEN })).all;

  expect(await run("build", "--quick", "--roles", "core", "a guestbook")).toMatch(/tiny.*Next: dg approve/s);
  expect(await run("approve")).toContain("2 of 2 requirements proven");
  commitFiles(dir, { LICENSE: "MIT\n" });
  expect(await run("sync")).toMatch(/Merge main.*2 of 2 requirements proven/s);
  expect(await run("fix", "Refuse blanks", "--run", "local-1", "--finish", "merge")).toMatch(
    /It does already.*Merged/s,
  );
  expect(JSON.parse(git(dir, "show", "main:package.json")).dependencies).toHaveProperty("tiny");
  expect(model.unused()).toEqual([]);
});
